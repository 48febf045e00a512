//! What to do with an input.

mod learning;
mod reading;
mod settings;

use std::{
    path::PathBuf,
    sync::{Arc, LazyLock},
    time::Duration,
};

use medialens_fields::Precedent;
use medialens_plugin_api::{Output, Task};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::settings::Command;
pub(crate) use self::{learning::JobProgress, settings::JobSettings};
use crate::{
    error::{self, Result},
    evidence::{self, DateOrder},
    normalize::{Pages, Preparation},
    schema::Schema,
};

/// When pictures are read with OCR: by [`Job::read`], for evidence, and for a provider that asks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ocr {
    /// Pictures, scans, and the parts of a page that have no sound text
    #[default]
    Auto,
    /// Pages that have a text layer too
    Always,
    /// Never; pictures are then unchecked
    Never,
}

/// Whether an input that holds several documents gives a record for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Split {
    /// If they are of the kind that the schema describes
    #[default]
    Auto,
    /// Never; each input is one document
    Never,
}

/// The form of the text that [`Job::read`] or [`Job::transcribe`] gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TextFormat {
    /// Headings, paragraphs, lists and tables, without running headers and page numbers
    #[default]
    Markdown,
    /// Every line as it is printed, in reading order
    Text,
    /// SubRip subtitles, for `transcribe`
    #[cfg_attr(feature = "cli", value(skip))]
    Srt,
    /// WebVTT subtitles, for `transcribe`
    #[cfg_attr(feature = "cli", value(skip))]
    Vtt,
}

impl TextFormat {
    pub(crate) fn is_subtitles(self) -> bool {
        matches!(self, Self::Srt | Self::Vtt)
    }
}

/// A task and its settings. One job serves any number of inputs.
///
/// It serializes with its settings under the names of their flags. A password is read, but never
/// written.
///
/// ```
/// let json = r#"{"task": "extract", "prompt": "Who signed it?", "pages": "1-3"}"#;
/// let job: medialens::Job = serde_json::from_str(json)?;
/// assert_eq!(serde_json::to_value(&job)?["pages"], "1-3");
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(into = "JobSettings", try_from = "JobSettings")]
#[must_use]
pub struct Job {
    pub(crate) command: Command,
    pub(crate) prompt: Option<String>,
    /// The prompt only says what a description is to stress, and asks nothing.
    pub(crate) prompt_is_guidance: bool,
    pub(crate) schema: Option<Schema>,
    pub(crate) output: Output,
    pub(crate) provider: Option<String>,
    pub(crate) model: Option<String>,
    /// The model was named for other tasks too, and may not do this one.
    pub(crate) model_is_shared: bool,
    pub(crate) timeout: Option<Duration>,
    pub(crate) max_tokens: Option<u32>,
    pub(crate) language: Option<String>,
    pub(crate) preparation: Preparation,
    pub(crate) no_evidence: bool,
    pub(crate) min_confidence: Option<f64>,
    pub(crate) ocr: Ocr,
    pub(crate) ocr_language: Option<String>,
    pub(crate) date_order: Option<DateOrder>,
    pub(crate) per_page: bool,
    pub(crate) per_attachment: bool,
    pub(crate) split: Split,
    pub(crate) format: TextFormat,
    pub(crate) words: bool,
    pub(crate) chunks: bool,
    pub(crate) max_chars: Option<u32>,
    pub(crate) outline: bool,
    pub(crate) figures: Option<PathBuf>,
    pub(crate) links_from: Option<PathBuf>,
    pub(crate) query: Option<String>,
    pub(crate) top: Option<u32>,
    pub(crate) corrections: Option<PathBuf>,
    pub(crate) lessons: Option<PathBuf>,
    pub(crate) examples: Option<PathBuf>,
    pub(crate) escalate: Option<String>,
    pub(crate) max_escalations: Option<u32>,
    pub(crate) progress: Arc<JobProgress>,
    /// The lessons for the one document that this clone is for.
    pub(crate) precedents: Arc<[Precedent]>,
    /// What a person has said that this document is.
    pub(crate) document_type: Option<String>,
    /// A review applies its corrections and marks its duplicates, so the run does not.
    pub(crate) is_reviewed: bool,
    /// Only the cache answers it, or a provider that works from the document.
    pub(crate) is_unpaid: bool,
}

