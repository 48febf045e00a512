//! The settings of a job, as JSON. This is where each is declared, with the commands that take it.
//!
//! The fields of a request and of a tool are generated from it. The flags are read through it, and
//! they and Python's keywords are tested against it.

use std::{fmt, path::PathBuf, time::Duration};

use medialens_plugin_api::Output;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Job, Ocr, Split, TextFormat};
use crate::{
    error::{self, Error, Result},
    evidence::DateOrder,
    normalize::{Pages, Preparation},
    schema::Schema,
};

/// What a caller can ask for. It displays as its name, such as `extract`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are those of the program's commands")]
pub enum Command {
    Read,
    #[default]
    Describe,
    Extract,
    Transcribe,
    Inspect,
    Understand,
    Search,
}

impl Command {
    /// Those that take media, and not a message.
    pub const OF_MEDIA: [Self; 6] =
        [Self::Read, Self::Search, Self::Describe, Self::Extract, Self::Transcribe, Self::Inspect];

    /// Those that ask a model.
    pub(crate) const ASKING: [Self; 4] =
        [Self::Describe, Self::Extract, Self::Transcribe, Self::Understand];
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct JobSettings {
    #[schemars(skip)]
    task: Command,
    /// A question or instructions for the model. For a transcript, names and terms that may occur.
    #[schemars(extend("commands" = ["describe", "extract", "transcribe"]))]
    prompt: Option<String>,
    /// A JSON Schema, or a short form such as `vendor, date date, total float, items [name, price
    /// float]`. Never the name of a file.
    #[schemars(extend("commands" = ["extract"]))]
    #[schemars(with = "String")]
    schema: Option<Value>,
    /// A ready-made schema with its checks. `schema` adds fields to it.
    #[schemars(extend("commands" = ["extract"]))]
    #[serde(skip_serializing)]
    #[schemars(extend("enum" = Schema::PRESETS))]
    preset: Option<String>,
    /// What the model is told that the schema is called.
    #[schemars(extend("commands" = ["extract"]))]
    #[serde(skip_serializing)]
    schema_name: Option<String>,
    /// Rules that the values should keep, such as `net + tax == total`.
    #[schemars(extend("commands" = ["extract"]))]
    #[serde(skip_serializing)]
    check: Vec<String>,
    /// Answer `prompt` in concise text instead of JSON.
    #[schemars(extend("commands" = ["extract"]))]
    as_text: bool,
    /// Look for each value in the input's own text, and give it a confidence. It is on by default.
    #[schemars(extend("commands" = ["extract"]))]
    evidence: Option<bool>,
    /// The confidence under which a value gets a `review`. By default 0.8.
    #[schemars(extend("commands" = ["extract"]))]
    #[schemars(range(min = 0, max = 1))]
    min_confidence: Option<f64>,
    /// How to read a date such as 03/06/18. Without it, such a date is marked for review.
    #[schemars(extend("commands" = ["extract"]))]
    #[schemars(with = "DateOrder")]
    date_order: Option<String>,
    /// The file with the decisions of a review, which are applied to the values.
    #[schemars(extend("commands" = ["extract"]))]
    corrections: Option<PathBuf>,
    /// The file with what has been learned of layouts, which is used and added to.
    #[schemars(extend("commands" = ["extract"]))]
    lessons: Option<PathBuf>,
    /// A folder to learn from, whose files each have their right values in a NAME.json.
    #[schemars(extend("commands" = ["extract"]))]
    examples: Option<PathBuf>,
    /// A second provider, for the documents that the first leaves in doubt.
    #[schemars(extend("commands" = ["extract"]))]
    escalate: Option<String>,
    /// The most documents that go to it.
    #[schemars(extend("commands" = ["extract"]))]
    #[schemars(range(min = 0, max = u32::MAX))]
    max_escalations: Option<u32>,
    /// A configured provider, in place of the usual one.
    #[schemars(extend("commands" = Command::ASKING))]
    provider: Option<String>,
    /// A model's name, in place of the provider's.
    #[schemars(extend("commands" = Command::ASKING))]
    model: Option<String>,
    /// The most tokens that the model may write.
    #[schemars(extend("commands" = Command::ASKING))]
    #[schemars(range(min = 1, max = u32::MAX))]
    max_tokens: Option<u32>,
    /// The seconds for one call to a provider, with its retries, and for one decoding.
    #[schemars(extend("commands" = ["read", "search", "describe", "extract", "transcribe", "understand"]))]
    #[schemars(extend("exclusiveMinimum" = 0))]
    timeout: Option<f64>,
    /// The spoken language, such as `en` or `de`. By default it is detected.
    #[schemars(extend("commands" = ["read", "search", "transcribe", "understand"]))]
    language: Option<String>,
    /// The pages to read, such as `1-3,7`, `10-` or `all`. By default a model is shown the first 50,
    /// and `read` and `search` take all.
    #[schemars(extend("commands" = ["read", "search", "describe", "extract", "understand"]))]
    pages: Option<String>,
    /// Give a record for each page.
    #[schemars(extend("commands" = ["read", "describe", "extract"]))]
    per_page: bool,
    /// Give a record for each attachment of a mail or a PDF.
    #[schemars(extend("commands" = Command::OF_MEDIA))]
    per_attachment: bool,
    /// Whether to look for several documents in one input, such as a stack of invoices.
    #[schemars(extend("commands" = ["extract"]))]
    split: Split,
    /// The password of an encrypted PDF, zip or 7z file.
    #[schemars(extend("commands" = ["read", "search", "describe", "extract", "inspect", "understand"]))]
    #[serde(skip_serializing)]
    password: Option<String>,
    /// Shrink a very long image whole, instead of cutting it up.
    #[schemars(extend("commands" = ["describe", "extract", "understand"]))]
    no_tiles: bool,
    /// When to read pictures with OCR. By default, where there is no sound text layer.
    #[schemars(extend("commands" = ["read", "search", "extract"]))]
    ocr: Ocr,
    /// Tesseract's names of the printed languages, such as `rus+eng`, for a script that ppocr lacks.
    #[schemars(extend("commands" = ["read", "search", "extract"]))]
    ocr_language: Option<String>,
    /// The form of the text. By default Markdown for `read`, and the words alone for `transcribe`.
    #[schemars(extend("commands" = ["read", "transcribe"]))]
    #[schemars(extend("enums" = {"read": ["markdown", "text"], "transcribe": ["text", "srt", "vtt"]}))]
    format: TextFormat,
    /// List each word with its box.
    #[schemars(extend("commands" = ["read"]))]
    words: bool,
    /// Give the text in chunks too, each with its headings, pages and boxes.
    #[schemars(extend("commands" = ["read"]))]
    chunks: bool,
    /// The most characters in a chunk. By default 2000. It implies chunks.
    #[schemars(extend("commands" = ["read", "search"]))]
    #[schemars(range(min = 1, max = u32::MAX))]
    max_chars: Option<u32>,
    /// List the headings with their pages.
    #[schemars(extend("commands" = ["read"]))]
    outline: bool,
    /// A folder for the picture of each figure, to which the text then links.
    #[schemars(extend("commands" = ["read"]))]
    figures: Option<PathBuf>,
    /// The words to look for, or a question.
    #[schemars(extend("commands" = ["search"]))]
    query: Option<String>,
    /// The most chunks to give. By default 5.
    #[schemars(extend("commands" = ["search"]))]
    #[schemars(range(min = 1, max = u32::MAX))]
    top: Option<u32>,
}

impl JobSettings {
    fn take_schema(&mut self) -> Result<Option<Schema>> {
        let own = match self.schema.take() {
            Some(Value::String(text)) => Some(Schema::from_request(&text)?),
            Some(stored) => Some(Schema::deserialize(stored).map_err(error::config)?),
            None => None,
        };
        let schema = match Schema::preset_with(self.preset.as_deref(), own)? {
            Some(schema) => schema,
            None if self.check.is_empty() && self.schema_name.is_none() => return Ok(None),
            None => {
                return Err(error::config("`check` and `schema_name` need `schema` or `preset`"));
            }
        };
        let schema = match &self.schema_name {
            Some(name) => schema.named(name),
            None => schema,
        };
        self.check.iter().try_fold(schema, |schema, rule| schema.check(rule)).map(Some)
    }
}

impl From<Job> for JobSettings {
    fn from(job: Job) -> Self {
        let evidence = Some(job.wants_evidence()).filter(|_| job.output == Output::Json);
        let pages = job.preparation.pages;
        Self {
            task: job.command,
            prompt: job.prompt,
            schema: job.schema.map(|schema| json!(schema)),
            preset: None,
            schema_name: None,
            check: Vec::new(),
            as_text: job.command == Command::Extract && job.output == Output::Text,
            provider: job.provider,
            model: job.model,
            timeout: job.timeout.as_ref().map(Duration::as_secs_f64),
            max_tokens: job.max_tokens,
            language: job.language,
            pages: (pages != Pages::default()).then(|| pages.spelled()),
            per_page: job.per_page,
            per_attachment: job.per_attachment,
            split: job.split,
            password: None,
            no_tiles: job.preparation.no_tiles,
            evidence,
            min_confidence: job.min_confidence,
            ocr: job.ocr,
            ocr_language: job.ocr_language,
            date_order: job.date_order.map(|order| order.to_string()),
            format: job.format,
            words: job.words,
            chunks: job.chunks,
            max_chars: job.max_chars,
            outline: job.outline,
            figures: job.figures,
            query: job.query,
            top: job.top,
            corrections: job.corrections,
            lessons: job.lessons,
            examples: job.examples,
            escalate: job.escalate,
            max_escalations: job.max_escalations,
        }
    }
}

impl TryFrom<JobSettings> for Job {
    type Error = Error;

