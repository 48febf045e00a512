//! Finds the gutters: the strips of white space that separate columns of text.
//!
//! The strips between a table's columns look the same, so each is judged by what lies beside it.

use std::ops::Range;

use super::{Area, PlacedWord, Setting, TextRow, records, rows, strips::Strip};
use crate::{spelling, statistics::share};

/// In heights of the text: the shortest line of prose, and the least distance of other blocks.
const PROSE_WIDTH: f32 = 7.0;
const BLOCK_DISTANCE: f32 = 3.0;

/// What one row has next to a strip, on one side.
struct Neighbour<'a> {
    row: usize,
    at: Area,
    words: &'a [PlacedWord<'a>],
    is_prose: bool,
}

/// The words up to the next wide gap on the left of a strip, and on its right.
fn neighbours<'a>(strip: &Strip, rows: &'a [TextRow<'a>], size: f32) -> [Vec<Neighbour<'a>>; 2] {
    const MAX_WORDS: usize = 30;

    let mut sides: [Vec<Neighbour>; 2] = Default::default();
    for row in strip.rows.clone() {
        let pieces = &rows[row].pieces;
        let (left, right) = pieces.split_at(pieces.partition_point(|it| it.at.left < strip.right));
        let is_near = |a: &PlacedWord, b: &PlacedWord| b.at.left - a.at.right < 1.2 * size;
        let left = left[left.len().saturating_sub(MAX_WORDS)..].chunk_by(is_near).next_back();
        let mut right = right[..right.len().min(MAX_WORDS)].chunk_by(is_near);
        let right = right.next().map(|first| match first {
            [mark] if spelling::is_item_mark(mark.text()) => right.next().unwrap_or(first),
            _ => first,
        });
        for (side, words) in sides.iter_mut().zip([left, right]) {
            side.extend(words.map(|words| {
                let at = rows::area(words);
                let is_prose = at.width() >= PROSE_WIDTH * words[0].at.height()
                    && (words.len() >= 3 || words[0].text().contains(spelling::is_unspaced))
                    && share(words, |word| spelling::is_number(word.text())) < 0.5;
                Neighbour { row, at, words, is_prose }
            }));
        }
    }
    sides
}

impl Neighbour<'_> {
    fn continues(&self) -> bool {
        spelling::may_continue(self.words[0].text())
    }

    fn is_label(&self) -> bool {
        self.words.iter().any(|word| word.text().ends_with(':'))
    }

    fn is_amount(&self) -> bool {
        records::is_quantity(self.words)
            || matches!(self.words, [sign] if spelling::is_currency(sign.text()))
    }
}

/// The parts of a strip that are gutters.
pub(super) fn of(strip: &Strip, rows: &[TextRow], setting: &Setting) -> Vec<Strip> {
    let [left, right] = neighbours(strip, rows, setting.size);
    let grown = |core| grown(core, strip, &right, rows, setting);
    let in_prose = between_prose(&left, &right, rows, strip)
        .or_else(|| beside_prose(&left, &right))
        .or_else(|| beside_prose(&right, &left));
    let is_ruled = |core: &Range<usize>| {
        let (top, bottom) = (rows[core.start].at.mid_y(), rows[core.end - 1].at.mid_y());
        let rules = setting.rules.across([strip.left, top, strip.right, bottom].into());
        rules > 1 && rules * 10 > core.len()
    };
    let is_column = |core: &Range<usize>| {
        [&left, &right].iter().any(|it| is_wrapped_column(within(it, core), rows))
    };
    if in_prose.as_ref().is_some_and(|core| is_ruled(core) || is_column(core)) {
        return Vec::new();
    }
    if in_prose.is_some() || strip.right - strip.left < BLOCK_DISTANCE * setting.size {
        return Vec::from_iter(in_prose.map(grown));
    }
    let all = Vec::from_iter(strip.rows.clone());
    let bands = all.chunk_by(|a, b| rows[*b].gap_below(&rows[*a]) < 1.5 * setting.size);
    let bands = bands.map(|band| band[0]..band[0] + band.len());
    let is_gutter =
        |band: &Range<usize>| are_blocks(within(&left, band), within(&right, band), setting);
    bands.filter(is_gutter).map(|rows| Strip { rows, ..*strip }).collect()
}

/// Whether the text on one side is a table's wrapped column: its rows have a cell both before and
/// after it, or neither.
fn is_wrapped_column(side: &[Neighbour], rows: &[TextRow]) -> bool {
    let flanks = |it: &Neighbour| {
        let (row, gap) = (rows[it.row].at, it.at.height());
        usize::from(row.left < it.at.left - gap) + usize::from(row.right > it.at.right + gap)
    };
    let count = |wanted: usize| side.iter().filter(|it| flanks(it) == wanted).count();
    count(2) > 2 && count(0) > 0 && count(1) * 10 < side.len()
}

