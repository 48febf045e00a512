//! `describe`, `extract` and `transcribe`.

use std::{ffi::OsString, fs, path::PathBuf, sync::Arc, time::Duration};

use clap::{Args, ValueEnum};
use medialens::{DateOrder, Input, Inputs, Job, Ocr, Schema, Status, TextFormat};
use serde_json::json;

use crate::{
    args::{Asking, Reading, Sources},
    corrections::Corrections,
    dry_run,
    exit::{Exit, Result},
    forecast::Forecast,
    output::{self, Content, Files, Folder, Format, Layout, OutputFile},
    results::Results,
    review::{Correcting, Plan, Review},
    session::{self, Session, no_inputs},
};

#[derive(Args)]
pub struct Describe {
    /// What to ask [default: "Describe the image.", or the document, recording or video]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    #[command(flatten)]
    grouping: Grouping,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Extract {
    /// A JSON Schema file, JSON, or a short form such as 'vendor, date date, total float'
    #[arg(short, long, value_name = "FILE|JSON|SHORT", group = "shape")]
    schema: Option<OsString>,
    /// A ready-made schema with its checks, invoice or receipt; `medialens preset NAME` prints it
    #[arg(long, value_name = "NAME", group = "shape")]
    preset: Option<String>,
    /// A rule that the values should keep, such as 'net + tax == total'. May be repeated
    #[arg(long, value_name = "RULE", requires = "shape", allow_hyphen_values = true)]
    check: Vec<String>,
    /// What the model is told that the schema is called
    #[arg(long, value_name = "NAME", requires = "shape")]
    schema_name: Option<String>,
    /// Instructions. Without --schema, the answer is JSON of any shape
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Answer in concise text instead of JSON
    #[arg(long, conflicts_with = "shape")]
    as_text: bool,
    /// In CSV and XLSX, give a row to each element of this list, such as items or orders.items
    #[arg(long, value_name = "FIELD", requires = "output", help_heading = "Results")]
    rows: Option<String>,
    #[command(flatten)]
    checking: Checking,
    #[command(flatten)]
    correcting: Correcting,
    #[command(flatten)]
    grouping: Grouping,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Transcribe {
    /// The spoken language, such as en or de [default: detected]
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    /// The form of the transcript
    #[arg(long, value_enum, ignore_case = true, default_value_t, help_heading = "Results")]
    format: TranscriptFormat,
    /// Write a file for each input into this folder. No file in it is ever overwritten
    #[arg(long, value_name = "DIR", conflicts_with = "output", help_heading = "Results")]
    out_dir: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum TranscriptFormat {
    /// The words alone
    #[default]
    Text,
    /// SubRip subtitles
    Srt,
    /// WebVTT subtitles
    Vtt,
}

#[derive(Args)]
#[command(next_help_heading = "Evidence")]
struct Checking {
    /// Look for each value in the input's own text, and mark the doubtful ones. Always on for `local`
    #[arg(long, conflicts_with = "as_text")]
    evidence: bool,
    /// When to read pictures with OCR; `always` also turns --evidence on
    #[arg(long, value_enum, ignore_case = true, default_value_t, value_name = "WHEN")]
    ocr: Ocr,
    /// Tesseract's names of the printed languages, such as rus+eng, for a script that ppocr lacks
    #[arg(long, value_name = "NAMES")]
    ocr_language: Option<String>,
    /// How to read a date such as 03/06/18. Without it, such a date is marked for review
    #[arg(long, value_name = "dmy|mdy|ymd")]
    date_order: Option<DateOrder>,
}

/// What one answer covers.
#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "Results")]
struct Grouping {
    /// Send all the inputs in one request, for one answer
    #[arg(long, conflicts_with = "per_attachment")]
    together: bool,
    /// Give an answer for each page
    #[arg(long, conflicts_with = "together")]
    per_page: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Results")]
struct Common {
    /// Write the records to this .xlsx, .csv or .jsonl file when the run completes
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What parts the columns of CSV, such as ';' or tab. With ';', numbers have a decimal comma
    #[arg(long, value_name = "CHAR", requires = "output", value_parser = output::delimiter)]
    delimiter: Option<u8>,
    /// Call nobody; show what would be sent, and what it would cost
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    asking: Asking,
}

/// What a command answers, for the columns of its table.
#[derive(Clone, Copy)]
struct Shape<'a> {
    content: Content<'a>,
    rows: Option<&'a str>,
    has_review: bool,
    /// Several inputs give records even without `--json`.
    is_extraction: bool,
    /// For answers that a person can correct.
    plan: Option<&'a Plan>,
}

const TEXT: Shape = Shape {
    content: Content::Text,
    rows: None,
    has_review: false,
    is_extraction: false,
    plan: None,
};

impl Describe {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let job = Job::describe().prompt(self.prompt.unwrap_or_default());
        self.common.run(self.reading.apply(job), self.grouping, TEXT, session).await
    }
}

impl Extract {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let schema = self.schema().inspect_err(|error| {
            // A program that reads records is owed one.
            let record = json!({"status": Status::Error, "error": error});
            let _ = session.json.then(|| session.console.print_json(&record));
        })?;
        let (job, content) = match (&schema, self.as_text) {
            (Some(schema), _) => (Job::extract(schema.clone()), Content::Valid(schema)),
            (None, true) => (Job::extract_text(""), Content::Text),
            (None, false) => (Job::extract_json(""), Content::Json),
        };
        let Checking { evidence, ocr, ocr_language, date_order } = self.checking;
        let evidence = evidence || self.correcting.review;
        let has_review = evidence || ocr == Ocr::Always;
        let reading =
            |job| ocr_language.iter().fold(self.reading.apply(job).ocr(ocr), Job::ocr_language);
        let job = reading(job).prompt(self.prompt.unwrap_or_default());
        let job = date_order.into_iter().fold(job, Job::date_order);
        let job = if evidence { job.evidence() } else { job };
        let viewing =
            self.common.asking.timeout.into_iter().fold(reading(Job::read()), Job::timeout);
        let plan = Plan { flags: self.correcting, schema: schema.clone(), date_order, viewing };
        let (rows, plan) = (self.rows.as_deref(), (!self.as_text).then_some(&plan));
        let shape = Shape { content, rows, has_review, is_extraction: true, plan };
        self.common.run(job, self.grouping, shape, session).await
    }

    fn schema(&self) -> medialens::Result<Option<Schema>> {
        let schema = match (&self.schema, &self.preset) {
            (Some(argument), _) => Schema::from_argument(argument)?,
            (_, Some(name)) => Schema::preset(name)?,
            (None, None) => return Ok(None),
        };
        schema.warnings().iter().for_each(|warning| tracing::warn!("schema: {warning}"));
        let schema = self.schema_name.iter().fold(schema, |schema, name| schema.named(name));
        self.check.iter().try_fold(schema, |schema, rule| schema.check(rule)).map(Some)
    }
}

impl Transcribe {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let (format, extension) = match self.format {
            TranscriptFormat::Text => (TextFormat::Text, "txt"),
            TranscriptFormat::Srt => (TextFormat::Srt, "srt"),
            TranscriptFormat::Vtt => (TextFormat::Vtt, "vtt"),
        };
        let job = self.language.into_iter().fold(Job::transcribe().format(format), Job::language);
        let Some(out_dir) = self.out_dir.filter(|_| !self.common.dry_run) else {
            return self.common.run(job, Grouping::default(), TEXT, session).await;
        };
        let Common { sources, asking, .. } = self.common;
        let (job, folder) = (asking.apply(sources.apply(job)), Folder::create(&out_dir)?);
        let inputs = session.inputs(&sources, Some(&out_dir))?;
        let forecast = Arc::new(Forecast::new(&inputs));
        let builder = session.asking_builder(&asking)?.failure_memory(Duration::MAX);
        let call = session.call(builder, &job, Some(forecast.clone())).await?;

