//! Takes tokens out of a message and closes the gaps that they leave.

use std::ops::Range;

use super::{EMPHASIS, is_blank, is_line_end};

/// The parts of a message that are to go, in order.
pub(super) struct Cuts<'a> {
    message: &'a str,
    spans: Vec<Range<usize>>,
}

impl<'a> Cuts<'a> {
    pub fn new(message: &'a str) -> Self {
        Self { message, spans: Vec::new() }
    }

    /// Where the last cut ends.
    pub fn end(&self) -> usize {
        self.spans.last().map_or(0, |span| span.end)
    }

    /// Whether `offset` will be the start of its line's text, once the cuts are made.
    pub fn only_blanks_precede(&self, offset: usize) -> bool {
        let before = self.message[..offset].trim_end_matches(is_blank);
        let cut = self.spans.last().filter(|last| last.end == before.len());
        ends_line(cut.map_or(before, |cut| self.message[..cut.start].trim_end_matches(is_blank)))
    }

    /// Cuts out `span`, with any emphasis that would be left with nothing in it.
    pub fn add(&mut self, span: Range<usize>) {
        let span = self.join_with_last(span);
        let before = self.message[self.end()..span.start].chars().rev();
        let pairs = before.zip(self.message[span.end..].chars());
        let width =
            pairs.take_while(|(open, close)| open == close && EMPHASIS.contains(open)).count();
        let span = self.join_with_last(span.start - width..span.end + width);
        self.spans.push(span);
    }

    fn join_with_last(&mut self, span: Range<usize>) -> Range<usize> {
        let touches =
            |last: &mut Range<usize>| self.message[last.end..span.start].chars().all(is_blank);
        self.spans.pop_if(touches).map_or(span.start, |last| last.start)..span.end
    }

    /// The message without the cuts. With none, it is the message to the byte.
    pub fn remainder(self) -> String {
        let Some(first) = self.spans.first() else { return self.message.into() };
        let opening = &self.message[..first.start];
        let mut text = String::from(if opening.chars().all(|c| is_blank(c) || is_line_end(c)) {
            ""
        } else {
            opening
        });
        let ends = self.spans.iter().skip(1).map(|next| next.start).chain([self.message.len()]);
        for (span, end) in self.spans.iter().zip(ends) {
            append_after_cut(&mut text, &self.message[span.end..end]);
        }
        text.truncate(text.trim_end().len());
        text
    }
}

fn append_after_cut(text: &mut String, after: &str) {
    let (left, right) = (text.trim_end_matches(is_blank), after.trim_start_matches(is_blank));
    let (keep, after) = match (ends_line(left), strip_line_end(right)) {
        // The whole line goes, and so does a blank line that would double another.
        (true, Some(mut below)) => {
            let above = left.strip_suffix("\r\n").or_else(|| left.strip_suffix(is_line_end));
            if above.is_none_or(ends_line) {
                below = strip_line_end(below.trim_start_matches(is_blank)).unwrap_or(below);
            }
            (left.len(), below)
        }
        (true, None) => (text.len(), right),
        (false, Some(_)) => (left.len(), right),
        (false, None) if opens(text) => (text.len(), right),
        (false, None) if after.starts_with(char::is_alphanumeric) => (text.len(), after),
        (false, None) => (left.len(), after),
    };
    text.truncate(keep);
    text.push_str(after);
}

/// Whether `text` ends with the opening of a bracket or of emphasis.
fn opens(text: &str) -> bool {
    let marks = text.chars().rev().take(3).take_while(|c| EMPHASIS.contains(c)).count();
    let starts_word =
        text[..text.len() - marks].chars().next_back().is_none_or(char::is_whitespace);
    (marks > 0 && starts_word) || text.ends_with(['(', '[', '（'])
}

fn ends_line(text: &str) -> bool {
    text.is_empty() || text.ends_with(is_line_end)
}

fn strip_line_end(text: &str) -> Option<&str> {
    text.strip_prefix("\r\n").or(text.strip_prefix(is_line_end))
}
