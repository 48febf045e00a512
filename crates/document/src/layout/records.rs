//! From the printed lines of a table to its rows, whose cells may wrap.

use super::{
    Area, PlacedWord, Setting, order, rows,
    spans::{self, Reach},
};
use crate::{
    Line, Table, spelling,
    statistics::{quantile, share},
};

/// How many of a row's entries a line is compared with.
const RECENT: usize = 64;

const MAX_HEADER_ROWS: usize = 4;
const MAX_ROW_LINES: usize = 5;

/// One line of one cell.
pub(super) struct CellLine<'a> {
    pub column: usize,
    pub pieces: Vec<PlacedWord<'a>>,
    pub reach: Reach,
}

/// The entries of a printed line, or of a row.
pub(super) type TableRow<'a> = Vec<CellLine<'a>>;

/// A number, perhaps with its unit.
fn is_amount(words: &[PlacedWord]) -> bool {
    let is_value = |it: &PlacedWord| spelling::is_number(it.text()) && !it.text().ends_with(',');
    let is_unit = |it: &PlacedWord| it.text().chars().filter(|c| c.is_alphabetic()).count() <= 3;
    words.len() <= 3 && words.iter().any(is_value) && words.iter().all(is_unit)
}

/// An amount that would not name a column, as a year may.
pub(super) fn is_quantity(words: &[PlacedWord]) -> bool {
    is_amount(words) && !words.iter().any(|piece| spelling::is_year(piece.text()))
}

/// Whether it is a row of values, and not of names.
pub(super) fn has_values(record: &[CellLine]) -> bool {
    let is_value = |entry: &CellLine| is_quantity(&entry.pieces);
    share(record, is_value) > 0.2 || record.last().is_some_and(is_value)
}

impl<'a> CellLine<'a> {
    pub fn new(column: usize, pieces: &[PlacedWord<'a>]) -> Self {
        Self { column, pieces: pieces.to_vec(), reach: Reach::default() }
    }

    fn is_amount(&self) -> bool {
        is_amount(&self.pieces)
    }

    pub fn continues(&self) -> bool {
        self.pieces[0].text().starts_with(|c: char| c.is_lowercase() || c == '(' || c == '&')
    }

    pub fn area(&self) -> Area {
        rows::area(&self.pieces)
    }
}

pub(super) fn area(record: &[CellLine]) -> Area {
    Area::around(record.iter().map(CellLine::area)).unwrap_or_default()
}

/// The most amounts that stand under each other, if another column has several lines too. They are several
/// rows, though no rule parts them.
pub(super) fn stacked_amounts(cells: &[CellLine]) -> usize {
    let columns = || cells.chunk_by(|a, b| a.column == b.column);
    let amounts =
        columns().map(|lines| (lines.iter().filter(|it| it.is_amount()).count(), lines.len()));
    let amounts =
        amounts.filter(|(amounts, all)| amounts * 5 >= all * 4).map(|(amounts, _)| amounts);
    let most = amounts.max().unwrap_or(0);
    if columns().filter(|lines| lines.len() >= most.min(2)).count() > 1 { most } else { 0 }
}

/// Sorts entries into printed lines.
pub(super) fn lines(mut entries: Vec<CellLine>) -> Vec<TableRow> {
    entries.sort_by(|a, b| a.area().mid_y().total_cmp(&b.area().mid_y()));
    let mut lines: Vec<TableRow> = Vec::new();
    for entry in entries {
        let at = entry.area();
        match lines.last_mut().filter(|line| line[0].area().shared_height(at) > at.height() / 2.0) {
            Some(line) => line.push(entry),
            None => lines.push(vec![entry]),
        }
    }
    lines.iter_mut().for_each(|line| line.sort_by_key(|entry| entry.column));
    lines
}

/// Joins each printed line that goes on with a row's cells to that row.
pub(super) fn split<'a>(lines: Vec<TableRow<'a>>, setting: &Setting) -> Vec<TableRow<'a>> {
    let areas = Vec::from_iter(lines.iter().map(|line| area(line)));
    let size = quantile(lines.iter().map(|line| line[0].area().height()), 0.5).unwrap_or(0.0);
    let steps = Vec::from_iter(areas.array_windows().map(|[a, b]| (b.mid_y() - a.mid_y()) / size));
    let ruled =
        Vec::from_iter(areas.array_windows().map(|[a, b]| setting.rules.part_downward(*a, *b)));
    let are_ruled = ruled.iter().filter(|it| **it).count() >= 3.max(lines.len() / 4);
    // Rows are often set further apart than the lines of a cell.
    let is_full = |line: &TableRow| line.len() > 1 && line[0].column == 0;
    let row_steps =
        steps.iter().zip(&lines[1.min(lines.len())..]).filter(|(_, line)| is_full(line));
    let row_step = quantile(row_steps.map(|(step, _)| *step), 0.7).unwrap_or(0.0);
    let slack = if setting.is_rough { 0.22 } else { 0.15 };

    let trailing_from = first_of_trailing_amounts(&lines);
    let has_body = lines.iter().take(MAX_HEADER_ROWS + 2).any(|line| has_values(line));
    let mut records: Vec<TableRow> = Vec::new();
    for (at, mut line) in lines.into_iter().enumerate() {
        let is_first = records.len() == 1;
        let goes_on = |record: &TableRow| {
            let step = steps[at - 1];
            let spacing = match step {
                _ if ruled[at - 1] => Spacing::Apart,
                ..0.75 => Spacing::Overlapping,
                ..1.6 if are_ruled || step < (row_step - slack).min(1.5) => Spacing::Tight,
                _ if step < row_step.max(1.3) + slack => Spacing::Even,
                _ => Spacing::Apart,
            };
            if trailing_from.is_some_and(|first| at >= first) && !ruled[at - 1] {
                let is_open = starts_with_key(record) || record[0].column > 0;
                return is_open
                    && !repeats_amount(record, &line)
                    && !ends_in_amount(record)
                    && !starts_with_key(&line)
                    && step < 2.0
                    && trailing_from != Some(at);
            }
            let is_header = is_first && has_body && !matches!(spacing, Spacing::Apart);
            (is_header && wraps_header(record, &line))
                || continues(
                    &record[record.len().saturating_sub(RECENT)..],
                    &line,
                    spacing,
                    is_first,
                )
        };
        match records.last_mut().filter(|record| goes_on(record)) {
            Some(record) => record.append(&mut line),
            None => records.push(line),
        }
    }
    records
}

