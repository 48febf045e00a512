//! A review at work: it takes edits from any number of pages, learns from them, and writes the output.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use futures_util::{StreamExt, future};
use serde::Serialize;
use tokio::{
    sync::{self, Notify},
    task, time,
};

use super::{Edit, Focus, Preview, RecordForm, Refusal, Review, Subject, Summary};
use crate::{
    call::{Call, joined},
    error::{Error, Result},
    output::OutputTarget,
    text,
};

/// Decisions that follow each other this closely are written, and learned from, in one go.
const PAUSE: Duration = Duration::from_millis(200);
/// How often a write that has failed is tried again, and the corrections are looked at.
const RETRY: Duration = Duration::from_secs(1);

/// A [`Review`] whose run is over. Clones share it.
#[derive(Clone)]
pub struct LiveReview(Arc<Shared>);

struct Shared {
    review: Mutex<Review>,
    call: Call,
    /// Held while it is written.
    output: sync::Mutex<OutputTarget>,
    written: Mutex<Written>,
    /// Held while lessons are taught and records improved.
    teaching: sync::Mutex<()>,
    has_changed: Notify,
    has_lessons: Notify,
}

struct Written {
    name: String,
    /// The review's, when the output was last written.
    revision: u64,
    /// Whether it is still that of an earlier run, since this one has no values.
    is_spared: bool,
    error: Option<Error>,
}

/// What a saved edit has changed.
#[derive(Serialize)]
pub struct Decided {
    /// Its focus is on what the edit was about, which for an undo the page cannot know.
    form: RecordForm,
    message: Option<String>,
}

/// What has happened since a revision.
#[derive(Serialize)]
pub struct Changes {
    revision: u64,
    /// The ids of all records, unless nothing has changed.
    order: Option<Vec<usize>>,
    summaries: Vec<Summary>,
    /// How many records this review's lessons have improved.
    improved: usize,
    output: OutputState,
}

/// How far the output has followed.
#[derive(Serialize)]
pub struct OutputState {
    /// A sentence about it.
    text: String,
    is_behind: bool,
    has_failed: bool,
}

/// What a person should know at the end.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Report {
    /// How the output stands.
    pub output: OutputState,
    /// A sentence for each record and each decision that is not in the output.
    pub missing: Vec<String>,
    /// How many values have been decided.
    pub decided: usize,
    /// How many things are still to be looked at.
    pub open: usize,
    /// How many records have failed, and are not left out.
    pub failed: usize,
}

impl LiveReview {
    /// `output` is that of the run, which has written it unless nothing succeeded.
    pub fn new(review: Review, call: Call, output: OutputTarget) -> Self {
        let name = output.path().file_name().unwrap_or_default().to_string_lossy().into();
        let written =
            Written { name, revision: 0, is_spared: output.holds_earlier_run(), error: None };
        Self(Arc::new(Shared {
            review: review.into(),
            call,
            output: output.into(),
            written: written.into(),
            teaching: sync::Mutex::default(),
            has_changed: Notify::new(),
            has_lessons: Notify::new(),
        }))
    }

    /// Without a revision, all records.
    pub async fn changes(&self, since: Option<u64>) -> Changes {
        let own = self.clone();
        self.with(move |review| {
            let is_new = |revision| since.is_none_or(|since| revision > since);
            let changed = review.listed().filter(|it| is_new(it.revision));
            Changes {
                revision: review.revision,
                order: is_new(review.revision).then(|| review.order.clone()),
                summaries: changed.map(|it| it.summary.clone()).collect(),
                improved: review.listed().filter(|it| it.is_improved()).count(),
                output: own.output_state(review.revision),
            }
        })
        .await
    }

    /// One record, field by field.
    pub async fn form(&self, id: usize, focus: Focus) -> Result<RecordForm, Refusal> {
        self.with(move |review| RecordForm::of(review, id, &focus)).await
    }

    /// One of a record's inputs, for a [`Viewer`](super::Viewer).
    pub async fn subject(&self, id: usize, input: usize) -> Result<Subject, Refusal> {
        self.with(move |review| Subject::of(review.item(id)?, input)).await
    }

    /// Tries an edit without saving it.
    pub async fn preview(&self, id: usize, edit: Edit) -> Result<Preview, Refusal> {
        self.with(move |review| review.preview(id, edit)).await
    }

    /// Saves an edit. That waits for the disk, and after a split for the new answers.
    pub async fn decide(&self, id: usize, edit: Edit) -> Result<Decided, Refusal> {
        let own = self.clone();
        // A page that is closed must not leave a split saved and not carried out.
        let decided = joined(tokio::spawn(async move { own.save(id, edit).await }).await).await;
        self.0.has_changed.notify_one();
        self.0.has_lessons.notify_one();
        decided
    }

