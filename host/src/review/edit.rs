//! From what a page asks for to the decision that is saved.

use medialens_checks::Failure;
use medialens_fields::TYPE_FIELD;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Refusal, Review,
    item::Item,
    merge::Fate,
    notice::{self, Notice},
    typed::{self, Typed},
};
use crate::{
    corrections::{Action, Decision, Replayed, skeleton},
    pointer,
    schema::Schema,
};

/// What a page asks for.
#[derive(Deserialize)]
pub struct Edit {
    /// That of the form on which it was made. Another tab may have moved the rows since.
    pub(super) revision: u64,
    /// Whose it is, for undo.
    #[serde(default)]
    pub(super) tab: String,
    #[serde(default)]
    pub(super) field: String,
    #[serde(flatten)]
    pub(super) operation: Operation,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Operation {
    Accept,
    Type(Typed),
    /// A value that was offered. It is text, so that no number passes through JavaScript.
    Take {
        json: String,
    },
    RunnerUp,
    Insert,
    Remove,
    Undo,
    Redo,
    AcceptCheck {
        rule: String,
    },
    /// For a document that was refused as one of another type.
    ReadAs {
        name: String,
    },
    Exclude,
    Include,
    KeepDuplicate,
    Split {
        source: String,
        page: u32,
    },
    Join,
}

/// An edit that a person can choose.
#[derive(Debug, Serialize)]
pub struct Offer {
    pub label: String,
    pub edit: Operation,
}

impl Offer {
    pub fn new(label: impl Into<String>, edit: Operation) -> Self {
        Self { label: label.into(), edit }
    }

    pub fn of_value(label: String, value: &Value) -> Self {
        Self::new(label, Operation::Take { json: value.to_string() })
    }
}

/// What an edit would come to.
#[derive(Serialize)]
pub struct Preview {
    text: String,
    notices: Vec<Notice>,
}

impl Review {
    /// Tries an edit without saving it.
    pub(super) fn preview(&self, id: usize, edit: Edit) -> Result<Preview, Refusal> {
        let item = self.item(id)?;
        let decision = self.decision(item, edit)?;
        let after = self.replay(item, Some(&decision));
        let text = self.schema().shown(&decision.field, after.draft.value(&decision.field));
        Ok(Preview { text, notices: notice::all(self, item, &after) })
    }

    /// The decision that an edit amounts to, if the schema allows that.
    pub(super) fn decision(&self, item: &Item, edit: Edit) -> Result<Decision, Refusal> {
        let (schema, now) = (self.schema(), self.replay(item, None));
        let field = match &edit.operation {
            Operation::ReadAs { .. } => TYPE_FIELD.into(),
            Operation::Exclude | Operation::Include | Operation::KeepDuplicate => String::new(),
            Operation::Split { .. } | Operation::Join => String::new(),
            _ => self.current_field(item, &now, &edit)?,
        };
        let is_type = matches!(edit.operation, Operation::ReadAs { .. });
        let action = self.action(item, &now, &field, edit.operation)?;
        let decision = now.decision(schema, field, action);
        if item.answer.digest.0.is_none()
            && !matches!(decision.action, Action::Exclude { .. } | Action::Include)
        {
            return Err("this could not be opened, so it can only be left out".into());
        }
        if decision.is_edit() && !is_type {
            validate(schema, &decision, &now, &self.replay(item, Some(&decision)))?;
        }
        Ok(decision)
    }

    /// Where an edit's field is now. It is refused if the person has not seen what it has there.
    fn current_field(&self, item: &Item, now: &Replayed, edit: &Edit) -> Result<String, Refusal> {
        if !edit.field.is_empty() && !edit.field.starts_with('/') {
            return Err("the field is no JSON pointer".into());
        }
        match (item.log.fate(&edit.field, edit.revision), &edit.operation) {
            (Fate::Same(at), _) | (Fate::Changed(at), Operation::Insert) => Ok(at),
            (Fate::Gone, _) => Err(Refusal::stale("that row has just been removed elsewhere")),
            (Fate::Changed(at), _) => Err(Refusal::stale(match now.draft.value(&at) {
                Value::Array(_) | Value::Object(_) => {
                    "this has just changed, so look at it again".into()
                }
                value => {
                    let [title, value] =
                        [self.schema().full_title(&at), self.schema().quoted(&at, value)];
                    format!("{title} has just become {value} elsewhere, so decide it again")
                }
            })),
        }
    }

