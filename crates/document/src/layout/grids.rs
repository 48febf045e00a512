//! Tables whose columns are ruled.

use std::collections::BTreeMap;

use super::{
    Area, PlacedWord, Setting, TextRow,
    records::{self, CellLine},
    rows,
    spans::Reach,
};
use crate::Table;

/// A page with more rules than this in one direction is a drawing.
const MAX_RULES: usize = 1500;

/// A frame that holds more lines of prose than this is a part of the page, not a cell.
const MAX_CELL_LINES: usize = 30;

/// A cell with more wide gaps than this holds columns that have no rules, and is read as such.
const MAX_CELL_GAPS: usize = 7;

/// Rules that cross each other.
#[derive(Default)]
struct Mesh {
    level: Vec<Area>,
    upright: Vec<Area>,
}

/// A part of a mesh whose rows have the same columns.
struct Grid<'m> {
    mesh: &'m Mesh,
    at: Area,
    /// The places of the rules inside it.
    xs: Vec<f32>,
    ys: Vec<f32>,
}

/// Takes the words of the ruled tables out of `pieces`.
pub(super) fn take<'a>(pieces: &mut Vec<PlacedWord<'a>>, setting: &Setting) -> Vec<TextRow<'a>> {
    let mut tables = Vec::new();
    for grid in meshes(setting).iter().flat_map(|mesh| mesh.grids(setting.size)) {
        let is_inside = |piece: &PlacedWord| {
            (grid.at.left..grid.at.right).contains(&piece.at.mid_x())
                && (grid.at.top..grid.at.bottom).contains(&piece.at.mid_y())
        };
        if let Some(table) = grid.table(pieces.iter().copied().filter(is_inside), setting) {
            pieces.retain(|piece| !is_inside(piece));
            tables.push(TextRow::of_table(grid.at, table));
        }
    }
    tables
}

fn meshes(setting: &Setting) -> Vec<Mesh> {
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
    let mut meshes: BTreeMap<usize, Mesh> = BTreeMap::new();
    for (at, rule) in level.iter().chain(upright).enumerate() {
        let mesh = meshes.entry(root(&mut parents, at)).or_default();
        if at < level.len() { &mut mesh.level } else { &mut mesh.upright }.push(*rule);
    }
    meshes.into_values().filter(|mesh| !mesh.level.is_empty() && !mesh.upright.is_empty()).collect()
}

/// Those of some places, given in order, that lie well between two edges.
fn inner(places: impl Iterator<Item = f32>, from: f32, to: f32, size: f32) -> Vec<f32> {
    let mut places =
        Vec::from_iter(places.filter(|it| (from + size / 2.0..to - size / 2.0).contains(it)));
    places.dedup();
    places
}

impl Mesh {
    /// A form is one mesh, with other columns in each of its parts.
    fn grids(&self, size: f32) -> Vec<Grid<'_>> {
        let at = Area::around(self.level.iter().chain(&self.upright).copied()).unwrap_or_default();
        let ys = inner(self.level.iter().map(|rule| rule.top), at.top, at.bottom, size);
        let edges = Vec::from_iter([at.top].into_iter().chain(ys).chain([at.bottom]));
        let mut grids: Vec<Grid> = Vec::new();
        for &[top, bottom] in edges.array_windows() {
            let crossing = self
                .upright
                .iter()
                .filter(|it| (it.top..it.bottom).contains(&top.midpoint(bottom)));
            let xs = inner(crossing.map(|rule| rule.left), at.left, at.right, size);
            let holds = |all: &[f32], some: &[f32]| {
                some.iter().all(|x| all.binary_search_by(|it| it.total_cmp(x)).is_ok())
            };
            match grids.last_mut().filter(|it| holds(&it.xs, &xs) || holds(&xs, &it.xs)) {
                Some(grid) => {
                    grid.ys.push(top);
                    grid.at.bottom = bottom;
                    if xs.len() > grid.xs.len() {
                        grid.xs = xs;
                    }
                }
                None => grids.push(Grid {
                    mesh: self,
                    at: Area { top, bottom, ..at },
                    xs,
                    ys: Vec::new(),
                }),
            }
        }
        grids.retain(|grid| !grid.xs.is_empty() && !grid.ys.is_empty());
        grids
    }
}

