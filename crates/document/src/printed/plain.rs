//! Text in ASCII digits and marks, with the way back to its source.

use std::ops::Range;

use medialens_language::script::plain_character;

/// [`plain`](medialens_language::script::plain) text that knows where its characters came from.
pub(super) struct Plain {
    pub text: String,
    /// From each of these bytes on, the source lies so many bytes further.
    shifts: Vec<(usize, usize)>,
}

impl Plain {
    pub fn new(source: &str) -> Self {
        let (mut text, mut shifts) = (String::with_capacity(source.len()), Vec::new());
        for (at, c) in source.char_indices() {
            let plain = plain_character(c);
            text.push(plain);
            if plain != c {
                shifts.push((text.len(), at + c.len_utf8() - text.len()));
            }
        }
        Self { text, shifts }
    }

    /// The bytes of the source that gave these.
    pub fn source(&self, range: Range<usize>) -> Range<usize> {
        let shifted = |at: usize| {
            let passed = &self.shifts[..self.shifts.partition_point(|(from, _)| *from <= at)];
            at + passed.last().map_or(0, |(_, shift)| *shift)
        };
        shifted(range.start)..shifted(range.end)
    }
}
