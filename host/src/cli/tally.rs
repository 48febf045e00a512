//! The closing summary of a run.

use std::{collections::BTreeMap, fmt};

use crate::{ErrorKind, Record, Usage};

#[derive(Default)]
pub(super) struct Tally {
    succeeded: usize,
    cached: usize,
    failed: BTreeMap<ErrorKind, usize>,
    /// Spent in this run, so without what came from the cache.
    usage: Usage,
}

impl Tally {
    pub fn add(&mut self, record: &Record) {
        match &record.error {
            Some(error) => *self.failed.entry(error.kind).or_default() += 1,
            None => self.succeeded += 1,
        }
        self.cached += usize::from(record.cached);
        self.usage += record.usage.filter(|_| !record.cached).unwrap_or_default();
    }

    pub fn failures(&self) -> usize {
        self.failed.values().sum()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} succeeded ({} cached), {} failed",
            self.succeeded,
            self.cached,
            self.failures()
        )?;
        if !self.failed.is_empty() {
            let kinds: Vec<String> =
                self.failed.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
            write!(f, " ({})", kinds.join(", "))?;
        }
        write!(f, "; {} tokens in, {} out", self.usage.input_tokens, self.usage.output_tokens)
    }
}