impl Grid<'_> {
    fn table<'a>(
        &self,
        pieces: impl Iterator<Item = PlacedWord<'a>>,
        setting: &Setting,
    ) -> Option<Table> {
        let mut cells: BTreeMap<(usize, usize), Vec<PlacedWord>> = BTreeMap::new();
        for piece in pieces {
            cells.entry(self.cell_of(piece.at)).or_default().push(piece);
        }
        let is_chart = cells.len() * 8 < (self.xs.len() + 1) * (self.ys.len() + 1);
        if cells.len() < 3 || is_chart {
            return None;
        }

        let (count, mut with_columns) = (cells.len(), 0);
        // For each column, how many of its cells have an amount set apart from their other words.
        let mut with_amounts = vec![0; self.xs.len() + 1];
        let mut bands: BTreeMap<usize, Vec<CellLine>> = BTreeMap::new();
        for ((row, column), words) in cells {
            let lines = rows::of(words, setting);
            // Runs that stand under different columns of the header are cells without rules.
            let column_of =
                |run: &[PlacedWord]| self.xs.partition_point(|x| *x < run[0].at.mid_x());
            let is_open = lines
                .iter()
                .any(|line| line.runs().map(column_of).any(|it| it != column_of(&line.pieces)));
            let inner_gaps = |line: &TextRow| {
                let columns = Vec::from_iter(line.runs().map(column_of));
                columns.array_windows().filter(|[a, b]| a == b).count()
            };
            let gaps: usize = lines.iter().map(inner_gaps).sum();
            if gaps > MAX_CELL_GAPS || (lines.len() > MAX_CELL_LINES && count < 6) {
                return None;
            }
            let ends_in_amount = lines[0].runs().last().is_some_and(records::is_quantity);
            with_columns += usize::from(gaps > 1);
            with_amounts[column] += usize::from(gaps == lines.len() && ends_in_amount);
            let reach = self.reach(lines[0].pieces[0].at, row, column);
            let band = bands.entry(row).or_default();
            for line in &lines {
                match is_open {
                    true => band.extend(line.runs().map(|run| CellLine::new(column_of(run), run))),
                    false => band.push(CellLine { reach, ..CellLine::new(column, &line.pieces) }),
                }
            }
        }
        if with_columns * 5 > count
            || with_amounts.iter().any(|cells| *cells > 1 && cells * 2 > bands.len())
        {
            return None;
        }

        // Where most rows are ruled, it takes more to believe that some are not.
        let least_stacked = if bands.len() > 4 { 4 } else { 2 };
        let records = bands.into_values().flat_map(|mut band| {
            band.sort_by_key(|entry| entry.column);
            match records::stacked_amounts(&band) >= least_stacked {
                true => records::split(records::lines(band), setting),
                false => vec![band],
            }
        });
        records::table(records.collect(), self.xs.len() + 1, setting)
    }

    /// How far the cell of a word reaches, if that is past its own row or column.
    fn reach(&self, word: Area, row: usize, column: usize) -> Reach {
        let (Mesh { level, upright }, x, y) = (self.mesh, word.mid_x(), word.mid_y());
        let after = &upright[upright.partition_point(|rule| rule.left < x)..];
        let right = after.iter().find(|rule| (rule.top..rule.bottom).contains(&y));
        let last = right.map_or(self.xs.len(), |rule| self.xs.partition_point(|x| *x < rule.left));
        let below = &level[level.partition_point(|rule| rule.top < y)..];
        let bottom = below.iter().find(|rule| (rule.left..rule.right).contains(&x));
        let bottom = bottom.map_or(self.at.bottom, |rule| rule.top);
        let is_tall = self.ys.get(row).is_some_and(|next| *next < bottom);
        Reach { more_columns: last.saturating_sub(column), bottom: is_tall.then_some(bottom) }
    }

    /// The row and column of a word. A cell that spans others counts as the first of them.
    fn cell_of(&self, word: Area) -> (usize, usize) {
        let (Mesh { level, upright }, x, y) = (self.mesh, word.mid_x(), word.mid_y());
        let before = &upright[..upright.partition_point(|rule| rule.left < x)];
        let left = before.iter().rfind(|rule| (rule.top..rule.bottom).contains(&y));
        let above = &level[..level.partition_point(|rule| rule.top < y)];
        let top = above.iter().rfind(|rule| (rule.left..rule.right).contains(&x));
        let row = top.map_or(0, |rule| self.ys.partition_point(|y| *y <= rule.top));
        (row, left.map_or(0, |rule| self.xs.partition_point(|x| *x <= rule.left)))
    }
}
