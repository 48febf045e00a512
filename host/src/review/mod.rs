//! The records under review, and what a person can do to them.
//!
//! Every value is read, validated and saved here. A page only shows the forms that this gives.

mod form;
mod inputs;
mod refusal;
mod summary;
mod typed;
mod viewer;

use std::{path::Path, sync::Arc};

use medialens_document::printed::{Conventions, Settings};
use serde::{Deserialize, Serialize};

pub use self::{
    form::RecordForm,
    refusal::Refusal,
    summary::Summary,
    viewer::{Outline, Viewer, Words},
};
use self::{inputs::InputLog, typed::Typed};
use crate::{
    corrections::{Action, Corrections, Decision, Replayed, skeleton},
    error,
    evidence::DateOrder,
    fetch::Input,
    job::Job,
    pointer,
    record::Record,
    schema::{Check, Schema},
};

/// The records of a run, with the corrections file that decisions about them are saved in.
pub struct Review {
    items: Vec<Item>,
    inputs: InputLog,
    corrections: Corrections,
    schema: Schema,
    /// For a record whose input could not be read.
    conventions: Conventions,
    /// How many decisions this review has saved.
    revision: u64,
}

struct Item {
    /// As the run gave it.
    answer: Record,
    inputs: Vec<Input>,
    /// As the output has it.
    record: Arc<Record>,
    /// The review's, when this last changed.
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
    operation: Operation,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Operation {
    Accept,
    Type(Typed),
    RunnerUp,
    Insert,
    Remove,
    Undo,
}

/// What an edit would come to.
#[derive(Serialize)]
pub struct Preview {
    text: String,
    checks: Vec<Check>,
}

/// What a saved edit has changed.
#[derive(Serialize)]
pub struct Decided {
    /// The field that it was about, which for an undo the page cannot know.
    field: String,
    form: RecordForm,
    /// Those of the record and of its duplicates.
    summaries: Vec<Summary>,
}

impl Review {
    /// Opens the corrections, or makes them, and holds them against other reviews. The job must not
    /// [apply](Job::corrections) them itself.
    pub fn open(corrections: &Path, job: &Job) -> error::Result<Self> {
        let date_order = job.date_order.map(DateOrder::printed);
        Ok(Self {
            items: Vec::new(),
            inputs: InputLog::new(),
            corrections: Corrections::open(corrections)?,
            schema: job.schema_or_any().clone(),
            conventions: Conventions::of_text("", &Settings { date_order, ..Settings::default() }),
            revision: 0,
        })
    }

    /// To be shown each input as it goes into the run.
    pub fn watcher(&self) -> impl Fn(&Input) + Send + use<> {
        self.inputs.watcher()
    }

    /// Takes the run's next record, and gives it with its corrections.
    pub fn add(&mut self, answer: Record) -> Arc<Record> {
        let inputs = self.inputs.of(&answer, self.items.last().map(|last| &last.answer));
        let record = Arc::new(self.corrections.apply(answer.clone(), &self.schema, true));
        self.items.push(Item { answer, inputs, record: record.clone(), revision: 0 });
        record
    }

    /// One of a record's inputs, and the hash that it had if it is the only one.
    pub fn input(&self, record: usize, input: usize) -> Result<(Input, Option<String>), Refusal> {
        let item = self.item(record)?;
        let digest = item.answer.digest().filter(|_| item.inputs.len() == 1);
        Ok((item.inputs.get(input).ok_or("there is no such input")?.clone(), digest))
    }

    /// For the output, with the revision that they are of.
    pub fn records(&self) -> (Vec<Arc<Record>>, u64) {
        (self.items.iter().map(|item| item.record.clone()).collect(), self.revision)
    }

    /// The inputs of the records that have changed since a revision, to [learn](crate::Call::learn) from.
    pub fn inputs_changed_since(&self, revision: u64) -> Vec<Input> {
        let changed = self.items.iter().filter(|it| it.revision > revision);
        changed.filter_map(|it| it.inputs.first().cloned()).collect()
    }