        let mut results = Results::new(session, None, inputs.is_single(), session.json);
        let files = Files { folder, extension, as_records: session.json, session };
        let outcome = files.write_each(&call, &job, &inputs, &mut results, &forecast).await;
        results.finish(outcome, !asking.no_cache)
    }
}

impl Common {
    async fn run(
        self,
        job: Job,
        grouping: Grouping,
        shape: Shape<'_>,
        session: &Session,
    ) -> Result<Exit> {
        let job = self.sources.apply(job);
        let job = self.asking.apply(if grouping.per_page { job.per_page() } else { job });
        // Before the inputs and the host, which make /dev/stdout lead to stderr.
        let file = self.output_file(shape, grouping)?;
        let (corrections, mut review) = match shape.plan {
            Some(plan) => plan.start(self.output.as_deref(), file.as_ref(), &self.sources).await?,
            None => (None, None),
        };
        let inputs = self.inputs(corrections.as_ref(), session)?;
        let forecast = Arc::new(Forecast::new(&inputs));
        // A provider that is out stays out for the whole run.
        let builder = session.asking_builder(&self.asking)?.failure_memory(Duration::MAX);
        let call =
            session.call(builder, &job, (!grouping.together).then(|| forecast.clone())).await?;
        let together = grouping.together.then(|| all_of(&inputs)).transpose()?;
        if self.dry_run {
            return dry_run::run(&call, &job, &inputs, together, session).await;
        }

        let is_single = grouping.together
            || (inputs.is_single() && !grouping.per_page && !self.sources.per_attachment);
        let as_records = session.json || (shape.is_extraction && !is_single);
        let mut results = Results::new(session, file, is_single, as_records)
            .checked(corrections.as_ref(), review.as_mut().map(Review::pile));
        let outcome = match together {
            Some(all) => results.answer_together(&call, &job, &all).await,
            None => results.answer_each(&call, &job, &inputs, &forecast).await,
        };
        let exit = results.finish(outcome, !self.asking.no_cache)?;
        match review.zip(corrections) {
            Some((review, corrections)) => review.serve(corrections, call, session).await,
            None => Ok(exit),
        }
    }

    /// A shell's `*` also names what earlier runs have left beside the output.
    fn inputs(&self, corrections: Option<&Corrections>, session: &Session) -> Result<Inputs> {
        let inputs = session.inputs(&self.sources, self.output.as_deref())?;
        let mut ours = self.output.as_deref().map(output::kept_copies).unwrap_or_default();
        ours.extend(self.output.as_deref().map(Corrections::beside));
        ours.extend(corrections.map(|corrections| corrections.path().into()));
        Ok(ours.iter().flat_map(fs::metadata).fold(inputs, |inputs, file| inputs.without(&file)))
    }

    fn output_file(
        &self,
        Shape { content, rows, has_review, .. }: Shape<'_>,
        Grouping { per_page, .. }: Grouping,
    ) -> medialens::Result<Option<OutputFile>> {
        let Some(path) = &self.output else { return Ok(None) };
        let layout = Layout { content, rows, per_page, has_review, delimiter: self.delimiter };
        let file = OutputFile::create(path, Format::of(path, layout)?)?;
        file.check_spares(self.sources.named())?;
        Ok(Some(file))
    }
}

fn all_of(inputs: &Inputs) -> medialens::Result<Vec<Input>> {
    Some(Vec::from_iter(session::list(inputs)?)).filter(|all| !all.is_empty()).ok_or_else(no_inputs)
}
