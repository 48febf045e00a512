//! Tables in plain text, whose columns are lined up with spaces.

use medialens_language::script::columns;

use super::{PlacedWord, Setting, TextRow, rules::Rules, side_by_side, tables};
use crate::{Bounds, Line, Table, Word};

/// The width of a character and the step from line to line, in heights of the text.
const PITCH: f32 = 0.6;
const LEADING: f32 = 1.2;

/// A word's box counts characters from the left, and lines from the top.
pub(crate) fn tables(lines: &[&str]) -> Vec<Table> {
    let mut lines = Vec::from_iter(lines.iter().map(|line| Line::of(line).words));
    // Rules that are drawn with characters.
    lines.iter_mut().for_each(|words| words.retain(|it| !is_rule(&it.text)));
    lines.chunk_by_mut(|a, b| runs(a).count() == runs(b).count()).for_each(line_up);
    for (number, words) in lines.iter_mut().enumerate() {
        let mut right = 0.0;
        for word in words {
            let left = right + f32::from(word.spaces);
            right = left + columns(&word.text) as f32;
            word.bounds = Some([left, number as f32, right, number as f32 + 1.0].into());
        }
    }
    let setting = Setting {
        page: Bounds::PAGE,
        rules: Rules::new(std::iter::empty(), 1.0),
        size: 1.0,
        pitch: PITCH,
        is_rough: false,
        is_mirrored: false,
    };
    let rows = lines.iter().filter(|words| !words.is_empty());
    let rows =
        rows.map(|words| TextRow::of_runs(runs(words).map(|run| run.iter().map(placed).collect())));
    let found = tables::gather(rows.collect(), &setting).into_iter().filter_map(|row| row.table);
    found.flat_map(side_by_side::split).collect()
}

fn runs(words: &[Word]) -> impl Iterator<Item = &[Word]> {
    words.chunk_by(|_, next| next.spaces < 2)
}

fn is_rule(word: &str) -> bool {
    word.len() > 2 && word.chars().all(|c| "-=_+─═".contains(c))
}

/// Tabs part cells without lining them up. Lines that have equally many are given the same stops.
fn line_up(lines: &mut [Vec<Word>]) {
    let width = |run: &[Word]| run.iter().map(|it| columns(&it.text) + 1).sum::<usize>();
    let extents = |words: &[Word]| {
        let mut end = 0;
        let extent = |run: &[Word]| {
            let start = end + usize::from(run[0].spaces);
            end = start + width(run) - 1;
            start..end
        };
        Vec::from_iter(runs(words).map(extent))
    };
    let all = Vec::from_iter(lines.iter().map(|words| extents(words)));
    let overlaps = |at: usize| {
        all.iter().map(|it| it[at - 1].end).max() >= all.iter().map(|it| it[at].start).min()
    };
    // Empty cells make lined-up rows overlap too.
    let is_flush = |at: usize| all.iter().all(|it| it[at].end == all[0][at].end);
    if all.len() < 3 || !(1..all[0].len()).any(overlaps) || (1..all[0].len()).any(is_flush) {
        return;
    }
    let widest =
        Vec::from_iter((0..all[0].len()).filter_map(|at| all.iter().map(|it| it[at].len()).max()));
    for (words, own) in lines.iter_mut().zip(&all) {
        let starts = words.iter_mut().skip(1).filter(|word| word.spaces > 1);
        for ((word, before), widest) in starts.zip(own).zip(&widest) {
            word.spaces = u16::try_from(widest - before.len() + 2).unwrap_or(u16::MAX);
        }
    }
}

fn placed(word: &Word) -> PlacedWord<'_> {
    let Bounds { left, top, right, .. } = word.bounds.unwrap_or_default();
    PlacedWord {
        at: [left * PITCH, top * LEADING, right * PITCH, top * LEADING + 1.0].into(),
        word,
    }
}
