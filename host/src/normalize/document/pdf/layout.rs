//! From runs of words to a page of text.
//!
//! Lines go from top to bottom with their runs in place, so a label stays beside its value and a
//! table keeps its columns, in whatever order they were drawn. Only columns of prose are read one
//! after the other.

use std::{cmp::Reverse, collections::BTreeMap, f64::consts::TAU};

use super::words::{self, GUTTER, Glyph, Run, SAME_LINE, SPACE};

/// How many directions of writing are told apart. A scan's skew is well within one.
const DIRECTIONS: f64 = 24.0;

/// The step between lines, in font sizes, from which a blank line is put between them.
const PARAGRAPH_STEP: f64 = 1.7;

/// The width, in font sizes, from which a run is a line of prose and not a table's cell.
const PROSE_WIDTH: f64 = 12.0;

/// How many runs on each side of a jump are looked at.
const NEIGHBOURS: usize = 8;

/// Bounds the padding on a page with absurdly small text.
const MAX_COLUMNS: f64 = 200.0;

pub(super) fn text(glyphs: &[Glyph]) -> String {
    let mut by_direction: BTreeMap<u8, Vec<&Glyph>> = BTreeMap::new();
    for glyph in glyphs {
        let direction = (glyph.angle / TAU * DIRECTIONS).round().rem_euclid(DIRECTIONS);
        by_direction.entry(direction as u8).or_default().push(glyph);
    }
    // The body comes before what is written along the margin or across the page.
    let mut directions = Vec::from_iter(by_direction);
    directions.sort_by_key(|(_, glyphs)| Reverse(glyphs.len()));

    let mut blocks = Vec::new();
    for (direction, glyphs) in directions {
        let mut runs = words::runs(&glyphs, f64::from(direction) / DIRECTIONS * TAU);
        let mut rest = runs.as_mut_slice();
        while !rest.is_empty() {
            let end = (1..rest.len()).find(|at| starts_column(rest, *at)).unwrap_or(rest.len());
            let column;
            (column, rest) = rest.split_at_mut(end);
            blocks.push(block(column));
        }
    }
    blocks.join("\n\n").trim_end().into()
}

/// Whether the drawing jumps here from the foot of some prose to the head of more on its right.
fn starts_column(runs: &[Run], at: usize) -> bool {
    let (foot, head) = (&runs[at - 1], &runs[at]);
    if head.baseline > foot.baseline - 2.0 * foot.size {
        return false;
    }
    let is_prose = |run: &&Run| run.right - run.left >= PROSE_WIDTH * run.size;
    let before = runs[..at].iter().rev().take(NEIGHBOURS).filter(is_prose);
    let on_the_left: Vec<f64> = before.map(|run| run.right).filter(|x| *x < head.left).collect();
    let edge = on_the_left.iter().copied().fold(f64::MIN, f64::max);
    let after = runs[at..].iter().take(NEIGHBOURS).filter(is_prose);
    on_the_left.len().min(after.filter(|run| run.left > edge).count()) >= NEIGHBOURS / 2
}

fn block(runs: &mut [Run]) -> String {
    let grid = Grid::of(runs);
    runs.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let (mut text, mut above, mut rest) = (String::new(), None, runs);
    while let Some(&Run { baseline, size, .. }) = rest.first() {
        let is_level = |run: &&Run| run.baseline - baseline <= SAME_LINE * size.min(run.size * 1.5);
        let line;
        (line, rest) = rest.split_at_mut(rest.iter().take_while(is_level).count().max(1));
        line.sort_by(|a, b| a.left.total_cmp(&b.left));
        if let Some(above) = above.replace(baseline) {
            text.push_str(if baseline - above > PARAGRAPH_STEP * size { "\n\n" } else { "\n" });
        }
        text.push_str(&words::reading_order(grid.line(line)));
    }
    text
}

/// Maps places on the page to columns of characters.
struct Grid {
    left: f64,
    column_width: f64,
}

impl Grid {
    fn of(runs: &[Run]) -> Self {
        let left = runs.iter().map(|run| run.left).fold(f64::MAX, f64::min);
        let right = runs.iter().map(|run| run.right).fold(f64::MIN, f64::max);
        let width: f64 = runs.iter().map(|run| run.right - run.left).sum();
        let characters: usize = runs.iter().map(|run| run.text.chars().count()).sum();
        Self { left, column_width: (width / characters as f64).max((right - left) / MAX_COLUMNS) }
    }

    fn line(&self, runs: &[Run]) -> String {
        let (mut line, mut columns, mut right) = (String::new(), 0, None);
        for run in runs {
            let column = ((run.left - self.left) / self.column_width).round().min(MAX_COLUMNS);
            let to_column = (column as usize).saturating_sub(columns);
            let spaces = match right.replace(run.right).map(|right| (run.left - right) / run.size) {
                None => to_column,
                Some(gap) if gap >= GUTTER => to_column.max(2),
                // Runs that overlap are no more one word than runs with a gap.
                Some(gap) => usize::from(!(-2.0 * SPACE..=SPACE).contains(&gap)),
            };
            line.extend(std::iter::repeat_n(' ', spaces).chain(run.text.chars()));
            columns += spaces + run.text.chars().count();
        }
        line
    }
}

#[cfg(test)]
mod tests {
    use hayro::kurbo::Point;

    use super::*;

    /// Ten-point text whose glyphs are five points wide, drawn without its spaces.
    fn draw(pieces: &[(f64, f64, &str)]) -> String {
        let glyphs = pieces.iter().flat_map(|&(x, y, text)| {
            text.chars().zip(0..).filter(|(c, _)| *c != ' ').map(move |(c, index)| Glyph {
                text: c.into(),
                origin: Point::new(x + 5.0 * f64::from(index), y),
                angle: 0.0,
                advance: 5.0,
                size: 10.0,
            })
        });
        text(&glyphs.collect::<Vec<_>>())
    }

    #[test]
    fn a_table_drawn_by_columns_is_read_by_rows_and_keeps_its_empty_cells() {
        let table = draw(&[
            (100.0, 0.0, "Credit"),
            (100.0, 24.0, "7.00"),
            (50.0, 0.0, "Debit"),
            (50.0, 12.0, "5.00"),
            (0.0, 12.0, "Rent"),
            (0.0, 24.0, "Pay"),
        ]);
        let rows: Vec<&str> = table.lines().collect();
        assert_eq!(
            rows,
            ["          Debit     Credit", "Rent      5.00", "Pay                 7.00"]
        );
    }

    #[test]
    fn columns_of_prose_are_read_one_after_the_other() {
        let column = |x, text| (0..6).map(move |line| (x, 12.0 * f64::from(line), text));
        let (left, right) = ("the words of the left column", "and those of the right column");
        let page = draw(&column(0.0, left).chain(column(170.0, right)).collect::<Vec<_>>());
        assert_eq!(page, format!("{}\n\n{}", [left; 6].join("\n"), [right; 6].join("\n")));
    }

    #[test]
    fn letters_are_put_back_together() {
        assert_eq!(draw(&[(0.0, 0.0, "\u{fb01}n f¨"), (20.0, 0.0, "ur")]), "fin für");
        assert_eq!(draw(&[(0.0, 0.0, "120 םולש")]), "שלום 120");
    }
}
