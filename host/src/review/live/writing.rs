//! Keeping the output up to date, and saying how it stands.

use std::sync::{MutexGuard, PoisonError};

use serde::Serialize;
use tokio::task;

use super::LiveReview;
use crate::{
    call::joined,
    error::{Error, Result},
    output::OutputTarget,
    review::Review,
    text,
};

pub struct Written {
    name: String,
    /// The review's, when the output was last written.
    revision: u64,
    /// Whether it is still that of an earlier run, since this one has no values.
    is_spared: bool,
    error: Option<Error>,
}

/// How far the output has followed.
#[derive(Serialize)]
pub struct OutputState {
    /// A sentence about it.
    text: String,
    has_failed: bool,
}

/// What a person should know at the end.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Report {
    /// How the output stands.
    pub output: OutputState,
    /// A sentence for each record and each decision that is not in the output.
    pub missing: Vec<String>,
    /// How many values have been decided.
    pub decided: usize,
    /// How many things are still to be looked at.
    pub open: usize,
    /// How many records have failed, and are not left out.
    pub failed: usize,
}

impl Written {
    pub fn of(output: &OutputTarget) -> Self {
        let name = output.path().file_name().unwrap_or_default().to_string_lossy().into();
        Self { name, revision: 0, is_spared: output.holds_earlier_run(), error: None }
    }
}

impl LiveReview {
    /// Writes the output, if it is behind.
    pub async fn write(&self) -> Result<()> {
        let output = self.0.output.lock().await;
        let known = self.written().revision;
        let pending = move |review: &mut Review| {
            review.refresh()?;
            Ok((review.revision > known).then(|| (review.records(), review.revision)))
        };
        let outcome = async {
            let Some((records, revision)) = self.with(pending).await? else { return Ok(()) };
            // A slip in a name must not cost the results of an earlier run.
            let is_spared =
                output.holds_earlier_run() && records.iter().all(|it| it.error.is_some());
            let mut target = output.clone();
            if !is_spared {
                joined(task::spawn_blocking(move || target.write(&records)).await).await?;
            }
            let mut written = self.written();
            (written.revision, written.is_spared) = (revision, is_spared);
            Ok(())
        };
        let outcome: Result<()> = outcome.await;
        self.written().error = outcome.clone().err();
        outcome.map_err(|it| {
            it.with_hint("the decisions are saved, and the same command again applies them")
        })
    }

    /// What is not in the output as it was last [written](Self::write), and what is left to do.
    pub async fn report(&self) -> Report {
        let own = self.clone();
        self.with(move |review| {
            let counted = || review.listed().filter(|it| !it.record.excluded);
            Report {
                output: own.output_state(review.revision),
                missing: review.listed().flat_map(|it| it.missing()).collect(),
                decided: counted().map(|it| it.record.corrected.len()).sum(),
                open: counted().map(|it| it.summary.doubts).sum(),
                failed: counted().filter(|it| it.record.error.is_some()).count(),
            }
        })
        .await
    }

    pub(super) fn output_state(&self, revision: u64) -> OutputState {
        let Written { name, revision: written, is_spared, error } = &*self.written();
        let text = match error {
            Some(error) => text::sentence(&error.message),
            None if *written < revision => format!("Saved. Writing {name}…"),
            None if *is_spared => {
                format!("No record has values, so {name} is still the earlier one.")
            }
            None => format!("{name} is up to date."),
        };
        OutputState { text, has_failed: error.is_some() }
    }

    fn written(&self) -> MutexGuard<'_, Written> {
        self.0.written.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
