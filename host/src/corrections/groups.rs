//! Decisions about values, in groups.
//!
//! A group is about a field, or an outermost list with all that is in it, and its decisions are
//! applied together or not at all.

use medialens_plugin_api::Doubt;

use super::{
    Action, Decision,
    edit::{Editor, Misfit},
};
use crate::{pointer, record::Record, schema::Schema, signs};

pub struct Group<'a> {
    pub at: &'a str,
    decisions: Vec<&'a Decision>,
}

impl<'a> Group<'a> {
    /// A decision that gives the whole of a group makes the earlier ones about it moot. One that
    /// turns the signs closes all groups, since later amounts are typed with their new signs.
    pub fn all(start: &Record, schema: &Schema, decisions: &[&'a Decision]) -> Vec<Self> {
        let (mut closed, mut open) = (Vec::new(), Vec::<Self>::new());
        for &decision in decisions {
            let at = Self::around(start, schema, &decision.field);
            if at == decision.field || decision.rows.is_some() {
                open.retain(|group| group.at != at);
            }
            match open.iter_mut().find(|group| group.at == at) {
                Some(group) => group.decisions.push(decision),
                None => open.push(Self { at, decisions: vec![decision] }),
            }
            if decision.new_sign().is_some() {
                closed.append(&mut open);
            }
        }
        closed.into_iter().chain(open).collect()
    }

    /// The outermost list that a field lies in, or else the field.
    pub fn around<'f>(record: &Record, schema: &Schema, field: &'f str) -> &'f str {
        let is_list = |at: &&str| record.value(at).is_array() || schema.is_list(at);
        pointer::ancestors(field).find(is_list).unwrap_or(field)
    }

    pub fn apply(&self, editor: &mut Editor<'_>) -> Result<(), Misfit> {
        let found = editor.value(self.at).clone();
        let found_rows = found.as_array().map_or(&[][..], Vec::as_slice);
        let seen = self.decisions.first().and_then(|first| first.rows.as_ref());
        let other_rows = seen.filter(|seen| *seen != found_rows);
        if let Some(rows) = other_rows {
            editor.replace(self.at, rows.clone().into())?;
        }
        for decision @ Decision { field, action, .. } in &self.decisions {
            match action {
                Action::Set { value, .. } => editor.set(field, value)?,
                Action::Insert { value } => editor.insert(field, value)?,
                Action::Remove => editor.remove(field)?,
                _ => {}
            }
            if let Some(is_credit) = decision.new_sign() {
                signs::set(editor.schema, editor.record, is_credit);
            }
        }
        if other_rows.is_some() && *editor.value(self.at) != found {
            let evidence = editor.record.evidence_at(self.at);
            evidence.runner_up = Some(found);
            evidence.doubt(Doubt::RowsChanged);
        }
        Ok(())
    }
}
