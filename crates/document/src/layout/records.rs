//! From the printed lines of a table to its rows, whose cells may wrap.

use super::{Area, Piece, Setting, order, quantile, rows, share};
use crate::{Line, Table, spelling};

/// One line of one cell.
pub(super) struct Entry<'a> {
    pub column: usize,
    pub pieces: Vec<Piece<'a>>,
}

/// The entries of a printed line, or of a row.
pub(super) type Record<'a> = Vec<Entry<'a>>;

impl Entry<'_> {
    /// A number, perhaps with its unit.
    pub fn is_amount(&self) -> bool {
        let is_value = |it: &Piece| spelling::is_number(it.text()) && !it.text().ends_with(',');
        let is_unit =
            |piece: &Piece| piece.text().chars().filter(|c| c.is_alphabetic()).count() <= 3;
        self.pieces.len() <= 3
            && self.pieces.iter().any(is_value)
            && self.pieces.iter().all(is_unit)
    }

    fn is_year(&self) -> bool {
        self.pieces.iter().any(|piece| spelling::is_year(piece.text()))
    }

    fn continues(&self) -> bool {
        self.pieces[0].text().starts_with(|c: char| c.is_lowercase() || c == '(' || c == '&')
    }

    fn area(&self) -> Area {
        rows::area(&self.pieces)
    }
}

fn area(record: &[Entry]) -> Area {
    Area::around(record.iter().map(Entry::area)).unwrap_or_default()
}

/// The most amounts that stand under each other, if another column is as long. They are several
/// rows, though no rule parts them.
pub(super) fn stacked_amounts(cells: &[Entry]) -> usize {
    let columns = || cells.chunk_by(|a, b| a.column == b.column);
    let amounts = columns().filter(|lines| lines.iter().all(Entry::is_amount)).map(<[_]>::len);
    let most = amounts.max().unwrap_or(0);
    if columns().filter(|lines| lines.len() >= most).count() > 1 { most } else { 0 }
}

/// Sorts entries into printed lines.
pub(super) fn lines(mut entries: Vec<Entry>) -> Vec<Record> {
    entries.sort_by(|a, b| a.area().mid_y().total_cmp(&b.area().mid_y()));
    let mut lines: Vec<Record> = Vec::new();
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
pub(super) fn split<'a>(lines: Vec<Record<'a>>, setting: &Setting) -> Vec<Record<'a>> {
    let areas = Vec::from_iter(lines.iter().map(|line| area(line)));
    let size = quantile(lines.iter().map(|line| line[0].area().height()), 0.5).unwrap_or(0.0);
    let steps = Vec::from_iter(areas.array_windows().map(|[a, b]| (b.mid_y() - a.mid_y()) / size));
    let ruled =
        Vec::from_iter(areas.array_windows().map(|[a, b]| setting.rules.part_downward(*a, *b)));
    let are_ruled = ruled.iter().filter(|it| **it).count() >= 3.max(lines.len() / 4);
    // Rows are often set further apart than the lines of a cell.
    let is_full = |line: &Record| line.len() > 1 && line[0].column == 0;
    let row_steps =
        steps.iter().zip(&lines[1.min(lines.len())..]).filter(|(_, line)| is_full(line));
    let row_step = quantile(row_steps.map(|(step, _)| *step), 0.7).unwrap_or(0.0);
    let slack = if setting.is_rough { 0.22 } else { 0.15 };

    let mut records: Vec<Record> = Vec::new();
    for (at, mut line) in lines.into_iter().enumerate() {
        let is_header = records.len() == 1;
        let goes_on = |record: &Record| {
            let step = steps[at - 1];
            let recent = &record[record.len().saturating_sub(64)..];
            let above = |entry: &Entry| recent.iter().rfind(|it| it.column == entry.column);
            let stacks = |it: &Entry| it.is_amount() && above(it).is_some_and(Entry::is_amount);
            let is_tight = step < row_step - slack && step < 1.5;
            let has_amount = line.iter().any(Entry::is_amount);
            let fills_first = line[0].column == 0 && above(&line[0]).is_some();
            let is_words_only = !has_amount && line.iter().all(|entry| above(entry).is_some());
            let spans = is_header && record.len() < line.len() && record.len() > 1;
            if ruled[at - 1] || line.iter().any(stacks) {
                return false;
            }
            step < 0.75
                || (!spans
                    && (is_tight || (are_ruled && step < 1.6))
                    && !(has_amount && fills_first && record.len() > 1))
                || (step < row_step.max(1.3) + slack
                    && ((is_words_only
                        && (!fills_first || (line.len() < record.len() && line[0].continues())))
                        || (record.len() == 1 && fills_first && line[0].continues())))
        };
        match records.last_mut().filter(|record| goes_on(record)) {
            Some(record) => record.append(&mut line),
            None => records.push(line),
        }
    }
    records
}

/// The table of these rows, without its empty columns, if two rows and two columns are left.
pub(super) fn table(records: Vec<Record>, columns: usize, setting: &Setting) -> Option<Table> {
    let mut is_used = vec![false; columns];
    records.iter().flatten().for_each(|entry| is_used[entry.column] = true);
    let row = |record: &Record| {
        let mut cells = vec![Vec::new(); columns];
        for entry in record {
            let mut words = order::words(&entry.pieces, setting);
            words[0].spaces = 0;
            cells[entry.column].push(Line { words });
        }
        cells.into_iter().zip(&is_used).filter_map(|(cell, used)| used.then_some(cell)).collect()
    };
    let rows: Vec<Vec<_>> = records.iter().map(row).collect();
    (rows.len() > 1 && rows[0].len() > 1)
        .then(|| Table { header_rows: header_rows(&records, rows[0].len()), rows })
}

/// The rows without amounts that come before those with them, or else a row that looks like names.
fn header_rows(records: &[Record], columns: usize) -> usize {
    const MAX_ROWS: usize = 4;

    let has_amount = |record: &Record| {
        share(record, |it| it.is_amount() && !it.is_year()) > 0.2
            || record.last().is_some_and(|it| it.is_amount() && !it.is_year())
    };
    let is_bold =
        |record: &Record| share(record.iter().flat_map(|it| &it.pieces), |it| it.word.bold) > 0.7;
    let is_caption = |record: &Record| record.iter().all(|entry| entry.column == 0);
    match records.iter().position(has_amount) {
        Some(0) => usize::from(is_bold(&records[0]) && !is_bold(&records[1])),
        Some(first) if first <= MAX_ROWS && (columns > 2 || first == 1) => {
            1 + records[1..first].iter().take_while(|it| !is_caption(it)).count()
        }
        _ => usize::from(columns > 2 || is_bold(&records[0])),
    }
}
