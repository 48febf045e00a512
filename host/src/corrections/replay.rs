//! What a record's decisions make of its answer.
//!
//! They are taken in groups. A group is about a field, or an outermost list with all that is in it,
//! and its decisions are applied together or not at all.

use medialens_plugin_api::Doubt;

use super::{
    Action, Decision,
    edit::{Editor, Misfit},
    skeleton,
};
use crate::{
    pointer,
    record::{Record, Status},
    schema::{FieldKind, Schema},
};

pub struct Replayed {
    /// For the output. Its data is valid under the schema.
    pub record: Record,
    /// For the page: also with the decisions that leave it invalid, so that they can be mended.
    pub draft: Record,
    /// What is not applied, and why.
    pub misfits: Vec<String>,
    /// The groups that the draft has decisions for.
    drafted: Vec<String>,
}

struct Group<'a> {
    at: &'a str,
    decisions: Vec<&'a Decision>,
}

impl Replayed {
    pub fn of(answer: &Record, schema: &Schema, decisions: &[&Decision]) -> Self {
        let start = if answer.data.is_some() { answer.clone() } else { unanswered(answer, schema) };
        let groups = groups(&start, schema, decisions);
        let (draft, unplaced) = apply_each(&start, schema, &groups, |_| None);
        let is_placed = |group: &&Group<'_>| unplaced.iter().all(|(at, _)| *at != group.at);
        let drafted =
            Vec::from_iter(groups.iter().filter(is_placed).map(|group| group.at.to_owned()));

        let (record, misfits) = match (mismatch(&draft, schema), &answer.data) {
            (None, Some(_)) => (draft.clone(), unplaced),
            (Some(_), Some(_)) => apply_each(&start, schema, &groups, |it| mismatch(it, schema)),
            // A provider that is down today must not turn one old correction into an answer.
            (None, None) if decisions.iter().any(|it| it.fills_in()) && !drafted.is_empty() => {
                (filled_in(draft.clone()), unplaced)
            }
            (why, None) => {
                let why = why.unwrap_or("there is no answer to correct".into());
                (answer.clone(), groups.iter().map(|group| (group.at, why.clone())).collect())
            }
        };
        let mut replayed = Self { record, draft, misfits: Vec::new(), drafted };
        for (at, why) in misfits {
            let misfit =
                format!("the correction of {} is kept, but not applied: {why}", pointer::name(at));
            if replayed.record.data.is_some() && schema.field(at).is_some() {
                replayed.record.evidence_at(at).doubt(Doubt::CorrectionNotApplied { cause: why });
            }
            replayed.report(misfit);
        }
        replayed
    }

    pub fn report(&mut self, misfit: String) {
        self.record.notes.push(misfit.clone());
        self.misfits.push(misfit);
    }

    /// Whether the draft has the decisions about the group that a field lies in.
    pub fn has_drafted(&self, schema: &Schema, field: &str) -> bool {
        let group = group_of(&self.draft, schema, field);
        self.drafted.iter().any(|it| it == group)
    }

    /// The next decision about this record.
    pub fn decision(&self, schema: &Schema, field: String, action: Action) -> Decision {
        let group = group_of(&self.draft, schema, &field);
        let is_first_inside = group != field && !self.has_drafted(schema, &field);
        let rows = || self.draft.value(group).as_array().cloned().unwrap_or_default();
        let rows = is_first_inside.then(rows);
        Decision {
            page: self.draft.page,
            part: self.draft.part.clone(),
            field,
            action,
            rows,
            unanswered: self.draft.error.is_some(),
        }
    }
}

/// The outermost list that a field lies in, or else the field.
fn group_of<'a>(record: &Record, schema: &Schema, field: &'a str) -> &'a str {
    let is_list = |at: &&str| {
        record.value(at).is_array() || schema.field(at).is_some_and(|it| it.kind == FieldKind::List)
    };
    pointer::ancestors(field).find(is_list).unwrap_or(field)
}

/// A decision that gives the whole of a group makes the earlier ones about it moot.
fn groups<'a>(start: &Record, schema: &Schema, decisions: &[&'a Decision]) -> Vec<Group<'a>> {
    let mut groups = Vec::<Group<'_>>::new();
    for &decision in decisions {
        let at = group_of(start, schema, &decision.field);
        if at == decision.field || decision.rows.is_some() {
            groups.retain(|group| group.at != at);
        }
        match groups.iter_mut().find(|group| group.at == at) {
            Some(group) => group.decisions.push(decision),
            None => groups.push(Group { at, decisions: vec![decision] }),
        }
    }
    groups
}

/// The record with every group that has a place and meets no `objection`, and the others with why.
fn apply_each<'a>(
    start: &Record,
    schema: &Schema,
    groups: &[Group<'a>],
    objection: impl Fn(&Record) -> Option<String>,
) -> (Record, Vec<(&'a str, String)>) {
    let (mut record, mut left) = (start.clone(), Vec::new());
    for group in groups {
        let (mut changed, mut placed) = (record.clone(), Ok(()));
        changed.revise(schema, |record| placed = apply(&mut Editor { record, schema }, group));
        match placed.err().map(String::from).or_else(|| objection(&changed)) {
            Some(why) => left.push((group.at, why)),
            None => record = changed,
        }
    }
    (record, left)
}

fn apply(editor: &mut Editor<'_>, group: &Group<'_>) -> Result<(), Misfit> {
    let found = editor.value(group.at).clone();
    let found_rows = found.as_array().map_or(&[][..], Vec::as_slice);
    let seen = group.decisions.first().and_then(|first| first.rows.as_ref());
    let other_rows = seen.filter(|seen| *seen != found_rows);
    if let Some(rows) = other_rows {
        editor.replace(group.at, rows.clone().into())?;
    }
    for Decision { field, action, .. } in &group.decisions {
        match action {
            Action::Set { value, .. } => editor.set(field, value)?,
            Action::Insert { value } => editor.insert(field, value)?,
            Action::Remove => editor.remove(field)?,
            Action::Undo => {}
        }
    }
    if other_rows.is_some() && *editor.value(group.at) != found {
        let evidence = editor.record.evidence_at(group.at);
        evidence.runner_up = Some(found);
        evidence.doubt(Doubt::RowsChanged);
    }
    Ok(())
}

fn mismatch(record: &Record, schema: &Schema) -> Option<String> {
    let (at, why) = schema.mismatches(record.data.as_ref()?).into_iter().next()?;
    Some(format!("{}: {why}", pointer::name(&at)))
}

/// A failed record, as a form to fill in.
fn unanswered(answer: &Record, schema: &Schema) -> Record {
    let ((data, gaps), mut record) = (skeleton(schema, ""), answer.clone());
    record.data = Some(data);
    for gap in gaps {
        record.evidence_at(&gap).doubt(Doubt::Unanswered);
    }
    record
}

fn filled_in(mut record: Record) -> Record {
    let cause = record.cause().unwrap_or_default();
    record.notes.push(format!("filled in by a person, since the extraction failed: {cause}"));
    (record.status, record.error, record.raw_reply) = (Status::Ok, None, None);
    record
}
