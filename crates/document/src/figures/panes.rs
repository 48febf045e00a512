//! The panes of a screenshot. Their lines lie side by side as a table's cells do, and make no rows.

use std::mem;

use crate::{Bounds, Page, Sheet, Word, spelling, statistics::share};

/// The share of the page's width within which a rule is a divider's own.
const NEAR: f32 = 0.01;

/// Lays out each pane by itself, from the left.
pub(super) fn lay_out(mut sheet: Sheet) -> Page {
    let found = sheet.dividers.iter().copied().filter(|it| parts_panes(*it, &sheet));
    let Some(divider) = found.max_by(|a, b| a.height().total_cmp(&b.height())) else {
        return Page::lay_out(sheet);
    };
    let is_own = |rule: &Bounds| rule.width() < NEAR && (rule.mid_x() - divider.left).abs() < NEAR;
    sheet.rules.retain(|rule| !is_own(rule));
    sheet.dividers.retain(|other| !is_own(other));
    let (words, asides) = (mem::take(&mut sheet.words), mem::take(&mut sheet.asides));
    let beside = Bounds { left: 0.0, right: 1.0, ..divider };
    let parts = [
        Bounds { bottom: divider.top, ..Bounds::PAGE },
        Bounds { right: divider.left, ..beside },
        Bounds { left: divider.left, ..beside },
        Bounds::PAGE,
    ];
    let part_of = |word: &Word| {
        parts.iter().position(|part| word.bounds.is_some_and(|it| part.has_middle_of(it)))
    };
    let part = |at: usize| {
        let words = words.iter().filter(|word| part_of(word).unwrap_or(3) == at).cloned().collect();
        lay_out(Sheet { words, links: Vec::new(), ..sheet.clone() }).blocks
    };
    let mut blocks = Vec::from_iter((0..parts.len()).flat_map(part));
    let mut page = Page::lay_out(Sheet { asides, ..sheet });
    blocks.append(&mut page.blocks);
    Page { blocks, ..page }
}

/// Whether it has words on both sides that are no columns of a table: neither numbers, nor level
/// with each other line for line.
fn parts_panes(divider: Bounds, sheet: &Sheet) -> bool {
    let others =
        || sheet.dividers.iter().filter(|it| it.shared_height(divider) > 0.0).map(|it| it.left);
    let left = others().filter(|x| *x < divider.left).fold(0.0, f32::max);
    let right = others().filter(|x| *x > divider.left).fold(1.0, f32::min);
    let sides = [Bounds { left, ..divider }, Bounds { right, ..divider }].map(|side| {
        let placed = sheet.words.iter().filter_map(|word| Some((word.bounds?, &*word.text)));
        Vec::from_iter(placed.filter(|(at, _)| side.has_middle_of(*at)))
    });
    let are_numbers =
        |side: &Vec<(Bounds, &str)>| share(side, |(_, text)| spelling::is_number(text)) > 0.5;
    let level = |own: usize| {
        let is_level = |a: Bounds, b: Bounds| (a.mid_y() - b.mid_y()).abs() < a.height() / 3.0;
        share(&sides[own], |(at, _)| sides[1 - own].iter().any(|(other, _)| is_level(*at, *other)))
    };
    sides.iter().all(|side| !side.is_empty() && !are_numbers(side)) && level(0).min(level(1)) < 0.9
}
