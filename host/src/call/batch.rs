//! Many inputs: working on several at once, and giving the results in order.

use std::{
    collections::VecDeque,
    pin::Pin,
    sync::{Arc, OnceLock},
    task::{Context, Poll},
    thread,
};

use futures_util::{Stream, StreamExt, stream, stream::BoxStream};
use tokio::{
    runtime::Handle,
    sync::{AcquireError, OwnedSemaphorePermit, Semaphore, mpsc},
    task::JoinHandle,
};
use tokio_util::sync::DropGuard;

use super::{
    Call, joined,
    split::{Fetched, Split},
};
use crate::{error::Error, fetch::Input, job::Job};

/// How many finished results may wait behind one slow input before the work pauses.
const REORDER_BUFFER: usize = 512;

/// The same for the members of one archive.
const MEMBERS_AHEAD: usize = 64;

/// The semaphores are never closed.
type Permit = Result<OwnedSemaphorePermit, AcquireError>;

/// The results for many inputs, in their order.
///
/// Inputs are taken only a little faster than results are, so memory stays level however many
/// there are. If the call is cancelled or its deadline passes, no more are taken: the stream gives
/// the results of those under way, and ends. Dropping it cancels those.
#[must_use]
pub struct Batch<T> {
    results: BoxStream<'static, T>,
    stop: Stop,
    _cancel_on_drop: DropGuard,
}

/// Why no more inputs are tried.
pub(super) type Stop = Arc<OnceLock<Error>>;

impl<T> Batch<T> {
    /// The next result, or `None` after the last.
    pub async fn next(&mut self) -> Option<T> {
        self.results.next().await
    }

    /// Lets the work that is under way finish. Each input that remains fails as not tried, with the
    /// kind of `cause`.
    pub fn stop(&self, cause: Error) {
        self.stop.get_or_init(|| cause);
    }

    /// Why not every input is tried, if not: it was [stopped](Self::stop), the call has ended, or
    /// every provider on a route is out on `auth` or `quota`.
    pub fn stopped_by(&self) -> Option<&Error> {
        self.stop.get()
    }
}

impl<T: Send + 'static> Batch<T> {
    pub(super) fn changed(self, change: impl FnMut(T) -> T + Send + 'static) -> Self {
        Self { results: self.results.map(change).boxed(), ..self }
    }
}

impl<T: Send + 'static> Batch<Vec<T>> {
    pub(super) fn flattened(self) -> Batch<T> {
        let Self { results, stop, _cancel_on_drop } = self;
        Batch { results: results.flat_map(stream::iter).boxed(), stop, _cancel_on_drop }
    }
}

impl<T> Stream for Batch<T> {
    type Item = T;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<T>> {
        self.results.poll_next_unpin(context)
    }
}

impl Call {
    /// Does `work` on each input, several at once. The iterator may block: it gets its own thread.
    ///
    /// An archive gives way to its members, and so does a mail if the job is
    /// [per attachment](Job::per_attachment). The inputs that `work` is given can be kept, and are
    /// then fetched again.
    pub fn each<F>(
        &self,
        job: &Job,
        inputs: impl IntoIterator<Item = Input, IntoIter: Send + 'static>,
        work: impl Fn(Self, Job, Input) -> F + Send + Sync + 'static,
    ) -> Batch<F::Output>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        self.batch(job, Stop::default(), inputs.into_iter(), work)
    }

    pub(super) fn batch<F>(
        &self,
        job: &Job,
        stop: Stop,
        mut inputs: impl Iterator<Item = Input> + Send + 'static,
        work: impl Fn(Self, Job, Input) -> F + Send + Sync + 'static,
    ) -> Batch<F::Output>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        // Enough to have the next inputs ready when a call returns.
        let window =
            (self.stages.jobs + 2 * self.stages.normalizer.threads).min(Semaphore::MAX_PERMITS);
        let (listed, waiting) = mpsc::channel(window);
        let (least, most) = inputs.size_hint();
        let is_short = most == Some(least) && least <= window;
        let list = move || inputs.try_for_each(|input| listed.blocking_send(input).ok());
        match Handle::try_current() {
            Ok(runtime) if is_short => drop(runtime.spawn_blocking(list)),
            // A runtime waits for its threads when it shuts down, and this list may never end.
            _ => drop(thread::spawn(list)),
        }

        let call = self.for_job(job);
        let _cancel_on_drop = call.scope.cancellation.clone().drop_guard();
        let [permits, member_permits] = [(); 2].map(|()| Arc::new(Semaphore::new(window)));
        let shared =
            BatchState { call, job: job.clone(), work, stop: stop.clone(), window, member_permits };
        let queue = Queue {
            shared: Arc::new(shared),
            permits,
            waiting: Some(waiting),
            running: VecDeque::new(),
            members: None,
        };
        let results =
            stream::unfold(queue, |mut queue| async { Some((queue.next().await?, queue)) });
        Batch { results: results.fuse().boxed(), stop, _cancel_on_drop }
    }
}

