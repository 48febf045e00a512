//! What media is normalized for: a model's limits, and what the user asked for.

use medialens_imaging::Format;
use medialens_plugin_api::Limits;
use serde::{Deserialize, Serialize};

use super::Pages;
use crate::{error::Result, fetch::Media, note::Note};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Target {
    pub limits: Limits,
    /// Whether text parts can be sent.
    pub takes_text: bool,
    /// Whether text that one request cannot hold is cut into numbered parts.
    pub splits_text: bool,
    /// Whether a recording is cut into single phrases, which then give subtitles their times.
    pub cuts_phrases: bool,
    /// The threads that one decoder may use.
    pub threads: usize,
    pub preparation: Preparation,
}

impl Target {
    /// For `prepare` without a provider.
    pub fn general(preparation: Preparation) -> Self {
        Self {
            limits: Limits::default(),
            takes_text: true,
            splits_text: true,
            cuts_phrases: false,
            threads: 1,
            preparation,
        }
    }

    /// For a recording in `prepare` without a provider.
    pub fn general_sound(preparation: Preparation) -> Self {
        let mut target = Self::general(preparation);
        (target.limits.accepts, target.limits.pcm_audio_only) = (vec!["audio/wav".into()], true);
        target
    }

    pub fn takes_images(&self) -> bool {
        self.limits.max_images > 0
            && self.limits.accepts.iter().any(|mime| mime.starts_with("image/"))
    }

    /// Whether a recording or a video of this length can be sent as it is.
    pub fn takes_whole(&self, media: &Media, duration_s: Option<f64>) -> bool {
        let lengths = duration_s.zip(self.limits.max_duration_s);
        self.limits.takes(media.mime)
            && media.content.len() <= self.file_bytes()
            && lengths.is_none_or(|(actual, limit)| actual <= limit.into())
    }

    /// The raw bytes that a limit allows, which is less when it counts base64.
    pub fn raw_bytes(&self, limit: u64) -> u64 {
        if self.limits.base64 { limit / 4 * 3 } else { limit }
    }

    /// The raw bytes that the parts of one request may take, leaving room for the prompt.
    pub fn request_bytes(&self) -> Option<u64> {
        self.limits
            .max_request_bytes
            .map(|limit| self.raw_bytes(limit - (limit / 16).min(64 << 10)))
    }

    /// The raw bytes that one image may take.
    pub fn image_bytes(&self) -> u64 {
        self.part_bytes(self.limits.max_image_bytes)
    }

    /// The raw bytes that one PDF, recording or video may take.
    pub fn file_bytes(&self) -> u64 {
        self.part_bytes(self.limits.max_file_bytes)
    }

    /// The target for one of `count` things that go in the same request.
    #[must_use]
    pub fn share(&self, count: usize) -> Self {
        let mut share = self.clone();
        let count = count.max(1) as u64;
        share.limits.max_images = (u64::from(self.limits.max_images) / count).max(1) as u32;
        share.limits.max_request_bytes = self.limits.max_request_bytes.map(|bytes| bytes / count);
        share
    }

    /// The target for one of `count` images, so that as many as may go in one request do fit in it.
    #[must_use]
    pub fn image_share(&self, count: usize) -> Self {
        /// What an image is left, however many share a request: with less it would not be legible.
        const MIN_IMAGE_BYTES: u64 = 200 << 10;

        let affordable = self.request_bytes().map_or(u64::MAX, |bytes| bytes / MIN_IMAGE_BYTES);
        let mut share =
            self.share(count.min(affordable.min(self.limits.max_images.into()) as usize));
        // A long page is better in several requests than shrunk.
        share.limits.max_images = self.limits.max_images;
        share
    }

    fn part_bytes(&self, limit: Option<u64>) -> u64 {
        /// What the plugin ABI promises.
        const MAX_PART_BYTES: u64 = 100 << 20;
        let limits = [limit.map(|limit| self.raw_bytes(limit)), self.request_bytes()];
        limits.into_iter().flatten().fold(MAX_PART_BYTES, u64::min)
    }
}

/// How the user wants media prepared.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Preparation {
    /// The figures of an Office file are wanted, also those that OCR does not read.
    pub keeps_figures: bool,
    pub format: Format,
    /// The JPEG quality to start from.
    pub quality: Option<u8>,
    pub no_tiles: bool,
    pub pages: Pages,
    /// Those of one of several documents in a file. The others are not its, and so not left out.
    pub part: Option<Vec<u32>>,
    /// The other pages go in other requests, so they are not noted as left out.
    pub is_one_of_many: bool,
    pub password: Option<String>,
}

impl Preparation {
    /// The chosen pages that exist, in order, and a note that names the pages left out.
    pub fn select_pages(&self, total: u32) -> Result<(Vec<u32>, Option<Note>)> {
        let (chosen, left_out) = match &self.part {
            Some(part) => self.pages.select_among(part),
            None => self.pages.select(total)?,
        };
        Ok((chosen, left_out.filter(|_| !self.is_one_of_many)))
    }
}

/// Leaves out the password, so that it reaches no log.
impl std::fmt::Debug for Preparation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { format, quality, no_tiles, pages, .. } = self;
        (format, quality, no_tiles, pages).fmt(f)
    }
}
