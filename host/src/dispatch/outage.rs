//! A provider that has no valid key or no credit is left out, and not asked for every input.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use crate::error::{Error, ErrorKind, Result};

/// HTTP 403 may be about the key, or a firewall's dislike of one file. This many in a row are
/// taken to be about the key: fewer from a provider that has never answered.
const REFUSALS_AT_FIRST: u32 = 5;
const REFUSALS_AFTER_ANSWERS: u32 = 20;

pub(super) struct Outage {
    length: Duration,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    latest: Option<(Instant, Error)>,
    has_answered: bool,
    refusals_in_a_row: u32,
}

impl Outage {
    pub fn lasting(length: Duration) -> Self {
        Self { length, state: Mutex::default() }
    }

    pub fn answered(&self) {
        let mut state = self.state();
        (state.has_answered, state.refusals_in_a_row) = (true, 0);
    }

    /// Takes the provider out if the error calls for that, and gives what to report.
    pub fn failed(&self, error: Error, was_forbidden: bool) -> Error {
        let mut state = self.state();
        if error.kind == ErrorKind::Auth && was_forbidden {
            state.refusals_in_a_row += 1;
            match (state.has_answered, state.refusals_in_a_row) {
                (false, ..REFUSALS_AT_FIRST) => return error,
                (true, ..REFUSALS_AFTER_ANSWERS) => {
                    return Error::new(ErrorKind::Refused, error).with_hint(
                        "it answers other inputs, so a firewall or a filter may object to this one",
                    );
                }
                _ => {}
            }
        }
        if matches!(error.kind, ErrorKind::Auth | ErrorKind::Quota) {
            state.latest = Some((Instant::now(), error.clone()));
        }
        error
    }

    pub fn check(&self) -> Result<()> {
        match &self.state().latest {
            Some((since, error)) if since.elapsed() < self.length => Err(error.clone()),
            _ => Ok(()),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_provider_comes_back_when_its_time_is_over() {
        for (length, is_out) in [(Duration::MAX, true), (Duration::ZERO, false)] {
            let outage = Outage::lasting(length);
            assert_eq!(outage.check(), Ok(()));
            outage.failed(Error::new(ErrorKind::Quota, "spent"), false);
            assert_eq!(outage.check().is_err(), is_out);
        }
    }

    #[test]
    fn only_an_unbroken_run_of_refusals_takes_it_out() {
        let outage = Outage::lasting(Duration::MAX);
        let refuse = || outage.failed(Error::new(ErrorKind::Auth, "HTTP 403"), true).kind;
        for _ in 0..2 {
            outage.answered();
            assert!((1..REFUSALS_AFTER_ANSWERS).all(|_| refuse() == ErrorKind::Refused));
            assert_eq!(outage.check(), Ok(()));
        }
        assert_eq!(refuse(), ErrorKind::Auth);
        assert!(outage.check().is_err());
    }
}
