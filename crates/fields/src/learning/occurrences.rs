//! Where a document prints a value that is known.

use medialens_document::Word;
use serde_json::Value;

use super::{
    edges::slice,
    print::{Print, folded},
};
use crate::{Field, are_equal, kinds::Kind, mentions::Mention, view::CellSlice};

/// So many lines of a form's own print may stand between two of a value.
const SKIPPED: usize = 2;

/// Whether a field's values have a form of their own, by which they are found without their edges.
pub(super) fn has_pattern(field: &Field) -> bool {
    !matches!(field.kind, Kind::Name | Kind::Address(_) | Kind::Text | Kind::Choice | Kind::Other)
}

pub(super) fn read(field: &Field, mention: &Mention, print: &Print) -> Option<Value> {
    field.shape.read_with(
        &mention.text,
        mention.number.as_ref(),
        field.kind,
        print.view.conventions,
    )
}

/// Whether a mention may be this value. A date may be meant in another order, and an amount on a
/// credit note has lost its sign.
pub(super) fn may_be(field: &Field, mention: &Mention, value: &Value, print: &Print) -> bool {
    let is_day = |text: &str| {
        let dates = print.view.conventions.dates(&mention.text);
        dates.iter().flat_map(|it| it.readings.iter()).any(|(day, _)| day.to_string() == text)
    };
    let is_same = |own: Value| match own.as_f64().zip(value.as_f64()) {
        Some((own, value)) => own.abs() == value.abs(),
        None => are_equal(&own, value),
    };
    read(field, mention, print).is_some_and(is_same)
        || (field.kind == Kind::Date && value.as_str().is_some_and(is_day))
}

/// The pieces of each run of whole tokens that spells a text.
pub(super) fn of_text(print: &Print, text: &str) -> Vec<Vec<CellSlice>> {
    let letters = folded(text);
    let starts = (0..print.tokens.len()).filter(|_| !letters.is_empty());
    // 500 is not in `16,500`.
    let is_whole = |CellSlice { cell, range }: &CellSlice| {
        let text = &print.view.cells[*cell].text;
        let is_digit =
            |it: &str| it.ends_with(char::is_numeric) || it.starts_with(char::is_numeric);
        let before = text[..range.start]
            .strip_suffix([',', '.'])
            .filter(|it| it.ends_with(char::is_numeric));
        let after = text[range.end..]
            .strip_prefix([',', '.'])
            .filter(|it| it.starts_with(char::is_numeric));
        before.or(after).is_none() || !is_digit(&text[range.clone()])
    };
    let all = starts.filter_map(|at| spelled_from(print, at, None, &letters));
    let mut all = Vec::from_iter(all.filter(|pieces| pieces.iter().all(is_whole)));
    // A short value may be a word of some sentence too.
    let ends_cell = |it: &Vec<CellSlice>| {
        it.iter().all(|it| print.within(it).next_back() == print.of_cell(it.cell).last())
    };
    if all.iter().any(ends_cell) {
        all.retain(ends_cell);
    }
    all
}

/// `line` is the cell in which the token's line of the value has started, if that is another.
fn spelled_from(
    print: &Print,
    first: usize,
    line: Option<usize>,
    mut letters: &str,
) -> Option<Vec<CellSlice>> {
    let (view, cell) = (print.view, print.tokens[first].slice.cell);
    let end = print.of_cell(cell).end;
    for at in first..end {
        letters = letters.strip_prefix(&folded(view.text(&print.tokens[at].slice)))?;
        if letters.is_empty() {
            return Some(vec![slice(print, first, at)]);
        }
    }
    let line = line.unwrap_or(cell);
    let beside = view.cells[cell].right.map(|it| (it, Some(line)));
    let under = view.walk(line, |it| it.below).take(SKIPPED + 1).map(|it| (it, None));
    let starts = beside.into_iter().chain(under);
    let mut starts = starts.filter_map(|(cell, line)| Some((print.of_cell(cell).next()?, line)));
    // Only the first way that goes on is followed, so that a grid of zeros takes no time.
    let (next, line) =
        starts.find(|(at, _)| letters.starts_with(&folded(view.text(&print.tokens[*at].slice))))?;
    Some([vec![slice(print, first, end - 1)], spelled_from(print, next, line, letters)?].concat())
}

/// The tick boxes and ticks on a page, each with whether it is ticked.
pub(super) fn marks<'a>(print: &'a Print) -> impl Iterator<Item = (CellSlice, &'a Word, bool)> {
    print.view.cells.iter().enumerate().flat_map(|(cell, own)| {
        own.words.iter().filter_map(move |(range, word)| {
            let is_ticked = crate::forms::is_ticked(&word.text)?;
            Some((CellSlice { cell, range: range.clone() }, *word, is_ticked))
        })
    })
}
