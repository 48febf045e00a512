//! The records under review, and what a person can do to them.

use std::sync::Arc;

use medialens::{DateOrder, Input, Record};
use serde::{Deserialize, Serialize};

use super::{
    Pile,
    form::{self, Form},
    summary::Summary,
    typed::{self, Typed},
};
use crate::{
    corrections::{self, Action, Corrections, Decision, Replayed},
    pointer::{self, value},
};

pub struct Desk {
    items: Vec<Item>,
    corrections: Corrections,
    date_order: Option<DateOrder>,
    /// How many decisions this review has saved.
    revision: u64,
}

pub struct Item {
    /// As the run gave it.
    pub answer: Record,
    pub inputs: Vec<Input>,
    /// As the output has it.
    record: Arc<Record>,
    /// The desk's, when this last changed.
    revision: u64,
}

/// What the page asks for.
#[derive(Deserialize)]
pub struct Edit {
    /// That of the form on which it was made. Another tab may have moved the rows since.
    revision: u64,
    #[serde(default)]
    field: String,
    #[serde(flatten)]
    wish: Wish,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Wish {
    Accept,
    Type(Typed),
    RunnerUp,
    Insert,
    Remove,
    Undo,
}

/// Why an edit is not taken.
#[derive(Serialize)]
pub struct Refusal {
    pub message: String,
    /// What may have been meant.
    pub readings: Vec<String>,
}

/// What an edit would come to.
#[derive(Serialize)]
pub struct Preview {
    text: String,
    checks: Vec<medialens::Check>,
}

#[derive(Serialize)]
pub struct Decided {
    /// The field that it was about, which for an undo the page cannot know.
    field: String,
    form: Form,
    /// Those of the record and of its duplicates.
    summaries: Vec<Summary>,
}

impl Desk {
    pub fn new(pile: Pile, corrections: Corrections, date_order: Option<DateOrder>) -> Self {
        let item = |(answer, inputs)| {
            let record = Arc::new(corrections.replay(&answer, None).record);
            Item { answer, inputs, record, revision: 0 }
        };
        Self {
            items: pile.answers.into_iter().map(item).collect(),
            corrections,
            date_order,
            revision: 0,
        }
    }

    pub fn item(&self, index: usize) -> Result<&Item, Refusal> {
        self.items.get(index).ok_or_else(|| "there is no such record".into())
    }

    /// For the output, with the revision that they are of.
    pub fn records(&self) -> (Vec<Arc<Record>>, u64) {
        (self.items.iter().map(|item| item.record.clone()).collect(), self.revision)
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn summaries(&self) -> Vec<Summary> {
        self.items.iter().enumerate().map(|(index, it)| Summary::of(index, &it.record)).collect()
    }

    pub fn form(&self, index: usize) -> Result<Form, Refusal> {
        let item = self.item(index)?;
        let replayed = self.corrections.replay(&item.answer, None);
        let can_undo = self.corrections.about(&item.answer).next().is_some();
        Ok(Form::of(&replayed, &self.corrections.schema, &item.inputs, item.revision, can_undo))
    }

    pub fn preview(&self, index: usize, edit: Edit) -> Result<Preview, Refusal> {
        let (decision, draft) = self.weigh(self.item(index)?, edit)?;
        Ok(Preview { text: form::text(value(&draft, &decision.field)), checks: draft.checks })
    }

    pub fn decide(&mut self, index: usize, edit: Edit) -> Result<Decided, Refusal> {
        let (decision, _) = self.weigh(self.item(index)?, edit)?;
        let (field, answer) = (decision.field.clone(), &self.items[index].answer);
        self.corrections.add(answer, decision).map_err(|cause| cause.message)?;
        self.revision += 1;

        let (subject, mut summaries) = ((answer.page, answer.digest()), Vec::new());
        for (index, item) in self.items.iter_mut().enumerate() {
            if (item.answer.page, item.answer.digest()) == subject {
                item.record = Arc::new(self.corrections.replay(&item.answer, None).record);
                item.revision = self.revision;
                summaries.push(Summary::of(index, &item.record));
            }
        }
        Ok(Decided { field, form: self.form(index)?, summaries })
    }

    /// The decision that an edit amounts to, and the draft with it, if the schema allows that.
    fn weigh(&self, item: &Item, edit: Edit) -> Result<(Decision, Record), Refusal> {
        if edit.revision != item.revision {
            return Err("this record was changed in another window; open it again".into());
        }
        let (schema, before) =
            (&self.corrections.schema, self.corrections.replay(&item.answer, None));
        let decision = self.decision(item, &before, edit)?;
        let after = self.corrections.replay(&item.answer, Some(&decision));
        let faults = |it: &Replayed| schema.mismatches(value(&it.draft, ""));
        let list = pointer::ancestors(&decision.field).last().unwrap_or_default();
        // A new row is not valid until it is filled in, so only what was decided must be.
        let fault = match decision.action {
            Action::Undo => return Ok((decision, before.draft)),
            _ if !after.has_drafted(schema, &decision.field) => {
                return Err("the record has no such row or field".into());
            }
            Action::Set { .. } => {
                faults(&after).into_iter().find(|(at, _)| pointer::is_within(at, &decision.field))
            }
            _ if faults(&before).iter().any(|(at, _)| at == list) => None,
            _ => faults(&after).into_iter().find(|(at, _)| at == list),
        };
        match fault {
            Some((at, why)) => Err(form::fault(value(&after.draft, &at), why).into()),
            None => Ok((decision, after.draft)),
        }
    }

    fn decision(&self, item: &Item, now: &Replayed, edit: Edit) -> Result<Decision, Refusal> {
        let (schema, Edit { field, wish, .. }) = (&self.corrections.schema, edit);
        if !field.is_empty() && !field.starts_with('/') {
            return Err("the field is no JSON pointer".into());
        }
        let was = value(&now.draft, &field);
        let set = |value| Action::Set { value, was: was.clone() };
        let action = match wish {
            Wish::Accept => set(was.clone()),
            Wish::Type(typed) => {
                let expected = schema.field(&field).ok_or("the schema has no such field")?;
                set(typed::read(&typed, &expected, was, self.date_order)?)
            }
            Wish::RunnerUp => {
                let evidence = now.draft.evidence.as_ref().and_then(|all| all.get(&field));
                set(evidence.and_then(|it| it.runner_up.clone()).ok_or("it has no runner-up")?)
            }
            Wish::Insert => Action::Insert { value: corrections::blank(schema, &field).0 },
            Wish::Remove => Action::Remove,
            Wish::Undo => {
                let latest = self.corrections.about(&item.answer).last();
                let Decision { page, field, .. } =
                    latest.ok_or("there is nothing to undo")?.clone();
                return Ok(Decision {
                    page,
                    field,
                    action: Action::Undo,
                    rows: None,
                    unanswered: false,
                });
            }
        };
        Ok(now.decision(schema, field, action))
    }
}

impl<T: Into<String>> From<T> for Refusal {
    fn from(message: T) -> Self {
        Self { message: message.into(), readings: Vec::new() }
    }
}
