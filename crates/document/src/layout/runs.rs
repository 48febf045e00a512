//! Splits a line at the gaps that separate cells, or a label and its value.

use std::ops::Range;

use super::{PlacedWord, Setting};
use crate::{
    spelling,
    statistics::{median, share},
};

/// The runs of words of a line, whose text has this size.
pub(super) fn of(line: &[PlacedWord], size: f32, setting: &Setting) -> Vec<Range<usize>> {
    let pitch = median(line.iter().map(|it| it.pitch())).unwrap_or(0.0).min(0.62 * size);
    let is_justified = is_justified(line, size);
    let is_gap = |at: usize| {
        let (a, b) = (line[at - 1], line[at]);
        let are_numbers = spelling::is_number(a.text()) && spelling::is_number(b.text());
        // A typewriter's space is as wide as its digits.
        let is_typed =
            pitch >= 0.58 * size || (b.at.left - a.at.right - pitch).abs() < 0.03 * pitch;
        let widest_space = match are_numbers && !setting.is_rough {
            true if is_typed => 1.15 * pitch,
            true => 0.42 * size,
            false if spelling::ends_sentence(a.text()) => 2.5 * pitch,
            false => (1.7 * pitch).max(0.5 * size),
        };
        let is_wide = b.at.left - a.at.right > widest_space && !is_justified;
        (is_wide && a.text() != "(" && !matches!(b.text(), ":" | ")"))
            || setting.rules.part_sideways(a.at, b.at)
    };
    // Accounts set the currency at the left of its cell, far from its amount.
    let follows_sign = |at: usize| {
        let sign = line[at - 1].text();
        spelling::is_currency(sign)
            && (at == 1 || sign == "$" || is_gap(at - 1))
            && !line[at].text().contains(char::is_alphabetic)
    };
    let mut starts = Vec::from_iter((1..line.len()).filter(|at| is_gap(*at) && !follows_sign(*at)));
    if starts == [1]
        && spelling::is_item_mark(line[0].text())
        && line[1].at.left - line[0].at.right < 4.0 * size
    {
        starts.clear();
    }
    let ends = starts.iter().copied().chain([line.len()]);
    [0].into_iter().chain(starts.iter().copied()).zip(ends).map(|(from, to)| from..to).collect()
}

/// Whether its spaces are all stretched alike. In a narrow column they can be very wide.
fn is_justified(line: &[PlacedWord], size: f32) -> bool {
    let gaps = || line.array_windows().map(|[a, b]| b.at.left - a.at.right);
    let (usual, widest) = (median(gaps()).unwrap_or(0.0), gaps().fold(0.0, f32::max));
    let is_sentence = share(line, |piece| spelling::may_continue(piece.text())) > 0.6;
    match line.len() {
        4.. if widest < (1.7 * usual).min(2.0 * size) => {
            share(line, |piece| spelling::is_number(piece.text())) < 0.4
        }
        3.. => is_sentence && widest < (1.2 * usual).min(6.0 * size),
        _ => false,
    }
}
