//! Answers that are made again after a split, a join or a new type.

use std::ops::Range;

use super::{Refusal, Review, inputs, item::Item};
use crate::{fetch::Input, record::Record};

impl Review {
    /// What a record is read from: one input, or several together.
    pub(super) fn sources(&self, id: usize) -> Vec<Input> {
        let Item { answer, inputs, .. } = &self.items[id];
        inputs.iter().take(answer.sources.len().max(1)).cloned().collect()
    }

    /// Puts the new `answers` for a record's input in the place of its old ones, and of those of its
    /// copies. It gives the record that now has its pages, and whether their number has changed.
    pub(super) fn replace(
        &mut self,
        id: usize,
        answers: &[Record],
    ) -> Result<(usize, bool), Refusal> {
        let own = &self.item(id)?.answer;
        let answers = Vec::from_iter(answers.iter().filter(|it| it.page == own.page));
        if answers.is_empty() || answers.iter().any(|it| it.digest.0 != own.digest.0) {
            return Err("the file has changed since its values were read".into());
        }
        let (target, mut holder, mut changed) = (own.clone(), (id, false), Vec::new());
        for range in self.places_of(&target).into_iter().rev() {
            let old = self.order[range.clone()].to_vec();
            let new = Vec::from_iter(answers.iter().map(|it| self.take(it, &old, &target)));
            for (at, gone) in old.iter().enumerate().filter(|(_, it)| !new.contains(it)) {
                let into = new[at.saturating_sub(1).min(new.len() - 1)];
                self.history.merge(*gone, into);
                holder.0 = if *gone == id { into } else { holder.0 };
            }
            holder.1 |= old.len() != new.len();
            changed.extend(&new);
            self.order.splice(range, new);
        }
        // Lessons may have come while they were read, and answers under way are of the old pages.
        for id in changed.iter().copied() {
            let Item { has_lesson, is_outdated, .. } = &mut self.items[id];
            (*has_lesson, *is_outdated) = (true, false);
        }
        self.settle_all(changed);
        Ok(holder)
    }

    /// Where the records of each input with the same content stand in the order.
    fn places_of(&self, answer: &Record) -> Vec<Range<usize>> {
        let mut ranges = Vec::<Range<usize>>::new();
        for (at, item) in self.listed().enumerate() {
            match ranges.last_mut() {
                _ if (item.answer.digest.0, item.answer.page) != (answer.digest.0, answer.page) => {
                }
                Some(last) if item.can_join() => last.end = at + 1,
                _ => ranges.push(at..at + 1),
            }
        }
        ranges
    }

    /// The id for an answer: that of the `old` record which starts at the same place, or a new one.
    fn take(&mut self, answer: &Record, old: &[usize], target: &Record) -> usize {
        let first = &self.items[old[0]];
        let answer = answer.clone().renamed(&first.answer.source);
        let inputs = inputs::with_attachments(self.sources(old[0]), &answer);
        let starts_there = |id: &usize| match (&self.items[*id].answer.part, &answer.part) {
            (Some(own), Some(part)) if part.number > 1 => own.starts_as(part),
            (own, part) => [own, part].iter().all(|it| it.as_ref().is_none_or(|it| it.number == 1)),
        };
        let Some(id) = old.iter().copied().find(starts_there) else {
            self.items.push(Item::new(answer, inputs));
            return self.items.len() - 1;
        };
        let item = &mut self.items[id];
        let files = |it: &Record| it.origin.0.as_ref().map(|it| it.files.clone());
        let is_same =
            item.answer.has_pages_of(answer.part.as_ref()) && files(&item.answer) == files(&answer);
        // A model may answer otherwise, and what the person has not touched must stay as they saw it.
        if is_same && item.answer.part != target.part {
            item.answer.part = answer.part;
        } else {
            (item.answer, item.inputs, item.first_answer) = (answer, inputs, None);
        }
        id
    }
}
