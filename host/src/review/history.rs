//! Saving a decision, and a tab's undo and redo of its own.

use std::collections::HashMap;

use serde_json::Value;

use super::{Edit, Refusal, Review, edit::Operation};
use crate::{
    corrections::{self, Action, Decision},
    pointer,
    schema::Schema,
};

#[derive(Default)]
pub struct History {
    /// Of the decisions of this review, by their numbers.
    authors: HashMap<usize, Author>,
    /// The latest is last.
    undone: Vec<(Author, Decision)>,
}

#[derive(Clone, PartialEq)]
struct Author {
    tab: String,
    /// The id of the record that it was made in.
    record: usize,
}

/// A decision that is on the disk.
pub struct Saved {
    /// For an undo, the one that it took back.
    pub decision: Decision,
    /// What was undone or redone, for the person.
    pub message: Option<String>,
    /// Whether it is neither an undo nor a redo.
    pub is_new: bool,
    /// Whether the record's input has to be read again for it.
    pub needs_reading: bool,
}

impl History {
    /// A record has become a part of another.
    pub fn merge(&mut self, gone: usize, into: usize) {
        let authors = self.authors.values_mut().chain(self.undone.iter_mut().map(|(it, _)| it));
        authors.filter(|it| it.record == gone).for_each(|it| it.record = into);
    }
}

impl Review {
    /// Saves an edit. That waits for the disk.
    pub(super) fn decide(&mut self, id: usize, edit: Edit) -> Result<Saved, Refusal> {
        self.refresh()?;
        let (item, author) = (self.item(id)?, Author { tab: edit.tab.clone(), record: id });
        let (was_refused, is_undo) =
            (item.answer.is_other_document(), matches!(edit.operation, Operation::Undo));
        let (decision, verb) = match edit.operation {
            Operation::Undo => (self.undo(author)?, Some("Undid")),
            Operation::Redo => (self.redo(author)?, Some("Redid")),
            _ => {
                let decision = self.decision(item, edit)?;
                let number = self.save(id, decision.clone())?;
                self.history.undone.retain(|(own, _)| own.record != id);
                self.history.authors.insert(number, author);
                (decision, None)
            }
        };
        // The answer may have been made with the type that is undone.
        let is_new_type = matches!(&decision.action, Action::Set { value, was } if value != was);
        let is_type = decision.document_type().is_some_and(Value::is_string)
            && is_new_type
            && (was_refused || is_undo);
        Ok(Saved {
            message: verb.map(|verb| format!("{verb} {}.", in_words(self.schema(), &decision))),
            is_new: verb.is_none(),
            needs_reading: decision.is_boundary() || is_type,
            decision,
        })
    }

    /// Takes back a decision that has turned out to change nothing.
    pub(super) fn withdraw(&mut self, id: usize, decision: &Decision) -> Result<(), Refusal> {
        self.save(id, undoing(decision)).map(drop)
    }

    /// The latest decision in a record that is this tab's, or that an earlier review made.
    pub(super) fn undoable(&self, id: usize, tab: &str) -> Option<&Decision> {
        let (answer, author) =
            (&self.items[id].answer, |it: &Decision| self.history.authors.get(&it.number));
        let own =
            self.corrections.about(answer).filter(|it| author(it).is_none_or(|it| it.tab == tab));
        let boundaries = self.corrections.boundaries(&corrections::key(answer));
        let boundaries =
            boundaries.filter(|it| author(it).is_some_and(|it| it.tab == tab && it.record == id));
        own.chain(boundaries).max_by_key(|it| it.number)
    }

    pub(super) fn can_redo(&self, id: usize, tab: &str) -> bool {
        self.history.undone.iter().any(|(it, _)| it.tab == tab && it.record == id)
    }

    fn undo(&mut self, author: Author) -> Result<Decision, Refusal> {
        let decision = self.undoable(author.record, &author.tab);
        let decision = decision.ok_or("there is nothing of yours to undo in this record")?.clone();
        let all = self.corrections.about_input(&self.items[author.record].answer);
        if all.filter(|it| it.number > decision.number).any(|later| builds_on(later, &decision)) {
            let what = in_words(self.schema(), &decision);
            return Err(format!(
                "{what} cannot be undone, since later changes in another tab depend on it"
            )
            .into());
        }
        self.save(author.record, undoing(&decision))?;
        self.history.undone.retain(|(own, _)| own.record != author.record || *own == author);
        self.history.undone.push((author, decision.clone()));
        Ok(decision)
    }

    fn redo(&mut self, author: Author) -> Result<Decision, Refusal> {
        let at = self.history.undone.iter().rposition(|(own, _)| *own == author);
        let at = at.ok_or("there is nothing to redo in this record")?;
        let mut decision = self.history.undone[at].1.clone();
        let now = self.replay(&self.items[author.record], None);
        decision.rows.take_if(|_| now.has_drafted(self.schema(), &decision.field));
        let number = self.save(author.record, decision.clone())?;
        self.history.undone.remove(at);
        self.history.authors.insert(number, author);
        Ok(decision)
    }

    /// It gives the decision's number.
    fn save(&mut self, id: usize, decision: Decision) -> Result<usize, Refusal> {
        let number = self.corrections.add(&self.items[id].answer, decision)?;
        self.items[id].has_lesson = true;
        let copies = self
            .order
            .iter()
            .copied()
            .filter(|it| self.items[*it].is_copy_of(&self.items[id]))
            .collect();
        self.settle_all(copies);
        Ok(number)
    }
}

fn undoing(decision: &Decision) -> Decision {
    Decision { action: Action::Undo, rows: None, unanswered: false, ..decision.clone() }
}

/// Whether a later decision would mean something else without an earlier one, or be taken for it.
fn builds_on(later: &Decision, earlier: &Decision) -> bool {
    let reach = match earlier.action {
        Action::Insert { .. } | Action::Remove => pointer::ancestors(&earlier.field).last(),
        _ if earlier.new_sign().is_some() => Some(""),
        _ => earlier.is_edit().then_some(earlier.field.as_str()),
    };
    let is_inside = later.is_edit() && reach.is_some_and(|it| pointer::is_within(&later.field, it));
    // The rows that it was made on would pass to a decision that has other signs.
    let turns_rows = later.new_sign().is_some() && earlier.rows.is_some();
    later.shares_field_with(earlier)
        || ((is_inside || turns_rows) && later.is_about(earlier.page, earlier.part.as_ref()))
}

/// Such as `changing the total from 191.00 to 119.00`.
fn in_words(schema: &Schema, Decision { field, action, .. }: &Decision) -> String {
    let (title, quoted) = (schema.full_title(field), |value: &Value| schema.quoted(field, value));
    match action {
        Action::Set { value, was } if value == was => format!("accepting {title}"),
        Action::Set { value, was } => {
            format!("changing {title} from {} to {}", quoted(was), quoted(value))
        }
        Action::Insert { .. } => format!("adding {title}"),
        Action::Remove => format!("removing {title}"),
        Action::Undo => "undoing".into(),
        Action::AcceptCheck { .. } => "accepting a failed check".into(),
        Action::Exclude { .. } => "leaving this record out".into(),
        Action::Include => "putting this record back".into(),
        Action::KeepDuplicate => "keeping this duplicate".into(),
        Action::Split { at, .. } => format!("splitting at page {at}"),
        Action::Join => "joining two records".into(),
    }
}