    fn try_from(mut settings: JobSettings) -> Result<Self> {
        let is_json = settings.task == Command::Extract && !settings.as_text;
        let schema = settings.take_schema()?;
        if schema.is_some() && !is_json {
            return Err(error::config("only `extract` as JSON takes a schema"));
        }
        let seconds = |seconds| {
            let timeout = Duration::try_from_secs_f64(seconds).ok().filter(|it| !it.is_zero());
            timeout.ok_or_else(|| error::config("`timeout` takes seconds, above zero"))
        };
        let pages = settings.pages.map_or(Ok(Pages::default()), |pages| pages.parse());
        let mut job = Self {
            schema,
            provider: settings.provider,
            timeout: settings.timeout.map(seconds).transpose()?,
            max_tokens: settings.max_tokens,
            preparation: Preparation {
                pages: pages.map_err(|cause| cause.context("`pages`"))?,
                password: settings.password.filter(|it| !it.is_empty()),
                no_tiles: settings.no_tiles,
                ..Preparation::default()
            },
            per_page: settings.per_page,
            per_attachment: settings.per_attachment,
            split: settings.split,
            no_evidence: settings.evidence == Some(false),
            min_confidence: settings.min_confidence,
            ocr: settings.ocr,
            date_order: settings.date_order.map(|order| order.parse()).transpose()?,
            format: settings.format,
            words: settings.words,
            chunks: settings.chunks,
            max_chars: settings.max_chars,
            outline: settings.outline,
            figures: settings.figures,
            query: settings.query,
            top: settings.top,
            corrections: settings.corrections,
            lessons: settings.lessons,
            examples: settings.examples,
            escalate: settings.escalate,
            max_escalations: settings.max_escalations,
            ..Self::new(settings.task, if is_json { Output::Json } else { Output::Text })
        };
        // These are tidied as they are set.
        if let Some(model) = settings.model {
            job = job.model(model);
        }
        if let Some(languages) = settings.ocr_language {
            job = job.ocr_language(languages);
        }
        Ok(job
            .prompt(settings.prompt.unwrap_or_default())
            .language(settings.language.unwrap_or_default()))
    }
}
