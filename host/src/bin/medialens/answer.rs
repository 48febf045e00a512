//! `describe`, `extract` and `transcribe`.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use clap::{Args, ValueEnum};
use medialens::{
    Command, Input, Inputs, Job, Status,
    output::{self, OutputFile, TableOptions},
};
use serde::Serialize;
use serde_json::json;

use crate::{
    args::{self, Asking, InputFlags, Sources},
    dry_run,
    exit::{self, Exit, Result},
    forecast::Forecast,
    out_dir::OutDir,
    results::Results,
    review::{ReviewFlags, ReviewPage},
    session::{self, Session, no_inputs},
    text_files::TextFiles,
    wanted::{EvidenceFlags, LearningFlags, Wanted},
};

#[derive(Args, Serialize)]
pub struct Describe {
    /// What to ask [default: "Describe the image.", or the document, recording or video]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    grouping: Grouping,
    #[command(flatten)]
    #[serde(flatten)]
    common: Common,
    #[command(flatten)]
    #[serde(flatten)]
    reading: InputFlags,
}

#[derive(Args, Serialize)]
pub struct Extract {
    #[command(flatten)]
    #[serde(flatten)]
    wanted: Wanted,
    /// Answer in concise text instead of JSON
    #[arg(long, conflicts_with_all = ["shape", "insists", "min_confidence"])]
    as_text: bool,
    /// In CSV and XLSX, give a row to each element of this list, such as items or orders.items
    #[arg(long, value_name = "FIELD", requires = "output", help_heading = "Results")]
    #[serde(skip)]
    rows: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    checking: EvidenceFlags,
    #[command(flatten)]
    #[serde(skip)]
    reviewing: ReviewFlags,
    #[command(flatten)]
    #[serde(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    #[serde(flatten)]
    grouping: Grouping,
    #[command(flatten)]
    #[serde(flatten)]
    common: Common,
    #[command(flatten)]
    #[serde(flatten)]
    reading: InputFlags,
}

#[derive(Args, Serialize)]
pub struct Transcribe {
    /// Names and terms that may occur, as they are spelled
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// The spoken language, such as en or de [default: detected]
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    /// The form of the transcript
    #[arg(long, value_enum, ignore_case = true, default_value_t, help_heading = "Results")]
    format: TranscriptFormat,
    /// Write a file for each input into this folder. No file in it is ever overwritten
    #[arg(long, value_name = "DIR", conflicts_with = "output", help_heading = "Results")]
    #[serde(skip)]
    out_dir: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    common: Common,
}

#[derive(Clone, Copy, Default, ValueEnum, Serialize)]
#[serde(rename_all = "snake_case")]
enum TranscriptFormat {
    /// The words alone
    #[default]
    Text,
    /// SubRip subtitles
    Srt,
    /// WebVTT subtitles
    Vtt,
}

/// What one answer covers.
#[derive(Args, Clone, Copy, Default, Serialize)]
#[command(next_help_heading = "Results")]
struct Grouping {
    /// Send all the inputs in one request, for one answer
    #[arg(long, conflicts_with = "per_attachment")]
    #[serde(skip)]
    together: bool,
    /// Give an answer for each page
    #[arg(long, conflicts_with = "together")]
    per_page: bool,
}

#[derive(Args, Serialize)]
#[command(next_help_heading = "Results")]
struct Common {
    /// Write the records to this .xlsx, .csv, .json or .jsonl file when the run completes
    #[arg(short, long, value_name = "FILE")]
    #[serde(skip)]
    output: Option<PathBuf>,
    /// What parts the columns of CSV, such as ';' or tab. With ';', numbers have a decimal comma
    #[arg(long, value_name = "CHAR", requires = "output", value_parser = args::delimiter)]
    #[serde(skip)]
    delimiter: Option<u8>,
    /// Call nobody; show what would be sent, and what it would cost
    #[arg(long)]
    #[serde(skip)]
    dry_run: bool,
    #[command(flatten)]
    #[serde(flatten)]
    sources: Sources,
    #[command(flatten)]
    #[serde(flatten)]
    asking: Asking,
}

impl Describe {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let job = args::job(Command::Describe, &self)?;
        self.common.run(job, self.grouping, None, session).await
    }
}

impl Extract {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let schema = self.wanted.schema().inspect_err(|error| {
            // A program that reads records is owed one.
            let record = json!({"status": Status::Error, "error": error});
            let _ = session.json.then(|| session.console.print_json(&record));
        })?;
        let mut job = args::job(Command::Extract, &self)?;
        if let Some(schema) = schema {
            job = job.with_schema(schema);
        }
        self.common.run(job, self.grouping, Some(&self), session).await
    }

    /// The lessons file of a run, if it has one.
    fn lessons(&self, job: &Job, output: Option<&Path>, has_corrections: bool) -> Option<PathBuf> {
        let is_taught = has_corrections || self.learning.teaches();
        if let Some(named) = self.learning.lessons.as_ref().filter(|it| !is_taught && !it.exists())
        {
            tracing::warn!(
                "there are no lessons at {}, and nothing in this run teaches any",
                named.display()
            );
        }
        let by_default = output.filter(|_| job.schema().is_some()).map(output::lessons_of);
        self.learning.lessons.clone().or(by_default.filter(|it| is_taught || it.exists()))
    }
}

