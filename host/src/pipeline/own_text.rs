//! An input's own text, from a text layer, a transcript or OCR, and the evidence that it gives.

use std::sync::Once;

use medialens_plugin_api::{MediaKind, Output, Task};

use super::Medialens;
use crate::{
    EvidenceStatus, Job, Ocr, Record,
    dispatch::Model,
    error::{ErrorKind, Result},
    evidence,
    fetch::Media,
    normalize::{DecoderContext, Part, Prepared, Target},
    ocr::{OcrText, Tesseract},
};

/// What tesseract takes for a large page, three readings included.
const OCR_MEMORY_BYTES: u64 = 256 << 20;

struct Page {
    number: u32,
    text: String,
}

#[derive(Default)]
pub(super) struct OwnText {
    pages: Vec<Page>,
    /// What of it came from OCR, if OCR ran.
    from_ocr: Option<OcrText>,
    /// The model is given the OCR text, so that finding a value in it proves little.
    is_shown: bool,
    /// Some picture was not read, so a value that is missing may be in it.
    is_partial: bool,
    /// Reading failed in a way that it may not next time.
    pub has_failed: bool,
}

impl Medialens {
    /// The text, if the job or the model wants it. Failing to get it costs only the evidence.
    pub(super) async fn own_text(
        &self,
        model: &Model,
        job: &Job,
        media: &[Media],
        sent: &Prepared,
        record: &mut Record,
    ) -> Result<Option<OwnText>> {
        let wants_evidence = job.evidence && job.output == Output::Json;
        if job.task != Task::Extract || !(wants_evidence || model.limits().wants_ocr) {
            return Ok(None);
        }
        let mut text = OwnText { is_shown: model.limits().wants_ocr, ..OwnText::default() };
        if job.ocr != Ocr::Always && sent.parts.iter().all(|part| part.kind == MediaKind::Text) {
            sent.parts
                .iter()
                .for_each(|part| text.add(part.page.unwrap_or(1), part.as_text().unwrap_or("")));
            return Ok(Some(text));
        }
        let tesseract =
            Tesseract::find(job.ocr_language.as_deref()).filter(|_| job.ocr != Ocr::Never);
        for (one, number) in media.iter().zip(1..) {
            match self.read(one, number, job, tesseract.as_ref(), &mut text, record).await {
                Err(cause) if cause.kind != ErrorKind::Cancelled => {
                    record.note([format!(
                        "its text could not be read, so values are unchecked: {cause}"
                    )]);
                    (text.is_partial, text.has_failed) = (true, true);
                }
                outcome => outcome?,
            }
        }
        if text.is_partial && tesseract.is_none() && job.ocr == Ocr::Auto {
            static ADVICE: Once = Once::new();
            let gain = if model.limits().wants_ocr {
                "read printed text far more accurately, and "
            } else {
                ""
            };
            ADVICE.call_once(|| {
                tracing::warn!("with tesseract installed, `{}` would {gain}have its values checked against pictures", model.provider.name);
            });
        }
        Ok(Some(text))
    }

    async fn read(
        &self,
        media: &Media,
        number: u32,
        job: &Job,
        tesseract: Option<&Tesseract>,
        text: &mut OwnText,
        record: &mut Record,
    ) -> Result<()> {
        if media.kind == MediaKind::Image && tesseract.is_none() {
            text.is_partial = true;
            return Ok(());
        }
        let prepared =
            self.prepare_one(job, media, &reading_target(job, media.kind), Some(record)).await?;
        for parts in prepared.parts.chunk_by(|a, b| a.page.is_some() && a.page == b.page) {
            let page = parts[0].page.unwrap_or(number);
            match (parts.iter().find_map(Part::as_text), tesseract) {
                (Some(layer), _) => text.add(page, layer),
                (None, None) => text.is_partial = true,
                (None, Some(tesseract)) => {
                    let (tesseract, picture) = (tesseract.clone(), parts[0].clone());
                    let read = move |context: &DecoderContext| {
                        tesseract.read(&picture.bytes, &picture.mime, &context.deadline)
                    };
                    let lines =
                        self.0.normalizer.run(OCR_MEMORY_BYTES, &self.scope(job), read).await?;
                    text.add(page, &lines.text);
                    text.from_ocr.get_or_insert_default().append(lines);
                }
            }
        }
        Ok(())
    }
}

impl OwnText {
    /// The OCR text, for a model that wants it.
    pub fn for_model(&self) -> Option<&OcrText> {
        self.from_ocr.as_ref().filter(|_| self.is_shown)
    }

    /// Looks for the record's values in the text.
    pub fn vouch(&self, job: &Job, record: &mut Record) {
        let Some(data) = &record.data else { return };
        let read_by = medialens_document::ReadBy::Text;
        let pages = self
            .pages
            .iter()
            .map(|it| medialens_document::Page::from_text(it.number, read_by, &it.text));
        let grounds = evidence::Grounds {
            schema: job.schema.as_ref(),
            documents: &[(&record.source, &medialens_document::Document::new(pages.collect()))],
            date_order: job.date_order,
            citations: &Default::default(),
            was_shown_ocr: self.is_shown,
            is_partial: self.is_partial,
            is_cancelled: &|| false,
        };
        let Ok(mut evidence) = evidence::gather(data, &grounds) else { return };
        for (pointer, evidence) in &mut evidence {
            let disputed = self
                .for_model()
                .zip(data.pointer(pointer))
                .and_then(|(text, value)| text.dispute_in(value));
            if let (Some(word), EvidenceStatus::Found) = (disputed, evidence.status) {
                evidence.review.get_or_insert(format!("OCR was unsure of `{word}`"));
            }
            if self.is_partial && evidence.status == EvidenceStatus::NotFound {
                evidence.status = EvidenceStatus::Unchecked;
            }
        }
        record.evidence = Some(evidence.into_iter().collect());
        if !self.is_partial && self.pages.iter().all(|page| page.text.trim().is_empty()) {
            record.note([
                "no text was found in it, so any value that should be printed there is invented",
            ]);
        }
    }

    fn add(&mut self, number: u32, text: &str) {
        match self.pages.last_mut().filter(|page| page.number == number) {
            Some(page) => page.text.extend(["\n", text]),
            None => self.pages.push(Page { number, text: text.into() }),
        }
    }
}

/// Whole pages, as large as OCR has any use for.
fn reading_target(job: &Job, kind: MediaKind) -> Target {
    let mut target = Target::general(job.preparation.clone());
    target.limits.accepts.retain(|mime| mime.starts_with("image/"));
    (target.limits.max_side, target.limits.max_pixels) = (30_000, Some(12_000_000));
    target.preparation.no_tiles = true;
    target.takes_text = !(job.ocr == Ocr::Always && kind == MediaKind::Document);
    target
}
