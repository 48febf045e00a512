//! Why an edit is not taken.

use serde::Serialize;

use super::edit::Offer;
use crate::{error::Error, text};

/// Why an edit is not taken, in a sentence.
#[derive(Debug, Serialize)]
pub struct Refusal {
    pub(super) message: String,
    /// What may have been meant.
    pub(super) offers: Vec<Offer>,
    /// Whether the form that it was made on is out of date.
    pub(super) is_stale: bool,
}

impl Refusal {
    pub(super) fn stale(message: impl Into<Self>) -> Self {
        Self { is_stale: true, ..message.into() }
    }
}

impl From<&str> for Refusal {
    fn from(message: &str) -> Self {
        Self { message: text::sentence(message), offers: Vec::new(), is_stale: false }
    }
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        message.as_str().into()
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        error.message.into()
    }
}
