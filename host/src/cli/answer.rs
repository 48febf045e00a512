//! `describe`, `extract` and `transcribe`.

use std::{
    ffi::OsString,
    ops::ControlFlow,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use clap::Args;
use medialens_plugin_api::{Output, Task};

use super::{
    Exit, Session,
    args::{Asking, Reading, Sources},
    dry_run,
    session::no_inputs,
    tally::Tally,
};
use crate::{
    Input, Job, Medialens, Record, Schema,
    batch::{Entry, Inputs, OutputFile, Table},
    error::{self, Error, ErrorKind, Result},
};

#[derive(Args)]
pub(super) struct Describe {
    /// What to ask [default: "Describe the image."]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    #[command(flatten)]
    grouping: Grouping,
    #[command(flatten)]
    common: Common,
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
    #[arg(long, value_name = "FIELD", requires = "output")]
    rows: Option<String>,
    #[command(flatten)]
    grouping: Grouping,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub(super) struct Transcribe {
    /// The spoken language, such as en or de [default: detected]
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    #[command(flatten)]
    common: Common,
}

/// What one answer covers.
#[derive(Args, Clone, Copy, Default)]
pub(super) struct Grouping {
    /// Send all the inputs in one request, for one answer
    #[arg(long)]
    pub together: bool,
    /// Give an answer for each page
    #[arg(long, conflicts_with = "together")]
    pub per_page: bool,
}

#[derive(Args)]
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
    reading: Reading,
    #[command(flatten)]
    asking: Asking,
}

impl Describe {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let job = Job::describe().prompt(self.prompt.unwrap_or_default());
        self.common.run(job, self.grouping, None, session).await
    }
}

impl Extract {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let mut job =
            Job::new(Task::Extract, if self.as_text { Output::Text } else { Output::Json });
        if let Some(schema) = self.schema.as_deref().map(Schema::from_argument).transpose()? {
            job.schema = Some(self.schema_name.as_deref().into_iter().fold(schema, Schema::named));
        }
        let job = job.prompt(self.prompt.unwrap_or_default());
        self.common.run(job, self.grouping, self.rows.as_deref(), session).await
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
        let job = Arc::new(self.asking.apply(self.reading.apply(job)));
        // Before the host, which makes /dev/stdout lead to stderr.
        let file = self.output_file(&job, grouping, rows)?;
        let host = session.asking_host(&self.asking, &job)?;
        let inputs = session.inputs(&self.sources, self.output.as_deref())?;
        if self.dry_run {
            return dry_run::run(&host, &job, &inputs, grouping, session).await;
        }

        let is_single = grouping.together || (inputs.is_single() && !grouping.per_page);
        let as_records = session.json || (job.task == Task::Extract && !is_single);
        let mut results = Results {
            session,
            file,
            is_single,
            as_records,
            tally: Tally::default(),
            stop: Arc::default(),
            unwritten: None,
        };
        let outcome = if grouping.together {
            let record = host.run_together(&job, &all_of(&inputs)?).await;
            session.check_not_interrupted().and_then(|()| results.push(&record))
        } else {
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
        OutputFile::create(path, table).map(Some)
    }
}

pub(super) fn all_of(inputs: &Inputs) -> Result<Vec<Input>> {
    let entries = inputs.entries()?.map(|entry| entry.map_err(|(name, cause)| cause.context(name)));
    Some(entries.collect::<Result<Vec<_>>>()?).filter(|all| !all.is_empty()).ok_or_else(no_inputs)
}