    async fn save(&self, mut id: usize, edit: Edit) -> Result<Decided, Refusal> {
        let tab = edit.tab.clone();
        let saved = self.with(move |review| review.decide(id, edit)).await?;
        let field = Some(saved.decision.field.clone()).filter(|_| saved.decision.is_edit());
        if saved.needs_reading {
            let (job, inputs) =
                self.with(move |review| (review.job.clone(), review.sources(id))).await;
            let answers = match inputs.len() {
                1 => self.0.call.run_each(&job, inputs).collect().await,
                _ => vec![self.0.call.run_together(&job, &inputs).await],
            };
            let (decision, is_new) = (saved.decision, saved.message.is_none());
            let replace = move |review: &mut Review| match review.replace(id, &answers) {
                Ok((id, has_effect)) if has_effect || !(is_new && decision.is_boundary()) => Ok(id),
                Err(refusal) if !is_new => Err(refusal),
                outcome => {
                    review.withdraw(id, &decision)?;
                    Err(outcome.err().unwrap_or("these pages cannot be split or joined so".into()))
                }
            };
            id = self.with(replace).await?;
        }
        let form = self.form(id, Focus { tab, field, revision: None }).await?;
        Ok(Decided { form, message: saved.message })
    }

    /// Keeps the lessons, the other records and the output up to date, until it is dropped.
    pub async fn follow(&self) {
        let write = async {
            loop {
                let _ = time::timeout(RETRY, self.0.has_changed.notified()).await;
                time::sleep(PAUSE).await;
                // The page shows why it failed.
                let _ = self.write().await;
            }
        };
        let learn = async {
            loop {
                self.0.has_lessons.notified().await;
                time::sleep(PAUSE).await;
                self.learn().await;
            }
        };
        future::join(write, learn).await;
    }

    /// Learns from the latest decisions, and answers the unreviewed records of their layouts again.
    /// What a kill leaves undone, the next run does.
    pub async fn learn(&self) {
        let _only = self.0.teaching.lock().await;
        // An answer that is not cached must not be paid for behind the person's back.
        let mut job = self.with(|review| review.job.clone()).await;
        job.max_escalations = job.escalate.as_ref().map(|_| 0);
        'again: loop {
            let teachers = self.with(Review::take_teachers).await;
            let own = teachers.clone();
            let inputs: Vec<_> =
                self.with(move |it| own.iter().flat_map(|id| it.sources(*id)).collect()).await;
            if let Err(cause) = self.0.call.learn(&job, inputs).await {
                return tracing::warn!("the decisions have taught nothing: {cause}");
            }
            let is_cached = self.0.call.has_cache();
            let outdated = move |review: &mut Review| {
                review.outdate(&teachers, is_cached);
                review.outdated()
            };
            let mut answers = self.0.call.run_each(&job, self.with(outdated).await);
            while let Some(answer) = answers.next().await {
                let improve = move |review: &mut Review| {
                    review.improve(&answer);
                    review.listed().any(|it| it.has_lesson)
                };
                let has_lesson = self.with(improve).await;
                self.0.has_changed.notify_one();
                // The next record should have the latest lesson without waiting for all the rest.
                if has_lesson {
                    continue 'again;
                }
            }
            return self.with(Review::stop_improving).await;
        }
    }

    /// Writes the output, if it is behind.
    pub async fn write(&self) -> Result<()> {
        let output = self.0.output.lock().await;
        let known = self.written().revision;
        let pending = move |review: &mut Review| {
            review.refresh()?;
            Ok((review.revision > known).then(|| (review.records(), review.revision)))
        };
        let outcome = async {
            let Some((records, revision)) = self.with(pending).await? else { return Ok(()) };
            // A slip in a name must not cost the results of an earlier run.
            let is_spared =
                output.holds_earlier_run() && records.iter().all(|it| it.error.is_some());
            let mut target = output.clone();
            if !is_spared {
                joined(task::spawn_blocking(move || target.write(&records)).await).await?;
            }
            let mut written = self.written();
            (written.revision, written.is_spared) = (revision, is_spared);
            Ok(())
        };
        let outcome: Result<()> = outcome.await;
        self.written().error = outcome.clone().err();
        outcome.map_err(|it| {
            it.with_hint("the decisions are saved, and the same command again applies them")
        })
    }

    /// What is not in the output as it was last [written](Self::write), and what is left to do.
    pub async fn report(&self) -> Report {
        let own = self.clone();
        self.with(move |review| {
            let counted = || review.listed().filter(|it| !it.record.excluded);
            Report {
                output: own.output_state(review.revision),
                missing: review.listed().flat_map(|it| it.missing()).collect(),
                decided: counted().map(|it| it.record.corrected.len()).sum(),
                open: counted().map(|it| it.summary.doubts).sum(),
                failed: counted().filter(|it| it.record.error.is_some()).count(),
            }
        })
        .await
    }

    fn output_state(&self, revision: u64) -> OutputState {
        let Written { name, revision: written, is_spared, error } = &*self.written();
        let text = match error {
            Some(error) => text::sentence(&error.message),
            None if *written < revision => format!("Saved. Writing {name}…"),
            None if *is_spared => {
                format!("No record has values, so {name} is still the earlier one.")
            }
            None => format!("{name} is up to date."),
        };
        OutputState { text, is_behind: *written < revision, has_failed: error.is_some() }
    }

    fn written(&self) -> MutexGuard<'_, Written> {
        self.0.written.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The review waits for the disk, and a long list takes it a while.
    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Review) -> T + Send + 'static,
    ) -> T {
        let shared = self.0.clone();
        let work = move || work(&mut shared.review.lock().unwrap_or_else(PoisonError::into_inner));
        joined(task::spawn_blocking(work).await).await
    }
}
