//! An input as the page shows it. All of it comes through the library, which has decoded it anew:
//! the browser is never given a byte of the file itself.

use std::num::NonZeroU32;

use medialens_plugin_api::MediaKind;
use serde::Serialize;

use crate::{
    call::{Call, PrepareOptions, PreparedInput, PreparedPart},
    error::{Error, ErrorKind, Result},
    fetch::Input,
    job::{Job, TextFormat},
    record::{Record, Word},
};

/// Enough for small print on a very long receipt.
const MAX_SIDE: u32 = 3_600;

/// Shows the inputs of a job.
pub struct Viewer {
    call: Call,
    /// Reads an input as the job did, so that OCR comes from the cache.
    viewing: Job,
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

impl Viewer {
    /// For the inputs of this job.
    pub fn new(call: Call, job: &Job) -> Self {
        let Job { preparation, ocr, ocr_language, timeout, .. } = job.clone();
        Self { call, viewing: Job { preparation, ocr, ocr_language, timeout, ..Job::read() } }
    }

    /// How to show an input.
    pub async fn outline(&self, input: &Input) -> Result<Outline> {
        let found = self.call.inspect(&self.viewing, input).await?;
        let view = match found.kind {
            MediaKind::Audio | MediaKind::Video => View::Recording,
            MediaKind::Image => View::Picture,
            _ if found.mime == "application/pdf" => View::Picture,
            _ => View::Text,
        };
        Ok(Outline { view, pages: found.pages })
    }

    /// The words on a page. `digest` is that of the content which the values were taken from,
    /// if it is known.
    pub async fn words(
        &self,
        input: &Input,
        page: Option<u32>,
        digest: Option<String>,
    ) -> Result<Words> {
        let record = self.read(self.job(page)?.words(), input, digest).await?;
        let page = record.page_details.into_iter().next();
        Ok(page
            .map(|it| Words { words: it.words.unwrap_or_default(), turns: it.turns })
            .unwrap_or_default())
    }

    /// The text of a page, or of all.
    pub async fn text(
        &self,
        input: &Input,
        page: Option<u32>,
        digest: Option<String>,
    ) -> Result<String> {
        let record = self.read(self.job(page)?.format(TextFormat::Text), input, digest).await?;
        Ok(record.text.unwrap_or_default())
    }

    /// A page as a picture.
    pub async fn picture(&self, input: &Input, page: Option<u32>) -> Result<PreparedPart> {
        for part in self.prepare(&self.job(page)?.no_tiles(), input, MediaKind::Image).await? {
            match part? {
                part if part.kind == MediaKind::Image => return Ok(part),
                _ => {}
            }
        }
        Err(Error::new(ErrorKind::Unsupported, "it has no picture"))
    }

    /// The piece of a recording that holds a moment, and when that piece starts.
    pub async fn sound(&self, input: &Input, at_s: f64) -> Result<(PreparedPart, f64)> {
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

    async fn read(&self, job: Job, input: &Input, digest: Option<String>) -> Result<Record> {
        let record = self.call.run(&job, input).await;
        match record.error {
            _ if digest.zip(record.digest()).is_some_and(|(then, now)| then != now) => {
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
