//! A record's line in the page's list.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::{Review, form, notice};
use crate::{corrections::Replayed, fetch::Input, schema::leaves};

/// How much of a record's values the page can search, and how much of the lines that print them. It
/// holds that for all records at once.
const MAX_SEARCHED_BYTES: usize = 4_000;

/// A record's line in a list.
#[derive(Clone, Default, Serialize)]
pub struct Summary {
    id: usize,
    revision: u64,
    name: String,
    state: State,
    error: Option<String>,
    /// How many things are to be looked at.
    pub(super) doubts: usize,
    /// That of the least confident of them.
    pub(super) confidence: f64,
    /// To show the first of, and to search.
    values: String,
    /// Only to search: the lines that print the values, and the names of attachments.
    printed: String,
}

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    /// Nobody had to look at it.
    #[default]
    Passed,
    Doubtful,
    Duplicate,
    Failed,
    Checked,
    Excluded,
}

impl Summary {
    pub(super) fn of(
        review: &Review,
        id: usize,
        Replayed { record, draft, misfits, .. }: &Replayed,
    ) -> Self {
        let (item, schema) = (&review.items[id], review.schema());
        let mut open = BTreeSet::new();
        let own = draft.doubts().filter(|(_, it)| form::own_doubts(it).next().is_some());
        open.extend(own.map(|(at, _)| at.to_owned()));
        if !misfits.is_empty() {
            open.extend(schema.mismatches(draft.value("")).into_iter().map(|(at, _)| at));
        }
        let checks = draft.checks.iter().filter(|it| it.is_open());
        let doubts = open.len() + checks.count() + usize::from(draft.duplicate_of.is_some());
        let state = match () {
            _ if record.excluded => State::Excluded,
            _ if record.error.is_some() => State::Failed,
            _ if record.duplicate_of.is_some() => State::Duplicate,
            _ if doubts > 0 => State::Doubtful,
            _ if review.corrections.about(&item.answer).next().is_some() => State::Checked,
            _ => State::Passed,
        };

        // A long list must not push the total out of the search.
        let mut all = leaves(record.value(""), None);
        all.sort_by_key(|leaf| leaf.item.is_some());
        let values = all.iter().filter(|it| !matches!(it.value, Value::Null | Value::Bool(_)));
        let lines = all.iter().filter_map(|it| item.answer.evidence_of(&it.pointer)?.text.clone());
        let mut seen = BTreeSet::new();
        let names = item.inputs.iter().skip(1).map(Input::source);
        Self {
            id,
            revision: review.revision,
            name: record.name(),
            state,
            error: notice::cause(record).map(String::from),
            doubts: if matches!(state, State::Excluded | State::Failed) { 0 } else { doubts },
            confidence: draft.doubts().map(|(_, it)| form::rank(it)).fold(1.0, f64::min),
            values: first_of(values.map(|it| schema.shown(&it.pointer, it.value))),
            printed: first_of(names.chain(lines.filter(|it| seen.insert(it.clone())))),
        }
    }
}

fn first_of(mut texts: impl Iterator<Item = String>) -> String {
    let mut all = texts.next().unwrap_or_default();
    while let Some(text) = texts.next().filter(|_| all.len() < MAX_SEARCHED_BYTES) {
        all.extend([" · ", &text]);
    }
    all.truncate(all.floor_char_boundary(MAX_SEARCHED_BYTES));
    all
}
