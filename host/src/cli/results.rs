//! A run of `describe`, `extract` or `transcribe`: answering each input, and delivering the records.

use std::{
    ops::ControlFlow,
    sync::{Arc, OnceLock},
};

use super::{Exit, Session, session::no_inputs, tally::Tally};
use crate::{
    Input, Job, Medialens, Record,
    batch::{Entry, Inputs, OutputFile},
    error::{self, Error, ErrorKind, Result},
};

pub(super) fn all_of(inputs: &Inputs) -> Result<Vec<Input>> {
    let entries = inputs.entries()?.map(|entry| entry.map_err(|(name, cause)| cause.context(name)));
    Some(entries.collect::<Result<Vec<_>>>()?).filter(|all| !all.is_empty()).ok_or_else(no_inputs)
}

/// Answers every input, unless a whole route runs out of credentials or credit. From then on
/// nothing is read or asked, and what remains gets that error.
pub(super) async fn answer_each(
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
pub(super) struct Results<'a> {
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

impl<'a> Results<'a> {
    pub fn new(
        session: &'a Session,
        file: Option<OutputFile>,
        is_single: bool,
        as_records: bool,
    ) -> Self {
        Self {
            session,
            file,
            is_single,
            as_records,
            tally: Tally::default(),
            stop: Arc::default(),
            unwritten: None,
        }
    }

    pub fn push(&mut self, record: &Record) -> Result<()> {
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
        for (pointer, evidence) in record.doubts() {
            tracing::warn!(
                "{pointer}: {}",
                evidence.review.as_deref().unwrap_or("not found in the input's text")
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

    pub fn finish(mut self, outcome: Result<()>, is_cached: bool) -> Result<Exit> {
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
        // A slip in a name must not cost the results of an earlier run.
        if let (Ok(()), 0) = (&outcome, self.tally.succeeded)
            && let Some(earlier) = self.file.as_ref().and_then(OutputFile::earlier)
        {
            tracing::warn!("nothing succeeded, so {} was left as it is", earlier.display());
            return Ok(Exit::SomeFailed);
        }
        let outcome = outcome.and_then(|()| match self.file.as_ref().map(OutputFile::commit) {
            Some(Err(cause)) => self.rescue(cause),
            _ => Ok(()),
        });
        self.unwritten.map_or(outcome, Err).map(|()| Exit::after(self.tally.failures()))
    }
}
