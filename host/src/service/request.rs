//! A request that has its job and its place, and what comes of it.

use std::{num::NonZeroUsize, sync::Arc};

use futures_util::{StreamExt, stream::BoxStream};
use serde::Serialize;

use super::Service;
use crate::{
    call::{Call, Inspection, Picture, UnderstandOptions, Understanding},
    error::{Error, Result},
    fetch::Input,
    job::{Command, Job},
    record::{Record, Status},
    run::budget::Place,
};

/// Dropping it, or the stream that it becomes, cancels its work and makes room for another.
pub struct Accepted {
    pub(super) service: Arc<Service>,
    pub(super) call: Call,
    pub(super) job: Job,
    pub(super) _place: Arc<Place>,
}

/// One line of `--json`.
#[derive(Serialize)]
#[serde(untagged)]
#[allow(missing_docs, reason = "it is only to be serialized")]
pub enum AnyRecord {
    Record(Box<Record>),
    Inspected {
        source: String,
        status: Status,
        #[serde(flatten)]
        facts: Inspection,
    },
}

impl Accepted {
    /// One answer, also for an archive.
    pub async fn one(self, input: Input) -> AnyRecord {
        self.deliver(match self.job.command {
            Command::Inspect => inspect(self.call.clone(), self.job.clone(), input).await,
            _ => self.call.run(&self.job, &input).await.into(),
        })
    }

    /// One answer for all the inputs.
    pub async fn together(self, inputs: &[Input]) -> AnyRecord {
        self.deliver(self.call.run_together(&self.job, inputs).await.into())
    }

    /// An answer for each input, member or page, in order.
    pub fn each(self, inputs: Vec<Input>) -> BoxStream<'static, AnyRecord> {
        let answers = match self.job.command {
            Command::Inspect => self.call.each(&self.job, inputs, inspect).boxed(),
            _ => self.call.run_each(&self.job, inputs).map(AnyRecord::from).boxed(),
        };
        answers.map(move |answer| self.deliver(answer)).boxed()
    }

    /// A page of an input, or an area of one.
    pub async fn picture(
        self,
        input: &Input,
        page: u32,
        area: Option<[f64; 4]>,
    ) -> Result<Picture> {
        self.call.picture(&self.job, input, page, area).await
    }

    /// A message with its media in words.
    pub async fn understand(
        self,
        message: &str,
        max_chars: Option<NonZeroUsize>,
    ) -> Result<Understanding> {
        let options = UnderstandOptions::default().job(self.job.clone()).data_urls();
        let options = UnderstandOptions { max_chars, ..options };
        let understanding = self.call.understand(message, &options).await?;
        for record in &understanding.records {
            self.service.metrics.count_record(self.job.command, record);
        }
        Ok(understanding)
    }

    fn deliver(&self, answer: AnyRecord) -> AnyRecord {
        match &answer {
            AnyRecord::Record(record) => {
                self.service.metrics.count_record(self.job.command, record)
            }
            AnyRecord::Inspected { .. } => {
                self.service.metrics.count_outcome(self.job.command, "ok")
            }
        }
        answer
    }
}

async fn inspect(call: Call, job: Job, input: Input) -> AnyRecord {
    match call.inspect(&job, &input).await {
        Ok(facts) => AnyRecord::Inspected { source: input.source(), status: Status::Ok, facts },
        Err(error) => AnyRecord::failed(input.source(), error),
    }
}

impl AnyRecord {
    /// The input, as it was named.
    pub fn source(&self) -> &str {
        match self {
            Self::Record(record) => &record.source,
            Self::Inspected { source, .. } => source,
        }
    }

    /// Whether it is about all of the input with this source, and no member or part of it.
    pub fn is_all_of(&self, source: &str) -> bool {
        self.source() == source && !matches!(self, Self::Record(record) if record.part.is_some())
    }

    /// Why it failed, if it did.
    pub fn error(&self) -> Option<&Error> {
        match self {
            Self::Record(record) => record.error.as_ref(),
            Self::Inspected { .. } => None,
        }
    }

    fn failed(source: String, error: Error) -> Self {
        Record { source, status: Status::Error, error: Some(error), ..Record::default() }.into()
    }
}

impl From<Record> for AnyRecord {
    fn from(record: Record) -> Self {
        Self::Record(record.into())
    }
}

/// The failure of a whole request, which is about no one input.
impl From<Error> for AnyRecord {
    fn from(error: Error) -> Self {
        Self::failed(String::new(), error)
    }
}
