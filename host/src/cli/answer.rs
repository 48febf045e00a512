//! `describe`, `extract` and `transcribe`.

use std::{ffi::OsString, path::PathBuf, sync::Arc};

use clap::Args;
use medialens_plugin_api::{Output, Task};

use super::{
    Exit, Session,
    args::{Asking, Reading, Sources},
    dry_run, forecast,
    results::{Results, all_of, answer_each},
};
use crate::{
    DateOrder, Job, Ocr, Schema,
    batch::{OutputFile, Table},
    error::{self, Result},
    ocr::Tesseract,
    run::Deadline,
};

#[derive(Args)]
pub(super) struct Describe {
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
pub(super) struct Extract {
    /// A JSON Schema file, JSON, or a short form such as 'vendor, date date, total float'
    #[arg(short, long, value_name = "FILE|JSON|SHORT")]
    schema: Option<OsString>,
    /// What the model is told that the schema is called
    #[arg(long, value_name = "NAME", requires = "schema")]
    schema_name: Option<String>,
    /// Instructions. Without --schema, the answer is JSON of any shape
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Answer in concise text instead of JSON
    #[arg(long, conflicts_with = "schema")]
    as_text: bool,
    /// In CSV, give a row to each element of this list, such as items
    #[arg(long, value_name = "FIELD", requires = "output", help_heading = "Results")]
    rows: Option<String>,
    #[command(flatten)]
    checking: Checking,
    #[command(flatten)]
    grouping: Grouping,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub(super) struct Transcribe {
    /// The spoken language, such as en or de [default: detected]
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
#[command(next_help_heading = "Evidence")]
struct Checking {
    /// Look for each value in the input's own text, and mark the doubtful ones. Always on for `local`
    #[arg(long, conflicts_with = "as_text")]
    evidence: bool,
    /// When to read pictures with tesseract; `always` also turns --evidence on
    #[arg(long, value_enum, ignore_case = true, default_value_t, value_name = "WHEN")]
    ocr: Ocr,
    /// Tesseract's names of the printed languages, such as deu+eng [default: eng]
    #[arg(long, value_name = "NAMES")]
    ocr_language: Option<String>,
    /// How to read a date such as 03/06/18. Without it, such a date is marked for review
    #[arg(long, value_name = "dmy|mdy|ymd")]
    date_order: Option<DateOrder>,
}

/// What one answer covers.
#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "Results")]
pub(super) struct Grouping {
    /// Send all the inputs in one request, for one answer
    #[arg(long)]
    pub together: bool,
    /// Give an answer for each page
    #[arg(long, conflicts_with = "together")]
    pub per_page: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Results")]
struct Common {
    /// Write the records to this .csv or .jsonl file when the run completes
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Call nobody; show what would be sent, and what it would cost
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    asking: Asking,
}

impl Describe {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let job = Job::describe().prompt(self.prompt.unwrap_or_default());
        self.common.run(self.reading.apply(job), self.grouping, None, session).await
    }
}

impl Extract {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let mut job =
            Job::new(Task::Extract, if self.as_text { Output::Text } else { Output::Json });
        if let Some(schema) = self.schema.as_deref().map(Schema::from_argument).transpose()? {
            schema.warnings().iter().for_each(|mistake| tracing::warn!("schema: {mistake}"));
            job.schema = Some(self.schema_name.as_deref().into_iter().fold(schema, Schema::named));
        }
        let job = self.checking.apply(job.prompt(self.prompt.unwrap_or_default()))?;
        self.common.run(self.reading.apply(job), self.grouping, self.rows.as_deref(), session).await
    }
}

impl Checking {
    fn apply(self, job: Job) -> Result<Job> {
        let mut job = self.ocr_language.into_iter().fold(job.ocr(self.ocr), Job::ocr_language);
        (job.evidence, job.date_order) =
            (self.evidence || self.ocr == Ocr::Always, self.date_order);
        match (self.ocr, Tesseract::find(job.ocr_language.as_deref())) {
            (Ocr::Always, None) => {
                return Err(error::config("--ocr always needs tesseract, which is not installed"));
            }
            (Ocr::Never, _) | (_, None) => {}
            (_, Some(tesseract)) => tesseract
                .check_languages(&Deadline::start(job.decoding_timeout(), &Default::default()))?,
        }
        Ok(job)
    }
}

impl Transcribe {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let job = self.language.into_iter().fold(Job::transcribe(), Job::language);
        self.common.run(job, Grouping::default(), None, session).await
    }
}

impl Common {
    async fn run(
        self,
        job: Job,
        grouping: Grouping,
        rows: Option<&str>,
        session: &Session,
    ) -> Result<Exit> {
        let job = Arc::new(self.asking.apply(job));
        // Before the host, which makes /dev/stdout lead to stderr.
        let file = self.output_file(&job, grouping, rows)?;
        let mut builder = session.asking_builder(&self.asking)?;
        builder.is_for_one_run = true;
        let host = session.host(builder, &job)?;
        let inputs = session.inputs(&self.sources, self.output.as_deref())?;
        if self.dry_run {
            return dry_run::run(&host, &job, &inputs, grouping, session).await;
        }

        let is_single = grouping.together || (inputs.is_single() && !grouping.per_page);
        let as_records = session.json || (job.task == Task::Extract && !is_single);
        let mut results = Results::new(session, file, is_single, as_records);
        let outcome = if grouping.together {
            let record = host.run_together(&job, &all_of(&inputs)?).await;
            session.check_not_interrupted().and_then(|()| results.push(&record))
        } else {
            forecast::announce_when_slow(&host, &inputs);
            answer_each(&host, &job, &inputs, grouping.per_page, &mut results).await
        };
        results.finish(outcome, !self.asking.no_cache)
    }

    fn output_file(
        &self,
        job: &Job,
        grouping: Grouping,
        rows: Option<&str>,
    ) -> Result<Option<OutputFile>> {
        let Some(path) = &self.output else { return Ok(None) };
        let table = match (OutputFile::is_csv(path)?, rows) {
            (true, _) => Some(Table::new(job, rows, grouping.per_page)?),
            (false, None) => None,
            (false, Some(_)) => {
                return Err(error::config("--rows needs an --output that ends in .csv"));
            }
        };
        let file = OutputFile::create(path, table)?;
        file.check_spares(self.sources.named())?;
        Ok(Some(file))
    }
}
