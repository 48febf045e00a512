//! Why an edit is not taken.

use serde::Serialize;

/// Why an edit is not taken.
#[derive(Debug, Serialize)]
pub struct Refusal {
    pub(super) message: String,
    /// What may have been meant.
    pub(super) readings: Vec<String>,
}

impl<T: Into<String>> From<T> for Refusal {
    fn from(message: T) -> Self {
        Self { message: message.into(), readings: Vec::new() }
    }
}