/// Headings and the last lines of paragraphs belong to a gutter's columns as well.
fn grown(
    core: Range<usize>,
    strip: &Strip,
    right: &[Neighbour],
    rows: &[TextRow],
    setting: &Setting,
) -> Strip {
    let is_close = |row: usize, gap: f32| rows[row].gap_below(&rows[row - 1]) < gap * setting.size;
    let (mut start, mut end) = (core.start, core.end);
    while start > strip.rows.start && is_close(start, 1.1) {
        start -= 1;
    }
    let is_two_sided = |row| right.binary_search_by_key(&row, |it| it.row).is_ok();
    let mut left_only = 0;
    while end < strip.rows.end
        && (left_only >= 3 || is_close(end, if is_two_sided(end) { 1.5 } else { 0.8 }))
    {
        left_only = if is_two_sided(end) && left_only < 3 { 0 } else { left_only + 1 };
        end += 1;
    }
    Strip { rows: start..end, ..*strip }
}

fn prose_rows(side: &[Neighbour]) -> Option<Range<usize>> {
    let mut prose = side.iter().filter(|it| it.is_prose).map(|it| it.row);
    Some(prose.next()?..prose.next_back()? + 1)
}

fn within<'n, 'a>(side: &'n [Neighbour<'a>], rows: &Range<usize>) -> &'n [Neighbour<'a>] {
    let [from, to] = [rows.start, rows.end].map(|row| side.partition_point(|it| it.row < row));
    &side[from..to.max(from)]
}

/// Running text on both sides, unless its paragraphs start level again and again, as cells do.
fn between_prose(
    left: &[Neighbour],
    right: &[Neighbour],
    rows: &[TextRow],
    strip: &Strip,
) -> Option<Range<usize>> {
    let (on_left, core) = (prose_rows(left)?, prose_rows(right)?);
    let sides = [within(left, &on_left), within(right, &core)];
    let prose = sides.map(|side| side.iter().filter(|it| it.is_prose).count());
    let is_prose = |at: usize| prose[at] * 5 >= sides[at].len() * 2 || prose[at] >= 12;
    let flows =
        |side: &[Neighbour]| share(side.iter().filter(|it| it.is_prose), Neighbour::continues);
    let starts_level = |it: &&Neighbour| {
        let beside = within(left, &(it.row..it.row + 1)).first();
        it.row > strip.rows.start
            && beside.is_some_and(|other| !other.continues() && !it.continues())
            && rows[it.row].gap_below(&rows[it.row - 1]) > 0.5 * it.at.height()
    };
    let level_starts = sides[1].iter().filter(starts_level).count();
    // The spaces of a few justified lines may line up by chance.
    let least = if strip.right - strip.left < 1.2 * right[0].at.height() { 12 } else { 6 };
    let is_gutter = prose[0] + prose[1] >= least
        && is_prose(0)
        && is_prose(1)
        && on_left.start < core.end
        && core.start < on_left.end
        && (flows(sides[0]).min(flows(sides[1])) >= 0.15 || flows(sides[0]) >= 0.5)
        && (level_starts < 2 || level_starts * 6 < sides[1].len());
    // Whatever lies beside the left side's prose is in the right column.
    let (first, last) =
        (right.first()?.row.max(on_left.start), (right.last()?.row + 1).min(on_left.end));
    is_gutter.then_some(core.start.min(first)..core.end.max(last))
}

/// Long running text on one side, and on the other a figure's labels, a table or a sidebar,
/// which unlike the cells of its own row lie beside the middles of its sentences.
fn beside_prose(prose: &[Neighbour], other: &[Neighbour]) -> Option<Range<usize>> {
    let rows = prose_rows(prose)?;
    let (prose, other) = (within(prose, &rows), within(other, &rows));
    let is_beside_middle = |it: &Neighbour| {
        let nearest = prose.get(prose.partition_point(|line| line.row < it.row));
        nearest.is_some_and(Neighbour::continues)
    };
    let is_gutter = prose.len() >= 8
        && other.len() >= 3
        && share(prose, |it| it.is_prose && it.continues()) >= 0.5
        && share(other, is_beside_middle) >= 0.5
        && (other.len() * 2 > prose.len() || share(other, Neighbour::is_amount) < 0.5);
    is_gutter.then_some(rows)
}

/// Blocks such as an address and an invoice's details, which are far apart and share no lines.
fn are_blocks(left: &[Neighbour], right: &[Neighbour], setting: &Setting) -> bool {
    let is_level = |it: &Neighbour| {
        let beside = within(left, &(it.row..it.row + 1)).first();
        let slack = if setting.is_rough { 0.45 } else { 0.15 } * it.at.height();
        beside.is_some_and(|other| (other.at.mid_y() - it.at.mid_y()).abs() < slack)
    };
    let level = right.iter().filter(|it| is_level(it)).count();
    let are_details =
        share(right, Neighbour::is_label) > 0.6 && share(left, Neighbour::is_label) < 0.3;
    let are_apart = level * 2 < left.len().min(right.len())
        && [left, right].iter().all(|side| share(*side, Neighbour::is_amount) < 0.4)
        && share(left, Neighbour::is_label) < 0.6;
    left.len().min(right.len()) >= 2 && (are_details || are_apart)
}