/// The first line of the body, if the rows have their amounts on their last lines, as some banks'
/// statements do.
fn first_of_trailing_amounts(lines: &[TableRow]) -> Option<usize> {
    let keyed = Vec::from_iter((0..lines.len()).filter(|at| starts_with_key(&lines[*at])));
    let is_unpaid = |at: &usize| {
        let paid = lines[*at..].iter().take(MAX_ROW_LINES).position(|line| ends_in_amount(line));
        paid.is_some_and(|down| down > 0 && lines[*at + down][0].column > 0)
    };
    (keyed.len() > 2 && share(&keyed, is_unpaid) > 0.5).then(|| keyed[0])
}

/// Whether a line starts with a date or a row's number.
fn starts_with_key(line: &[CellLine]) -> bool {
    line.len() > 1 && line[0].column == 0 && line[0].is_amount()
}

fn ends_in_amount(line: &[CellLine]) -> bool {
    line.last().is_some_and(|last| last.column > 1 && is_quantity(&last.pieces))
}

/// How a line is set below the one before, next to how the table's rows are.
enum Spacing {
    /// As cells that are centred on a taller one.
    Overlapping,
    Tight,
    Even,
    Apart,
}

/// Whether a line goes on with the columns' names. A name over several columns is a row of its own.
fn wraps_header(header: &[CellLine], line: &[CellLine]) -> bool {
    let names_one = |name: &CellLine| {
        let at = name.area();
        let mut below = line.iter().map(CellLine::area).filter(|it| it.shared_width(at) > 0.0);
        let is_flush = |it: Area| {
            let offsets = [it.left - at.left, it.mid_x() - at.mid_x(), it.right - at.right];
            offsets.iter().any(|offset| offset.abs() < at.height() / 2.0)
        };
        below.next().is_none_or(is_flush) && below.next().is_none()
    };
    // One name alone, for which the header had room, is that of a section.
    let had_room = |[name, next]: &[CellLine; 2]| {
        let (at, more) = (name.area(), line[0].area());
        name.column == line[0].column
            && at.right + more.width() + 4.0 * at.height() < next.area().left
            && (at.left - more.left).abs() < at.height() / 2.0
    };
    let is_section =
        line.len() == 1 && !line[0].continues() && header.array_windows().any(had_room);
    !has_values(header)
        && !is_section
        && !has_values(line)
        && line.iter().any(|entry| entry.column > 0)
        && (header.len() * 2 >= line.len())
        && header.iter().all(names_one)
}

