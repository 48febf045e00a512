//! Text that knows where on its pages it stands.

use std::mem;

use crate::Bounds;

/// A stretch of a document's text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marked {
    /// The text.
    pub text: String,
    /// In order. What stands before the first goes on from the stretch before.
    pub marks: Vec<Mark>,
}

/// Where the text from here to the next mark is printed. Marks with one start share their text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    /// In bytes.
    pub start: usize,
    /// The number of its page.
    pub page: u32,
    /// Its box, if the page has geometry.
    pub bounds: Option<Bounds>,
    /// It is a row of a table's header. One that a later page prints again has a mark but no text.
    pub is_header: bool,
}

impl Marked {
    /// A text that stands in one place.
    pub fn new(text: String, page: u32, bounds: Option<Bounds>) -> Self {
        let mark = (!text.is_empty()).then_some(Mark { start: 0, page, bounds, is_header: false });
        Self { text, marks: Vec::from_iter(mark) }
    }

    /// Adds what follows it.
    pub fn append(&mut self, next: Self) {
        self.text += &next.text;
        self.mark_end(next);
    }

    /// Takes the marks of what its text has just been ended with.
    pub(super) fn mark_end(&mut self, end: Self) {
        let shift = self.text.len() - end.text.len();
        self.marks.extend(end.marks.into_iter().map(|it| Mark { start: it.start + shift, ..it }));
    }

    pub(super) fn joined(parts: impl IntoIterator<Item = Self>, gap: &str) -> Self {
        let mut whole = Self::default();
        for part in parts {
            whole.text += if whole.text.is_empty() { "" } else { gap };
            whole.append(part);
        }
        whole
    }

    /// Takes out the first `length` bytes.
    pub(super) fn take_front(&mut self, length: usize) -> Self {
        let text = self.text.split_off(length);
        let mut marks = self.marks.split_off(self.marks.partition_point(|it| it.start < length));
        marks.iter_mut().for_each(|mark| mark.start -= length);
        mem::replace(self, Self { text, marks })
    }
}
