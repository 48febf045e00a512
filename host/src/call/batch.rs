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
    sync::{Semaphore, mpsc},
    task::JoinHandle,
};
use tokio_util::sync::DropGuard;

use super::{Call, joined};
use crate::{error::Error, fetch::Input};

/// How many finished results may wait behind one slow input before the work pauses.
const REORDER_BUFFER: usize = 512;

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
    pub fn each<F>(
        &self,
        inputs: impl IntoIterator<Item = Input, IntoIter: Send + 'static>,
        work: impl Fn(Self, Input) -> F + Send + 'static,
    ) -> Batch<F::Output>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        self.batch(Stop::default(), inputs.into_iter(), work)
    }

    pub(super) fn batch<F>(
        &self,
        stop: Stop,
        mut inputs: impl Iterator<Item = Input> + Send + 'static,
        work: impl Fn(Self, Input) -> F + Send + 'static,
    ) -> Batch<F::Output>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        // Enough to have the next inputs ready when a call returns.
        let window =
            (self.stages.jobs + 2 * self.stages.normalizer.threads).min(Semaphore::MAX_PERMITS);
        let (listed, waiting) = mpsc::channel(window);
        thread::spawn(move || inputs.try_for_each(|input| listed.blocking_send(input).ok()));

        let call = Self::new(self.stages.clone(), self.scope.child());
        let _cancel_on_drop = call.scope.cancellation.clone().drop_guard();
        let (seats, waiting) = (Arc::new(Semaphore::new(window)), Some(waiting));
        let queue = Queue {
            call,
            work,
            stop: stop.clone(),
            window,
            seats,
            waiting,
            running: VecDeque::new(),
        };
        let results =
            stream::unfold(queue, |mut queue| async { Some((queue.next().await?, queue)) });
        Batch { results: results.fuse().boxed(), stop, _cancel_on_drop }
    }
}

struct Queue<W, T> {
    call: Call,
    work: W,
    stop: Stop,
    window: usize,
    /// One for each input that is being worked on.
    seats: Arc<Semaphore>,
    /// `None` once no more are taken.
    waiting: Option<mpsc::Receiver<Input>>,
    running: VecDeque<JoinHandle<T>>,
}

impl<W, F> Queue<W, F::Output>
where
    W: Fn(Call, Input) -> F,
    F: Future<Output: Send> + Send + 'static,
{
    async fn next(&mut self) -> Option<F::Output> {
        loop {
            let Self { call, stop, seats, waiting, running, .. } = self;
            // Work runs far ahead of a slow input, but not of a slow reader.
            let is_held_up = running.front().is_some_and(|first| !first.is_finished());
            let has_room =
                running.len() < self.window || (is_held_up && running.len() < REORDER_BUFFER);
            let (is_open, is_idle) = (waiting.is_some(), running.is_empty());
            let take = async {
                Some((seats.clone().acquire_owned().await, waiting.as_mut()?.recv().await?))
            };
            let first = async { Some(joined(running.front_mut()?.await).await) };
            let taken = tokio::select! {
                biased;
                cause = call.scope.ended(), if is_open => {
                    stop.get_or_init(|| cause);
                    None
                }
                taken = take, if is_open && has_room => taken,
                result = first, if !is_idle => return self.running.pop_front().and(result),
                else => return None,
            };
            let Some((seat, input)) = taken else {
                self.waiting = None;
                continue;
            };
            let not_tried =
                |stop: &Error| Error::new(stop.kind, "not tried, because the run was stopped");
            let input = self.stop.get().map(not_tried).into_iter().fold(input, Input::failing);
            let work = (self.work)(self.call.clone(), input);
            self.running.push_back(tokio::spawn(async move { (work.await, drop(seat)).0 }));
        }
    }
}
