//! A request that has its job and its seat, and what comes of it.

use std::{num::NonZeroUsize, sync::Arc};

use futures_util::{StreamExt, stream::BoxStream};
use medialens::{
    Call, Error, Input, Inspection, Job, Record, Result, Schema, Status, UnderstandOptions,
    Understanding,
};
use serde::Serialize;
use tokio::sync::OwnedSemaphorePermit;

use super::{Service, Task};

/// Dropping it, or the stream that it becomes, cancels its work and frees its seat.
pub struct Order {
    service: Arc<Service>,
    call: Call,
    task: Task,
    job: Job,
    /// What the command line would warn of.
    notes: Vec<String>,
    _seat: OwnedSemaphorePermit,
}

/// One line of `--json`.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Record(Box<Record>),
    Inspected {
        source: String,
        status: Status,
        #[serde(flatten)]
        facts: Inspection,
    },
}

impl Order {
    pub(super) fn new(
        service: Arc<Service>,
        call: Call,
        task: Task,
        job: Job,
        seat: OwnedSemaphorePermit,
    ) -> Self {
        let warnings = job.schema().into_iter().flat_map(Schema::warnings);
        let notes = warnings.map(|warning| format!("schema: {warning}")).collect();
        Self { service, call, task, job, notes, _seat: seat }
    }

    pub async fn one(self, input: Input) -> Answer {
        self.deliver(match self.task {
            Task::Inspect => inspect(self.call.clone(), self.job.clone(), input).await,
            _ => self.call.run(&self.job, &input).await.into(),
        })
    }

    pub async fn together(self, inputs: &[Input]) -> Answer {
        self.deliver(self.call.run_together(&self.job, inputs).await.into())
    }

    /// An answer for each input, member or page, in order.
    pub fn each(self, inputs: Vec<Input>) -> BoxStream<'static, Answer> {
        let answers = match self.task {
            Task::Inspect => self.call.each(&self.job, inputs, inspect).boxed(),
            _ => self.call.run_each(&self.job, inputs).map(Answer::from).boxed(),
        };
        answers.map(move |answer| self.deliver(answer)).boxed()
    }

    pub async fn understand(
        self,
        message: &str,
        max_chars: Option<NonZeroUsize>,
    ) -> Result<Understanding> {
        let options = UnderstandOptions::default().job(self.job.clone()).data_urls();
        let options = max_chars.into_iter().fold(options, UnderstandOptions::max_chars);
        let understanding = self.call.understand(message, &options).await?;
        for record in &understanding.records {
            self.service.metrics.count_record(self.task, record);
        }
        Ok(understanding)
    }

    fn deliver(&self, mut answer: Answer) -> Answer {
        match &mut answer {
            Answer::Record(record) => {
                record.notes.extend_from_slice(&self.notes);
                self.service.metrics.count_record(self.task, record);
            }
            Answer::Inspected { .. } => self.service.metrics.count_outcome(self.task, "ok"),
        }
        answer
    }
}

async fn inspect(call: Call, job: Job, input: Input) -> Answer {
    match call.inspect(&job, &input).await {
        Ok(facts) => Answer::Inspected { source: input.source(), status: Status::Ok, facts },
        Err(error) => Answer::failed(input.source(), error),
    }
}

impl Answer {
    pub fn source(&self) -> &str {
        match self {
            Self::Record(record) => &record.source,
            Self::Inspected { source, .. } => source,
        }
    }

    pub fn error(&self) -> Option<&Error> {
        match self {
            Self::Record(record) => record.error.as_ref(),
            Self::Inspected { .. } => None,
        }
    }

    fn failed(source: String, error: Error) -> Self {
        let mut record = Record::default();
        (record.source, record.status, record.error) = (source, Status::Error, Some(error));
        record.into()
    }
}

impl From<Record> for Answer {
    fn from(record: Record) -> Self {
        Self::Record(record.into())
    }
}

/// The failure of a whole request, which is about no one input.
impl From<Error> for Answer {
    fn from(error: Error) -> Self {
        Self::failed(String::new(), error)
    }
}