/// What the tasks of one batch share.
struct BatchState<W> {
    call: Call,
    job: Job,
    work: W,
    stop: Stop,
    window: usize,
    /// One for each member of an archive that is being worked on.
    member_permits: Arc<Semaphore>,
}

/// What becomes of an input.
enum Started<T> {
    One(T),
    /// The work on its members, in their order.
    Many(mpsc::Receiver<JoinHandle<T>>),
}

impl<W, F> BatchState<W>
where
    W: Fn(Call, Job, Input) -> F + Send + Sync + 'static,
    F: Future<Output: Send> + Send + 'static,
{
    /// An archive keeps its permit until all its members have one.
    async fn start(self: Arc<Self>, input: Input, permit: Permit) -> Started<F::Output> {
        let mut members = match self.call.split(&self.job, self.unless_stopped(input)).await {
            Split::One(one) => return Started::One(self.work_on(one, permit).await),
            Split::Many(members) => members,
        };
        let (started, results) = mpsc::channel(self.window.max(MEMBERS_AHEAD));
        tokio::spawn(async move {
            let _held = permit;
            while let Ok(place) = started.reserve().await {
                let permit = self.member_permits.clone().acquire_owned().await;
                let Some(member) = members.next().await else { break };
                if let Err(cause) = self.call.scope.check() {
                    self.stop.get_or_init(|| cause);
                    break;
                }
                place.send(tokio::spawn(self.clone().work_on(member, permit)));
            }
        });
        Started::Many(results)
    }

    async fn work_on(self: Arc<Self>, one: Fetched, _permit: Permit) -> F::Output {
        let input = self.unless_stopped(one.input.clone());
        // The future is large, and starting a task copies what it holds several times.
        Box::pin((self.work)(self.call.clone(), self.job.clone(), input)).await
    }

    fn unless_stopped(&self, input: Input) -> Input {
        match self.stop.get() {
            Some(stop) => {
                input.failing(Error::new(stop.kind, "not tried, because the run was stopped"))
            }
            None => input,
        }
    }
}

struct Queue<W, T> {
    shared: Arc<BatchState<W>>,
    /// One for each input that is being worked on.
    permits: Arc<Semaphore>,
    /// `None` once no more are taken.
    waiting: Option<mpsc::Receiver<Input>>,
    running: VecDeque<JoinHandle<Started<T>>>,
    /// The rest of the archive whose results are being given.
    members: Option<mpsc::Receiver<JoinHandle<T>>>,
}

impl<W, F> Queue<W, F::Output>
where
    W: Fn(Call, Job, Input) -> F + Send + Sync + 'static,
    F: Future<Output: Send> + Send + 'static,
{
    async fn next(&mut self) -> Option<F::Output> {
        loop {
            if let Some(members) = &mut self.members
                && let Some(member) = members.recv().await
            {
                return Some(joined(member.await).await);
            }
            match self.next_started().await? {
                Started::One(result) => return Some(result),
                Started::Many(members) => self.members = Some(members),
            }
        }
    }

    async fn next_started(&mut self) -> Option<Started<F::Output>> {
        loop {
            let Self { shared, permits, waiting, running, .. } = self;
            // Work runs far ahead of a slow input, but not of a slow reader.
            let is_held_up = running.front().is_some_and(|first| !first.is_finished());
            let has_room =
                running.len() < shared.window || (is_held_up && running.len() < REORDER_BUFFER);
            let (is_open, is_idle) = (waiting.is_some(), running.is_empty());
            let take = async {
                Some((permits.clone().acquire_owned().await, waiting.as_mut()?.recv().await?))
            };
            let first = async { Some(joined(running.front_mut()?.await).await) };
            let taken = tokio::select! {
                biased;
                cause = shared.call.scope.ended(), if is_open => {
                    shared.stop.get_or_init(|| cause);
                    None
                }
                taken = take, if is_open && has_room => taken,
                result = first, if !is_idle => return self.running.pop_front().and(result),
                else => return None,
            };
            match taken {
                Some((permit, input)) => {
                    self.running.push_back(tokio::spawn(self.shared.clone().start(input, permit)))
                }
                None => self.waiting = None,
            }
        }
    }
}
