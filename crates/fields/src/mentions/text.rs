//! Finds plain text values, which only their labels identify.

use std::ops::Range;

use super::Mention;
use crate::{
    target::FieldTarget,
    view::{CellSlice, TextCell, View},
    vocabulary::{Meaning, Vocabulary},
};

/// The most words of a label that has no colon, and the most lines of a value.
const MAX_LABEL_WORDS: usize = 5;
const MAX_LINES: usize = 6;
/// For text that reads as a label itself, and for a value that no colon parts from its label.
const LABEL_LIKE: f32 = -0.4;
const UNPARTED: f32 = -0.22;
/// How far a label is believed that is not printed.
const IMPLIED: f32 = 0.75;
/// For text in another size than its label, as values are more often than labels.
const OTHER_SIZE: f32 = 0.06;
/// A value goes on in the next line only if it is this long, in bytes, or ends in a comma.
const WRAPPED: usize = 30;

/// The text that stands after, beside or under each label that has any of a field's words.
pub(crate) fn labelled(view: &View, target: &FieldTarget) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for (at, cell) in
        view.cells.iter().enumerate().filter(|(_, it)| target.is_touched_by(it.meaning()))
    {
        let inline =
            values(cell).into_iter().filter(|range| range.start > 0).map(|range| (range, 0.0));
        let inline = inline.chain(after_words(cell, target).map(|range| (range, UNPARTED)));
        let mut pieces: Vec<_> =
            inline.map(|(range, prior)| (CellSlice { cell: at, range }, prior)).collect();
        let is_answered =
            pieces.iter().any(|(piece, _)| view.text(piece).contains(char::is_numeric));
        let others = view.captioned(at).map_or([cell.right, cell.below], |it| [Some(it), None]);
        for other in others.into_iter().flatten().filter(|_| !is_answered) {
            let value = &view.cells[other];
            let is_other_size = (value.frame.height / cell.frame.height).ln().abs() > 0.08;
            let is_label = value.is_label() || values(value).first().is_none_or(|it| it.start > 0);
            let prior = match () {
                _ if value.text.ends_with(':') || (is_label && !value.is_label()) => continue,
                _ if is_label && !cell.text.ends_with(':') && !is_other_size => LABEL_LIKE,
                _ if is_other_size || value.text.contains(char::is_numeric) => OTHER_SIZE,
                _ => 0.0,
            };
            pieces.push((view.whole(other), prior));
        }
        mentions.extend(pieces.into_iter().map(|(piece, prior)| wrapped(view, piece, prior)));
    }
    if target.is_payment_method() {
        mentions.extend(payments(view));
    }
    mentions.retain(|it| !target.is_place() || it.text.contains(char::is_alphabetic));
    mentions
}

/// A receipt says how it was paid by the label of an amount, such as `VISA`.
fn payments(view: &View) -> impl Iterator<Item = Mention> {
    view.cells.iter().enumerate().filter_map(|(at, cell)| {
        let terms = view.vocabulary().terms(&cell.text);
        let (range, _) =
            terms.iter().find(|(_, term)| term.is_among(&["cash", "card", "debit"]))?;
        let amount = cell.right.map_or(&cell.text[range.end..], |right| &view.cells[right].text);
        let is_payment = cell
            .meaning()
            .without(&["cash", "card", "paid", "payment", "debit", "credit"])
            .is_empty();
        let mut mention = Mention::new(view, CellSlice { cell: at, range: range.clone() }, 0.0);
        mention.labels.add(Meaning::of_concepts(&["payment", "method"]), IMPLIED);
        (is_payment && amount.contains(|c: char| ('1'..='9').contains(&c))).then_some(mention)
    })
}

/// The bytes of the value after each colon in a cell, or else of the whole cell.
pub(super) fn values(cell: &TextCell) -> Vec<Range<usize>> {
    let text = cell.text.as_str();
    let is_label_end = |at: &usize| {
        let is_time =
            text[..*at].ends_with(char::is_numeric) && text[at + 1..].starts_with(char::is_numeric);
        !is_time && !text[at + 1..].starts_with("//")
    };
    let colons: Vec<usize> =
        text.match_indices(':').map(|(at, _)| at).filter(is_label_end).collect();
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
fn label_start(text: &str, vocabulary: &Vocabulary) -> usize {
    let starts = text.trim_end().match_indices(' ').map(|(at, _)| at).rev().filter(|at| *at > 0);
    let is_label = |at: &usize| {
        !text[*at..].contains(char::is_numeric) && Meaning::of(&text[*at..], vocabulary).is_known()
    };
    let mut starts = starts.take(MAX_LABEL_WORDS).peekable();
    let last = starts.peek().copied().unwrap_or(0);
    starts.take_while(is_label).last().unwrap_or(last)
}

/// The rest of a cell that starts with a field's own words, as `Seat 14A` does.
fn after_words(cell: &TextCell, target: &FieldTarget) -> Option<Range<usize>> {
    let ends = cell.words.iter().take(MAX_LABEL_WORDS).map(|(range, _)| range.end);
    let is_label = |end: &usize| {
        let label = &cell.text[..*end];
        !label.contains(|c: char| c.is_numeric() || c == ':')
            && target.has_all(&Meaning::of(label, cell.vocabulary()))
    };
    let end = ends.take_while(is_label).last()?;
    let rest = trimmed(&cell.text, end..cell.text.len());
    (!rest.is_empty() && !cell.is_label() && !cell.text.contains(": ")).then_some(rest)
}

/// Without the spaces, leaders and separators around it.
pub(super) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let is_filler = |c: char| c.is_whitespace() || ",;:_*=|-".contains(c);
    let end = range.start + text[range.clone()].trim_end_matches(is_filler).len();
    end - text[range.start..end].trim_start_matches(|c| is_filler(c) || c == '.').len()..end
}

/// A value with the lines that it runs on to.
fn wrapped(view: &View, piece: CellSlice, prior: f32) -> Mention {
    let mut mention = Mention::new(view, piece.clone(), prior);
    let mut last = piece;
    while mention.pieces.len() < MAX_LINES {
        let (cell, line) = (&view.cells[last.cell], view.text(&last));
        let is_open = last.range.end + 1 >= cell.text.len()
            && cell.right.is_none()
            && (cell.text.len() > WRAPPED || cell.text.ends_with(','))
            && !line.ends_with('.');
        let is_more = |next: &usize| {
            let below = &view.cells[*next];
            let has_label = below.text.contains(':')
                || below.text.contains("..")
                || below.right.is_some()
                || below.is_label()
                || below.left.is_some_and(|left| {
                    cell.left.is_some_and(|own| view.cells[own].below == Some(left))
                });
            !has_label
                && view.pitch(last.cell, *next) < 1.5
                && (below.frame.height / cell.frame.height).ln().abs() < 0.15
        };
        let Some(next) = view.line_below(last.cell).filter(|next| is_open && is_more(next)) else {
            break;
        };
        last = view.whole(next);
        mention.push(view, last.clone(), " ");
    }
    mention
}