/// Answers every input, unless a whole route runs out of credentials or credit. From then on
/// nothing is read or asked, and what remains gets that error.
async fn answer_each(
    host: &Medialens,
    job: &Arc<Job>,
    inputs: &Inputs,
    per_page: bool,
    results: &mut Results<'_>,
) -> Result<()> {
    let stop = results.stop.clone();
    let work = |host: Medialens, entry: Entry| {
        let (job, stop) = (job.clone(), stop.clone());
        async move {
            let failure =
                |source, error| vec![Record { source, ..Record::default() }.failed(error)];
            let records = match (entry, stop.get()) {
                (Err((source, error)), _) => failure(source, error),
                (Ok(input), Some(stop)) => failure(
                    input.source(),
                    Error::new(stop.kind, "not tried, because the run was stopped"),
                ),
                (Ok(input), None) if per_page => host.run_per_page(&job, &input).await,
                (Ok(input), None) => vec![host.run(&job, &input).await],
            };
            if let Some(error) = records
                .iter()
                .find(|record| record.route_is_out())
                .and_then(|record| record.error.clone())
            {
                stop.get_or_init(|| error);
            }
            records
        }
    };
    let session = results.session;
    let sink = |records: Vec<Record>| {
        records.iter().try_for_each(|record| results.push(record))?;
        // Only a stream of records has to go on to the last input.
        let is_over = records.iter().any(Record::route_is_out)
            && !(results.as_records && results.file.is_none());
        Ok(if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    };
    session.each(host, inputs, work, sink).await?;
    let is_out = !results.is_single && results.unwritten.is_none();
    let Some(cause) = stop.get().filter(|_| is_out) else { return Ok(()) };
    let remedy = cause
        .hint
        .as_deref()
        .unwrap_or("mend the provider's key or credit, or name another with --provider");
    Err(Error::new(
        cause.kind,
        format!("stopped, because every provider on the route is out ({}): {cause}", cause.kind),
    )
    .with_hint(format!("{remedy}; then run the same command again to go on")))
}

/// Where the records go.
struct Results<'a> {
    session: &'a Session,
    file: Option<OutputFile>,
    is_single: bool,
    as_records: bool,
    tally: Tally,
    /// Why no more inputs are started.
    stop: Arc<OnceLock<Error>>,
    /// Why the file was given up.
    unwritten: Option<Error>,
}

impl Results<'_> {
    fn push(&mut self, record: &Record) -> Result<()> {
        let console = &self.session.console;
        self.tally.add(record);
        let name = match record.page {
            Some(page) => format!("{}, page {page}", record.source),
            None => record.source.clone(),
        };
        // Records carry their own errors, but a person watches stderr. What stops a run is said
        // once, at its end.
        let stop = self.stop.get().filter(|_| !self.is_single).map(|stop| stop.kind);
        if let Some(error) = record.error.as_ref().filter(|error| Some(error.kind) != stop) {
            console.error(error);
        }
        if let Some(file) = &mut self.file {
            let Err(cause) = file.push(record) else { return Ok(()) };
            self.rescue(cause)?;
        }
        if self.as_records {
            return console.print_json(record);
        }
        for note in &record.notes {
            tracing::info!(
                "note: {}{note}",
                if self.is_single { String::new() } else { format!("{name}: ") }
            );
        }
        match (&record.data, &record.text) {
            (Some(data), _) => console.print_pretty_json(data),
            (_, Some(text)) if self.is_single => console.print(text),
            (_, Some(text)) => {
                console.print(&format!("==> {name} <==\n{text}")).and(console.print(""))
            }
            (None, None) => Ok(()),
        }
    }

    /// Gives up the file for stdout and starts no more work, because the cache may be on the same
    /// full disk.
    fn rescue(&mut self, cause: Error) -> Result<()> {
        self.stop.get_or_init(|| cause.clone());
        (self.as_records, self.unwritten) = (true, Some(cause));
        let Some(file) = self.file.take() else { return Ok(()) };
        let mut records = file.records().map_err(error::io)?;
        records.try_for_each(|record| self.session.console.print_json(&record.map_err(error::io)?))
    }

    fn finish(mut self, outcome: Result<()>, is_cached: bool) -> Result<Exit> {
        let interrupted = self.session.check_not_interrupted().is_err();
        let is_silent = outcome.as_ref().is_err_and(|error| {
            !interrupted && matches!(error.kind, ErrorKind::Cancelled | ErrorKind::Config)
        });
        if !is_silent && (!self.is_single || self.file.is_some()) {
            tracing::info!("{}", self.tally);
        }
        if interrupted && !self.is_single && is_cached {
            tracing::info!("interrupted; run the same command again to go on from here");
        }
        let outcome = outcome.and_then(|()| match self.file.as_ref().map(OutputFile::commit) {
            Some(Err(cause)) => self.rescue(cause),
            _ => Ok(()),
        });
        self.unwritten.map_or(outcome, Err).map(|()| Exit::after(self.tally.failures()))
    }
}
