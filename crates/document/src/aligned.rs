//! A page as plain text that keeps its layout.

use std::iter;

use crate::{Block, Bounds, Line, Page, Table};

/// One longer cell would otherwise pad all the rows of a table.
const MAX_WIDTH: usize = 200;

impl Page {
    /// All its lines, with a blank one where blocks stand apart and with tables' columns aligned,
    /// so that an empty cell shows.
    pub fn aligned_text(&self) -> String {
        if self.size.is_none() && !self.is_authored {
            return self.markdown().trim_end().into();
        }
        let (mut text, mut above) = (self.name.clone().unwrap_or_default(), None::<Bounds>);
        for block in &self.blocks {
            let lines = block.lines();
            let mut boxes =
                lines.iter().map(|it| Bounds::around(it.words().filter_map(|it| it.1.bounds)));
            let (first, last) = (boxes.next().flatten(), boxes.next_back().flatten());
            let is_next_line = |(a, b): (Bounds, Bounds)| {
                (0.0..1.75 * b.height()).contains(&(b.bottom - a.bottom))
            };
            if !text.is_empty() {
                text += if above.zip(first).is_some_and(is_next_line) { "\n" } else { "\n\n" };
            }
            above = last.or(first);
            let lines = match block {
                Block::Table(table) => aligned(table),
                Block::Code(lines) => lines.iter().map(indented).collect(),
                _ => lines.iter().map(ToString::to_string).collect(),
            };
            text += &lines.join("\n");
        }
        text
    }
}

fn indented(line: &Line) -> String {
    " ".repeat(line.words.first().map_or(0, |word| word.spaces.into())) + &line.to_string()
}

fn aligned(table: &Table) -> Vec<String> {
    let mut widths = vec![0; table.rows.first().map_or(0, Vec::len)];
    for (column, cell) in table.rows.iter().flat_map(|row| row.iter().enumerate()) {
        let longest = cell.iter().map(|line| line.to_string().chars().count()).max();
        if let Some(width) = widths.get_mut(column) {
            *width = longest.unwrap_or(0).clamp(*width, MAX_WIDTH);
        }
    }
    let line = |row: &[Vec<Line>], at: usize| {
        let cell = |(cell, width): (&Vec<Line>, &usize)| {
            let text = cell.get(at).map_or(String::new(), Line::to_string);
            let padding = width.saturating_sub(text.chars().count()) + 2;
            text + &" ".repeat(padding)
        };
        String::from_iter(iter::zip(row, &widths).map(cell)).trim_end().to_owned()
    };
    let depth = |row: &[Vec<Line>]| row.iter().map(Vec::len).max().unwrap_or(0);
    table.rows.iter().flat_map(|row| (0..depth(row)).map(|at| line(row, at))).collect()
}