    fn action(
        &self,
        item: &Item,
        now: &Replayed,
        field: &str,
        operation: Operation,
    ) -> Result<Action, Refusal> {
        let (schema, draft) = (self.schema(), &now.draft);
        let was = draft.value(field);
        let set = |value| Action::Set { value, was: was.clone() };
        Ok(match operation {
            Operation::Accept => set(was.clone()),
            Operation::Type(typed) => {
                let conventions = item.answer.conventions.0.as_deref().unwrap_or(&self.conventions);
                set(typed::read(&typed, schema, field, was, conventions)?)
            }
            Operation::Take { json } => set(json.parse().map_err(|_| "that is no JSON")?),
            Operation::RunnerUp => {
                let evidence = draft.evidence_of(field);
                set(evidence
                    .and_then(|it| it.runner_up.clone())
                    .ok_or("it has no other reading")?)
            }
            Operation::Insert => Action::Insert { value: skeleton(schema, field).0 },
            Operation::Remove => Action::Remove,
            Operation::AcceptCheck { rule } => {
                let failed = draft.open_checks(schema).into_iter().find(|it| it.rule == rule);
                let failed =
                    failed.ok_or_else(|| Refusal::stale("that check is settled already"))?;
                let Failure { violations, more, .. } = failed.failure;
                Action::AcceptCheck { rule, violations, more }
            }
            Operation::ReadAs { name } if schema.document().types.contains(&name) => {
                set(name.into())
            }
            Operation::ReadAs { .. } => return Err("the schema takes no such type".into()),
            Operation::Exclude => Action::Exclude { duplicate: draft.duplicate_of.is_some() },
            Operation::Include => Action::Include,
            Operation::KeepDuplicate => Action::KeepDuplicate,
            Operation::Split { source, page } => split(item, &source, page)?,
            Operation::Join if item.can_join() => Action::Join,
            Operation::Join => {
                return Err(
                    "only a later document of a file can be joined to the one before".into()
                );
            }
            Operation::Undo | Operation::Redo => return Err("that is no new decision".into()),
        })
    }
}

fn split(item: &Item, source: &str, at: u32) -> Result<Action, Refusal> {
    let attachment = source.strip_prefix(&item.answer.source).and_then(|it| it.strip_prefix('/'));
    let start = item
        .answer
        .part
        .as_ref()
        .map_or((None, Some(&1)), |it| (it.attachment.as_deref(), it.pages.first()));
    match () {
        _ if !item.can_split() => Err("this record cannot be split".into()),
        _ if start == (attachment, Some(&at)) => {
            Err("turn to the page on which the next document starts".into())
        }
        _ => Ok(Action::Split { attachment: attachment.map(String::from), at }),
    }
}

/// A new row is not valid until it is filled in, so only what was decided must be.
fn validate(
    schema: &Schema,
    decision: &Decision,
    before: &Replayed,
    after: &Replayed,
) -> Result<(), Refusal> {
    let faults = |it: &Replayed| schema.mismatches(it.draft.value(""));
    let list = pointer::ancestors(&decision.field).last().unwrap_or_default();
    let fault = match decision.action {
        _ if !after.has_drafted(schema, &decision.field) => {
            return Err("the record has no such row or field".into());
        }
        Action::Set { .. } => {
            faults(after).into_iter().find(|(at, _)| pointer::is_within(at, &decision.field))
        }
        _ if faults(before).iter().any(|(at, _)| at == list) => None,
        _ => faults(after).into_iter().find(|(at, _)| at == list),
    };
    fault.map_or(Ok(()), |(at, why)| Err(schema.fault(&at, after.draft.value(&at), &why).into()))
}
