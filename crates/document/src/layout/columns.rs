//! Cuts a page at its gutters: the strips of white space between texts that are read in turn.
//!
//! The strips between a table's columns look the same, so each is judged by what lies beside it.

use std::{cmp::Reverse, ops::Range};

use super::{Area, Piece, Row, Setting, rows, share};
use crate::spelling;

/// Columns within columns, or beside them, go no deeper than this.
const MAX_DEPTH: usize = 10;

/// The narrowest gutter, and the shortest line of prose, in heights of the text.
const MIN_WIDTH: f32 = 0.45;
const PROSE_WIDTH: f32 = 7.0;

/// White space that runs down through some rows.
#[derive(Clone)]
struct Strip {
    left: f32,
    right: f32,
    rows: Range<usize>,
}

/// What one row has next to a strip, on one side.
struct Neighbour<'a> {
    row: usize,
    at: Area,
    words: &'a [Piece<'a>],
    is_prose: bool,
}

/// The rows of each column, in reading order.
pub(super) fn split<'a>(rows: Vec<Row<'a>>, setting: &Setting) -> Vec<Vec<Row<'a>>> {
    let mut columns = Vec::new();
    split_into(&mut columns, rows, setting, MAX_DEPTH);
    columns
}

fn split_into<'a>(
    all: &mut Vec<Vec<Row<'a>>>,
    rows: Vec<Row<'a>>,
    setting: &Setting,
    depth: usize,
) {
    let gutters = if depth == 0 { Vec::new() } else { gutters(&rows, setting) };
    if gutters.is_empty() {
        return all.push(rows);
    }
    let (mut rows, mut taken) = (rows.into_iter(), 0);
    for gutter in gutters {
        split_into(
            all,
            rows.by_ref().take(gutter.rows.start - taken).collect(),
            setting,
            depth - 1,
        );
        let side = |at: Area| usize::from(at.mid_x() > gutter.left);
        let mut sides: [(Vec<Piece>, Vec<Row>); 2] = Default::default();
        for row in rows.by_ref().take(gutter.rows.len()) {
            row.pieces.iter().for_each(|piece| sides[side(piece.at)].0.push(*piece));
            sides[side(row.at)].1.extend(row.table.is_some().then_some(row));
        }
        for (pieces, tables) in sides {
            split_into(
                all,
                rows::with_tables(rows::of(pieces, setting), tables),
                setting,
                depth - 1,
            );
        }
        taken = gutter.rows.end;
    }
    split_into(all, rows.collect(), setting, depth - 1);
}

/// The longest gutters that share no row, from the top.
fn gutters(rows: &[Row], setting: &Setting) -> Vec<Strip> {
    let strips = strips(rows, MIN_WIDTH * setting.size);
    let mut gutters = Vec::from_iter(strips.iter().filter_map(|it| as_gutter(it, rows, setting)));
    gutters.sort_by_key(|gutter| Reverse(gutter.rows.len()));
    let mut is_taken = vec![false; rows.len()];
    gutters.retain(|gutter| {
        let is_free = !is_taken[gutter.rows.clone()].contains(&true);
        is_taken[gutter.rows.clone()].iter_mut().for_each(|row| *row |= is_free);
        is_free
    });
    gutters.sort_by_key(|gutter| gutter.rows.start);
    gutters
}

/// The stretches of a row that are white, from the left, margins included.
fn spaces(row: &Row, min_width: f32) -> Vec<(f32, f32)> {
    let table = row.table.as_ref().map(|_| row.at);
    let (mut spaces, mut edge) = (Vec::new(), f32::MIN);
    for at in row.pieces.iter().map(|piece| piece.at).chain(table) {
        spaces.extend((at.left - edge >= min_width).then_some((edge, at.left)));
        edge = edge.max(at.right);
    }
    spaces.push((edge, f32::MAX));
    spaces
}

