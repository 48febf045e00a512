//! What a record holds for a review, and does not write.

use medialens_fields::Layout;
use medialens_plugin_api::Violation;

/// What a person has decided about a record as a whole.
#[derive(Debug, Default)]
pub(crate) struct Verdict {
    /// Each rule with the first ways in which it failed, and the number of the others.
    pub accepted_checks: Vec<(String, Vec<Violation>, usize)>,
    /// The rules that the answer failed before any decision.
    pub failed_rules: Vec<String>,
    pub if_duplicate: IfDuplicate,
}

/// What becomes of a record if it repeats another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum IfDuplicate {
    #[default]
    Doubt,
    Keep,
    Exclude,
}

/// What a review needs to know of a record's document.
#[derive(Debug)]
pub(crate) struct Origin {
    /// The sources of its files, attachments too.
    pub files: Vec<String>,
    pub layout: Option<Layout>,
}
