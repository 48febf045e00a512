//! The time for one step: a request with its retries, or a decoding.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use futures_util::FutureExt;

use super::Scope;
use crate::error::{Error, ErrorKind, Result};

/// A clock that can be stopped for a download or a queue, and that also ends with its scope.
pub(crate) struct Deadline {
    budget: Duration,
    scope: Scope,
    clock: Mutex<Clock>,
}

struct Clock {
    spent: Duration,
    resumed: Instant,
    pauses: u32,
}

impl Clock {
    fn spent(&self) -> Duration {
        self.spent + if self.pauses == 0 { self.resumed.elapsed() } else { Duration::ZERO }
    }
}

/// Holds the clock still until it is dropped.
pub(crate) struct Pause<'a>(&'a Deadline);

impl Deadline {
    /// How often a thread that is blocked looks at the deadline.
    pub const POLL: Duration = Duration::from_millis(25);

    pub fn start(budget: Duration, scope: &Scope) -> Self {
        let clock = Clock { spent: Duration::ZERO, resumed: Instant::now(), pauses: 0 };
        Self { budget, scope: scope.clone(), clock: Mutex::new(clock) }
    }

    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// The time left, or why there is none.
    pub fn check(&self) -> Result<Duration> {
        Ok(self.scope.check()?.min(self.left()?))
    }

    /// Waits until [`check`](Self::check) fails.
    pub async fn expired(&self) -> Error {
        tokio::select! {
            biased;
            error = self.scope.ended() => error,
            error = self.spent() => error,
        }
    }

    /// Waits until the budget is used up, whatever becomes of the scope.
    pub async fn spent(&self) -> Error {
        loop {
            match self.left() {
                // A pause may have moved the end meanwhile.
                Ok(left) => tokio::time::sleep(left.max(Duration::from_millis(1))).await,
                Err(error) => return error,
            }
        }
    }

    fn left(&self) -> Result<Duration> {
        self.budget.checked_sub(self.clock().spent()).ok_or_else(|| {
            let message = format!("no answer within {} s", self.budget.as_secs_f64());
            Error::new(ErrorKind::Timeout, message)
                .with_hint("raise --timeout, or the provider's `timeout_s`")
        })
    }

    /// Gives up on `work` when the deadline passes.
    pub async fn within<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            error = self.expired() => Err(error),
            result = work => result,
        }
    }

    /// Waits this long, unless the deadline passes first.
    pub async fn sleep(&self, time: Duration) -> Result<()> {
        self.within(tokio::time::sleep(time).map(Ok)).await
    }

    pub fn pause(&self) -> Pause<'_> {
        let mut clock = self.clock();
        clock.spent = clock.spent();
        clock.pauses += 1;
        Pause(self)
    }

    fn clock(&self) -> MutexGuard<'_, Clock> {
        self.clock.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        let mut clock = self.0.clock();
        clock.pauses -= 1;
        clock.resumed = Instant::now();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stands_still_while_paused() {
        let deadline = Deadline::start(Duration::from_secs(3600), &Default::default());
        let pause = deadline.pause();
        let left = deadline.check().unwrap();
        std::thread::sleep(Duration::from_millis(2));
        assert_eq!(deadline.check().unwrap(), left);
        drop(pause);
        std::thread::sleep(Duration::from_millis(2));
        assert!(deadline.check().unwrap() < left);
    }
}
