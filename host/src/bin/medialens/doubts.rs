//! Why a person should look at a value.

use medialens::{Evidence, Record};

use crate::pointer;

/// The reason, if there is one.
pub fn reason(evidence: &Evidence) -> Option<&str> {
    let why = evidence.review.as_deref().unwrap_or("not found in the input's text");
    evidence.is_doubtful().then_some(why)
}

/// The reason to doubt the value at a pointer itself.
pub fn at<'a>(record: &'a Record, pointer: &str) -> Option<&'a str> {
    record.evidence.as_ref()?.get(pointer).and_then(reason)
}

/// The reasons to doubt a value or anything in it. Those of its parts name them.
pub fn within(record: &Record, outer: &str) -> impl Iterator<Item = String> {
    let entries = record.evidence.iter().flat_map(move |all| pointer::within(all, outer));
    entries.filter_map(move |(at, evidence)| match reason(evidence)? {
        why if at == outer => Some(why.into()),
        why => Some(format!("{}: {why}", pointer::name(at))),
    })
}

/// Gives a value one more reason.
pub fn cast<'a>(record: &'a mut Record, pointer: &str, why: &str) -> &'a mut Evidence {
    let evidence = record.evidence.get_or_insert_default().entry(pointer.into()).or_default();
    evidence.review = Some(Vec::from_iter(reason(evidence).into_iter().chain([why])).join("; "));
    evidence
}