impl Job {
    pub(crate) fn new(command: Command, output: Output) -> Self {
        Self { command, output, ..Self::default() }
    }

    /// Put the input into words.
    pub fn describe() -> Self {
        Self::new(Command::Describe, Output::Text)
    }

    /// Read JSON out of the input that is valid under `schema`.
    pub fn extract(schema: Schema) -> Self {
        Self { schema: Some(schema), ..Self::new(Command::Extract, Output::Json) }
    }

    /// Read what `instructions` ask for, as JSON of any shape.
    pub fn extract_json(instructions: impl Into<String>) -> Self {
        Self::new(Command::Extract, Output::Json).prompt(instructions)
    }

    /// Read what `instructions` ask for, as concise text.
    pub fn extract_text(instructions: impl Into<String>) -> Self {
        Self::new(Command::Extract, Output::Text).prompt(instructions)
    }

    /// Write down the speech in a recording or a video.
    pub fn transcribe() -> Self {
        Self::new(Command::Transcribe, Output::Text)
    }

    /// Give the input's own text, from its text layer, OCR or its speech. No chat model is asked,
    /// and all pages are read unless some are [chosen](Self::pages).
    pub fn read() -> Self {
        Self::new(Command::Read, Output::Text)
    }

    /// Reads a job as deserializing does, but keeps the hint of a mistake. No file is opened.
    ///
    /// ```
    /// let job = serde_json::json!({"task": "extract", "preset": "invoise"});
    /// let mistake = medialens::Job::from_json(job).unwrap_err();
    /// assert_eq!(mistake.hint.as_deref(), Some("did you mean `invoice`?"));
    /// ```
    pub fn from_json(json: serde_json::Value) -> Result<Self> {
        JobSettings::deserialize(json).map_err(error::config)?.try_into()
    }

