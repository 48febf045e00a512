//! Waiting for the memory that an input will take, where calls share a budget.

use futures_util::future::try_join_all;
use medialens_containers::types;
use medialens_plugin_api::MediaKind;

use super::Call;
use crate::{
    error::Result,
    fetch::{Input, Media},
    job::{Command, Job},
    run::budget::{BYTES_PER_WORD, Reservation},
};

/// What any input takes.
const LEAST_BYTES: u64 = 1 << 20;

/// The words of a full page.
const PAGE_WORDS: u64 = 500;

/// What a word takes while it is only turned into text, or looked through for single values.
const BYTES_PER_READ_WORD: u64 = 48;
const BYTES_PER_SEARCHED_WORD: u64 = 400;

/// Inputs that are in memory, with a call that has the room to work on them.
pub(super) struct Admitted {
    pub call: Call,
    pub media: Vec<Media>,
    _reservation: Option<Reservation>,
}

impl Call {
    pub(super) async fn admit_one(&self, job: &Job, input: &Input) -> Result<Admitted> {
        self.admit(job, vec![self.fetch(input).await?]).await
    }

    /// Inputs that go together are admitted together, or two requests might each wait for the other.
    pub(super) async fn admit(&self, job: &Job, media: Vec<Media>) -> Result<Admitted> {
        let mut call = self.clone();
        let Some(share) = &self.scope.share else {
            return Ok(Admitted { call, media, _reservation: None });
        };
        let mut bytes = LEAST_BYTES;
        for one in &media {
            bytes += self.estimate_memory(job, one).await;
        }
        call.scope.is_large = share.budget.is_large(bytes);
        let admitted = async {
            let reservation = share.reserve(bytes).await;
            let media = try_join_all(media.into_iter().map(Media::loaded)).await?;
            Ok(Admitted { call, media, _reservation: Some(reservation) })
        };
        self.scope.within(admitted).await
    }

    /// Decoders and models have bounds of their own, so this is about the file and its words.
    async fn estimate_memory(&self, job: &Job, media: &Media) -> u64 {
        if media.has_sound() || media.is_archive() {
            return 0;
        }
        let (size, is_extraction) = (media.content.len(), job.command == Command::Extract);
        let words = match media.mime {
            _ if media.kind == MediaKind::Image => 0,
            _ if media.is_pdf() => size.min(self.pages(job, media).await * PAGE_WORDS),
            types::XLSX | types::ODS => size / 3,
            types::DOCX | types::ODT | types::EPUB => size / 6,
            _ if media.kind == MediaKind::Text => size / 6,
            // Slides, mail and the old formats are mostly pictures and markup.
            _ => size / 30,
        };
        // These are laid out whole, where the others go by pages or by stretches of rows.
        let is_whole = matches!(media.mime, "text/html" | types::DOCX | types::ODT | types::EPUB);
        let per_word = match job.schema() {
            Some(schema) if schema.has_list() => BYTES_PER_WORD,
            _ if is_extraction && !media.is_pdf() => BYTES_PER_WORD,
            _ if is_extraction || is_whole => BYTES_PER_SEARCHED_WORD,
            _ => BYTES_PER_READ_WORD,
        };
        3 * size + words * per_word
    }

    /// A file that cannot be opened fails soon enough.
    async fn pages(&self, job: &Job, pdf: &Media) -> u64 {
        let facts = self.stages.normalizer.inspect(pdf, &job.preparation, &self.scope).await;
        facts.ok().and_then(|it| it.pages).map_or(0, u64::from)
    }
}
