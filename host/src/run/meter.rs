//! Reporting the progress of one step.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Progress, Scope};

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