    /// How many decisions it has saved.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// A line for each record.
    pub fn summaries(&self) -> Vec<Summary> {
        self.items.iter().enumerate().map(|(index, it)| Summary::of(index, &it.record)).collect()
    }

    /// One record, field by field.
    pub fn form(&self, index: usize) -> Result<RecordForm, Refusal> {
        let item = self.item(index)?;
        let replayed = self.corrections.replay(&item.answer, &self.schema, None);
        let can_undo = self.corrections.about(&item.answer).next().is_some();
        Ok(RecordForm::of(&replayed, &self.schema, &item.inputs, item.revision, can_undo))
    }

    /// Tries an edit without saving it.
    pub fn preview(&self, index: usize, edit: Edit) -> Result<Preview, Refusal> {
        let (decision, draft) = self.validate(self.item(index)?, edit)?;
        Ok(Preview { text: form::text(draft.value(&decision.field)), checks: draft.checks })
    }

    /// Saves an edit. That waits for the disk.
    pub fn decide(&mut self, index: usize, edit: Edit) -> Result<Decided, Refusal> {
        let (decision, _) = self.validate(self.item(index)?, edit)?;
        let (field, answer) = (decision.field.clone(), &self.items[index].answer);
        self.corrections.add(answer, decision).map_err(|cause| cause.message)?;
        self.revision += 1;

        let subject = |it: &Record| (it.page, it.part.clone(), it.digest());
        let (decided, mut summaries) = (subject(answer), Vec::new());
        for (index, item) in self.items.iter_mut().enumerate() {
            if subject(&item.answer) == decided {
                item.record =
                    Arc::new(self.corrections.replay(&item.answer, &self.schema, None).record);
                item.revision = self.revision;
                summaries.push(Summary::of(index, &item.record));
            }
        }
        Ok(Decided { field, form: self.form(index)?, summaries })
    }

    fn item(&self, index: usize) -> Result<&Item, Refusal> {
        self.items.get(index).ok_or_else(|| "there is no such record".into())
    }

    /// The decision that an edit amounts to, and the draft with it, if the schema allows that.
    fn validate(&self, item: &Item, edit: Edit) -> Result<(Decision, Record), Refusal> {
        if edit.revision != item.revision {
            return Err("this record was changed in another window; open it again".into());
        }
        let (schema, before) =
            (&self.schema, self.corrections.replay(&item.answer, &self.schema, None));
        let decision = self.decision(item, &before, edit)?;
        let after = self.corrections.replay(&item.answer, schema, Some(&decision));
        let faults = |it: &Replayed| schema.mismatches(it.draft.value(""));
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
            Some((at, why)) => Err(form::fault(after.draft.value(&at), why).into()),
            None => Ok((decision, after.draft)),
        }
    }

    fn decision(&self, item: &Item, now: &Replayed, edit: Edit) -> Result<Decision, Refusal> {
        let (schema, Edit { field, operation, .. }) = (&self.schema, edit);
        if !field.is_empty() && !field.starts_with('/') {
            return Err("the field is no JSON pointer".into());
        }
        let was = now.draft.value(&field);
        let set = |value| Action::Set { value, was: was.clone() };
        let action = match operation {
            Operation::Accept => set(was.clone()),
            Operation::Type(typed) => {
                let expected = schema.field(&field).ok_or("the schema has no such field")?;
                let conventions = item.answer.conventions.0.as_deref().unwrap_or(&self.conventions);
                set(typed::read(&typed, &expected, was, conventions)?)
            }
            Operation::RunnerUp => {
                let evidence = now.draft.evidence.as_ref().and_then(|all| all.get(&field));
                set(evidence.and_then(|it| it.runner_up.clone()).ok_or("it has no runner-up")?)
            }
            Operation::Insert => Action::Insert { value: skeleton(schema, &field).0 },
            Operation::Remove => Action::Remove,
            Operation::Undo => {
                let latest = self.corrections.about(&item.answer).last();
                let latest = latest.ok_or("there is nothing to undo")?.clone();
                return Ok(Decision {
                    action: Action::Undo,
                    rows: None,
                    unanswered: false,
                    ..latest
                });
            }
        };
        Ok(now.decision(schema, field, action))
    }
}
