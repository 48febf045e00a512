//! A review at work: it takes edits from any number of pages, learns from them, and writes the output.

mod learning;
mod writing;

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use futures_util::{StreamExt, future};
use serde::Serialize;
use tokio::{
    sync::{self, Notify},
    task, time,
};

use self::writing::Written;
pub use self::writing::{OutputState, Report};
use super::{Edit, Focus, Preview, RecordForm, Refusal, Review, Subject, Summary};
use crate::{
    call::{Call, joined},
    output::OutputTarget,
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
    /// Held from a decision until its input has been read again.
    deciding: sync::Mutex<()>,
    /// Held while lessons are taught and records improved.
    teaching: sync::Mutex<()>,
    has_changed: Notify,
    has_lessons: Notify,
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
    /// How many they have given new doubts.
    doubted: usize,
    output: OutputState,
}

impl LiveReview {
    /// `output` is that of the run, which has written it unless nothing succeeded.
    pub fn new(review: Review, call: Call, output: OutputTarget) -> Self {
        Self(Arc::new(Shared {
            review: review.into(),
            call,
            written: Written::of(&output).into(),
            output: output.into(),
            deciding: sync::Mutex::default(),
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
            let count =
                |gained| review.listed().filter(|it| it.has_gained() == Some(gained)).count();
            Changes {
                revision: review.revision,
                order: is_new(review.revision).then(|| review.order.clone()),
                summaries: changed.map(|it| it.summary.clone()).collect(),
                improved: count(true),
                doubted: count(false),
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
        let (_only, tab) = (self.0.deciding.lock().await, edit.tab.clone());
        let saved = self.with(move |review| review.decide(id, edit)).await?;
        let field = Some(saved.decision.field.clone()).filter(|_| saved.decision.is_edit());
        if saved.needs_reading {
            let (job, inputs) =
                self.with(move |review| (review.job.clone(), review.sources(id))).await;
            let answers = match inputs.len() {
                1 => self.0.call.run_each(&job, inputs).collect().await,
                _ => vec![self.0.call.run_together(&job, &inputs).await],
            };
            let (decision, is_new) = (saved.decision, saved.is_new);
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
