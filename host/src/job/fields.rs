//! A job as JSON, with its settings under the names of their flags.

use std::time::Duration;

use medialens_plugin_api::{Output, Task};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Job, Ocr, TextFormat};
use crate::{
    error::{self, Error, Result},
    normalize::Pages,
    schema::Schema,
};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Command {
    #[default]
    Describe,
    Extract,
    Transcribe,
    Read,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Fields {
    task: Command,
    prompt: Option<String>,
    /// Text, as `--schema` takes it but never a file's name, or a [`Schema`] as it serializes.
    schema: Option<Value>,
    #[serde(skip_serializing)]
    preset: Option<String>,
    #[serde(skip_serializing)]
    schema_name: Option<String>,
    #[serde(skip_serializing)]
    check: Vec<String>,
    as_text: bool,
    provider: Option<String>,
    model: Option<String>,
    timeout: Option<f64>,
    max_tokens: Option<u32>,
    language: Option<String>,
    pages: Option<String>,
    per_page: bool,
    per_attachment: bool,
    #[serde(skip_serializing)]
    password: Option<String>,
    no_tiles: bool,
    evidence: bool,
    ocr: Ocr,
    ocr_language: Option<String>,
    date_order: Option<String>,
    format: TextFormat,
    words: bool,
}

impl Fields {
    fn take_schema(&mut self) -> Result<Option<Schema>> {
        let schema = match (self.schema.take(), &self.preset) {
            (Some(_), Some(_)) => return Err(error::config("give `schema` or `preset`, not both")),
            (Some(Value::String(text)), None) => Schema::from_request(&text)?,
            (Some(stored), None) => Schema::deserialize(stored).map_err(error::config)?,
            (None, Some(name)) => Schema::preset(name)?,
            (None, None) if self.check.is_empty() && self.schema_name.is_none() => return Ok(None),
            (None, None) => {
                return Err(error::config("`check` and `schema_name` need `schema` or `preset`"));
            }
        };
        let schema = self.schema_name.iter().fold(schema, |schema, name| schema.named(name));
        self.check.iter().try_fold(schema, |schema, rule| schema.check(rule)).map(Some)
    }
}

impl From<Job> for Fields {
    fn from(job: Job) -> Self {
        let pages = job.preparation.pages;
        Self {
            task: match job.task {
                Task::Extract => Command::Extract,
                Task::Transcribe => Command::Transcribe,
                Task::Ocr => Command::Read,
                _ => Command::Describe,
            },
            prompt: job.prompt,
            schema: job.schema.map(|schema| json!(schema)),
            preset: None,
            schema_name: None,
            check: Vec::new(),
            as_text: job.task == Task::Extract && job.output == Output::Text,
            provider: job.provider,
            model: job.model,
            timeout: job.timeout.as_ref().map(Duration::as_secs_f64),
            max_tokens: job.max_tokens,
            language: job.language,
            pages: (pages != Pages::default()).then(|| pages.spelled()),
            per_page: job.per_page,
            per_attachment: job.per_attachment,
            password: None,
            no_tiles: job.preparation.no_tiles,
            evidence: job.evidence,
            ocr: job.ocr,
            ocr_language: job.ocr_language,
            date_order: job.date_order.map(|order| order.to_string()),
            format: job.format,
            words: job.words,
        }
    }
}

impl TryFrom<Fields> for Job {
    type Error = Error;

    fn try_from(mut fields: Fields) -> Result<Self> {
        let job = match (fields.task, fields.take_schema()?, fields.as_text) {
            (Command::Extract, Some(schema), false) => Self::extract(schema),
            (_, Some(_), _) => return Err(error::config("only `extract` as JSON takes a schema")),
            (Command::Extract, None, false) => Self::extract_json(""),
            (Command::Extract, None, true) => Self::extract_text(""),
            (Command::Describe, ..) => Self::describe(),
            (Command::Transcribe, ..) => Self::transcribe(),
            (Command::Read, ..) => Self::read(),
        };
        let job = fields.prompt.into_iter().fold(job, Self::prompt);
        let job = fields.model.into_iter().fold(job, Self::model);
        let job = fields.language.into_iter().fold(job, Self::language);
        let mut job = fields.ocr_language.into_iter().fold(job, Self::ocr_language);
        let pages = fields.pages.map_or(Ok(Pages::default()), |pages| pages.parse());
        job.preparation.pages = pages.map_err(|cause| cause.context("`pages`"))?;
        (job.preparation.password, job.preparation.no_tiles) = (fields.password, fields.no_tiles);
        let seconds = |seconds| {
            let timeout = Duration::try_from_secs_f64(seconds).ok().filter(|it| !it.is_zero());
            timeout.ok_or_else(|| error::config("`timeout` takes seconds, above zero"))
        };
        Ok(Self {
            provider: fields.provider,
            timeout: fields.timeout.map(seconds).transpose()?,
            max_tokens: fields.max_tokens,
            per_page: fields.per_page,
            per_attachment: fields.per_attachment,
            evidence: fields.evidence,
            ocr: fields.ocr,
            date_order: fields.date_order.map(|order| order.parse()).transpose()?,
            format: fields.format,
            words: fields.words,
            ..job
        })
    }
}
