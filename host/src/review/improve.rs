//! The records that may gain by a correction of another, and their new answers.

use std::{
    collections::{HashMap, HashSet},
    mem,
};

use super::{Review, item::Item};
use crate::{
    corrections::Decision,
    fetch::Input,
    record::{Escalation, Record},
};

impl Review {
    /// The records whose decisions have not been learned from, which then count as learned.
    pub(super) fn take_teachers(&mut self) -> Vec<usize> {
        let items = &mut self.items;
        self.order.iter().copied().filter(|id| mem::take(&mut items[*id].has_lesson)).collect()
    }

    /// Marks the records that have the layout of one of these. It gives the inputs of all that are
    /// marked, those of the least confident first.
    pub(super) fn outdate(&mut self, teachers: &[usize]) -> Vec<Input> {
        let taught = Vec::from_iter(teachers.iter().filter_map(|id| self.items[*id].layout()));
        let fits = |item: &Item| {
            item.layout().is_some_and(|own| taught.iter().any(|it| own.fit(it).is_some()))
        };
        let mut ids = self.order.clone();
        ids.retain(|id| {
            let item = &self.items[*id];
            // A reviewed one gets no later lessons, but may have been opened before an earlier one came.
            let may_gain = teachers.contains(id) || (!self.is_reviewed(item) && fits(item));
            item.is_outdated
                || (may_gain && item.answer.sources.is_empty() && is_read(&item.answer))
        });
        ids.iter().for_each(|id| self.items[*id].is_outdated = true);
        ids.sort_by(|a, b| {
            self.items[*a].summary.confidence.total_cmp(&self.items[*b].summary.confidence)
        });
        let (inputs, mut seen) =
            (ids.iter().filter_map(|id| self.items[*id].inputs.first()), HashSet::new());
        inputs.filter(|it| seen.insert(it.source())).cloned().collect()
    }

    /// Takes answers that were made with the new lessons.
    pub(super) fn improve(&mut self, answers: &[Record]) {
        let name = |it: &Record| (it.digest.0, it.name());
        let (answers, mut changed) =
            (HashMap::<_, _>::from_iter(answers.iter().map(|it| (name(it), it))), Vec::new());
        for id in self.order.clone() {
            let item = &self.items[id];
            let Some(answer) = item.is_outdated.then(|| answers.get(&name(&item.answer))).flatten()
            else {
                continue;
            };
            let is_taken = replaces(answer, &item.answer);
            let item = &mut self.items[id];
            item.is_outdated = false;
            if is_taken {
                let before = mem::replace(&mut item.answer, (*answer).clone());
                item.first_answer.get_or_insert(before.into());
                changed.push(id);
            }
        }
        if !changed.is_empty() {
            self.settle_all(changed);
        }
    }

    /// Gives up on those that got no answer, such as a file that has been deleted.
    pub(super) fn stop_improving(&mut self) {
        self.items.iter_mut().for_each(|it| it.is_outdated = false);
    }

    fn is_reviewed(&self, item: &Item) -> bool {
        self.corrections.about(&item.answer).any(Decision::is_edit)
    }
}

/// An answer that lacks what would have cost money replaces none.
fn replaces(new: &Record, old: &Record) -> bool {
    let lacks_model = old.escalated && new.escalation() == Some(Escalation::OverLimit);
    is_read(new) && !lacks_model && (&new.data, &new.evidence) != (&old.data, &old.evidence)
}

/// A lesson may give a document its type, and so end or bring about its refusal.
fn is_read(record: &Record) -> bool {
    record.error.is_none() || record.is_other_document()
}
