//! Running text as sentences, across its lines and pages.

use std::ops::Range;

use crate::view::{CellSlice, TextCell, View, overlap};

/// A line of so many bytes may have been ended by the margin.
pub(super) const LONG_LINE: usize = 48;
/// A sentence is cut at the first end of a line after so many bytes.
const MAX_BYTES: usize = 1_500;
/// Lines that are more heights apart belong to different paragraphs.
const PITCH: f32 = 2.2;

#[derive(Default)]
pub(super) struct Sentence {
    /// A line that was ended on purpose, as on a cover page, ends in `\n`.
    pub text: String,
    /// Where each piece starts in `text`.
    pieces: Vec<(usize, CellSlice)>,
}

impl Sentence {
    pub fn cells(&self) -> impl Iterator<Item = usize> {
        self.pieces.iter().map(|(_, piece)| piece.cell)
    }

    /// The pieces that hold some bytes of its text.
    pub fn pieces(&self, bytes: &Range<usize>) -> Vec<CellSlice> {
        let part = |(start, piece): &(usize, CellSlice)| {
            let own = *start..start + piece.range.len();
            let placed = |at: usize| piece.range.start + at.clamp(own.start, own.end) - own.start;
            let range = placed(bytes.start)..placed(bytes.end);
            overlap(&own, bytes).then_some(CellSlice { cell: piece.cell, range })
        };
        self.pieces.iter().filter_map(part).collect()
    }
}

/// In reading order, without running headers and footers.
pub(super) fn of(view: &View) -> Vec<Sentence> {
    let mut order =
        Vec::from_iter((0..view.cells.len()).filter(|at| !view.cells[*at].is_furniture));
    order.sort_by_key(|at| (view.cells[*at].page, view.cells[*at].line));
    let (mut sentences, mut open) = (Vec::new(), Sentence::default());
    let (mut before, mut line_bytes) = (None::<usize>, 0);
    for at in order {
        let cell = &view.cells[at];
        if let Some(before) = before {
            let last = &view.cells[before];
            let is_same_line = (last.page, last.line) == (cell.page, cell.line);
            let is_near = last.page != cell.page || view.pitch(before, at) < PITCH;
            let is_wrapped = is_same_line || (is_near && (line_bytes >= LONG_LINE || wraps(last)));
            let goes_on = cell
                .text
                .starts_with(|c: char| c.is_lowercase() || c == '(' && !is_item(&cell.text))
                || open.text.ends_with([',', ':'])
                || open.text.rsplit([' ', '\n']).next().is_some_and(|last| {
                    view.vocabulary().has(|it| &it.prose.joints, last)
                        && !last.starts_with(char::is_uppercase)
                });
            let is_end = ends(view, &open.text, &cell.text) || !(is_wrapped || goes_on);
            if !open.text.is_empty() && (is_end || open.text.len() > MAX_BYTES) {
                sentences.push(std::mem::take(&mut open));
            } else if !open.text.is_empty() {
                open.text.push(if is_wrapped { ' ' } else { '\n' });
            }
            line_bytes *= usize::from(is_same_line);
        }
        let mut start = 0;
        for (end, _) in cell.text.match_indices(' ').chain([(cell.text.len(), "")]) {
            if end == cell.text.len() || ends(view, &cell.text[start..end], &cell.text[end + 1..]) {
                open.pieces.push((open.text.len(), CellSlice { cell: at, range: start..end }));
                open.text.push_str(&cell.text[start..end]);
                sentences.extend((end < cell.text.len()).then(|| std::mem::take(&mut open)));
                start = end + 1;
            }
        }
        (before, line_bytes) = (Some(at), line_bytes + cell.text.len());
    }
    sentences.extend((!open.text.is_empty()).then_some(open));
    sentences
}

fn wraps(cell: &TextCell) -> bool {
    cell.words.last().is_some_and(|(_, word)| word.wraps)
}

/// As `(a)` and `(12)` start one.
fn is_item(text: &str) -> bool {
    text.find(')').is_some_and(|at| at < 5)
}

/// Whether a sentence ends between two texts.
fn ends(view: &View, before: &str, after: &str) -> bool {
    let Some(rest) = before.trim_end_matches(['"', '”', ')']).strip_suffix('.') else {
        return false;
    };
    let word = rest.rsplit([' ', '\n', '(']).next().unwrap_or_default();
    let is_day = word.len() < 3 && word.parse::<u8>().is_ok() && word.len() < rest.len();
    let is_short = word.len() == 1
        || (word.contains('.') && word.len() < 7 && !word.contains(char::is_numeric));
    let is_abbreviated = is_short || view.vocabulary().has(|it| &it.prose.abbreviations, word);
    let is_date = || {
        is_day
            && view
                .conventions
                .dates(&format!("{word}. {after}"))
                .first()
                .is_some_and(|it| it.range.start == 0)
    };
    let starts =
        after.starts_with(|c: char| c.is_uppercase() || c.is_numeric() || "“\"„«".contains(c));
    (starts || is_item(after) && after.starts_with('(')) && !is_abbreviated && !is_date()
}
