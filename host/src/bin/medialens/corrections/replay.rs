//! What a record's decisions make of its answer.
//!
//! They are taken part by part. A part is a field, or an outermost list with all that is in it, and
//! its decisions are applied together or not at all.

use medialens::{FieldKind, Record, Schema, Status};

use super::{
    Action, Decision, blank,
    edit::{Editor, Unplaced},
};
use crate::{doubts, pointer};

pub struct Replayed {
    /// For the output. Its data is valid under the schema.
    pub record: Record,
    /// For the page: also with the decisions that leave it invalid, so that they can be mended.
    pub draft: Record,
    /// What is not applied, and why.
    pub misfits: Vec<String>,
    /// The parts that the draft has decisions for.
    drafted: Vec<String>,
}

struct Part<'a> {
    at: &'a str,
    decisions: Vec<&'a Decision>,
}

impl Replayed {
    pub fn of(answer: &Record, schema: &Schema, decisions: &[&Decision]) -> Self {
        let start = if answer.data.is_some() { answer.clone() } else { unanswered(answer, schema) };
        let parts = parts(&start, schema, decisions);
        let (draft, unplaced) = apply_each(&start, schema, &parts, |_| None);
        let is_placed = |part: &&Part<'_>| unplaced.iter().all(|(at, _)| *at != part.at);
        let drafted = Vec::from_iter(parts.iter().filter(is_placed).map(|part| part.at.to_owned()));

        let (record, misfits) = match (mismatch(&draft, schema), &answer.data) {
            (None, Some(_)) => (draft.clone(), unplaced),
            (Some(_), Some(_)) => apply_each(&start, schema, &parts, |it| mismatch(it, schema)),
            // A provider that is down today must not turn one old correction into an answer.
            (None, None) if decisions.iter().any(|it| it.fills_in()) && !drafted.is_empty() => {
                (filled_in(draft.clone()), unplaced)
            }
            (why, None) => {
                let why = why.unwrap_or("there is no answer to correct".into());
                (answer.clone(), parts.iter().map(|part| (part.at, why.clone())).collect())
            }
        };
        let mut replayed = Self { record, draft, misfits: Vec::new(), drafted };
        for (at, why) in misfits {
            let misfit =
                format!("the correction of {} is kept, but not applied: {why}", pointer::name(at));
            if replayed.record.data.is_some() && schema.field(at).is_some() {
                doubts::cast(&mut replayed.record, at, &misfit);
            }
            replayed.report(misfit);
        }
        replayed
    }

    pub fn report(&mut self, misfit: String) {
        self.record.notes.push(misfit.clone());
        self.misfits.push(misfit);
    }

    /// Whether the draft has the decisions about the part that a field lies in.
    pub fn has_drafted(&self, schema: &Schema, field: &str) -> bool {
        let part = part_of(&self.draft, schema, field);
        self.drafted.iter().any(|it| it == part)
    }

    /// The next decision about this record.
    pub fn decision(&self, schema: &Schema, field: String, action: Action) -> Decision {
        let part = part_of(&self.draft, schema, &field);
        let is_first_inside = part != field && !self.has_drafted(schema, &field);
        let rows = || pointer::value(&self.draft, part).as_array().cloned().unwrap_or_default();
        let rows = is_first_inside.then(rows);
        Decision {
            page: self.draft.page,
            field,
            action,
            rows,
            unanswered: self.draft.error.is_some(),
        }
    }
}

/// The outermost list that a field lies in, or else the field.
fn part_of<'a>(record: &Record, schema: &Schema, field: &'a str) -> &'a str {
    let is_list = |at: &&str| {
        pointer::value(record, at).is_array()
            || schema.field(at).is_some_and(|it| it.kind == FieldKind::List)
    };
    pointer::ancestors(field).find(is_list).unwrap_or(field)
}

/// A decision that gives the whole of a part makes the earlier ones about it moot.
fn parts<'a>(start: &Record, schema: &Schema, decisions: &[&'a Decision]) -> Vec<Part<'a>> {
    let mut parts = Vec::<Part<'_>>::new();
    for &decision in decisions {
        let at = part_of(start, schema, &decision.field);
        if at == decision.field || decision.rows.is_some() {
            parts.retain(|part| part.at != at);
        }
        match parts.iter_mut().find(|part| part.at == at) {
            Some(part) => part.decisions.push(decision),
            None => parts.push(Part { at, decisions: vec![decision] }),
        }
    }
    parts
}

/// The record with every part that has a place and meets no `objection`, and the others with why.
fn apply_each<'a>(
    start: &Record,
    schema: &Schema,
    parts: &[Part<'a>],
    objection: impl Fn(&Record) -> Option<String>,
) -> (Record, Vec<(&'a str, String)>) {
    let (mut record, mut left) = (start.clone(), Vec::new());
    for part in parts {
        let (mut changed, mut placed) = (record.clone(), Ok(()));
        changed.revise(schema, |record| placed = apply(&mut Editor { record, schema }, part));
        match placed.err().map(String::from).or_else(|| objection(&changed)) {
            Some(why) => left.push((part.at, why)),
            None => record = changed,
        }
    }
    (record, left)
}

fn apply(editor: &mut Editor<'_>, part: &Part<'_>) -> Result<(), Unplaced> {
    let found = editor.value(part.at).clone();
    let found_rows = found.as_array().map_or(&[][..], Vec::as_slice);
    let seen = part.decisions.first().and_then(|first| first.rows.as_ref());
    let other_rows = seen.filter(|seen| *seen != found_rows);
    if let Some(rows) = other_rows {
        editor.replace(part.at, rows.clone().into())?;
    }
    for Decision { field, action, .. } in &part.decisions {
        match action {
            Action::Set { value, .. } => editor.set(field, value)?,
            Action::Insert { value } => editor.insert(field, value)?,
            Action::Remove => editor.remove(field)?,
            Action::Undo => {}
        }
    }
    if other_rows.is_some() && *editor.value(part.at) != found {
        let why =
            "these are the rows as they were reviewed, and this run has read them differently";
        doubts::cast(editor.record, part.at, why).runner_up = Some(found);
    }
    Ok(())
}

fn mismatch(record: &Record, schema: &Schema) -> Option<String> {
    let (at, why) = schema.mismatches(record.data.as_ref()?).into_iter().next()?;
    Some(format!("{}: {why}", pointer::name(&at)))
}

/// A failed record, as a form to fill in.
fn unanswered(answer: &Record, schema: &Schema) -> Record {
    let ((data, gaps), mut record) = (blank(schema, ""), answer.clone());
    record.data = Some(data);
    for gap in gaps {
        doubts::cast(&mut record, &gap, "the extraction failed, and this is not filled in yet");
    }
    record
}

fn filled_in(mut record: Record) -> Record {
    let cause = record.cause().unwrap_or_default();
    record.notes.push(format!("filled in by a person, since the extraction failed: {cause}"));
    (record.status, record.error, record.raw_reply) = (Status::Ok, None, None);
    record
}
