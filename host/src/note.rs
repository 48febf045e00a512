//! What was dropped, changed or ignored on the way.

use serde::{Deserialize, Serialize};

/// One line of [`Record::notes`](crate::Record::notes). A plain string makes a remark.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Note {
    pub kind: NoteKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum NoteKind {
    /// The answer still covers the whole input.
    Remark,
    /// It does not: a person must be told.
    LeftOut,
}

impl Note {
    /// Says that pages, tracks, frames or other content did not reach the answer.
    pub fn left_out(text: impl Into<String>) -> Self {
        Self { kind: NoteKind::LeftOut, text: text.into() }
    }

    /// Puts `what` in front of the text.
    #[must_use]
    pub fn about(self, what: &str) -> Self {
        Self { text: format!("{what}: {}", self.text), ..self }
    }
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self { kind: NoteKind::Remark, text }
    }
}

impl From<&str> for Note {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}