fn strips(rows: &[Row], min_width: f32) -> Vec<Strip> {
    let spaces = Vec::from_iter(rows.iter().map(|row| spaces(row, min_width)));
    let narrowed = |strip: &Strip, &(left, right): &(f32, f32)| {
        let (left, right) = (left.max(strip.left), right.min(strip.right));
        (right - left >= min_width).then(|| Strip { left, right, rows: strip.rows.clone() })
    };
    let near = |strip: &Strip, row: usize| {
        let from = spaces[row].partition_point(|space| space.1 <= strip.left);
        from..spaces[row].partition_point(|space| space.0 < strip.right).max(from)
    };
    let (mut open, mut ended): (Vec<Strip>, _) = Default::default();
    for (row, here) in spaces.iter().enumerate() {
        let (mut next, mut is_used) = (Vec::new(), vec![false; here.len()]);
        for mut strip in open {
            let before = next.len();
            strip.rows.end = row + 1;
            for at in near(&strip, row) {
                let part = narrowed(&strip, &here[at]);
                is_used[at] |= part.is_some();
                next.extend(part);
            }
            strip.rows.end = row;
            Vec::extend(&mut ended, (next.len() == before).then_some(strip));
        }
        let fresh = here.iter().zip(is_used).filter(|(_, is_used)| !is_used);
        next.extend(fresh.map(|(&(left, right), _)| Strip { left, right, rows: row..row + 1 }));
        open = next;
    }
    ended.append(&mut open);
    ended.retain(|it| it.rows.len() > 1 && it.left > f32::MIN && it.right < f32::MAX);
    // Another strip, which came to nothing, may have had its place in the rows above.
    for strip in &mut ended {
        while let Some(row) = strip.rows.start.checked_sub(1)
            && let Some(part) =
                spaces[row][near(strip, row)].iter().find_map(|it| narrowed(strip, it))
        {
            *strip = Strip { rows: row..strip.rows.end, ..part };
        }
    }
    ended
}

/// The words up to the next wide gap on the left of a strip, and on its right.
fn neighbours<'a>(strip: &Strip, rows: &'a [Row<'a>], size: f32) -> [Vec<Neighbour<'a>>; 2] {
    const MAX_WORDS: usize = 30;

    let mut sides: [Vec<Neighbour>; 2] = Default::default();
    for row in strip.rows.clone() {
        let pieces = &rows[row].pieces;
        let (left, right) = pieces.split_at(pieces.partition_point(|it| it.at.left < strip.right));
        let is_near = |a: &Piece, b: &Piece| b.at.left - a.at.right < 1.2 * size;
        let left = left[left.len().saturating_sub(MAX_WORDS)..].chunk_by(is_near).next_back();
        let mut right = right[..right.len().min(MAX_WORDS)].chunk_by(is_near);
        let right = right.next().map(|first| match first {
            [mark] if spelling::is_bullet(mark.text()) || spelling::is_item_number(mark.text()) => {
                right.next().unwrap_or(first)
            }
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
        self.words.len() <= 2 && self.words.iter().any(|word| spelling::is_number(word.text()))
    }
}

/// The part of a strip that is a gutter.
fn as_gutter(strip: &Strip, rows: &[Row], setting: &Setting) -> Option<Strip> {
    let [left, right] = neighbours(strip, rows, setting.size);
    let core = between_prose(&left, &right, rows, strip)
        .or_else(|| beside_prose(&left, &right))
        .or_else(|| beside_prose(&right, &left))
        .or_else(|| between_blocks(&left, &right, strip, setting))?;

    // Headings and the last lines of paragraphs belong to it as well.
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
    Some(Strip { rows: start..end, ..*strip })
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
    rows: &[Row],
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
    let is_gutter = prose[0] + prose[1] >= 6
        && is_prose(0)
        && is_prose(1)
        && on_left.start < core.end
        && core.start < on_left.end
        && (flows(sides[0]).min(flows(sides[1])) >= 0.15 || flows(sides[0]) >= 0.5)
        && (level_starts < 2 || level_starts * 6 < sides[1].len());
    is_gutter.then_some(core)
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
fn between_blocks(
    left: &[Neighbour],
    right: &[Neighbour],
    strip: &Strip,
    setting: &Setting,
) -> Option<Range<usize>> {
    let rows =
        left.first()?.row.max(right.first()?.row)..left.last()?.row.min(right.last()?.row) + 1;
    let (left, right) = (within(left, &rows), within(right, &rows));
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
    let is_gutter = strip.right - strip.left > 3.0 * setting.size
        && left.len().min(right.len()) >= 2
        && (are_details || are_apart);
    is_gutter.then_some(rows)
}
