//! The values that colons part from their labels.

use std::ops::Range;

use crate::{
    view::TextCell,
    vocabulary::{Meaning, Vocabulary},
};

/// The most words of a label that follows a value.
const MAX_LABEL_WORDS: usize = 5;

/// The bytes of the value after each colon in a cell, or else of the whole cell.
pub(super) fn values(cell: &TextCell) -> Vec<Range<usize>> {
    let text = cell.text.as_str();
    let colons = Vec::from_iter(cell.colons());
    if colons.is_empty() {
        return vec![0..text.len(); 1];
    }
    let value = |(index, colon): (usize, &usize)| {
        let end = colons.get(index + 1).map_or(text.len(), |next| {
            colon + 1 + label_start(&text[colon + 1..*next], cell.vocabulary())
        });
        Some(trimmed(text, colon + 1..end)).filter(|range| !range.is_empty())
    };
    colons.iter().enumerate().filter_map(value).collect()
}

/// Where the label starts at the end of a text: with the last word, or the known ones before it.
pub(crate) fn label_start(text: &str, vocabulary: &Vocabulary) -> usize {
    let starts = text.trim_end().match_indices(' ').map(|(at, _)| at).rev().filter(|at| *at > 0);
    let is_label = |at: &usize| {
        !text[*at..].contains(char::is_numeric) && Meaning::of(&text[*at..], vocabulary).is_known()
    };
    let mut starts = starts.take(MAX_LABEL_WORDS).peekable();
    let last = starts.peek().copied().unwrap_or(0);
    starts.take_while(is_label).last().unwrap_or(last)
}

/// Without the spaces, leaders and separators around it.
pub(crate) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let is_filler = |c: char| c.is_whitespace() || ",;:_*=|-".contains(c);
    let end = range.start + text[range.clone()].trim_end_matches(is_filler).len();
    end - text[range.start..end].trim_start_matches(|c| is_filler(c) || c == '.').len()..end
}
