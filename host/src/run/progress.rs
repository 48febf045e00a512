//! How far the slow steps of a call have come.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use super::Scope;

/// News from a running call. Steps overlap, and are told apart by their `id`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// A step has come this far.
    #[non_exhaustive]
    Step {
        /// The same in all news of this step.
        id: u64,
        /// What is being done. It may come from a plugin, so show it as text.
        label: &'a str,
        /// How much is done.
        done: u64,
        /// How much there is.
        total: u64,
        /// Whether those count the bytes of a download.
        in_bytes: bool,
    },
    /// A step is over, finished or not.
    #[non_exhaustive]
    Ended {
        /// The step.
        id: u64,
    },
    /// A provider that declares itself slow is about to be called.
    #[non_exhaustive]
    SlowCall {
        /// Its name.
        provider: &'a str,
        /// About how long each call takes.
        each: Duration,
    },
}

/// Reports one step, which ends when this is dropped.
pub(crate) struct Meter {
    scope: Scope,
    id: u64,
    in_bytes: bool,
}

impl Meter {
    pub fn of_steps(scope: &Scope) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { scope: scope.clone(), id: NEXT_ID.fetch_add(1, Ordering::Relaxed), in_bytes: false }
    }

    pub fn of_bytes(scope: &Scope) -> Self {
        let mut meter = Self::of_steps(scope);
        meter.in_bytes = true;
        meter
    }

    pub fn report(&self, label: &str, done: u64, total: u64) {
        let Self { id, in_bytes, .. } = *self;
        self.scope.report(Progress::Step { id, label, done, total, in_bytes });
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.scope.report(Progress::Ended { id: self.id });
    }
}
