//! One caller's use of the host.

mod admission;
mod batch;
mod estimate;
mod finish;
mod inspect;
mod learn;
mod picture;
mod prepare;
mod propose;
mod readiness;
mod records;
mod search;
mod split;
mod understand;

use std::{
    collections::BTreeMap,
    panic,
    sync::Arc,
    time::{Duration, Instant},
};

pub use batch::Batch;
pub use estimate::{Cost, Estimate};
use futures_util::future::try_join_all;
pub use inspect::Inspection;
use medialens_document::{Document, printed};
pub use picture::Picture;
pub use prepare::{PrepareOptions, PreparedInput, PreparedPart};
pub use propose::Proposal;
pub use readiness::{OptionalProgram, Readiness};
use serde_json::Value;
pub use understand::{UnderstandOptions, Understanding};

use crate::{
    error::Result,
    evidence::Evidence,
    fetch::{Input, Media},
    job::Job,
    pipeline,
    run::{Progress, Scope, budget::Share},
    stages::{Context, Stages},
};

/// Work on the host that has its own cancellation, deadline, progress and trust.
///
/// Dropping one of its futures or streams cancels that piece of work, and no other. Clones share
/// their cancellation.
///
/// ```
/// use std::time::Duration;
///
/// use medialens::{ErrorKind, Input, Job, Medialens};
///
/// # #[tokio::main] async fn main() -> medialens::Result<()> {
/// let host = Medialens::builder().plugin(&medialens_plugin_echo::ENTRY).build()?;
/// let call = host.call().deadline(Duration::from_secs(30)).untrusted();
/// let record = call.run(&Job::describe().provider("echo"), &Input::path("/etc/passwd")).await;
/// assert_eq!(record.error.map(|error| error.kind), Some(ErrorKind::Denied));
/// # Ok(()) }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Call {
    stages: Arc<Stages>,
    scope: Scope,
    /// That of its job, for the containers of its inputs.
    password: Option<Arc<str>>,
}

impl Call {
    pub(crate) fn new(stages: Arc<Stages>, scope: Scope) -> Self {
        Self { stages, scope, password: None }
    }

    /// Ends all of its work with `timeout` this long from now, queueing and downloads included.
    pub fn deadline(mut self, from_now: Duration) -> Self {
        self.scope.ends_at = Instant::now().checked_add(from_now);
        self
    }

    /// Has `listener` told how slow steps get on. It is called from any thread, and must not block.
    pub fn on_progress(mut self, listener: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        self.scope.listener = Some(Arc::new(listener));
        self
    }

    /// Treats its inputs and jobs as a stranger's: a path must lie in the sandbox, a URL must lead
    /// to a public address, and a model may not name a file.
    pub fn untrusted(mut self) -> Self {
        self.scope.is_untrusted = true;
        self
    }

    /// Makes it [untrusted](Self::untrusted), and denies every path, in a message too. This is for
    /// a caller on another machine.
    pub fn without_files(mut self) -> Self {
        self.scope.is_without_files = true;
        self.untrusted()
    }

    /// Makes it a request of a server. `names_model` is whether its caller chose the model.
    pub(crate) fn sharing(mut self, share: Share, names_model: bool) -> Self {
        (self.scope.share, self.scope.names_model) = (Some(share), names_model);
        self
    }

    /// Gives up on `work` when the call ends.
    pub(crate) async fn within<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.scope.within(work).await
    }

    /// Ends its running work with `cancelled`, and all its later work. Other calls go on.
    pub fn cancel(&self) {
        self.scope.cancellation.cancel();
    }

    /// Finds the mistakes in a job and in the configuration, before any input is read or paid for.
    pub async fn check(&self, job: &Job) -> Result<()> {
        let check = async |call: Self, job: Job| {
            pipeline::check(call.context(&job)).await?;
            call.corrections(&job).await?;
            call.lessons(&job).await?;
            call.examples(&job).await.map(drop)
        };
        self.spawn(job, check).await
    }

    /// How many inputs are worth working on at once.
    pub(crate) fn jobs(&self) -> usize {
        self.stages.jobs
    }

    /// Where the values of `data` are printed in an input.
    pub(crate) async fn locate(
        &self,
        job: &Job,
        input: &Input,
        data: &Value,
    ) -> Result<BTreeMap<String, Evidence>> {
        let media = [self.fetch(input).await?];
        pipeline::locate(self.context(job), &media, data).await.map_err(|it| it.error)
    }

    /// An input as a provider gets it that works from its layout, and how to read its numbers.
    pub(crate) async fn document(
        &self,
        job: &Job,
        input: &Input,
    ) -> Result<(Document, printed::Settings)> {
        let cx = self.context(job);
        let media = pipeline::expand(cx, &[self.fetch(input).await?]).await?.media;
        let reading = pipeline::of_all_for_layout(cx, &media).await.map_err(|it| it.error)?;
        Ok((reading.joined(), cx.printed_settings()))
    }

    /// Runs `work` as a task. If the caller goes away the task is cancelled and not dropped, so it
    /// still stores a reply that arrives, and keeps its slot until the plugin has returned.
    fn spawn<F, W>(&self, job: &Job, work: W) -> impl Future<Output = F::Output> + use<F, W>
    where
        W: FnOnce(Self, Job) -> F,
        F: Future<Output: Send> + Send + 'static,
    {
        let call = self.for_job(job);
        let cancel_on_drop = call.scope.cancellation.clone().drop_guard();
        let task = tokio::spawn(work(call, job.clone()));
        async move {
            let _guard = cancel_on_drop;
            joined(task.await).await
        }
    }

    /// A call that ends with this one, and can be cancelled by itself.
    fn for_job(&self, job: &Job) -> Self {
        let scope = Scope { step_timeout: job.timeout, ..self.scope.child() };
        let password = job.preparation.password.as_deref().map(Arc::from);
        Self { stages: self.stages.clone(), scope, password }
    }

    fn context<'a>(&'a self, job: &'a Job) -> Context<'a> {
        Context { stages: &self.stages, job, scope: &self.scope, transcripts: None, pages: None }
    }

    async fn fetch(&self, input: &Input) -> Result<Media> {
        if let Some(media) = input.fetched() {
            return Ok(media);
        }
        if let Some(member) = input.as_member() {
            return self.fetch_member(&member.container, &member.path).await;
        }
        let Scope { is_untrusted, is_without_files, .. } = self.scope;
        let distrusted = is_untrusted.then(|| input.distrusted(!is_without_files));
        let (fetcher, input) = (&self.stages.fetcher, distrusted.as_ref().unwrap_or(input));
        match self.scope.share {
            // It is loaded when it is admitted.
            Some(_) => self.scope.within(fetcher.open(input)).await,
            None => self.scope.within(fetcher.fetch(input)).await,
        }
    }

    /// An error names its input.
    async fn fetch_all(&self, inputs: &[Input]) -> Result<Vec<Media>> {
        let mut fetches = Vec::new();
        for input in inputs {
            fetches.push(async { self.fetch(input).await.map_err(|it| it.context(input.name())) });
        }
        try_join_all(fetches).await
    }
}

/// A task's output. Its panic is the caller's, and a runtime that is shutting down wants none.
pub(crate) async fn joined<T>(task: Result<T, tokio::task::JoinError>) -> T {
    match task.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(output) => output,
        Err(Ok(payload)) => panic::resume_unwind(payload),
        Err(Err(_)) => std::future::pending().await,
    }
}
