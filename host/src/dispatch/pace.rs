//! When a provider may next be called: its configured rate, and the waits that it has asked for.

use std::{
    num::NonZeroU32,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::time::Instant;

use crate::{
    error::{Error, ErrorKind, Result},
    run::Deadline,
};

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);

/// Longer waits are all the same to a run, and could overflow the clock.
const LONGEST_HOLD: Duration = Duration::from_secs(24 * 3600);

pub(super) struct Pace {
    interval: Duration,
    state: Mutex<State>,
}

struct State {
    next_turn: Instant,
    held_until: Instant,
}

impl Pace {
    /// The rate is that of all `sharers` together.
    pub fn new(requests_per_minute: Option<NonZeroU32>, sharers: NonZeroU32) -> Self {
        let minutes = Duration::from_secs(60) * sharers.get();
        let interval = requests_per_minute.map_or(Duration::ZERO, |rate| minutes / rate.get());
        let now = Instant::now();
        Self { interval, state: Mutex::new(State { next_turn: now, held_until: now }) }
    }

    /// Keeps every job away from the provider for this long.
    pub fn hold(&self, wait: Duration) {
        let mut state = self.state();
        state.held_until = state.held_until.max(Instant::now() + wait.min(LONGEST_HOLD));
    }

    /// Waits for a turn. This is queueing, so the deadline stands still; but a hold that is longer
    /// than the whole deadline fails at once, and the next provider gets its chance.
    pub async fn turn(&self, deadline: &Deadline) -> Result<()> {
        let _pause = deadline.pause();
        loop {
            let next = {
                let (mut state, now) = (self.state(), Instant::now());
                let held = state.held_until.saturating_duration_since(now);
                if held > deadline.check()? {
                    let message = format!(
                        "asked to wait {} s more, which is past the deadline",
                        held.as_secs() + 1
                    );
                    return Err(Error::new(ErrorKind::RateLimited, message).permanent());
                }
                let next = state.next_turn.max(state.held_until);
                if next <= now {
                    state.next_turn = now + self.interval;
                    return Ok(());
                }
                next
            };
            deadline.sleep(next.saturating_duration_since(Instant::now())).await?;
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// How long to wait after `retries` earlier retries. Jitter keeps jobs from returning together.
pub(super) fn backoff(error: &Error, retries: u32) -> Duration {
    match error.retry_after_ms {
        Some(asked) => Duration::from_millis(asked.saturating_add(fastrand::u64(..100))),
        None => (FIRST_BACKOFF * (1 << retries.min(8)))
            .min(LONGEST_BACKOFF)
            .mul_f64(0.5 + fastrand::f64() / 2.0),
    }
}