impl Transcribe {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let job = args::job(Command::Transcribe, &self)?;
        let Some(out_dir) = self.out_dir.filter(|_| !self.common.dry_run) else {
            return self.common.run(job, Grouping::default(), None, session).await;
        };
        let extension = match self.format {
            TranscriptFormat::Text => "txt",
            TranscriptFormat::Srt => "srt",
            TranscriptFormat::Vtt => "vtt",
        };
        let (Common { sources, asking, .. }, folder) = (self.common, OutDir::create(&out_dir)?);
        let inputs = session.inputs(&sources, Some(&out_dir))?;
        let forecast = Arc::new(Forecast::new(&inputs));
        let builder = session.asking_builder(&asking)?.failure_memory(Duration::MAX);
        let call = session.call(builder, &job, Some(forecast.clone())).await?;

        let mut results = Results::new(session, None, inputs.is_single(), session.json);
        let files = TextFiles { folder, extension, as_records: session.json, session };
        let outcome = files.write_each(&call, &job, &inputs, &mut results, &forecast).await;
        results.finish(outcome, !asking.calls.no_cache)
    }
}

impl Common {
    async fn run(
        &self,
        mut job: Job,
        Grouping { together, per_page }: Grouping,
        extract: Option<&Extract>,
        session: &Session,
    ) -> Result<Exit> {
        // Before the inputs and the host, which make /dev/stdout lead to stderr.
        let file = self.output_file(&job, extract.and_then(|it| it.rows.clone()))?;
        let flags = extract.filter(|it| !it.as_text).map(|it| &it.reviewing);
        let corrections = flags.and_then(|flags| flags.corrections(self.output.as_deref()));
        let target = file.as_ref().and_then(OutputFile::target);
        let lessons = extract.and_then(|it| {
            it.lessons(&job, target.and(self.output.as_deref()), corrections.is_some())
        });
        check_distinct([
            ("--corrections", corrections.as_deref()),
            ("--lessons", lessons.as_deref()),
            ("--output", target.map(|it| it.path())),
        ])?;
        if let Some(extract) = extract {
            job = extract.learning.apply(job, lessons.as_deref());
        }
        let mut page = None;
        if let Some((flags, path)) = flags.zip(corrections.as_deref()) {
            if flags.review {
                page = Some(ReviewPage::open(flags, path, &job, target, &self.sources).await?);
            }
            job = page.as_ref().map_or(job.corrections(path), |page| page.review.job().clone());
        }
        let inputs = self.inputs(corrections.into_iter().chain(lessons), session)?;
        let forecast = Arc::new(Forecast::new(&inputs));
        // A provider that is out stays out for the whole run.
        let builder = session.asking_builder(&self.asking)?.failure_memory(Duration::MAX);
        let call = session.call(builder, &job, (!together).then(|| forecast.clone())).await?;
        let all = together.then(|| all_of(&inputs)).transpose()?;
        if self.dry_run {
            return dry_run::run(&call, &job, &inputs, all, session).await;
        }

        call.learn(&job, inputs.files()).await?;

        let is_single =
            together || (inputs.is_single() && !per_page && !self.sources.per_attachment);
        let as_records = session.json || (extract.is_some() && !is_single);
        let mut results = Results::new(session, file, is_single, as_records);
        results.schema = job.schema();
        results.review = page.as_mut().map(|page| &mut page.review);
        let outcome = match all {
            Some(all) => results.answer_together(&call, &job, &all).await,
            None => results.answer_each(&call, &job, &inputs, &forecast).await,
        };
        let exit = results.finish(outcome, !self.asking.calls.no_cache)?;
        match page {
            Some(page) => page.serve(call, session).await,
            None => Ok(exit),
        }
    }

    /// A shell's `*` also names what earlier runs have left beside the output.
    fn inputs(&self, named: impl Iterator<Item = PathBuf>, session: &Session) -> Result<Inputs> {
        let inputs = session.inputs(&self.sources, self.output.as_deref())?;
        let ours = self.output.iter().flat_map(|it| output::companions(it)).chain(named);
        Ok(ours.flat_map(fs::metadata).fold(inputs, |inputs, file| inputs.without(&file)))
    }

    fn output_file(&self, job: &Job, rows: Option<String>) -> Result<Option<OutputFile>> {
        let Some(path) = &self.output else { return Ok(None) };
        let mut options = TableOptions::default();
        (options.rows, options.delimiter) = (rows, self.delimiter);
        let file = OutputFile::create(path, job, &options)?;
        file.check_spares(self.sources.named())?;
        Ok(Some(file))
    }
}

/// Refuses one file under two flags.
fn check_distinct(files: [(&str, Option<&Path>); 3]) -> medialens::Result<()> {
    let real = |path: &Path| fs::canonicalize(path).or_else(|_| std::path::absolute(path)).ok();
    let files = files.map(|(flag, path)| (flag, path.and_then(real)));
    let pairs = [(0, 1), (0, 2), (1, 2)].map(|(a, b)| (&files[a], &files[b]));
    match pairs.into_iter().find(|(a, b)| a.1.is_some() && a.1 == b.1) {
        Some((a, b)) => Err(exit::usage(format!("{} and {} name the same file", a.0, b.0))),
        None => Ok(()),
    }
}

fn all_of(inputs: &Inputs) -> medialens::Result<Vec<Input>> {
    Some(Vec::from_iter(session::list(inputs)?)).filter(|all| !all.is_empty()).ok_or_else(no_inputs)
}
