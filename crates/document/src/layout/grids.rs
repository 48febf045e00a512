//! Tables whose columns are ruled.

use std::{collections::BTreeMap, mem};

use super::{
    Area, Piece, Row, Setting,
    records::{self, Entry},
    rows, share,
};

/// A page with more rules than this in one direction is a drawing.
const MAX_RULES: usize = 1500;

/// A frame that holds more lines of prose than this is a part of the page, not a cell.
const MAX_CELL_LINES: usize = 30;

/// Rules that cross each other.
#[derive(Default)]
struct Grid {
    level: Vec<Area>,
    upright: Vec<Area>,
}

/// Takes the words of the ruled tables out of `pieces`.
pub(super) fn take<'a>(pieces: &mut Vec<Piece<'a>>, setting: &Setting) -> Vec<Row<'a>> {
    let mut tables = Vec::new();
    for grid in grids(setting) {
        let Some(at) = Area::around(grid.level.iter().chain(&grid.upright).copied()) else {
            continue;
        };
        let is_inside = |piece: &Piece| {
            (at.left..at.right).contains(&piece.at.mid_x())
                && (at.top..at.bottom).contains(&piece.at.mid_y())
        };
        let inside = pieces.iter().copied().filter(is_inside).collect();
        if let Some(table) = grid.table(at, inside, setting) {
            pieces.retain(|piece| !is_inside(piece));
            tables.push(Row::of_table(at, table));
        }
    }
    tables
}

fn grids(setting: &Setting) -> Vec<Grid> {
    let (level, upright) = (&setting.rules.level, &setting.rules.upright);
    if level.len().max(upright.len()) > MAX_RULES {
        return Vec::new();
    }
    let mut parents = Vec::from_iter(0..level.len() + upright.len());
    let root = |parents: &mut [usize], mut at: usize| {
        while parents[at] != at {
            (parents[at], at) = (parents[parents[at]], parents[at]);
        }
        at
    };
    let slack = setting.size / 3.0;
    for (rule, at) in upright.iter().zip(level.len()..) {
        let from = level.partition_point(|other| other.top < rule.top - slack);
        let passed = (from..level.len()).take_while(|it| level[*it].top < rule.bottom + slack);
        for crossed in passed.filter(|it| level[*it].shared_width(*rule) > -slack) {
            let (a, b) = (root(&mut parents, at), root(&mut parents, crossed));
            parents[a] = b;
        }
    }
    let mut grids: BTreeMap<usize, Grid> = BTreeMap::new();
    for (at, rule) in level.iter().chain(upright).enumerate() {
        let grid = grids.entry(root(&mut parents, at)).or_default();
        if at < level.len() { &mut grid.level } else { &mut grid.upright }.push(*rule);
    }
    grids.into_values().filter(|grid| !grid.level.is_empty() && !grid.upright.is_empty()).collect()
}

/// The places of the rules that lie between two edges.
fn inner(places: impl Iterator<Item = f32>, from: f32, to: f32, size: f32) -> Vec<f32> {
    let mut places =
        Vec::from_iter(places.filter(|it| (from + size / 2.0..to - size / 2.0).contains(it)));
    places.dedup();
    places
}

impl Grid {
    fn table(&self, at: Area, pieces: Vec<Piece>, setting: &Setting) -> Option<crate::Table> {
        let xs = inner(self.upright.iter().map(|rule| rule.left), at.left, at.right, setting.size);
        let ys = inner(self.level.iter().map(|rule| rule.top), at.top, at.bottom, setting.size);
        if xs.is_empty() || ys.is_empty() {
            return None;
        }
        let mut cells: BTreeMap<(usize, usize), Vec<Piece>> = BTreeMap::new();
        for piece in pieces {
            cells.entry(self.cell_of(piece.at, &xs, &ys)).or_default().push(piece);
        }
        let cells =
            Vec::from_iter(cells.into_iter().map(|(at, words)| (at, rows::of(words, setting))));
        // The gaps in a cell are columns that have no rule, which are found without rules.
        let has_columns = |lines: &[Row]| {
            lines.iter().any(|line| line.runs().len() > 2)
                || lines.iter().filter(|it| it.has_gaps()).count() > 2
        };
        let is_frame = |lines: &[Row]| {
            lines.len() > MAX_CELL_LINES && cells.len() < 6
                || lines.iter().filter(|it| it.runs().len() > 2).count() > 2
        };
        if cells.len() < 4
            || cells.len() * 8 < (xs.len() + 1) * (ys.len() + 1)
            || cells.iter().any(|(_, lines)| is_frame(lines))
            || share(&cells, |(_, lines)| has_columns(lines)) > 0.2
        {
            return None;
        }

        let bands = cells.chunk_by(|a, b| a.0.0 == b.0.0);
        let are_ruled = bands.clone().count() > 4;
        let mut all = Vec::new();
        for band in bands {
            let lines = band.iter().flat_map(|((_, column), lines)| {
                lines.iter().map(|line| Entry { column: *column, pieces: line.pieces.clone() })
            });
            let mut entries = Vec::from_iter(lines);
            match records::stacked_amounts(&entries) {
                stacked if stacked >= if are_ruled { 4 } else { 2 } => {
                    all.extend(records::split(records::lines(entries), setting));
                }
                _ => all.push(mem::take(&mut entries)),
            }
        }
        records::table(all, xs.len() + 1, setting)
    }

    /// The row and column of a word. A cell that spans others counts as the first of them.
    fn cell_of(&self, word: Area, xs: &[f32], ys: &[f32]) -> (usize, usize) {
        let (x, y) = (word.mid_x(), word.mid_y());
        let before = &self.upright[..self.upright.partition_point(|rule| rule.left < x)];
        let left = before.iter().rfind(|rule| (rule.top..rule.bottom).contains(&y));
        let above = &self.level[..self.level.partition_point(|rule| rule.top < y)];
        let top = above.iter().rfind(|rule| (rule.left..rule.right).contains(&x));
        let row = top.map_or(0, |rule| ys.partition_point(|y| *y <= rule.top));
        (row, left.map_or(0, |rule| xs.partition_point(|x| *x <= rule.left)))
    }
}
