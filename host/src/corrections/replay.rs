//! What a record's decisions make of its answer.

use medialens_fields::TYPE_FIELD;
use medialens_plugin_api::Doubt;

use super::{
    Action, Decision, edit::Editor, groups::Group, mended, skeleton, unfinished::finished,
};
use crate::{
    pointer,
    record::{IfDuplicate, Record, Status, Uncompared, Verdict},
    schema::{CheckStatus, Schema},
    signs::{self, CREDIT_NOTE},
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

impl Replayed {
    pub fn of(answer: &Record, schema: &Schema, decisions: &[&Decision]) -> Self {
        let answer = &with_verdict(answer.clone(), schema, decisions);
        // A schema may name its types and have no field for them.
        let has_field =
            |it: &Decision| it.field != TYPE_FIELD || schema.field(TYPE_FIELD).is_some();
        let edits =
            Vec::from_iter(decisions.iter().copied().filter(|it| it.is_edit() && has_field(it)));
        let start = start(answer, schema, &edits);
        let groups = Group::all(&start, schema, &edits);
        let apply = |objection: &dyn Fn(&Record) -> Option<String>| {
            let (mut record, left) = apply_each(&start, schema, &groups, objection);
            mended::take_back_doubts(&mut record, &start);
            (record, left)
        };
        let (draft, unplaced) = apply(&|_| None);
        let is_placed = |group: &&Group<'_>| unplaced.iter().all(|(at, _)| *at != group.at);
        let drafted =
            Vec::from_iter(groups.iter().filter(is_placed).map(|group| group.at.to_owned()));

        // Saying what a document is only has it read again.
        let is_typed = !schema.document().types.is_empty();
        let fills_in = |it: &&Decision| it.fills_in() && !(is_typed && it.field == TYPE_FIELD);
        let objection = |it: &Record| mismatch(&finished(it.clone(), schema).0, schema);
        let (record, misfits) = match (objection(&draft), &answer.data) {
            (None, Some(_)) => (draft.clone(), unplaced),
            (Some(_), Some(_)) => apply(&objection),
            // A provider that is down today must not turn one old correction into an answer.
            (None, None) if edits.iter().any(fills_in) && !drafted.is_empty() => {
                (filled_in(draft.clone()), unplaced)
            }
            (why, None) => {
                let why = why.unwrap_or("there is no answer to correct".into());
                (answer.clone(), groups.iter().map(|group| (group.at, why.clone())).collect())
            }
        };
        let (record, held_back) = finished(record, schema);
        let mut replayed = Self { record, draft, misfits: Vec::new(), drafted };
        held_back.into_iter().for_each(|misfit| replayed.report(misfit));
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

    /// Doubts a value that was decided for other pages, if the answer for it has changed with them.
    pub fn doubt_outdated(&mut self, answer: &Record, decision: &Decision) {
        let (at, found) = (&decision.field, answer.value(&decision.field));
        let Action::Set { value, was } = &decision.action else { return };
        let is_in_list = pointer::ancestors(at).any(|outer| self.draft.value(outer).is_array());
        if answer.data.is_none() || is_in_list || found == value || found == was {
            return;
        }
        for record in [&mut self.record, &mut self.draft] {
            record.evidence_at(at).runner_up = Some(found.clone());
            record.evidence_at(at).doubt(Doubt::PagesChanged);
        }
    }

    /// Whether the draft has the decisions about the group that a field lies in.
    pub fn has_drafted(&self, schema: &Schema, field: &str) -> bool {
        let group = Group::around(&self.draft, schema, field);
        self.drafted.iter().any(|it| it == group)
    }

    /// The next decision about this record.
    pub fn decision(&self, schema: &Schema, field: String, action: Action) -> Decision {
        let group = Group::around(&self.draft, schema, &field);
        let is_first_inside = group != field && !self.has_drafted(schema, &field);
        let rows = || self.draft.value(group).as_array().cloned().unwrap_or_default();
        let rows = is_first_inside.then(rows);
        Decision {
            number: usize::MAX,
            page: self.draft.page,
            part: self.draft.part.clone(),
            field,
            action,
            rows,
            unanswered: self.draft.error.is_some(),
        }
    }
}

fn with_verdict(mut answer: Record, schema: &Schema, decisions: &[&Decision]) -> Record {
    let failed = answer.checks.iter().filter(|it| it.status == CheckStatus::Failed);
    let failed_rules = failed.map(|it| it.rule.clone()).collect();
    let mut verdict = Verdict { failed_rules, ..Verdict::default() };
    for Decision { action, .. } in decisions {
        (answer.excluded, verdict.if_duplicate) = match action {
            Action::Exclude { duplicate: false } => (true, IfDuplicate::Doubt),
            Action::Exclude { duplicate: true } => (false, IfDuplicate::Exclude),
            Action::KeepDuplicate => (false, IfDuplicate::Keep),
            Action::Include => (false, IfDuplicate::Doubt),
            Action::AcceptCheck { rule, violations, more } => {
                verdict.accepted_checks.push((rule.clone(), violations.clone(), *more));
                continue;
            }
            _ => continue,
        };
    }
    let schema = Some(schema).filter(|_| !verdict.accepted_checks.is_empty());
    Record { verdict: Uncompared(Some(verdict.into())), ..answer }.checked(schema)
}

/// The answer as it was when the first of the decisions was made.
fn start(answer: &Record, schema: &Schema, edits: &[&Decision]) -> Record {
    let mut record = answer.clone();
    if answer.data.is_none() {
        let (data, gaps) = skeleton(schema, "");
        record.data = Some(data);
        gaps.iter().for_each(|gap| record.evidence_at(gap).doubt(Doubt::Unanswered));
    } else if let Some(is_credit) = edits.iter().find_map(|it| it.new_sign())
        && is_credit == (answer.value(TYPE_FIELD) == CREDIT_NOTE)
    {
        // A later run knows the type, and so has turned the signs itself.
        signs::set(schema, &mut record, !is_credit);
    }
    record
}

/// The record with every group that has a place and meets no `objection`, and the others with why.
fn apply_each<'a>(
    start: &Record,
    schema: &Schema,
    groups: &[Group<'a>],
    objection: &dyn Fn(&Record) -> Option<String>,
) -> (Record, Vec<(&'a str, String)>) {
    let (mut record, mut left) = (start.clone(), Vec::new());
    for group in groups {
        let (mut changed, mut placed) = (record.clone(), Ok(()));
        changed.revise(schema, |record| placed = group.apply(&mut Editor { record, schema }));
        match placed.err().map(String::from).or_else(|| objection(&changed)) {
            Some(why) => left.push((group.at, why)),
            None => record = changed,
        }
    }
    (record, left)
}

fn mismatch(record: &Record, schema: &Schema) -> Option<String> {
    let (at, why) = schema.mismatches(record.data.as_ref()?).into_iter().next()?;
    Some(schema.fault(&at, record.value(&at), &why))
}

fn filled_in(mut record: Record) -> Record {
    let cause = record.cause().unwrap_or_default();
    record.notes.push(format!("filled in by a person, since the extraction failed: {cause}"));
    (record.status, record.error, record.raw_reply) = (Status::Ok, None, None);
    record
}
