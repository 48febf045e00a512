//! The host: the stages, and the one way through them.

mod builder;
mod consult;
mod memo;
mod own_text;
mod plan;
mod speech;

use std::{sync::Arc, time::Duration};

pub use builder::Builder;
use futures_util::{StreamExt, future::try_join_all, stream};
use medialens_plugin_api::MediaKind;
pub(crate) use plan::Plan;
use tokio::sync::{Semaphore, SetOnce};

use crate::{
    Input, Job, Pages, Record,
    cache::Cache,
    dispatch::{Candidate, Providers},
    error::{self, ErrorKind, Result},
    fetch::{Fetcher, Media},
    normalize::Normalizer,
    run::Deadline,
};

/// The plugin host. Clones share their providers, which stay open until the last is dropped.
///
/// Its methods need a multi-threaded Tokio runtime.
#[derive(Clone)]
pub struct Medialens(pub(crate) Arc<Stages>);

pub(crate) struct Stages {
    pub fetcher: Fetcher,
    pub normalizer: Normalizer,
    pub providers: Providers,
    pub cache: Option<Arc<Cache>>,
    /// How many calls may be in flight.
    pub jobs: usize,
    /// The first provider to be called that declares itself slow, and how long its calls take.
    pub first_slow_call: Arc<SetOnce<(String, Duration)>>,
    calls: Semaphore,
}

impl Medialens {
    /// Starts with the default configuration, no linked plugin, no worker and no cache.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Does a job on one input. A failure is a record too.
    pub async fn run(&self, job: &Job, input: &Input) -> Record {
        let record = Record { source: input.source(), ..Record::default() };
        match self.fetch(input).await {
            Ok(media) => self.run_on(job, &[media], record).await,
            Err(error) => record.failed(error),
        }
    }

    /// Does a job on several inputs in one request, in their order.
    pub async fn run_together(&self, job: &Job, inputs: &[Input]) -> Record {
        let record =
            Record { sources: inputs.iter().map(Input::source).collect(), ..Record::default() };
        let fetch = async |input: &Input| {
            self.fetch(input).await.map_err(|cause| cause.context(input.name()))
        };
        match try_join_all(inputs.iter().map(fetch)).await {
            Ok(media) => self.run_on(job, &media, record).await,
            Err(error) => record.failed(error),
        }
    }

    /// Ends the work that is running with `cancelled`, and all later work.
    pub fn cancel(&self) {
        self.0.providers.cancelled.cancellation.cancel();
    }

    /// Gives a record for each chosen page, or one record for an input that has no pages.
    pub(crate) async fn run_per_page(&self, job: &Job, input: &Input) -> Vec<Record> {
        let record = Record { source: input.source(), ..Record::default() };
        let choose = async {
            let media = self.fetch(input).await?;
            let facts =
                self.0.normalizer.inspect(&media, &job.preparation, &self.scope(job)).await?;
            Ok(([media], facts.pages.map(|total| job.preparation.pages.select(total)).transpose()?))
        };
        let (media, pages, left_out) = match choose.await {
            Ok((media, Some((pages, left_out)))) => (media, pages, left_out),
            Ok((media, None)) => return vec![self.run_on(job, &media, record).await],
            Err(error) => return vec![record.failed(error)],
        };
        let (media, record, left_out) = (&media, &record, &left_out);
        let run_page = |page: u32| async move {
            let record = Record { page: Some(page), ..record.clone() };
            let mut record =
                self.run_on(&job.clone().pages(Pages::only(page)), media, record).await;
            // The other pages have records of their own.
            record.notes.retain(|note| !note.starts_with(Pages::LEFT_OUT));
            record.note(left_out.clone());
            record
        };
        stream::iter(pages).map(run_page).buffered(self.0.jobs).collect().await
    }

    pub(crate) fn scope(&self, job: &Job) -> crate::run::Scope {
        crate::run::Scope { step_timeout: job.timeout, ..self.0.providers.cancelled.child() }
    }

    pub(crate) async fn fetch(&self, input: &Input) -> Result<Media> {
        let until_cancelled = Deadline::start(Duration::MAX, &self.0.providers.cancelled);
        until_cancelled.within(self.0.fetcher.fetch(input)).await
    }

    /// Does a job on fetched media, filling in a record that already names it.
    pub(crate) async fn run_on(&self, job: &Job, media: &[Media], mut record: Record) -> Record {
        record.kind = media.first().filter(|_| record.sources.is_empty()).map(|media| media.kind);
        match self.answer(job, media, &mut record).await {
            Ok(()) => record,
            Err(error) => record.failed(error),
        }
    }

    /// Takes the answer from the cache, or else from the first provider on the route that gives one.
    async fn answer(&self, job: &Job, media: &[Media], record: &mut Record) -> Result<()> {
        let route = self.route(job, media)?;
        let memo = self.memo(job, media, &route).await?;
        if memo.recall(record).await {
            return Ok(());
        }
        let mut failure = error::config("the route is empty");
        for Candidate { name, model } in route {
            let tries = record.attempts.len();
            record.notes.clear();
            failure = match async { self.consult(&*model?, job, media, &memo, record).await }.await
            {
                Ok(()) => return Ok(()),
                Err(error) if no_provider_can_help(error.kind) => return Err(error),
                Err(error) => error,
            };
            if record.attempts.len() == tries {
                record.attempt(&name, Some(&failure));
            }
            failure = failure.context(name);
        }
        Err(failure)
    }

    fn route(&self, job: &Job, media: &[Media]) -> Result<Vec<Candidate>> {
        job.check()?;
        if media.is_empty() {
            return Err(error::config("there is no input"));
        }
        self.0.providers.route(job, &kinds(media))
    }
}

fn kinds(media: &[Media]) -> Vec<MediaKind> {
    media.iter().map(|media| media.kind).collect()
}

fn no_provider_can_help(kind: ErrorKind) -> bool {
    matches!(kind, ErrorKind::Corrupt | ErrorKind::PasswordRequired | ErrorKind::Cancelled)
}
