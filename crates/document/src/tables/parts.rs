//! A page as the tables that were found on it, and the lines between those.

use medialens_language::script::plain;

use super::{Entry, Place, Row, Sort, TextLine, Token, lines::in_plain_text};
use crate::{Block, Line, Page, Span, Table, TextTable, printed::Conventions};

pub(super) enum Part {
    Table(Grid),
    /// With a cell for each run of words. If it may be a header, also with one for each word.
    Line(Row, Option<Row>),
}

/// A table as one page has it. Its rows are all as long.
pub(super) struct Grid {
    pub header_rows: usize,
    pub rows: Vec<Row>,
    pub spans: Vec<Span>,
}

/// In reading order, without the page's furniture.
pub(super) fn of(page: &Page, index: usize, conventions: &Conventions) -> Vec<Part> {
    let line = |line: &Line, number| {
        let line = TextLine::new(Token::all(line, number, page), index, conventions)?;
        let mut row = Row::new(line.runs.iter().map(|run| line.entry(run)).collect());
        row.cells.iter_mut().flatten().for_each(|it| it.at = it.at.filter(|_| !page.is_authored));
        let may_be_header =
            line.runs.len() > 1 && row.entries().all(|it| it.number.is_none() && it.at.is_some());
        let words = || Row::new(line.whole().map(|at| line.entry(&(at..at + 1))).collect());
        Some(Part::Line(Row { is_inside: false, ..row }, may_be_header.then(words)))
    };
    let is_plain = page.size.is_none() && !page.is_authored;
    let in_text = if is_plain { TextTable::all(&page.indented_text()) } else { Vec::new() };
    let (mut in_text, mut parts, mut taken) = (in_text.iter().peekable(), Vec::new(), 0);
    for (first, block) in page.numbered_blocks() {
        match block {
            Block::Furniture(_) => {}
            Block::Table(table) => {
                parts.push(Part::Table(grid(table, first, page, index, conventions)))
            }
            _ => {
                for (printed, number) in block.lines().iter().zip(first..) {
                    while let Some(table) =
                        in_text.next_if(|it| it.rows[0].lines.start < number as usize)
                    {
                        taken = taken.max(table.rows[table.rows.len() - 1].lines.end);
                        parts.push(Part::Table(text_grid(table, index, conventions)));
                    }
                    parts.extend(
                        printed
                            .parts
                            .iter()
                            .filter(|_| number as usize > taken)
                            .filter_map(|it| line(it, number)),
                    );
                }
            }
        }
    }
    parts
}

fn grid(
    table: &Table,
    mut line: u32,
    page: &Page,
    index: usize,
    conventions: &Conventions,
) -> Grid {
    let mut rows = Vec::new();
    for row in &table.rows {
        let entry = |cell: &Vec<Line>| {
            let lines =
                Vec::from_iter(cell.iter().zip(line..).map(|(it, at)| Token::all(it, at, page)));
            let entry =
                Entry::of(&Vec::from_iter(lines.iter().map(Vec::as_slice)), index, conventions)?;
            Some(Entry { at: entry.at.filter(|_| page.size.is_some()), ..entry })
        };
        let mut cells = Vec::from_iter(row.iter().map(entry));
        cells.resize(table.rows[0].len(), None);
        rows.push(Row::new(cells));
        line += row.iter().map(Vec::len).max().unwrap_or(0) as u32;
    }
    // A name that spans rows is that of each. A figure would be added up twice.
    for Span { rows: covered, columns } in
        table.spans.iter().filter(|it| it.rows.start >= table.header_rows)
    {
        let Some([first, others @ ..]) = rows.get_mut(covered.clone()) else { continue };
        let Some(name) =
            first.get(columns.start).filter(|it| it.sort != Sort::Number || columns.start == 0)
        else {
            continue;
        };
        others.iter_mut().for_each(|row| row.cells[columns.start] = Some(name.clone()));
    }
    Grid { header_rows: table.header_rows, rows, spans: table.spans.clone() }
}

fn text_grid(table: &TextTable, page_index: usize, conventions: &Conventions) -> Grid {
    let width =
        table.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0).min(2 * table.width());
    let row = |row: &crate::TextTableRow| {
        let entry = |column: usize| {
            let text = row.cells.get(column).filter(|text| !text.trim().is_empty())?;
            let above = text.len() - text.trim_start_matches('\n').len();
            let line = (row.lines.start + above + 1) as u32;
            let at = table.columns.get(column).map(|it| {
                in_plain_text(*it, line)
                    .with(in_plain_text(*it, line + text.trim().matches('\n').count() as u32))
            });
            let (text, place) =
                (plain(text.trim().trim_matches('*')), Place { page_index, line, bounds: None });
            Some(Entry { at, ..Entry::new(&text, place, conventions) })
        };
        Row::new((0..width).map(entry).collect())
    };
    Grid {
        header_rows: table.header_rows,
        rows: table.rows.iter().map(row).collect(),
        spans: Vec::new(),
    }
}
