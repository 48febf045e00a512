//! The lessons of a job, and teaching them from examples and from corrections.

use std::{slice, sync::Arc};

use futures_util::{StreamExt, TryStreamExt, stream};
use medialens_fields::Teacher;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::Call;
use crate::{
    corrections::Corrections,
    dispatch::Outcome,
    error::{self, Error, ErrorKind, Result},
    fetch::{Input, Media},
    job::Job,
    labels,
    lessons::{DocumentId, Lessons, Origin, Teaching},
    pipeline::{self, Learner},
    read::ReadPages,
    record::Record,
    stages::Context,
};

impl Call {
    /// Teaches the job's [lessons](Job::lessons) from its examples, and from its corrections of these
    /// inputs, in the order of the decisions. It asks no provider but OCR.
    ///
    /// A run does that too, but only as it comes to each input. Do this first, and the inputs before a
    /// corrected one gain as well.
    pub async fn learn(
        &self,
        job: &Job,
        inputs: impl IntoIterator<Item = Input, IntoIter: Send + 'static>,
    ) -> Result<()> {
        let Some(lessons) = self.taught_lessons(job).await? else { return Ok(()) };
        let corrections = self.corrections(job).await?.filter(|_| !self.scope.is_untrusted);
        let Some(corrections) = corrections else { return Ok(()) };
        let (own, all) = (lessons.clone(), corrections.clone());
        let teach = move |call: Self, job: Job, input: Input| {
            let (lessons, corrections) = (own.clone(), all.clone());
            async move {
                let media = call.fetch(&input).await.ok()?;
                let age = corrections.age_of(&call.digest(slice::from_ref(&media)).await.0?)?;
                Some((age, call.teachings(&job, &media, &lessons, &corrections).await.ok()?))
            }
        };
        let mut taught: Vec<_> =
            self.each(job, inputs, teach).filter_map(async |it| it).collect().await;
        self.scope.check()?;
        taught.sort_by_key(|(age, _)| *age);
        let save =
            move || taught.into_iter().flat_map(|(_, all)| all).for_each(|it| lessons.add(it));
        spawn_blocking(save).await.map_err(error::plugin_failed)
    }

    /// As they stand in their file. `None` if the job has none, and nothing to teach it any.
    pub(crate) async fn lessons(&self, job: &Job) -> Result<Option<Arc<Lessons>>> {
        let configured = self.stages.providers.env.config.server().lessons.as_ref();
        let is_foreign =
            job.examples.is_some() || job.lessons.as_ref().is_some_and(|it| configured != Some(it));
        if self.scope.is_untrusted && is_foreign {
            return Err(Error::new(
                ErrorKind::Denied,
                "only the configuration may name lessons, in `server.lessons`",
            ));
        }
        let (examples, corrections, model) =
            (job.examples.clone(), job.corrections.clone(), job.escalate.clone());
        let origin = match job.lessons.clone() {
            Some(path) => Origin::File(path),
            None if self.scope.is_untrusted || job.schema.is_none() => return Ok(None),
            None if examples.is_none() && corrections.is_none() && model.is_none() => {
                return Ok(None);
            }
            None => Origin::Memory { examples, corrections, model },
        };
        let lessons = self.stages.lessons.get(origin);
        let read = spawn_blocking(move || lessons.refresh().map(|()| Some(lessons))).await;
        read.map_err(error::plugin_failed)?.map_err(|cause| self.about_own_file(cause, "lessons"))
    }

