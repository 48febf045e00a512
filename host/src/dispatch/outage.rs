//! A provider that has no valid key or no credit is left out, and not asked for every input.

use std::{
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use crate::error::{Error, Result};

pub(super) struct Outage {
    length: Duration,
    latest: Mutex<Option<(Instant, Error)>>,
}

impl Outage {
    pub fn lasting(length: Duration) -> Self {
        Self { length, latest: Mutex::default() }
    }

    /// Takes the provider out, and gives the error back.
    pub fn begin(&self, error: Error) -> Error {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        latest.insert((Instant::now(), error)).1.clone()
    }

    pub fn check(&self) -> Result<()> {
        match &*self.latest.lock().unwrap_or_else(PoisonError::into_inner) {
            Some((since, error)) if since.elapsed() < self.length => Err(error.clone()),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn a_provider_comes_back_when_its_time_is_over() {
        for (length, is_out) in [(Duration::MAX, true), (Duration::ZERO, false)] {
            let outage = Outage::lasting(length);
            assert_eq!(outage.check(), Ok(()));
            outage.begin(Error::new(ErrorKind::Quota, "spent"));
            assert_eq!(outage.check().is_err(), is_out);
        }
    }
}
