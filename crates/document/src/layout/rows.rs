//! Groups words into printed lines.

use std::{collections::BTreeSet, ops::Range};

use super::{Area, PlacedWord, Setting, order, runs};
use crate::{
    Line, Table,
    statistics::{median, share},
};

/// A printed line, or a table that has been found and stands in the place of its lines.
pub(super) struct TextRow<'a> {
    /// As high as most of its words are.
    pub at: Area,
    /// From the left.
    pub pieces: Vec<PlacedWord<'a>>,
    runs: Vec<Range<usize>>,
    pub table: Option<Table>,
}

pub(super) fn area(pieces: &[PlacedWord]) -> Area {
    Area::around(pieces.iter().map(|piece| piece.at)).unwrap_or_default()
}

/// The rows of some words, from the top.
pub(super) fn of<'a>(pieces: Vec<PlacedWord<'a>>, setting: &Setting) -> Vec<TextRow<'a>> {
    let mut chains = Vec::from_iter(chains(pieces, setting).into_iter().map(|it| (body(&it), it)));
    chains.sort_by(|a, b| a.0.mid_y().total_cmp(&b.0.mid_y()));
    let mut rows: Vec<(Vec<Area>, Vec<PlacedWord>)> = Vec::new();
    for (at, mut chain) in chains {
        let takes = |(members, _): &(Vec<Area>, _)| {
            let lower = members[0].height().min(at.height());
            let mut recent = members.iter().rev().take(32);
            members[0].shared_height(at) > 0.5 * lower
                && recent.all(|other| other.shared_width(at) < lower || is_in_line(*other, at))
        };
        match rows.last_mut().filter(|row| takes(row)) {
            Some((members, pieces)) => {
                members.push(at);
                pieces.append(&mut chain);
            }
            None => rows.push((vec![at], chain)),
        }
    }
    rows.into_iter().map(|(_, pieces)| TextRow::new(pieces, setting)).collect()
}

/// Puts tables among rows.
pub(super) fn with_tables<'a>(
    mut rows: Vec<TextRow<'a>>,
    mut tables: Vec<TextRow<'a>>,
) -> Vec<TextRow<'a>> {
    if !tables.is_empty() {
        let place = |row: &TextRow| if row.table.is_some() { row.at.top } else { row.at.mid_y() };
        rows.append(&mut tables);
        rows.sort_by(|a, b| place(a).total_cmp(&place(b)));
    }
    rows
}

fn is_in_line(a: Area, b: Area) -> bool {
    (a.mid_y() - b.mid_y()).abs() < 0.15 * a.height().min(b.height())
}

/// The box of a line without its raised and lowered words.
fn body(pieces: &[PlacedWord]) -> Area {
    let height = median(pieces.iter().map(|piece| piece.at.height())).unwrap_or(0.0);
    let middle = median(pieces.iter().map(|piece| piece.at.mid_y())).unwrap_or(0.0);
    Area { top: middle - height / 2.0, bottom: middle + height / 2.0, ..area(pieces) }
}

/// Follows each word to its neighbour on the right, so that a line may bend.
fn chains<'a>(mut pieces: Vec<PlacedWord<'a>>, setting: &Setting) -> Vec<Vec<PlacedWord<'a>>> {
    pieces.sort_by(|a, b| a.at.left.total_cmp(&b.at.left));
    let step = |y: f32| (y / setting.size * 16.0) as i32;
    let mut chains: Vec<(Area, Vec<PlacedWord>)> = Vec::new();
    // The chains that may go on, by the height at which they end.
    let mut open = BTreeSet::new();
    for piece in pieces {
        let (at, mut best, mut passed) = (piece.at, None, Vec::new());
        let (from, to) = (step(at.top.min(at.bottom)), step(at.bottom.max(at.top)));
        for &key @ (_, chain) in open.range((from, 0)..=(to, usize::MAX)).take(16) {
            let end: Area = chains[chain].0;
            let (lower, higher) = (end.height().min(at.height()), end.height().max(at.height()));
            let (gap, shared) = (at.left - end.right, end.shared_height(at) / lower);
            if gap > 1.2 * end.height() {
                passed.push(key);
            } else if shared > 0.55 && higher < 2.2 * lower && gap > -lower {
                best = best.filter(|(most, _)| *most >= shared).or(Some((shared, key)));
            }
        }
        for key in passed.iter().chain(best.as_ref().map(|(_, key)| key)) {
            open.remove(key);
        }
        let chain = best.map_or(chains.len(), |(_, (_, chain))| chain);
        chains.resize(chains.len().max(chain + 1), (at, Vec::new()));
        let (end, members) = &mut chains[chain];
        // A raised or lowered word does not lead its line astray.
        *end = if at.height() < 0.8 * end.height() { Area { right: at.right, ..*end } } else { at };
        members.push(piece);
        open.insert((step(end.mid_y()), chain));
    }
    chains.into_iter().map(|(_, members)| members).collect()
}

impl<'a> TextRow<'a> {
    pub fn new(mut pieces: Vec<PlacedWord<'a>>, setting: &Setting) -> Self {
        pieces.sort_by(|a, b| a.at.left.total_cmp(&b.at.left));
        let at = body(&pieces);
        Self { runs: runs::of(&pieces, at.height(), setting), at, pieces, table: None }
    }

    /// A line whose gaps are known.
    pub fn of_runs(given: impl Iterator<Item = Vec<PlacedWord<'a>>>) -> Self {
        let (mut pieces, mut runs) = (Vec::new(), Vec::new());
        for run in given {
            runs.push(pieces.len()..pieces.len() + run.len());
            pieces.extend(run);
        }
        Self { at: body(&pieces), pieces, runs, table: None }
    }

    pub fn of_table(at: Area, table: Table) -> Self {
        Self { at, pieces: Vec::new(), runs: Vec::new(), table: Some(table) }
    }

    pub fn size(&self) -> f32 {
        self.at.height()
    }

    pub fn runs(&self) -> impl ExactSizeIterator<Item = &[PlacedWord<'a>]> {
        self.runs.iter().map(|run| &self.pieces[run.clone()])
    }

    pub fn has_gaps(&self) -> bool {
        self.runs.len() > 1
    }

    pub fn first_word(&self) -> &'a str {
        self.pieces.first().map_or("", |piece| piece.text())
    }

    pub fn last_word(&self) -> &'a str {
        self.pieces.last().map_or("", |piece| piece.text())
    }

    pub fn is_bold(&self) -> bool {
        let words = self.pieces.iter().filter(|piece| piece.text().contains(char::is_alphabetic));
        share(words, |piece| piece.word.bold) > 0.7
    }

    /// The white space between a row above and this one.
    pub fn gap_below(&self, above: &Self) -> f32 {
        self.at.top - above.at.bottom
    }

    pub fn line(&self, setting: &Setting) -> Line {
        let mut line = Line::default();
        for run in self.runs() {
            let mut words = order::words(run, setting);
            words[0].spaces = if line.words.is_empty() { 0 } else { 2 };
            line.words.append(&mut words);
        }
        line
    }
}
