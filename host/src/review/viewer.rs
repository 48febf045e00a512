//! An input as the page shows it. All of it comes through the library, which has decoded it anew:
//! the browser is never given a byte of the file itself.

use std::{num::NonZeroU32, sync::Arc};

use medialens_plugin_api::MediaKind;
use serde::Serialize;

use super::{Refusal, item::Item};
use crate::{
    call::{Call, PrepareOptions, PreparedInput, PreparedPart},
    error::{Error, ErrorKind, Result},
    evidence::{DateOrder, Evidence, EvidenceStatus},
    fetch::{Input, Media},
    job::{Job, TextFormat},
    record::{Record, Word},
    schema::Schema,
};

/// Enough for small print on a very long receipt.
const MAX_SIDE: u32 = 3_600;

/// Shows the inputs of a job.
pub struct Viewer {
    call: Call,
    /// Reads an input as the job did, so that OCR comes from the cache.
    viewing: Job,
    schema: Option<Schema>,
    date_order: Option<DateOrder>,
}

/// One input of a record under review.
pub struct Subject {
    input: Input,
    /// That of the content which the values were taken from, if it is known.
    digest: Option<String>,
    record: Arc<Record>,
}

impl Subject {
    pub(super) fn of(item: &Item, input: usize) -> Result<Self, Refusal> {
        let digest = item.answer.digest().filter(|_| item.inputs.len() == 1);
        let input = item.inputs.get(input).ok_or("there is no such input")?.clone();
        Ok(Self { input, digest, record: item.record.clone() })
    }
}

/// How an input is shown, and how many pages it has.
#[derive(Serialize)]
pub struct Outline {
    view: View,
    pages: Option<u32>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum View {
    Picture,
    Text,
    Recording,
}

/// The words on a picture, and the quarter turns that make that upright.
#[derive(Default, Serialize)]
pub struct Words {
    words: Vec<Word>,
    turns: u8,
}

/// A page that is shown as text, and how many pictures it holds.
#[derive(Serialize)]
pub struct PageText {
    text: String,
    pictures: usize,
}

impl Viewer {
    /// For the inputs of this job.
    pub fn new(call: Call, job: &Job) -> Self {
        let Job { preparation, ocr, ocr_language, timeout, date_order, schema, .. } = job.clone();
        Self {
            call,
            viewing: Job { preparation, ocr, ocr_language, timeout, ..Job::read() },
            schema,
            date_order,
        }
    }

    /// How to show an input.
    pub async fn outline(&self, Subject { input, .. }: &Subject) -> Result<Outline> {
        let found = self.call.inspect(&self.viewing, input).await?;
        let view = match found.kind {
            MediaKind::Audio | MediaKind::Video => View::Recording,
            MediaKind::Image => View::Picture,
            _ if found.mime == "application/pdf" => View::Picture,
            _ => View::Text,
        };
        Ok(Outline { view, pages: found.pages })
    }

    /// The words on a page.
    pub async fn words(&self, subject: &Subject, page: Option<u32>) -> Result<Words> {
        let record = self.read(self.job(page)?.words(), subject).await?;
        let page = record.page_details.into_iter().next();
        Ok(page
            .map(|it| Words { words: it.words.unwrap_or_default(), turns: it.turns })
            .unwrap_or_default())
    }

    /// The text of a page, or of all. A transcript has a line for each segment.
    pub async fn text(&self, subject: &Subject, page: Option<u32>) -> Result<PageText> {
        let (job, input) = (self.job(page)?, &subject.input);
        let found = self.call.inspect(&job, input).await?;
        let record = self.read(job.clone().format(TextFormat::Text), subject).await?;
        let text = match () {
            _ if found.mime == "text/html" => {
                let (document, _) = self.call.document(&job, input).await?;
                document.pages.iter().map(|page| page.aligned_text() + "\n").collect()
            }
            _ if record.segments.is_empty() => record.text.unwrap_or_default(),
            _ => record.segments.iter().map(|it| format!("{}\n", it.text.trim())).collect(),
        };
        // Those of a mail are its attachments, which are shown by themselves.
        let has_own = found.kind == MediaKind::Document && !Media::is_mail_type(&found.mime);
        let pictures =
            if has_own { self.pictures(input, page).await.map_or(0, Iterator::count) } else { 0 };
        Ok(PageText { text, pictures })
    }

    /// A page as a picture, or one of the pictures in a page of text.
    pub async fn picture(
        &self,
        subject: &Subject,
        page: Option<u32>,
        index: usize,
    ) -> Result<PreparedPart> {
        let picture = self.pictures(&subject.input, page).await?.nth(index);
        picture.ok_or_else(|| Error::new(ErrorKind::Unsupported, "it has no picture"))
    }

    /// Where a value is printed that a person has put in, if it is.
    pub async fn place(
        &self,
        Subject { input, record, .. }: &Subject,
        field: &str,
    ) -> Result<Option<Evidence>> {
        let own = record.pages();
        let mut job =
            Job { schema: self.schema.clone(), date_order: self.date_order, ..self.job(None)? };
        job.preparation.part = Some(own).filter(|it| !it.is_empty());
        let mut all = self.call.locate(&job, input, record.value("")).await?;
        Ok(all.remove(field).filter(|it| it.status == EvidenceStatus::Found))
    }

    async fn pictures(
        &self,
        input: &Input,
        page: Option<u32>,
    ) -> Result<impl Iterator<Item = PreparedPart>> {
        let parts = self.prepare(&self.job(page)?.no_tiles(), input, MediaKind::Image).await?;
        Ok(parts.flatten().filter(|it| it.kind == MediaKind::Image))
    }

    /// The piece of a recording that holds a moment, and when that piece starts.
    pub async fn sound(
        &self,
        Subject { input, .. }: &Subject,
        at_s: f64,
    ) -> Result<(PreparedPart, f64)> {
        let mut pieces = self.prepare(&self.viewing, input, MediaKind::Audio).await?;
        let mut start_s = 0.0;
        while let Some(piece) = pieces.next().transpose()?.filter(|it| it.kind == MediaKind::Audio)
        {
            let end_s = start_s + piece.duration_s.unwrap_or(f64::INFINITY);
            if at_s < end_s || pieces.len() == 0 {
                return Ok((piece, start_s));
            }
            start_s = end_s;
        }
        Err(Error::new(ErrorKind::Unsupported, "it has no sound"))
    }

    fn job(&self, page: Option<u32>) -> Result<Job> {
        let pages = page.map_or("all".into(), |page| page.to_string());
        Ok(self.viewing.clone().pages(pages.parse()?))
    }

    async fn read(&self, job: Job, Subject { input, digest, .. }: &Subject) -> Result<Record> {
        let record = self.call.run(&job, input).await;
        match record.error {
            _ if digest.as_ref().zip(record.digest()).is_some_and(|(then, now)| *then != now) => {
                Err(Error::new(
                    ErrorKind::FetchFailed,
                    "the file has changed since its values were read",
                ))
            }
            Some(error) => Err(error),
            None => Ok(record),
        }
    }

    async fn prepare(&self, job: &Job, input: &Input, kind: MediaKind) -> Result<PreparedInput> {
        let mut options = PrepareOptions::default();
        (options.prefer, options.max_side) = (Some(kind), NonZeroU32::new(MAX_SIDE));
        self.call.prepare(job, input, options).await
    }
}
