//! Exactly what a provider would be sent.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    num::{NonZeroU32, NonZeroU64},
    pin::pin,
    slice, vec,
};

use futures_util::TryStreamExt;
use medialens_imaging::Format;
use medialens_plugin_api::MediaKind;
use serde::Serialize;

use super::Call;
use crate::{
    dispatch::Trail,
    error::{self, Error, Result},
    expand::Expanded,
    fetch::{self, Input, Media},
    job::{Command, Job},
    normalize::{Part, Target},
    pipeline,
    record::Record,
    stages::Context,
};

/// What [`Call::prepare`] fits images to, in place of the provider's limits.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PrepareOptions {
    /// An image's longer side, in pixels.
    pub max_side: Option<NonZeroU32>,
    /// An image's bytes.
    pub max_bytes: Option<NonZeroU64>,
    /// The type of the images.
    pub format: Format,
    /// The JPEG quality to start from, from 1 to 100.
    pub quality: Option<u8>,
    /// With `Image`, a PDF's pages are drawn even if they have text. With `Audio`, a video gives
    /// its sound.
    pub prefer: Option<MediaKind>,
}

/// One input, ready to send. It yields its parts in order.
#[derive(Debug)]
#[non_exhaustive]
pub struct PreparedInput {
    /// The last part of its path, or the name that its server gave.
    pub file_name: Option<String>,
    /// What was dropped or changed on the way.
    pub notes: Vec<String>,
    /// Those of the notes that say that the parts do not cover the whole input.
    pub left_out: Vec<String>,
    parts: vec::IntoIter<PreparedPart>,
    /// The content of a recording's parts, which may not all fit in memory.
    spool: Option<File>,
}

/// Text, or a file that a model takes. It serializes without its content and its empty fields.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PreparedPart {
    /// Its broad type.
    pub kind: MediaKind,
    /// Its MIME type, unless it is text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mime: Option<String>,
    /// An image's, in pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    /// An image's, in pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    /// A recording's or a video's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_s: Option<f64>,
    /// The size of its content.
    pub bytes: u64,
    /// The page that it comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    /// What the model is told just before it, such as `Page 2`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The file, or the text in UTF-8.
    #[serde(skip)]
    pub content: Vec<u8>,
}

impl Call {
    /// Fits an input to the job's provider, or without one to 2048 pixels, as JPEG, PNG, WAV or
    /// text. It calls nobody.
    pub async fn prepare(
        &self,
        job: &Job,
        input: &Input,
        options: PrepareOptions,
    ) -> Result<PreparedInput> {
        let (name, input) = (input.name(), input.clone());
        let prepare = |call: Self, mut job: Job| async move {
            (job.preparation.format, job.preparation.quality) = (options.format, options.quality);
            let (mut media, cx) = (call.fetch(&input).await?, call.context(&job));
            if (media.kind, options.prefer) == (MediaKind::Video, Some(MediaKind::Audio)) {
                media.kind = MediaKind::Audio;
            }
            let (parts, trail, spool) = match transcription_target(cx, &media).await {
                Some(target) => spool_sound(cx, &media, &target).await?,
                None => fit(cx, &media, options).await?,
            };
            let Record { notes, left_out, .. } = Record::of_trail(trail);
            Result::<_>::Ok(PreparedInput {
                file_name: media.file_name,
                notes,
                left_out,
                parts: parts.into_iter(),
                spool,
            })
        };
        self.spawn(job, prepare).await.map_err(|cause| cause.context(name))
    }
}

type Parts = (Vec<PreparedPart>, Trail, Option<File>);

async fn fit(cx: Context<'_>, media: &Media, options: PrepareOptions) -> Result<Parts> {
    let preparation = cx.job.preparation.clone();
    let is_pdf = media.is_pdf();
    let Expanded { media, notes } = pipeline::expand(cx, slice::from_ref(media)).await?;
    let mut target = match cx.job.provider {
        Some(_) => pipeline::first_model(cx, &media).await?.target(preparation),
        None => Target::general(preparation),
    };
    target.takes_text &= !(is_pdf && options.prefer == Some(MediaKind::Image));
    let limits = &mut target.limits;
    limits.max_side = options.max_side.map_or(limits.max_side, u32::from);
    limits.max_image_bytes = options.max_bytes.map(u64::from).or(limits.max_image_bytes);
    let prepared = pipeline::prepare_all(cx, &media, &target).await?;
    let whole = |part: Part| {
        let facts = PreparedPart::without_content(&part);
        PreparedPart { content: part.bytes.into(), ..facts }
    };
    Ok((
        prepared.parts.into_iter().map(whole).collect(),
        Trail::noting([notes, prepared.notes].concat()),
        None,
    ))
}

/// A recording is prepared as for `transcribe`, unless the provider does not offer that.
async fn transcription_target(cx: Context<'_>, media: &Media) -> Option<Target> {
    let job = Job { command: Command::Transcribe, ..cx.job.clone() };
    match (media.kind, &job.provider) {
        (MediaKind::Audio, None) => Some(Target::general_sound(job.preparation)),
        (MediaKind::Audio, Some(_)) => {
            let model =
                pipeline::first_model(Context { job: &job, ..cx }, slice::from_ref(media)).await;
            Some(model.ok()?.target(job.preparation))
        }
        _ => None,
    }
}

async fn spool_sound(cx: Context<'_>, media: &Media, target: &Target) -> Result<Parts> {
    let (mut parts, mut trail) = (Vec::new(), Trail::default());
    let mut spool = tempfile::tempfile().map_err(broken)?;
    let mut pieces = pin!(cx.stages.normalizer.segments(media, target, cx.scope));
    while let Some(piece) = pieces.try_next().await? {
        for part in &piece.parts {
            spool.write_all(&part.bytes).map_err(broken)?;
            parts.push(PreparedPart::without_content(part));
        }
        trail.note(piece.notes);
    }
    spool.rewind().map_err(broken)?;
    Ok((parts, trail, Some(spool)))
}

fn broken(cause: io::Error) -> Error {
    error::io(cause).context("a temporary file")
}

impl Iterator for PreparedInput {
    type Item = Result<PreparedPart>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut part = self.parts.next()?;
        let read =
            self.spool.as_ref().map(|spool| spool.take(part.bytes).read_to_end(&mut part.content));
        Some(read.transpose().map(|_| part).map_err(broken))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.parts.size_hint()
    }
}

impl ExactSizeIterator for PreparedInput {}

impl PreparedPart {
    /// The extension that suits a file of its type, such as `jpg`.
    pub fn extension(&self) -> &'static str {
        fetch::extension(self.mime.as_deref().unwrap_or("text/plain"))
    }

    pub(super) fn without_content(part: &Part) -> Self {
        let (width, height) = part.size.unzip();
        Self {
            kind: part.kind,
            mime: (part.kind != MediaKind::Text).then(|| part.mime.clone()),
            width,
            height,
            duration_s: part.duration_s,
            bytes: part.bytes.len() as u64,
            page: part.page,
            label: part.label.clone(),
            content: Vec::new(),
        }
    }
}
