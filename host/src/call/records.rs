//! Jobs into records.

use std::{slice, sync::Arc};

use futures_util::{Stream, StreamExt, future::try_join_all, stream};
use tokio::sync::mpsc;

use super::{Batch, Call, admission::Admitted, batch::Stop};
use crate::{
    dispatch::{Outcome, Trail},
    duplicates::Duplicates,
    error::{Error, Result},
    expand::Expanded,
    fetch::{Input, Media},
    job::{Command, Job},
    normalize::Pages,
    note::Note,
    pipeline::{self, Learner, Portion, Several},
    read::ReadPages,
    record::{Digest, Origin, Record, Uncompared},
    stages::Context,
};

impl Call {
    /// Does a job on one input. A failure is a record too.
    pub async fn run(&self, job: &Job, input: &Input) -> Record {
        if job.command == Command::Search {
            return self.search(job, slice::from_ref(input)).await;
        }
        let input = input.clone();
        let run = |call: Self, job| async move {
            let records = call.records(&job, &input, Several::Together, &Stop::default()).await;
            records.into_iter().next().unwrap_or_default()
        };
        self.spawn(job, run).await
    }

    /// Does a job on several inputs in one request, in their order. A search ranks the chunks of
    /// them all.
    pub async fn run_together(&self, job: &Job, inputs: &[Input]) -> Record {
        if job.command == Command::Search {
            return self.search(job, inputs).await;
        }
        let (sources, inputs) = (inputs.iter().map(Input::source).collect(), inputs.to_vec());
        let run = |call: Self, job: Job| async move {
            let Admitted { call, media, .. } =
                &call.admit(&job, call.fetch_all(&inputs).await?).await?;
            let (cx, pages) = (call.context(&job), &ReadPages::default());
            let whole = Portion::whole(&job, pipeline::expand(cx, media).await?);
            let (sources, digest) =
                (inputs.iter().map(Input::source).collect(), call.digest(media).await);
            let subject = Record { sources, digest, ..Record::default() };
            let answered =
                call.answer(Context { pages: Some(pages), ..cx }, &whole, &subject).await;
            Outcome::Ok(Record { digest, ..Record::of_outcome(answered) })
        };
        self.finish(job, Record { sources, ..Record::of_outcome(self.spawn(job, run).await) }).await
    }

    /// Does a job on each input, on [each document](Job::split) in it, or on
    /// [each page](Job::per_page). An archive is a folder of inputs.
    ///
    /// When every provider on a route is out on `auth` or `quota`, the batch [stops](Batch::stop).
    pub fn run_each(
        &self,
        job: &Job,
        inputs: impl IntoIterator<Item = Input, IntoIter: Send + 'static>,
    ) -> Batch<Record> {
        let stop = Stop::default();
        let batch = self.batch(job, stop.clone(), inputs.into_iter(), move |call, job, input| {
            let stop = stop.clone();
            async move {
                match (job.command, job.per_page) {
                    (Command::Search, _) => vec![call.run(&job, &input).await],
                    // Running headers and the levels of headings are known only from all pages.
                    (Command::Read, true) => pipeline::each_page(call.run(&job, &input).await),
                    (_, true) => call.record_each_page(&job, &input, &stop).await,
                    (_, false) => call.records(&job, &input, Several::Apart, &stop).await,
                }
            }
        });
        if job.is_reviewed {
            return batch.flattened();
        }
        let mut duplicates = Duplicates::new(job.schema.clone());
        batch.flattened().changed(move |record| duplicates.mark(record))
    }

