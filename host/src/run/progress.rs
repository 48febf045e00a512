//! How far the slow steps of a call have come.

use std::time::Duration;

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
