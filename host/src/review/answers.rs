//! Answers that are made again: after a split, a join or a new type, and with new lessons.

use std::{collections::HashSet, mem, ops::Range};

use super::{Refusal, Review, inputs, item::Item};
use crate::{error::ErrorKind, fetch::Input, record::Record};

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
        let extent = |it: &Record| it.part.as_ref().map(|it| (it.pages.clone(), it.bounds));
        // A model may answer otherwise, and what the person has not touched must stay as they saw it.
        if extent(&item.answer) == extent(&answer) && item.answer.part != target.part {
            item.answer.part = answer.part;
        } else {
            (item.answer, item.inputs, item.first_answer) = (answer, inputs, None);
        }
        id
    }

    /// The records whose decisions have not been learned from, which then count as learned.
    pub(super) fn take_teachers(&mut self) -> Vec<usize> {
        let items = &mut self.items;
        self.order.iter().copied().filter(|id| mem::take(&mut items[*id].has_lesson)).collect()
    }

    /// Marks the records that may gain by what these have taught, and that cost nothing to answer
    /// again. `is_cached` says whether a provider's answers are kept.
    pub(super) fn outdate(&mut self, teachers: &[usize], is_cached: bool) {
        let taught = Vec::from_iter(
            teachers.iter().filter_map(|id| self.items[*id].answer.origin.0.clone()),
        );
        for id in self.order.clone() {
            let (item, Record { error, usage, sources, origin, .. }) =
                (&self.items[id], &self.items[id].answer);
            let is_free =
                is_cached || usage.is_none_or(|it| it.input_tokens + it.output_tokens == 0);
            let has_answer = error.as_ref().is_none_or(|it| it.kind == ErrorKind::OtherDocument);
            let own = origin.0.as_ref().and_then(|it| it.layout.as_ref());
            let fits = || {
                own.is_some_and(|own| {
                    taught
                        .iter()
                        .filter_map(|it| it.layout.as_ref())
                        .any(|it| own.fit(it).is_some())
                })
            };
            if is_free && has_answer && sources.is_empty() && !self.is_reviewed(item) && fits() {
                self.items[id].is_outdated = true;
            }
        }
    }

    /// The inputs of the records that are marked, those of the least confident first.
    pub(super) fn outdated(&self) -> Vec<Input> {
        let mut items = Vec::from_iter(self.listed().filter(|it| it.is_outdated));
        items.sort_by(|a, b| a.summary.confidence.total_cmp(&b.summary.confidence));
        let mut seen = HashSet::new();
        let inputs = items.into_iter().filter_map(|it| it.inputs.first());
        inputs.filter(|it| seen.insert(it.source())).cloned().collect()
    }

    /// Takes an answer that was made with the new lessons, unless a person has got there first.
    pub(super) fn improve(&mut self, answer: &Record) {
        let subject = |it: &Record| (it.digest.0, it.page, it.part.clone());
        let is_meant = |it: &Item| {
            it.is_outdated
                && it.answer.source == answer.source
                && subject(&it.answer) == subject(answer)
        };
        let (meant, mut changed) =
            (self.order.iter().filter(|id| is_meant(&self.items[**id])), Vec::new());
        for id in Vec::from_iter(meant.copied()) {
            let is_reviewed = self.is_reviewed(&self.items[id]);
            let item = &mut self.items[id];
            item.is_outdated = false;
            let is_new =
                (&item.answer.data, &item.answer.evidence) != (&answer.data, &answer.evidence);
            if is_new && answer.data.is_some() && !is_reviewed {
                let before = mem::replace(&mut item.answer, answer.clone());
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

    pub(super) fn is_reviewed(&self, item: &Item) -> bool {
        self.corrections.about(&item.answer).next().is_some()
    }
}