    /// [Reads](Job::read) an input page by page, so that a long one need not be held whole.
    ///
    /// Each record has the next stretch of `text`, and together they are that of [`run`](Self::run).
    /// A page's details and a file's chunks come after their text, and count from the start of all.
    /// The last one has the notes, or the error.
    pub fn read(&self, job: &Job, input: &Input) -> impl Stream<Item = Record> + Send + use<> {
        let ((sender, records), input) = (mpsc::channel(1), input.clone());
        let read = |call: Self, job: Job| async move {
            let send = |record: Record, kind| sender.send(record.about(input.source(), kind));
            let opened = async {
                let admitted = call.admit_one(&job, &input).await?;
                let expanded = pipeline::expand(call.context(&job), &admitted.media).await?;
                Result::<_>::Ok((admitted.media[0].kind, expanded, admitted))
            };
            let (kind, expanded, admitted) = match opened.await {
                Ok(opened) => opened,
                Err(error) => return drop(send(Record::of_outcome(Err(error.into())), None).await),
            };
            let mut stretches = pipeline::read(admitted.call.context(&job), &expanded).boxed();
            while let Some(stretch) = stretches.next().await {
                if send(Record::of_outcome(stretch), Some(kind)).await.is_err() {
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

    /// At least one.
    async fn records(
        &self,
        job: &Job,
        input: &Input,
        several: Several,
        stop: &Stop,
    ) -> Vec<Record> {
        let records = match &self.admit_one(job, input).await {
            Ok(Admitted { call, media, .. }) => {
                call.records_of(job, &media[0], None, several, stop).await
            }
            Err(error) => vec![failed(input, error.clone())],
        };
        stream::iter(records).then(|record| self.finish(job, record)).collect().await
    }

    pub(super) async fn record_of(
        &self,
        job: &Job,
        media: &Media,
        page: Option<u32>,
        stop: &Stop,
    ) -> Record {
        self.records_of(job, media, page, Several::Together, stop).await.pop().unwrap_or_default()
    }

    async fn records_of(
        &self,
        job: &Job,
        media: &Media,
        page: Option<u32>,
        several: Several,
        stop: &Stop,
    ) -> Vec<Record> {
        let (pages, digest) = (ReadPages::default(), self.digest(slice::from_ref(media)).await);
        // Only the values of a schema take several readings.
        let cx = Context { pages: job.schema.as_ref().and(Some(&pages)), ..self.context(job) };
        let name = |outcome: Outcome<Record>, part| {
            let is_outage = outcome.as_ref().is_err_and(|failure| failure.is_outage);
            let record = Record { page, part, digest, ..Record::of_outcome(outcome) }
                .about(media.source.clone(), Some(media.kind));
            if let Some(error) = record.error.as_ref().filter(|_| is_outage) {
                stop.get_or_init(|| error.clone());
            }
            record
        };
        let answer = |portion: Portion| async move {
            let subject = name(Ok(Record::default()), portion.part.clone());
            let answer = self.answer(cx, &portion, &subject).await;
            let origin = Uncompared(self.origin(cx, &portion, &subject).await);
            Record { origin, ..name(answer, portion.part) }
        };
        match self.documents(cx, media, several).await {
            Ok(all) => stream::iter(all).map(answer).buffered(self.stages.jobs).collect().await,
            Err(failure) => vec![name(Err(failure), None)],
        }
    }

    /// `subject` only says which document it is.
    async fn answer(
        &self,
        cx: Context<'_>,
        portion: &Portion,
        subject: &Record,
    ) -> Outcome<Record> {
        let (lessons, corrections) =
            (self.taught_lessons(cx.job).await?, self.corrections(cx.job).await?);
        let learner = Learner {
            portion,
            subject,
            lessons: lessons.as_ref(),
            corrections: corrections.as_deref(),
        };
        learner.learn(learner.of_corrections(cx).await?).await;
        self.scope.unblocking(pipeline::record(cx, learner)).await
    }

    async fn origin(
        &self,
        cx: Context<'_>,
        portion: &Portion,
        subject: &Record,
    ) -> Option<Arc<Origin>> {
        if !cx.job.is_reviewed {
            return None;
        }
        let lessons = self.lessons(cx.job).await.ok()?;
        let learner = Learner { portion, subject, lessons: lessons.as_ref(), corrections: None };
        let files = portion.expanded.media.iter().map(|one| one.source.clone()).collect();
        Some(Origin { files, layout: learner.layout(cx).await.unwrap_or_default() }.into())
    }

    /// The documents in an input, split and joined as a person has decided.
    async fn documents(
        &self,
        cx: Context<'_>,
        media: &Media,
        several: Several,
    ) -> Outcome<Vec<Portion>> {
        let mut boundaries = Vec::new();
        if let Some(corrections) = self.corrections(cx.job).await?
            && let Some(digest) = self.digest(slice::from_ref(media)).await.0
        {
            boundaries.extend(corrections.boundaries(&digest).cloned());
        }
        self.scope.unblocking(pipeline::portions(cx, media, several, boundaries)).await
    }

    /// What each record of an input is about, with its page if the job is per page. Also notes on
    /// what is left out.
    pub(super) async fn portions(
        &self,
        cx: Context<'_>,
        media: &Media,
    ) -> Outcome<(Vec<(Option<u32>, Portion)>, Vec<Note>)> {
        if !cx.job.per_page {
            let all = self.documents(cx, media, Several::Apart).await?;
            return Ok((all.into_iter().map(|it| (None, it)).collect(), Vec::new()));
        }
        let ((pages, notes), mut all) = (self.pages_of(cx.job, media).await?, Vec::new());
        for OnePage { number, job, media } in pages {
            let expanded = pipeline::expand(self.context(&job), &[media]).await?;
            all.push((number, Portion::whole(&job, expanded)));
        }
        Ok((all, notes))
    }

    /// Corrections are filed under this, so it can never change.
    pub(super) async fn digest(&self, media: &[Media]) -> Digest {
        let hashes = self.scope.within(try_join_all(media.iter().map(Media::digest))).await;
        Uncompared(hashes.ok().map(|hashes| match hashes[..] {
            [only] => only,
            _ => blake3::hash(&Vec::from_iter(hashes.iter().flat_map(|it| *it.as_bytes()))),
        }))
    }

    /// An input that has no pages gives one record.
    async fn record_each_page(&self, job: &Job, input: &Input, stop: &Stop) -> Vec<Record> {
        let listed = async {
            let admitted = self.admit_one(job, input).await?;
            Result::<_>::Ok((admitted.call.pages_of(job, &admitted.media[0]).await?, admitted))
        };
        let ((pages, notes), admitted) = match listed.await {
            Ok(listed) => listed,
            Err(error) => return vec![failed(input, error)],
        };
        let (about_all, call) = (&Record::of_trail(Trail::noting(notes)), &admitted.call);
        let record = |OnePage { number, job, media }| async move {
            let mut record = call.record_of(&job, &media, number, stop).await;
            record.notes.extend_from_slice(&about_all.notes);
            self.finish(&job, record).await
        };
        let mut records: Vec<_> =
            stream::iter(pages).map(record).buffered(self.stages.jobs).collect().await;
        // A person is told once.
        records
            .iter_mut()
            .take(1)
            .for_each(|first| first.left_out.extend_from_slice(&about_all.left_out));
        records
    }

    /// The chosen pages of an input and of its attachments, and notes on what is left out.
    pub(super) async fn pages_of(
        &self,
        job: &Job,
        input: &Media,
    ) -> Result<(Vec<OnePage>, Vec<Note>)> {
        let Expanded { mut media, mut notes } =
            pipeline::expand(self.context(job), slice::from_ref(input)).await?;
        if job.command == Command::Extract {
            media = pipeline::each_invoice_once(self.context(job), media).await?;
        }
        let mut all = Vec::new();
        for media in media.into_iter().map(|one| Media { is_attached: false, ..one }) {
            let facts =
                self.stages.normalizer.inspect(&media, &job.preparation, &self.scope).await?;
            let is_e_invoice = media.attachments.as_ref().is_some_and(|it| !it.is_empty());
            let Some(total) = facts.pages.filter(|_| !is_e_invoice) else {
                all.push(OnePage { number: None, job: job.clone(), media });
                continue;
            };
            let pages = job.preparation.pages.clone();
            let (pages, left_out) =
                if job.command == Command::Read { pages.or_all() } else { pages }.select(total)?;
            notes.extend(left_out);
            all.extend(pages.into_iter().map(|page| {
                let mut job = job.clone().pages(Pages::only(page));
                job.preparation.is_one_of_many = true;
                OnePage { number: Some(page), job, media: media.clone() }
            }));
        }
        Ok((all, notes))
    }
}

/// A page with its own job, or all of something that has no pages.
pub(super) struct OnePage {
    number: Option<u32>,
    pub job: Job,
    pub media: Media,
}

pub(super) fn failed(input: &Input, error: Error) -> Record {
    Record::of_outcome(Err(error.into())).about(input.source(), None)
}
