//! The panes of a screenshot, and charts side by side. Their lines lie as a table's cells do, and
//! make no rows.

use std::{cell::LazyCell, mem, slice};

use super::scales;
use crate::{Bounds, Graphic, GraphicKind, Page, Sheet, Word, spelling, statistics::share};

/// The share of the page's width within which a rule is a divider's own.
const NEAR: f32 = 0.01;

/// Lays out each pane by itself, from the left. `gaps` part panes whatever stands beside them.
pub(super) fn lay_out(mut sheet: Sheet, gaps: &[Bounds]) -> Page {
    let found = sheet.dividers.iter().copied().filter(|it| parts_panes(*it, &sheet));
    let has_words = |side: Bounds| {
        sheet.words.iter().filter_map(|it| it.bounds).any(|it| side.has_middle_of(it))
    };
    let is_open = |it: &Bounds| {
        has_words(Bounds { left: 0.0, ..*it }) && has_words(Bounds { right: 1.0, ..*it })
    };
    let found = found.chain(gaps.iter().copied().filter(is_open));
    let Some(divider) = found.max_by(|a, b| a.height().total_cmp(&b.height())) else {
        return Page::lay_out(sheet);
    };
    let is_own = |rule: &Bounds| rule.width() < NEAR && (rule.mid_x() - divider.left).abs() < NEAR;
    sheet.rules.retain(|rule| !is_own(rule));
    sheet.dividers.retain(|other| !is_own(other));
    let gaps = Vec::from_iter(gaps.iter().copied().filter(|it| *it != divider));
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
        lay_out(Sheet { words, ..sheet.clone() }, &gaps).blocks
    };
    let mut blocks = Vec::from_iter((0..parts.len()).flat_map(part));
    let mut page = Page::lay_out(Sheet { asides, ..sheet });
    blocks.append(&mut page.blocks);
    Page { blocks, ..page }
}

/// The gaps between pictures or charts that stand side by side, down to the end of their captions.
pub(super) fn between(graphics: &[Graphic], sheet: &Sheet) -> Vec<Bounds> {
    const MAX_GAPS: usize = 8;
    const REACH: f32 = 0.1;

    let has_axes =
        LazyCell::new(|| scales::find(sheet.words.iter().map(slice::from_ref)).len() > 1);
    let is_figure =
        |it: &&Graphic| it.kind != GraphicKind::Lines || (graphics.len() > 1 && *has_axes);
    let figures = || graphics.iter().filter(is_figure).map(|it| it.bounds);
    let words = || sheet.words.iter().filter_map(|word| word.bounds);
    let gap = |left: Bounds| {
        let is_beside = |it: &Bounds| {
            it.left > left.right && it.shared_height(left) > left.height().min(it.height()) / 2.0
        };
        let right = figures().filter(is_beside).min_by(|a, b| a.left.total_cmp(&b.left))?;
        let both = left.with(right);
        // The right one's axis stands before it, and so may its caption.
        let between = Bounds { left: left.right, right: right.left, ..both };
        let x = [REACH * 0.6, REACH * 0.3, 0.0]
            .into_iter()
            .find_map(|down| widest_strip(between.grown(0.0, down), words()))?;
        let strip = Bounds { left: x, right: x, ..both.grown(0.0, REACH) };
        let crossing = || words().filter(|it| it.shared_width(strip.grown(NEAR / 2.0, 0.0)) > 0.0);
        let top =
            crossing().map(|it| it.bottom).filter(|y| *y < both.mid_y()).fold(strip.top, f32::max);
        let bottom =
            crossing().map(|it| it.top).filter(|y| *y > both.mid_y()).fold(strip.bottom, f32::min);
        Some(Bounds { top, bottom, ..strip })
    };
    figures().filter_map(gap).take(MAX_GAPS).collect()
}

/// The middle of the widest white strip down an area.
fn widest_strip(area: Bounds, words: impl Iterator<Item = Bounds>) -> Option<f32> {
    let mut inside = Vec::from_iter(words.filter(|word| word.overlaps(area)));
    inside.sort_by(|a, b| a.left.total_cmp(&b.left));
    let edges = inside.into_iter().map(|word| (word.left, word.right)).chain([(area.right, 1.0)]);
    let strips = edges
        .scan(area.left, |edge, (left, right)| Some((mem::replace(edge, edge.max(right)), left)));
    let (from, to) = strips.max_by(|a, b| (a.1 - a.0).total_cmp(&(b.1 - b.0)))?;
    (to - from > NEAR).then_some(from.midpoint(to))
}

/// Whether it has words on both sides that are no columns of a table: neither numbers, nor lines
/// that are level with each other down to its end.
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
    let filled =
        Bounds::around(sides.iter().flatten().map(|(at, _)| *at)).unwrap_or_default().height();
    // Panes reach the screen's edge, and a table has a margin. Only there do wrapped cells count.
    let has_margin = divider.top > NEAR && divider.bottom < 1.0 - NEAR;
    let of_both = if has_margin { f32::max } else { f32::min };
    let level = |own: usize| {
        let is_level = |a: Bounds, b: Bounds| (a.mid_y() - b.mid_y()).abs() < a.height() / 3.0;
        share(&sides[own], |(at, _)| sides[1 - own].iter().any(|(other, _)| is_level(*at, *other)))
    };
    sides.iter().all(|side| !side.is_empty() && !are_numbers(side))
        && (of_both(level(0), level(1)) < 0.9 || filled < 0.75 * divider.height())
}