/// Whether a line has an amount in a column in which its row has one already.
fn repeats_amount(row: &[CellLine], line: &[CellLine]) -> bool {
    let above = |entry: &CellLine| row.iter().rfind(|it| it.column == entry.column);
    let is_value = |it: &CellLine| {
        it.is_amount() || matches!(&it.pieces[..], [word] if spelling::is_placeholder(word.text()))
    };
    line.iter().any(|it| is_value(it) && above(it).is_some_and(is_value))
}

fn continues(row: &[CellLine], line: &[CellLine], spacing: Spacing, is_first_row: bool) -> bool {
    let above = |entry: &CellLine| row.iter().rfind(|it| it.column == entry.column);
    if repeats_amount(row, line) {
        return false;
    }
    let has_amount = line.iter().any(CellLine::is_amount);
    // A credit and a debit have no column in common but that of their words.
    let has_words_above = |it: &CellLine| !it.is_amount() && above(it).is_some();
    let has_late_amount = |it: &CellLine| it.column > 1 && is_quantity(&it.pieces);
    if ends_in_amount(line)
        && row.iter().any(has_late_amount)
        && line.iter().any(has_words_above)
        && !matches!(spacing, Spacing::Overlapping)
    {
        return false;
    }
    let refills_first = line[0].column == 0 && above(&line[0]).is_some();
    match spacing {
        Spacing::Overlapping => true,
        Spacing::Tight => {
            let is_under_header = is_first_row && has_values(line) && !has_values(row);
            let is_under_groups = is_first_row && row.len() < line.len();
            row.len() == 1 || !(is_under_header || is_under_groups || (has_amount && refills_first))
        }
        Spacing::Even if row.len() == 1 && refills_first => line[0].continues(),
        Spacing::Even
            if is_first_row
                && line.len() == 1
                && !has_values(row)
                && !line[0].continues()
                && row.len() > 2 =>
        {
            false
        }
        Spacing::Even => {
            let is_partial = !refills_first || (line.len() < row.len() && line[0].continues());
            is_partial && !has_amount && line.iter().all(|entry| above(entry).is_some())
        }
        Spacing::Apart => false,
    }
}

/// The table of these rows, without its empty columns, if two rows and two columns are left.
pub(super) fn table(
    mut records: Vec<TableRow>,
    columns: usize,
    setting: &Setting,
) -> Option<Table> {
    let mut is_used = vec![false; columns];
    records.iter().flatten().for_each(|entry| is_used[entry.column] = true);
    let used = Vec::from_iter((0..columns).filter(|column| is_used[*column]));
    if records.len() < 2 || used.len() < 2 {
        return None;
    }
    for CellLine { column, reach, .. } in records.iter_mut().flatten() {
        let end = used.partition_point(|it| *it <= *column + reach.more_columns);
        *column = used.partition_point(|it| it < column);
        reach.more_columns = end - *column - 1;
    }
    let header_rows = header_rows(&records, used.len());
    spans::widen_group_names(&mut records, header_rows, used.len());
    let row = |record: &TableRow| {
        let mut cells = vec![Vec::new(); used.len()];
        for entry in record {
            let mut words = order::words(&entry.pieces, setting);
            words[0].spaces = 0;
            cells[entry.column].push(Line { words });
        }
        cells
    };
    Some(Table { header_rows, rows: records.iter().map(row).collect(), spans: spans::of(&records) })
}

/// The rows without amounts that come before those with them, or else a row that looks like names.
fn header_rows(records: &[TableRow], columns: usize) -> usize {
    let is_bold =
        |record: &TableRow| share(record.iter().flat_map(|it| &it.pieces), |it| it.word.bold) > 0.7;
    let is_caption = |record: &TableRow| record.iter().all(|entry| entry.column == 0);
    match records.iter().position(|record| has_values(record)) {
        Some(0) => usize::from(is_bold(&records[0]) && !is_bold(&records[1])),
        Some(first) if first <= MAX_HEADER_ROWS && (columns > 2 || first == 1) => {
            1 + records[1..first].iter().take_while(|it| !is_caption(it)).count()
        }
        _ => usize::from(columns > 2 || is_bold(&records[0])),
    }
}