    /// The same once the job's examples have taught them, and undone decisions are taken back.
    pub(super) async fn taught_lessons(&self, job: &Job) -> Result<Option<Arc<Lessons>>> {
        let Some(lessons) = self.lessons(job).await? else { return Ok(None) };
        if self.scope.is_untrusted {
            return Ok(Some(lessons));
        }
        let corrections = self.corrections(job).await?;
        let state = json!([
            job.schema,
            job.examples.as_ref().map(|it| it.to_string_lossy()),
            job.lessons.as_ref().map(|it| it.to_string_lossy()),
            corrections.as_ref().map(|it| it.revision())
        ]);
        let (state, mut done) =
            (blake3::hash(state.to_string().as_bytes()), job.progress.taught.lock().await);
        if !done.contains(&state) {
            let mut teachings = self.of_examples(job, &lessons).await?;
            teachings.extend(corrections.iter().flat_map(|it| withdrawals(it)));
            let own = lessons.clone();
            spawn_blocking(move || teachings.into_iter().for_each(|it| own.add(it)))
                .await
                .map_err(error::plugin_failed)?;
            done.insert(state);
        }
        Ok(Some(lessons))
    }

    /// Each example's file and right values.
    pub(super) async fn examples(&self, job: &Job) -> Result<Vec<(Input, Value)>> {
        let Some((folder, schema)) = job.examples.clone().zip(job.schema.clone()) else {
            return Ok(Vec::new());
        };
        let groups = spawn_blocking(move || labels::of_folders(&[folder], Some(&schema))).await;
        let groups = groups
            .map_err(error::plugin_failed)?
            .map_err(|cause| error::config(format!("the examples: {}", cause.message)))?;
        Ok(groups
            .into_iter()
            .flat_map(|it| it.inputs)
            .map(|(path, values)| (Input::path(path), values))
            .collect())
    }

    async fn of_examples(&self, job: &Job, lessons: &Arc<Lessons>) -> Result<Vec<Teaching>> {
        let teach = |(input, values): (Input, Value)| async move {
            let taught = async {
                let media = [self.fetch(&input).await?];
                let (pages, digest) = (ReadPages::default(), self.digest(&media).await);
                let cx = Context { pages: Some(&pages), ..self.context(job) };
                let portion = &pipeline::Portion::whole(job, pipeline::expand(cx, &media).await?);
                let subject = &Record { source: input.source(), digest, ..Record::default() };
                Learner { portion, subject, lessons: Some(lessons), corrections: None }
                    .of_example(cx, &values)
                    .await
            };
            let taught: Outcome<_> = taught.await;
            taught.map_err(|it| it.error.context(format!("the example {}", input.name())))
        };
        let all: Vec<_> = stream::iter(self.examples(job).await?)
            .map(teach)
            .buffered(self.jobs())
            .try_collect()
            .await?;
        Ok(all.into_iter().flatten().collect())
    }

    /// What the corrections of each document in an input teach.
    async fn teachings(
        &self,
        job: &Job,
        media: &Media,
        lessons: &Arc<Lessons>,
        corrections: &Corrections,
    ) -> Outcome<Vec<Teaching>> {
        let (pages, digest) = (ReadPages::default(), self.digest(slice::from_ref(media)).await);
        let cx = Context { pages: Some(&pages), ..self.context(job) };
        let mut teachings = Vec::new();
        for (page, portion) in self.portions(cx, media).await?.0 {
            let subject = &Record {
                source: media.source.clone(),
                page,
                part: portion.part.clone(),
                digest,
                ..Record::default()
            };
            let learner = Learner {
                portion: &portion,
                subject,
                lessons: Some(lessons),
                corrections: Some(corrections),
            };
            teachings.extend(learner.of_corrections(cx).await?);
        }
        Ok(teachings)
    }
}

/// An undone decision teaches nothing, whether or not its document is still there.
fn withdrawals(corrections: &Corrections) -> impl Iterator<Item = Teaching> {
    corrections.undone().map(|(digest, undone, standing)| Teaching {
        source: String::new(),
        document: DocumentId::new(digest, undone.page, undone.part.as_ref()),
        teacher: Teacher::Person,
        stamp: None,
        taught: None,
        is_about: Box::new(move |field| pipeline::is_decided(&standing, field)),
    })
}
