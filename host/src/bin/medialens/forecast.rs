//! Says once how long a slow run will take.

use std::{
    sync::Once,
    thread,
    time::{Duration, Instant},
};

use indicatif::HumanDuration;
use medialens::{Inputs, Progress};

/// A run that is shorter needs no warning.
const LONG_RUN: Duration = Duration::from_secs(30);

/// The rate is measured over at least this time, and this many inputs that were not cached.
const SETTLED: (Duration, u32) = (Duration::from_secs(10), 6);

pub struct Forecast {
    inputs: Inputs,
    started: Instant,
    announced: Once,
}

impl Forecast {
    pub fn new(inputs: &Inputs) -> Self {
        Self { inputs: inputs.clone(), started: Instant::now(), announced: Once::new() }
    }

    /// Goes by a provider's own word, as its first call starts.
    pub fn on_progress(&self, progress: Progress<'_>) {
        if let Progress::SlowCall { provider, each, .. } = progress {
            let pace =
                format!("`{provider}` takes about {} s for an input on two cores", each.as_secs());
            self.announce(pace, each, 0);
        }
    }

    /// Goes by the pace so far, where that depends on the inputs.
    pub fn count(&self, done: usize, cached: usize) {
        let (elapsed, fresh) = (self.started.elapsed(), (done - cached) as u32);
        if elapsed >= SETTLED.0 && fresh >= SETTLED.1 {
            let each = elapsed / fresh;
            self.announce(
                format!("an input has taken {:.1} s so far", each.as_secs_f64()),
                each,
                done,
            );
        }
    }

    fn announce(&self, pace: String, each: Duration, done: usize) {
        self.announced.call_once(|| {
            let inputs = self.inputs.clone();
            thread::spawn(move || {
                match inputs.count().map(|all| all.saturating_sub(done) as u32) {
                    Some(left) if each * left < LONG_RUN => {}
                    Some(left) => {
                        let time = HumanDuration(each * left);
                        tracing::info!(
                            "{pace}: expect about {time} for the {left} to come, if none is cached"
                        );
                    }
                    None => tracing::info!("{pace}"),
                }
            });
        });
    }
}
