//! Jobs into records.

use std::slice;

use futures_util::{Stream, StreamExt, future::try_join_all, stream};
use medialens_plugin_api::Task;
use tokio::sync::mpsc;

use super::{Batch, Call, batch::Stop, duplicates};
use crate::{
    dispatch::{Failure, Outcome, Trail},
    error::{Error, Result},
    fetch::{Input, Media},
    job::Job,
    normalize::Pages,
    note::Note,
    pipeline,
    record::{Digest, Record},
};

impl Call {
    /// Does a job on one input. A failure is a record too.
    pub async fn run(&self, job: &Job, input: &Input) -> Record {
        let input = input.clone();
        let run =
            |call: Self, job| async move { call.record(&job, &input, &Stop::default()).await };
        self.spawn(job, run).await
    }

    /// Does a job on several inputs in one request, in their order.
    pub async fn run_together(&self, job: &Job, inputs: &[Input]) -> Record {
        let (sources, inputs) = (inputs.iter().map(Input::source).collect(), inputs.to_vec());
        let run = |call: Self, job: Job| async move {
            let media = call.fetch_all(&inputs).await?;
            let record = settle(pipeline::record(call.context(&job), &media).await);
            Outcome::Ok(Record { digest: call.digest(&media).await, ..record })
        };
        Record { sources, ..settle(self.spawn(job, run).await) }
    }

    /// Does a job on each input, or on [each page](Job::per_page).
    ///
    /// When every provider on a route is out on `auth` or `quota`, the batch [stops](Batch::stop).
    pub fn run_each(
        &self,
        job: &Job,
        inputs: impl IntoIterator<Item = Input, IntoIter: Send + 'static>,
    ) -> Batch<Record> {
        let (stop, shared) = (Stop::default(), job.clone());
        let batch =
            self.for_job(job).batch(stop.clone(), inputs.into_iter(), move |call, input| {
                let (job, stop) = (shared.clone(), stop.clone());
                async move {
                    match job.per_page {
                        true => call.record_each_page(&job, &input, &stop).await,
                        false => vec![call.record(&job, &input, &stop).await],
                    }
                }
            });
        batch.flattened().changed(duplicates::marker())
    }

    /// [Reads](Job::read) an input page by page, so that a long one need not be held whole.
    ///
    /// Each record has the next stretch of `text`, and together they are that of [`run`](Self::run).
    /// The last one has the notes, or the error.
    pub fn read(&self, job: &Job, input: &Input) -> impl Stream<Item = Record> + Send + use<> {
        let ((sender, records), input) = (mpsc::channel(1), input.clone());
        let read = |call: Self, job: Job| async move {
            let send = |record: Record, kind| sender.send(record.about(input.source(), kind));
            let media = match call.fetch(&input).await {
                Ok(media) => media,
                Err(error) => return drop(send(settle(Err(error.into())), None).await),
            };
            let mut stretches = pipeline::read(call.context(&job), &media).boxed();
            while let Some(stretch) = stretches.next().await {
                if send(settle(stretch), Some(media.kind)).await.is_err() {
                    return;
                }
            }
        };
        // The task is cancelled when its future, which is never awaited, is dropped with the stream.
        let state = (records, Box::pin(self.spawn(job, read)));
        stream::unfold(state, |(mut records, mut task)| async {
            match records.recv().await {
                Some(record) => Some((record, (records, task))),
                None => {
                    task.as_mut().await;
                    None
                }
            }
        })
    }

    async fn record(&self, job: &Job, input: &Input, stop: &Stop) -> Record {
        match self.fetch(input).await {
            Ok(media) => self.record_of(job, &media, stop).await,
            Err(error) => failed(input, error),
        }
    }

    pub(super) async fn record_of(&self, job: &Job, media: &Media, stop: &Stop) -> Record {
        let outcome = pipeline::record(self.context(job), slice::from_ref(media)).await;
        let is_outage = outcome.as_ref().is_err_and(|failure| failure.is_outage);
        let record = settle(outcome).about(media.source.clone(), Some(media.kind));
        if let Some(error) = record.error.as_ref().filter(|_| is_outage) {
            stop.get_or_init(|| error.clone());
        }
        Record { digest: self.digest(slice::from_ref(media)).await, ..record }
    }

    /// Corrections are filed under this, so it can never change.
    async fn digest(&self, media: &[Media]) -> Digest {
        let hashes = self.scope.within(try_join_all(media.iter().map(Media::digest))).await;
        Digest(hashes.ok().map(|hashes| match hashes[..] {
            [only] => only,
            _ => blake3::hash(&Vec::from_iter(hashes.iter().flat_map(|it| *it.as_bytes()))),
        }))
    }

    /// An input that has no pages gives one record.
    async fn record_each_page(&self, job: &Job, input: &Input, stop: &Stop) -> Vec<Record> {
        let listed = async {
            let media = self.fetch(input).await?;
            Ok((self.job_for_each_page(job, &media).await?, media))
        };
        let ((jobs, left_out), media) = match listed.await {
            Ok(listed) => listed,
            Err(error) => return vec![failed(input, error)],
        };
        let (media, about_all) =
            (&media, &Record::of_trail(Trail::noting(Vec::from_iter(left_out))));
        let record = |(page, job): (Option<u32>, Job)| async move {
            let mut record = Record { page, ..self.record_of(&job, media, stop).await };
            record.notes.extend_from_slice(&about_all.notes);
            record
        };
        let mut records: Vec<_> =
            stream::iter(jobs).map(record).buffered(self.stages.jobs).collect().await;
        // A person is told once.
        records
            .iter_mut()
            .take(1)
            .for_each(|first| first.left_out.extend_from_slice(&about_all.left_out));
        records
    }

    /// The chosen pages with their jobs, and a note on those that are left out.
    pub(super) async fn job_for_each_page(
        &self,
        job: &Job,
        media: &Media,
    ) -> Result<(Vec<(Option<u32>, Job)>, Option<Note>)> {
        let facts = self.stages.normalizer.inspect(media, &job.preparation, &self.scope).await?;
        let Some(total) = facts.pages else { return Ok((vec![(None, job.clone())], None)) };
        let pages = job.preparation.pages.clone();
        let (pages, left_out) =
            if job.task == Task::Ocr { pages.or_all() } else { pages }.select(total)?;
        let for_page = |page| {
            let mut job = job.clone().pages(Pages::only(page));
            job.preparation.is_one_of_many = true;
            (Some(page), job)
        };
        Ok((pages.into_iter().map(for_page).collect(), left_out))
    }
}

fn settle(outcome: Outcome<Record>) -> Record {
    outcome.unwrap_or_else(|failure: Box<Failure>| Record::of_failure(*failure))
}

pub(super) fn failed(input: &Input, error: Error) -> Record {
    settle(Err(error.into())).about(input.source(), None)
}