    /// What its answers are held to.
    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_ref()
    }

    /// Holds the answers of an extraction to this schema.
    pub fn with_schema(self, schema: Schema) -> Self {
        Self { schema: Some(schema), ..self }
    }

    /// What to ask, in place of the default. For a transcript, names and terms that may occur.
    pub fn prompt(mut self, prompt: impl Into<String>) -> Self {
        self.prompt = Some(prompt.into().trim().to_owned()).filter(|prompt| !prompt.is_empty());
        self
    }

    /// Use this provider in place of the routes. A transcript that it needs still comes from the
    /// audio route.
    pub fn provider(mut self, name: impl Into<String>) -> Self {
        self.provider = Some(name.into());
        self
    }

    /// Use this model, in place of the provider's.
    pub fn model(mut self, name: impl Into<String>) -> Self {
        self.model = Some(name.into().trim().into());
        self
    }

    /// The time that one provider has for one request, with its retries.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// The most tokens that the model may write.
    pub fn max_tokens(mut self, tokens: u32) -> Self {
        self.max_tokens = Some(tokens);
        self
    }

    /// The spoken language, as an ISO 639-1 code. Without it the model detects the language.
    pub fn language(mut self, code: impl Into<String>) -> Self {
        let code = code.into().trim().to_lowercase();
        self.language = Some(code).filter(|code| !matches!(code.as_str(), "" | "auto"));
        self
    }

    /// The pages of a document to read.
    pub fn pages(mut self, pages: Pages) -> Self {
        self.preparation.pages = pages;
        self
    }

    /// Has [`Call::run_each`](crate::Call::run_each) give a record for each page, and
    /// [`Call::estimate`](crate::Call::estimate) count them.
    pub fn per_page(mut self) -> Self {
        self.per_page = true;
        self
    }

    /// Has [`Call::run_each`](crate::Call::run_each) give a record for each attachment of a mail or
    /// a PDF, and not one for them all.
    pub fn per_attachment(mut self) -> Self {
        self.per_attachment = true;
        self
    }

    /// Whether [`Call::run_each`](crate::Call::run_each) gives a record for each document in an
    /// input. [`Call::run`](crate::Call::run) gives one, with a doubt that names where the next starts.
    pub fn split(mut self, split: Split) -> Self {
        self.split = split;
        self
    }

    /// The password of an encrypted PDF, zip or 7z file.
    pub fn password(mut self, password: impl Into<String>) -> Self {
        self.preparation.password = Some(password.into());
        self
    }

    /// Shrink a very long image whole, instead of cutting it into legible tiles.
    pub fn no_tiles(mut self) -> Self {
        self.preparation.no_tiles = true;
        self
    }

    /// Look for each extracted value in the input's own text, which is the default: see
    /// [`Record::evidence`](crate::Record::evidence).
    pub fn evidence(mut self) -> Self {
        self.no_evidence = false;
        self
    }

    /// Do not. A record then has only the doubts that its provider and its checks give.
    pub fn no_evidence(mut self) -> Self {
        self.no_evidence = true;
        self
    }

    /// The [confidence](crate::Evidence::confidence) under which a value is to be reviewed, unless
    /// the schema gives its field another.
    pub fn min_confidence(mut self, least: f64) -> Self {
        self.min_confidence = Some(least);
        self
    }

    /// When to read pictures with OCR.
    pub fn ocr(mut self, ocr: Ocr) -> Self {
        self.ocr = ocr;
        self
    }

    /// Tesseract's names of the languages that are printed, such as `deu+eng`.
    pub fn ocr_language(mut self, languages: impl Into<String>) -> Self {
        self.ocr_language = Some(languages.into().trim().replace(',', "+"));
        self
    }

    /// How the model and the evidence are to read a date such as 03/06/18.
    pub fn date_order(mut self, order: DateOrder) -> Self {
        self.date_order = Some(order);
        self
    }

    /// The form of the text that [`read`](Self::read) or [`transcribe`](Self::transcribe) gives.
    pub fn format(mut self, format: TextFormat) -> Self {
        self.format = format;
        self
    }

    /// Applies the decisions of a review in this file to every record, as they stand at the time.
    pub fn corrections(mut self, file: impl Into<PathBuf>) -> Self {
        self.corrections = Some(file.into());
        self
    }

    /// Uses what has been learned in this file, and adds to it what corrections, examples and an
    /// escalation teach. Without one, that is kept only as long as the host.
    pub fn lessons(mut self, file: impl Into<PathBuf>) -> Self {
        self.lessons = Some(file.into());
        self
    }

    /// Learns from the files in this folder that have their right values in a `NAME.json`.
    pub fn examples(mut self, folder: impl Into<PathBuf>) -> Self {
        self.examples = Some(folder.into());
        self
    }

    /// Sends each document that is still in doubt to this provider too, and joins the two answers.
    pub fn escalate(mut self, provider: impl Into<String>) -> Self {
        self.escalate = Some(provider.into());
        self
    }

    /// The most documents that this job and its clones escalate. Those from the cache do not count.
    pub fn max_escalations(mut self, most: u32) -> Self {
        self.max_escalations = Some(most);
        self
    }

    /// The same job for the provider that it escalates to.
    pub(crate) fn escalated(&self) -> Self {
        Self {
            provider: self.escalate.clone(),
            model: None,
            escalate: None,
            max_escalations: None,
            ..self.clone()
        }
    }

    /// An extraction by its provider from its pages, whose answer is not to be found in the input.
    pub(crate) fn asking_for(&self, schema: Schema) -> Self {
        let job = Self { command: Command::Extract, output: Output::Json, ..self.clone() };
        job.with_schema(schema).no_evidence().split(Split::Never)
    }

    /// The same job, for where nobody has agreed to pay for an answer.
    pub(crate) fn unpaid(self) -> Self {
        Self { is_unpaid: true, max_escalations: self.escalate.as_ref().map(|_| 0), ..self }
    }

    pub(crate) fn schema_or_any(&self) -> &Schema {
        static ANY: LazyLock<Schema> =
            LazyLock::new(|| Schema::new(serde_json::json!({})).expect("it is a valid schema"));
        self.schema.as_ref().unwrap_or_else(|| &ANY)
    }

    /// A plain job that comes to this task, unless that is from a later version.
    pub(crate) fn for_task(task: Task) -> Option<Self> {
        let jobs = [Self::describe(), Self::extract_text(""), Self::transcribe(), Self::read()];
        jobs.into_iter().find(|job| job.task() == task)
    }

    /// What a provider is asked to do. In reading, that is only the OCR.
    pub(crate) fn task(&self) -> Task {
        match self.command {
            Command::Describe | Command::Inspect | Command::Understand => Task::Describe,
            Command::Extract => Task::Extract,
            Command::Transcribe => Task::Transcribe,
            Command::Read | Command::Search => Task::Ocr,
        }
    }

    /// Refuses a job that no provider could do.
    pub(crate) fn check(&self) -> Result<()> {
        if self.command == Command::Extract && self.prompt.is_none() && self.schema.is_none() {
            let hint = format!(
                "give --preset {}; or --schema, which `medialens schema INPUT...` proposes from \
                 samples; or --prompt",
                Schema::PRESETS.join("|")
            );
            let message = "nothing to extract: there is no schema, and there are no instructions";
            return Err(error::config(message).with_hint(hint));
        }
        if self.output != Output::Json && (self.schema.is_some() || self.corrections.is_some()) {
            return Err(error::config("only `extract` as JSON takes a schema or corrections"));
        }
        let learns = self.lessons.is_some() || self.examples.is_some() || self.escalate.is_some();
        if learns && self.schema.is_none() {
            return Err(error::config("lessons, examples and escalation need a schema")
                .with_hint("give --schema or --preset"));
        }
        if self.max_escalations.is_some() && self.escalate.is_none() {
            return Err(error::config("a limit on escalations needs a provider to escalate to"));
        }
        if self.model.as_ref().is_some_and(String::is_empty) {
            return Err(error::config("the model's name is blank"));
        }
        let is_code =
            |code: &&String| matches!(code.split(['-', '_']).next().map(str::len), Some(2 | 3));
        if let Some(name) = self.language.as_ref().filter(|code| !is_code(code)) {
            return Err(error::config(format!("`{name}` is not the code of a language"))
                .with_hint("--language takes a code such as en or de"));
        }
        if self.format.is_subtitles() && self.command != Command::Transcribe {
            return Err(error::config("only `transcribe` gives subtitles"));
        }
        if self.min_confidence.is_some_and(|it| !(0.0..=1.0).contains(&it)) {
            return Err(error::config("the least confidence must be from 0 to 1")
                .with_hint("for 95%, write --min-confidence 0.95"));
        }
        if self.max_tokens == Some(0) {
            return Err(error::config("the model is allowed no token at all")
                .with_hint("--max-tokens must be above zero"));
        }
        self.check_reading()
    }

    /// What it asks about its input, if the answer is to be text.
    pub(crate) fn question(&self) -> Option<&str> {
        let asks =
            matches!(self.task(), Task::Describe | Task::Extract) && self.output == Output::Text;
        self.prompt.as_deref().filter(|_| asks && !self.prompt_is_guidance)
    }

    /// Whether its values are to be looked for in the input, whoever answers.
    pub(crate) fn wants_evidence(&self) -> bool {
        self.output == Output::Json && !self.no_evidence
    }

    /// The confidence under which the value at a JSON pointer is to be reviewed.
    pub(crate) fn least_confidence(&self, pointer: &str) -> f64 {
        evidence::least(self.schema(), pointer, self.usual_least_confidence())
    }

    /// The same where the schema gives none.
    pub(crate) fn usual_least_confidence(&self) -> f64 {
        self.min_confidence.unwrap_or(evidence::DEFAULT_MIN_CONFIDENCE)
    }

    /// The job that gets a transcript for this one, whose provider, model and prompt are not its.
    pub(crate) fn transcription(&self) -> Self {
        Self { language: self.language.clone(), timeout: self.timeout, ..Self::transcribe() }
    }
}
