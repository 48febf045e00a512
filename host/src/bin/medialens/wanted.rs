//! The flags that say what to extract and how to judge it, which `extract` and `score` share.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use clap::{ArgAction, ArgGroup, Args};
use medialens::{DateOrder, Job, Schema, Split};
use serde::Serialize;

use crate::args::OcrFlags;

#[derive(Args, Serialize)]
#[command(group = ArgGroup::new("shape").multiple(true))]
pub struct Wanted {
    /// A JSON Schema file, JSON, or a short form such as 'vendor, date date, total float'
    #[arg(short, long, value_name = "FILE|JSON|SHORT", group = "shape")]
    #[serde(skip)]
    schema: Option<OsString>,
    /// A ready-made schema with its checks: invoice, receipt or statement. --schema adds fields to it
    #[arg(long, value_name = "NAME", group = "shape")]
    #[serde(skip)]
    preset: Option<String>,
    /// A rule that the values should keep, such as 'net + tax == total'. May be repeated
    #[arg(long, value_name = "RULE", requires = "shape", allow_hyphen_values = true)]
    #[serde(skip)]
    check: Vec<String>,
    /// What the model is told that the schema is called
    #[arg(long, value_name = "NAME", requires = "shape")]
    #[serde(skip)]
    schema_name: Option<String>,
    /// Instructions. Without --schema, the answer is JSON of any shape
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Whether an input that holds several documents gives a record for each
    #[arg(long, value_enum, ignore_case = true, default_value_t, value_name = "WHEN")]
    split: Split,
}

#[derive(Args, Serialize)]
#[command(next_help_heading = "Evidence")]
pub struct EvidenceFlags {
    /// Ask for a review of each value with less confidence, from 0 to 1 [default: 0.8]
    #[arg(long, value_name = "P", value_parser = share)]
    min_confidence: Option<f64>,
    /// Do not look for each value in the input's own text
    #[arg(long = "no-evidence", action = ArgAction::SetFalse)]
    evidence: bool,
    /// The default
    #[arg(long = "evidence", hide = true, conflicts_with = "evidence")]
    #[serde(skip)]
    insists: bool,
    #[command(flatten)]
    #[serde(flatten)]
    ocr: OcrFlags,
    /// How to read a date such as 03/06/18. Without it the page decides, or the date gets a review
    #[arg(long, value_name = "dmy|mdy|ymd")]
    date_order: Option<DateOrder>,
}

#[derive(Args, Serialize)]
#[command(next_help_heading = "Learning")]
pub struct LearningFlags {
    /// What has been learned of layouts, which is used and added to [default: NAME.lessons.jsonl, beside the output]
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    pub lessons: Option<PathBuf>,
    /// Learn from this folder, whose files each have their right values in a NAME.json
    #[arg(long, value_name = "DIR")]
    #[serde(skip)]
    examples: Option<PathBuf>,
    /// Send the documents that are still in doubt to this provider too, and learn from its answers
    #[arg(long, value_name = "PROVIDER")]
    escalate: Option<String>,
    /// The most documents that are sent to it
    #[arg(long, value_name = "N", requires = "escalate")]
    max_escalations: Option<u32>,
}

impl LearningFlags {
    /// The job with the paths, which need not be UTF-8.
    pub fn apply(&self, job: Job, lessons: Option<&Path>) -> Job {
        self.examples.iter().fold(lessons.into_iter().fold(job, Job::lessons), Job::examples)
    }

    /// Whether anything but corrections teaches.
    pub fn teaches(&self) -> bool {
        self.examples.is_some() || self.escalate.is_some()
    }
}

impl Wanted {
    pub fn schema(&self) -> medialens::Result<Option<Schema>> {
        let own = self.schema.as_deref().map(Schema::from_argument).transpose()?;
        let Some(mut schema) = Schema::preset_with(self.preset.as_deref(), own)? else {
            return Ok(None);
        };
        schema.warnings().iter().for_each(|warning| tracing::warn!("schema: {warning}"));
        if let Some(name) = &self.schema_name {
            schema = schema.named(name);
        }
        self.check.iter().try_fold(schema, |schema, rule| schema.check(rule)).map(Some)
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|it| (0.0..=1.0).contains(it))
        .ok_or("expected a number from 0 to 1, such as 0.95")
}
