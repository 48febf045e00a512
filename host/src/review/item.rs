//! One record under review.

use std::sync::Arc;

use medialens_fields::Layout;

use super::{Summary, merge::ChangeLog, notice};
use crate::{
    corrections::{self, Replayed},
    fetch::Input,
    record::Record,
    text,
};

#[derive(Default)]
pub struct Item {
    /// As the run gave it, or as it has been read again since.
    pub answer: Record,
    /// The first is the one that it was read from, and its attachments follow.
    pub inputs: Vec<Input>,
    /// As the output has it.
    pub record: Arc<Record>,
    pub summary: Summary,
    /// The decisions about it that the output lacks, and why.
    pub misfits: Vec<String>,
    /// The name of the record that it repeats.
    pub earlier: Option<String>,
    pub log: ChangeLog,
    /// The review's, when it last changed.
    pub revision: u64,
    /// Whether it has decisions that have not been learned from yet.
    pub has_lesson: bool,
    /// Whether its layout has lessons that its answer was made without.
    pub is_outdated: bool,
    /// The run's own answer, once lessons have changed that.
    pub first_answer: Option<Box<Record>>,
}

impl Item {
    pub fn new(answer: Record, inputs: Vec<Input>) -> Self {
        Self { answer, inputs, ..Self::default() }
    }

    pub fn update(&mut self, replayed: Replayed, summary: Summary, revision: u64) {
        self.log.note(replayed.draft.data.unwrap_or_default(), revision);
        (self.record, self.misfits) = (replayed.record.into(), replayed.misfits);
        (self.summary, self.revision) = (summary, revision);
    }

    /// One record for each page, or for several inputs, is what the user has asked for.
    pub fn can_split(&self) -> bool {
        let Record { page, part, sources, .. } = &self.answer;
        page.is_none() && sources.is_empty() && part.as_ref().is_none_or(|it| it.bounds.is_none())
    }

    /// Whether the decisions about one are about both. A record is a copy of itself.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        let subject = |it: &Record| (corrections::key(it), it.page);
        subject(&self.answer) == subject(&other.answer) && self.answer.part == other.answer.part
    }

    pub fn layout(&self) -> Option<&Layout> {
        self.answer.origin.0.as_ref()?.layout.as_ref()
    }

    pub fn can_join(&self) -> bool {
        self.answer.part.as_ref().is_some_and(|it| it.number > 1)
    }

    /// What the output lacks of it, in sentences.
    pub fn missing(&self) -> Vec<String> {
        let name = self.record.name();
        match notice::cause(&self.record) {
            _ if self.record.excluded => vec![format!("{name} is left out.")],
            Some(cause) => vec![format!("{name} has no values: {}", text::sentence(cause))],
            None => {
                self.misfits.iter().map(|it| format!("{name}: {}", text::sentence(it))).collect()
            }
        }
    }

    /// If lessons have changed it, whether that has left it with no more doubts than it had.
    pub fn has_gained(&self) -> Option<bool> {
        let first = self.first_answer.as_ref()?;
        let [before, now] = [first, &self.answer].map(|it| it.doubts().count());
        let is_changed = first.data != self.answer.data || before != now;
        is_changed
            .then_some(first.error.is_some() || (self.answer.error.is_none() && now <= before))
    }
}
