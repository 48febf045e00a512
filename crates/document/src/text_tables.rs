//! The tables of plain text: delimited, in Markdown, or lined up with spaces.

use std::ops::Range;

use crate::{Bounds, Cell, Delimited, Table, layout, statistics::share};

/// A table in text that has no geometry.
#[derive(Clone, Debug, Default)]
pub struct TextTable {
    /// How many of the first rows name the columns. The rule under a Markdown header is one.
    pub header_rows: usize,
    /// From the top.
    pub rows: Vec<TextTableRow>,
    /// Where its columns lie, in characters, if they are lined up.
    pub(crate) columns: Vec<Bounds>,
}

/// One row of a [`TextTable`].
#[derive(Clone, Debug)]
pub struct TextTableRow {
    /// From 0.
    pub lines: Range<usize>,
    /// The lines of each, from the row's first.
    pub cells: Vec<String>,
}

impl TextTable {
    /// Those of a text, in the order of their first lines.
    pub fn all(text: &str) -> Vec<Self> {
        let mut lines = Vec::from_iter(text.lines());
        let (mut tables, mut start) = (Vec::new(), 0);
        for length in paragraph_lengths(&lines) {
            let own = &mut lines[start..start + length];
            let first = own.iter().position(|line| line.contains([',', '|', ';', '\t']));
            // A title may stand right above the header, and hold a comma.
            let mut found = first.into_iter().flat_map(|it| it..own.len().min(it + 3));
            let above = tables
                .last()
                .filter(|it: &&Self| it.rows.last().is_some_and(|row| row.lines.end + 2 >= start))
                .map(Self::width);
            if let Some((first, table)) =
                found.find_map(|it| Some((it, Self::delimited(&own[it..], start + it, above)?)))
            {
                tables.extend(table.split_at_headers());
                own[first..].fill("");
            }
            start += length;
        }
        tables.extend(layout::fixed_pitch_tables(&lines).iter().map(Self::lined_up));
        tables.sort_by_key(|table| table.rows.first().map(|row| row.lines.start));
        tables
    }

    /// How many columns it has.
    pub fn width(&self) -> usize {
        self.rows.first().map_or(0, |row| row.cells.len())
    }

    /// The table that these lines are, if most have as many cells and they are no prose. One line
    /// will do if it is as wide as the table `above`.
    fn delimited(lines: &[&str], first_line: usize, above: Option<usize>) -> Option<Self> {
        // An escaped bar must outlast the split, so it stands in as a character that no text has.
        let text = lines.join("\n").replace("\\|", "\0");
        let (delimited, cell) =
            (Delimited::new(&text), |it: &str| it.replace('\0', "|").replace("<br>", " "));
        let rows = delimited.records().map(|(lines, cells)| TextTableRow {
            lines: first_line + lines.start..first_line + lines.end,
            cells: cells.iter().map(cell).collect(),
        });
        let mut table = Self { rows: rows.collect(), ..Self::default() };
        let (width, has_bars) = (table.width(), delimited.delimiter() == '|');
        let even = table.rows.iter().filter(|row| row.cells.len() == width).count();
        // Prose has a space after its commas, and lined-up text has wide gaps.
        let is_prose = |TextTableRow { cells, .. }: &TextTableRow| {
            cells.iter().any(|cell| cell.trim().contains("  "))
                || (cells.iter().skip(1).all(|it| it.starts_with(' ')) && (width < 3 || even < 3))
        };
        let is_indented =
            delimited.delimiter() == '\t' && table.rows.iter().all(|it| it.cells[0].is_empty());
        let is_table = width > 1
            && (even > 1 || above == Some(width))
            && even * 5 >= table.rows.len() * 4
            && !is_indented
            && (has_bars || share(&table.rows, is_prose) < 0.5);
        let is_rule = |row: &TextTableRow| {
            has_bars
                && row.cells.concat().contains('-')
                && row.cells.concat().chars().all(|c| "-:=+ ".contains(c))
        };
        table.header_rows = match table.rows.get(1).filter(|row| is_rule(row)) {
            Some(_) => 2,
            None => table
                .rows
                .first_chunk()
                .is_some_and(|[first, next]| first.is_header_of(next))
                .into(),
        };
        table
            .rows
            .iter_mut()
            .filter(|row| is_rule(row))
            .for_each(|row| row.cells.fill(String::new()));
        is_table.then_some(table)
    }

    /// An export may start another table right under the last row, with some of the same names.
    fn split_at_headers(mut self) -> Vec<Self> {
        let is_header = |at: &usize| {
            let (own, first) = (&self.rows[*at], &self.rows[0]);
            let repeats =
                |(own, name): (&String, &String)| own == name && name.contains(char::is_alphabetic);
            own.cells.iter().zip(&first.cells).any(repeats) && own.is_header_of(&self.rows[at + 1])
        };
        let is_headed = self.header_rows == 1;
        let starts = Vec::from_iter(
            (2..self.rows.len().saturating_sub(1)).filter(|at| is_headed && is_header(at)),
        );
        let mut tables = Vec::from_iter(starts.into_iter().rev().map(|at| Self {
            header_rows: 1,
            rows: self.rows.split_off(at),
            columns: Vec::new(),
        }));
        tables.push(self);
        tables
    }

    fn lined_up(table: &Table) -> Self {
        let around = |cells: &mut dyn Iterator<Item = &Cell>| {
            let words = cells.flatten().flat_map(|line| &line.words);
            Bounds::around(words.filter_map(|word| word.bounds)).unwrap_or_default()
        };
        let row = |row: &Vec<Cell>| {
            let Bounds { top, bottom, .. } = around(&mut row.iter());
            let text = |cell: &Cell| {
                let above = (around(&mut [cell].into_iter()).top - top).max(0.0);
                "\n".repeat(above as usize)
                    + &Vec::from_iter(cell.iter().map(ToString::to_string)).join("\n")
            };
            TextTableRow {
                lines: top as usize..bottom as usize,
                cells: row.iter().map(text).collect(),
            }
        };
        let full =
            || table.rows.iter().filter(|row| row.iter().filter(|it| !it.is_empty()).count() > 1);
        let columns = (0..table.rows[0].len()).map(|at| around(&mut full().map(|row| &row[at])));
        Self {
            header_rows: table.header_rows,
            rows: table.rows.iter().map(row).collect(),
            columns: columns.collect(),
        }
    }
}

impl TextTableRow {
    /// Whether it has names where the row below has figures, or no digits at all.
    fn is_header_of(&self, below: &Self) -> bool {
        let count = |cell: &str, is: fn(char) -> bool| cell.chars().filter(|c| is(*c)).count();
        let is_figure =
            |cell: &str| count(cell, char::is_numeric) > count(cell, char::is_alphabetic);
        let is_word =
            |cell: &str| count(cell, char::is_numeric) == 0 && count(cell, char::is_alphabetic) > 0;
        self.cells.iter().zip(&below.cells).any(|(own, other)| is_word(own) && is_figure(other))
            || self.cells.iter().all(|cell| count(cell, char::is_numeric) == 0)
    }
}

/// How many lines each paragraph has, and each stretch of blank ones.
fn paragraph_lengths(lines: &[&str]) -> Vec<usize> {
    lines.chunk_by(|a, b| a.trim().is_empty() == b.trim().is_empty()).map(<[_]>::len).collect()
}
