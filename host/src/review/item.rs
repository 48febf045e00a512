//! One record under review.

use std::sync::Arc;

use medialens_fields::Layout;

use super::{Summary, merge::ChangeLog};
use crate::{corrections::Replayed, fetch::Input, record::Record, text};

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

    pub fn layout(&self) -> Option<&Layout> {
        self.answer.origin.0.as_ref()?.layout.as_ref()
    }

    pub fn can_join(&self) -> bool {
        self.answer.part.as_ref().is_some_and(|it| it.number > 1)
    }

    /// What the output lacks of it, in sentences.
    pub fn missing(&self) -> Vec<String> {
        let name = self.record.name();
        match self.record.cause() {
            _ if self.record.excluded => vec![format!("{name} is left out.")],
            Some(cause) => vec![format!("{name} has no values: {}", text::sentence(cause))],
            None => {
                self.misfits.iter().map(|it| format!("{name}: {}", text::sentence(it))).collect()
            }
        }
    }

    /// Whether lessons have given it other values, or left it fewer doubts.
    pub fn is_improved(&self) -> bool {
        self.first_answer.as_ref().is_some_and(|first| {
            first.data != self.answer.data || first.doubts().count() > self.answer.doubts().count()
        })
    }
}
