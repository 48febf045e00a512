//! Says how long a run on a slow model will take, as its first call starts.

use std::time::Duration;

use indicatif::HumanDuration;

use crate::{Medialens, batch::Inputs};

/// A run that is shorter needs no warning.
const LONG_RUN: Duration = Duration::from_secs(30);

pub(super) fn announce_when_slow(host: &Medialens, inputs: &Inputs) {
    let (slow_call, inputs) = (host.0.first_slow_call.clone(), inputs.clone());
    tokio::spawn(async move {
        let (provider, each) = slow_call.wait().await.clone();
        let count = move || {
            inputs.can_be_counted().then(|| inputs.entries().ok()).flatten().map(Iterator::count)
        };
        let pace =
            format!("`{provider}` takes about {} s for an input on two cores", each.as_secs());
        match tokio::task::spawn_blocking(count).await.ok().flatten() {
            Some(count) if each * (count as u32) < LONG_RUN => {}
            Some(count) => tracing::info!(
                "{pace}: expect about {} if all {count} go to it and none is cached",
                HumanDuration(each * count as u32)
            ),
            None => tracing::info!("{pace}"),
        }
    });
}
