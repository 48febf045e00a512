//! Delivering the records of a run.

use std::ops::ControlFlow;

use medialens::{
    Batch, Call, Error, ErrorKind, Input, Inputs, Job, Record, Schema, output::OutputFile,
    review::Review,
};

use crate::{
    exit::{self, Exit, Halt, Result},
    forecast::Forecast,
    session::{self, Session},
    tally::Tally,
};

/// Where the records go.
pub struct Results<'a> {
    session: &'a Session,
    file: Option<OutputFile>,
    /// It takes each answer, and corrects it.
    pub review: Option<&'a mut Review>,
    /// It tells which values are amounts.
    pub schema: Option<&'a Schema>,
    is_single: bool,
    as_records: bool,
    tally: Tally,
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
        let (review, schema, tally, unwritten) = Default::default();
        Self { session, file, review, schema, is_single, as_records, tally, unwritten }
    }

    /// Gives one answer for all the inputs.
    pub async fn answer_together(
        &mut self,
        call: &Call,
        job: &Job,
        inputs: &[Input],
    ) -> Result<()> {
        inputs.iter().for_each(self.input_watcher());
        let record = call.run_together(job, inputs).await;
        self.session.check_not_interrupted().and_then(|()| self.push(&record))
    }

    /// Answers every input, unless a whole route runs out of credentials or credit.
    pub async fn answer_each(
        &mut self,
        call: &Call,
        job: &Job,
        inputs: &Inputs,
        forecast: &Forecast,
    ) -> Result<()> {
        let listed = session::list(inputs)?.inspect(self.input_watcher());
        let (session, mut batch) = (self.session, call.run_each(job, listed));
        let only = self.is_single.then(|| session::list(inputs).ok()?.next()).flatten();
        let sink = |record: Record, batch: &Batch<Record>| {
            // A download or a pipe has turned out to be an archive, or a file to be a stack.
            if record.part.is_some()
                || only.as_ref().is_some_and(|input| input.source() != record.source)
            {
                (self.is_single, self.as_records) =
                    (false, self.as_records || job.schema().is_some() || record.data.is_some());
            }
            let kinds =
                record.error.as_ref().zip(batch.stopped_by()).map(|(a, b)| (a.kind, b.kind));
            // What stops a run is said once, at its end.
            let is_stopped = !self.is_single && kinds.is_some_and(|(a, b)| a == b);
            self.deliver(&record, !is_stopped)?;
            self.forecast(forecast);
            // The cache may be on the same full disk.
            self.unwritten.iter().for_each(|cause| batch.stop(cause.clone()));
            // Only a stream of records has to go on to the last input.
            let is_over = is_stopped && !(self.as_records && self.file.is_none());
            Ok(if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        };
        session.drain(call, inputs, &mut batch, sink).await?;
        let is_out = !self.is_single && self.unwritten.is_none();
        let Some(cause) = batch.stopped_by().filter(|_| is_out) else { return Ok(()) };
        let remedy = cause.hint.as_deref();
        let remedy =
            remedy.unwrap_or("mend the provider's key or credit, or name another with --provider");
        let message = format!(
            "stopped, because every provider on the route is out ({}): {cause}",
            cause.kind
        );
        let hint = format!("{remedy}; then run the same command again to go on");
        Err(Error::new(cause.kind, message).with_hint(hint).into())
    }

    pub fn forecast(&self, forecast: &Forecast) {
        forecast.count(self.tally.succeeded, self.tally.cached);
    }

    pub fn push(&mut self, record: &Record) -> Result<()> {
        self.deliver(record, true)
    }

    /// Counts a record and tells a person what is amiss with it, but does not print its answer.
    pub fn account_for(&mut self, record: &Record, shows_error: bool) {
        self.tally.add(record);
        // Records carry their own errors, but a person watches stderr.
        record
            .error
            .iter()
            .filter(|_| shows_error && !record.excluded)
            .for_each(|error| self.session.console.error(error));
        if !self.session.json {
            record.left_out.iter().for_each(|note| tracing::warn!("{}{note}", self.prefix(record)));
        }
    }

    pub fn show_remarks(&self, record: &Record) {
        let was_warned_of =
            |note: &String| record.left_out.contains(note) || note.starts_with("schema: ");
        for note in record.notes.iter().filter(|note| !was_warned_of(note)) {
            tracing::info!("note: {}{note}", self.prefix(record));
        }
    }

    fn input_watcher(&self) -> impl Fn(&Input) + Send + use<> {
        let watcher = self.review.as_ref().map(|review| review.watcher());
        move |input| watcher.iter().for_each(|watch| watch(input))
    }

    fn deliver(&mut self, answer: &Record, shows_error: bool) -> Result<()> {
        let console = &self.session.console;
        let corrected = self.review.as_mut().map(|review| review.add(answer.clone()));
        let record = corrected.as_deref().unwrap_or(answer);
        self.account_for(record, shows_error);
        if let Some(file) = &mut self.file {
            let Err(cause) = file.push(record) else { return Ok(()) };
            self.rescue(cause)?;
        }
        if self.as_records {
            return console.print_json(record);
        }
        self.show_remarks(record);
        if record.excluded {
            tracing::warn!("{}it was left out in a review", self.prefix(record));
        }
        for (why, pointers) in record.reasons(self.schema) {
            tracing::warn!("{}: {why}", listed(&pointers));
        }
        match (&record.data, &record.text) {
            (Some(data), _) => console.print_pretty_json(data),
            (_, Some(text)) if self.is_single => console.print(text),
            (_, Some(text)) => {
                console.print(&format!("==> {} <==\n{text}", record.name())).and(console.print(""))
            }
            (None, None) => Ok(()),
        }
    }

    fn prefix(&self, record: &Record) -> String {
        if self.is_single { String::new() } else { format!("{}: ", record.name()) }
    }

    /// Gives up the file for stdout.
    fn rescue(&mut self, cause: Error) -> Result<()> {
        let hint = "the records went to stdout instead; the same command again asks only for what is not cached";
        (self.as_records, self.unwritten) = (true, Some(cause.with_hint(hint)));
        let Some(file) = self.file.take() else { return Ok(()) };
        let mut records = file.records().map_err(exit::io)?;
        records.try_for_each(|record| self.session.console.print_json(&record.map_err(exit::io)?))
    }

    pub fn finish(mut self, outcome: Result<()>, is_cached: bool) -> Result<Exit> {
        let interrupted = self.session.check_not_interrupted().is_err();
        let is_silent = match &outcome {
            Err(Halt::ClosedPipe) => true,
            Err(Halt::Failed(error)) => !interrupted && error.kind == ErrorKind::Config,
            Ok(()) => false,
        };
        if !is_silent && (!self.is_single || self.file.is_some()) {
            tracing::info!("{}", self.tally);
        }
        if interrupted && !self.is_single && is_cached {
            tracing::info!("interrupted; run the same command again to go on from here");
        }
        // A slip in a name must not cost the results of an earlier run.
        if let (Ok(()), false) = (&outcome, self.tally.has_answer)
            && let Some(earlier) = self.file.as_ref().and_then(OutputFile::earlier)
        {
            tracing::warn!("nothing succeeded, so {} was left as it is", earlier.display());
            return Ok(Exit::SomeFailed);
        }
        let outcome = outcome.and_then(|()| match self.file.as_ref().map(OutputFile::commit) {
            Some(Err(cause)) => self.rescue(cause),
            _ => Ok(()),
        });
        let outcome = self.unwritten.map_or(outcome, |cause| Err(cause.into()));
        outcome.map(|()| Exit::after(self.tally.failures()))
    }
}

/// The first few, since a failed check may have read every row of a list.
fn listed(pointers: &[&str]) -> String {
    const MAX_LISTED: usize = 8;
    let named =
        pointers.iter().take(MAX_LISTED).map(|it| if it.is_empty() { "(root)" } else { it });
    let named = Vec::from_iter(named).join(", ");
    match pointers.len().saturating_sub(MAX_LISTED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
