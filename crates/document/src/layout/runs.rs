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
    // Accounts set the currency at the left of its cell: far from its amount, and near the last.
    let mut signs = (0..line.len()).filter(|at| spelling::is_currency(line[*at].text()));
    let precedes_amount = |at: usize| {
        line.get(at + 1)
            .is_some_and(|it| !it.text().contains(|c: char| c.is_alphabetic() || c == '%'))
    };
    let is_suffix = |at: usize| at > 0 && spelling::is_number(line[at - 1].text()) && !is_gap(at);
    let signs_lead = signs.clone().next().is_some_and(|first| !is_suffix(first))
        || signs.next_back().is_some_and(|last| line[last].text() == "$" && precedes_amount(last));
    let leads = |at: usize| {
        spelling::is_currency(line[at].text())
            && precedes_amount(at)
            && (signs_lead || !is_suffix(at))
    };
    let ends_amount = |word: &str| {
        word == "—"
            || (word.ends_with(|c: char| c.is_ascii_digit() || ")%".contains(c))
                && !spelling::is_year(word)
                && spelling::is_number(word))
    };
    let starts_run = |&at: &usize| {
        let starts_cell = || leads(at) && (is_gap(at + 1) || ends_amount(line[at - 1].text()));
        !leads(at - 1) && (is_gap(at) || starts_cell())
    };
    let mut starts = Vec::from_iter((1..line.len()).filter(starts_run));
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
