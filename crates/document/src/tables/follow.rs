//! Follows a table past what interrupts it: the end of a page, a blank row, a note or a subtotal.

use super::{
    Head, LogicalTable, Row, RowKind, Sort,
    headers::{self, Section},
    loose_header::LooseHeader,
    parts::Part,
    pattern::{self, Pattern},
};
use crate::{printed::Conventions, statistics::share};

/// A table may go on after so many others, such as a letterhead and a summary on the next page.
const LOOK_BACK: usize = 8;
/// After so many lines without an item, no more are taken for its notes and sums.
const MAX_BARREN: usize = 16;
/// A caption is among so many lines above its table, and has at most so many words.
const CAPTION_LINES: usize = 3;
const CAPTION_WORDS: usize = 10;
/// The most heights between it and the first row.
const CAPTION_GAP: f32 = 10.0;

struct Open {
    table: LogicalTable,
    pattern: Pattern,
    /// How many rows it has been given since its last item.
    barren: usize,
    /// The page of its last item.
    page: usize,
}

#[derive(Default)]
struct Follower {
    tables: Vec<Open>,
    /// The table that the lines which come now are under.
    current: Option<usize>,
    /// The last lines that were no items, from the top.
    above: Vec<Row>,
    /// The last line that may be a header, with those above it.
    header: Option<(LooseHeader, Vec<Row>)>,
}

pub(super) fn tables(
    parts: impl Iterator<Item = Part>,
    conventions: &Conventions,
) -> Vec<LogicalTable> {
    let mut follower = Follower::default();
    for part in parts {
        match part {
            Part::Line(row, words) => follower.add_line(row, words, conventions),
            Part::Table(grid) => {
                let known = follower
                    .tables
                    .iter()
                    .rev()
                    .take(LOOK_BACK)
                    .max_by_key(|it| it.table.rows.len());
                let known = known.map_or(&[][..], |open| &open.table.heads);
                for section in headers::split(grid, known, conventions) {
                    follower.add_section(section, conventions);
                }
            }
        }
    }
    follower.tables.into_iter().map(|open| open.table).collect()
}

impl Follower {
    fn add_line(&mut self, row: Row, words: Option<Row>, conventions: &Conventions) {
        let rows = std::slice::from_ref(&row);
        if row.cells.len() > 1 && (self.take_loose_header(rows, conventions) || self.go_on(rows)) {
            return;
        }
        self.header.take_if(|(header, _)| !header.pass(&row));
        if let Some(words) = words
            .filter(|_| self.header.as_ref().is_none_or(|(it, _)| it.width() <= row.cells.len()))
        {
            self.header = Some((LooseHeader::new(row.clone(), words), self.above.clone()));
        }
        self.add_notes(rows);
    }

    /// Starts a table of some rows, or goes on with one, if a line above them is their header.
    fn take_loose_header(&mut self, rows: &[Row], conventions: &Conventions) -> bool {
        let Some((heads, rows)) =
            self.header.as_ref().and_then(|(it, _)| it.over(rows, conventions))
        else {
            return false;
        };
        self.above = self.header.take().map(|(_, above)| above).unwrap_or_default();
        match self.with_heads(&heads) {
            Some(at) => self.repeat_header(at, &heads, rows),
            None => self.open(heads, rows),
        }
        true
    }

    fn with_heads(&self, heads: &[Head]) -> Option<usize> {
        self.recent().find(|at| headers::repeat(heads, &self.tables[*at].table.heads))
    }

    fn add_section(
        &mut self,
        Section { heads, header, mut rows }: Section,
        conventions: &Conventions,
    ) {
        rows.retain(|row| row.entries().next().is_some());
        let is_line = |row: &&Row| row.entries().count() == 1 && row.words().len() > 1;
        let titles = rows.iter().rev().take(CAPTION_LINES).take_while(is_line).count();
        let last = rows[rows.len() - titles..].to_vec();
        // The layout may have taken a header for the last row of what is above it.
        let heads_below = rows.last().filter(|row| {
            row.entries().count() > 2
                && row.entries().all(|it| it.sort == Sort::Words && it.at.is_some())
        });
        let heads_below =
            heads_below.map(|row| Row::new(row.entries().cloned().map(Some).collect()));
        match (self.with_heads(&heads), header) {
            (Some(at), _) => self.repeat_header(at, &heads, rows),
            (None, Some(header)) if rows.is_empty() => return self.add_notes(&[header]),
            (None, Some(header))
                if self.is_more_words(&header)
                    && self.go_on(&[std::slice::from_ref(&header), &rows].concat()) => {}
            (None, Some(_)) => {
                // Its own sums may stand under heads.
                if rows.len() < CAPTION_WORDS && rows.iter().all(|row| row.entries().count() <= 2) {
                    self.add_outside(&rows);
                }
                self.open(heads, rows);
            }
            (None, None) if titles == rows.len() => return self.add_notes(&rows),
            (None, None) if self.take_loose_header(&rows, conventions) || self.go_on(&rows) => {}
            (None, None) => {
                self.add_outside(&rows);
                let current = self.current;
                self.open(vec![Head::default(); rows[0].cells.len()], rows);
                self.current = current.filter(|at| self.tables[*at].is_near()).or(self.current);
            }
        }
        self.above = last;
        self.header = heads_below.map(|row| (LooseHeader::new(row.clone(), row), Vec::new()));
    }

    fn recent(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.tables.len()).rev().take(LOOK_BACK)
    }

    fn open(&mut self, heads: Vec<Head>, rows: Vec<Row>) {
        let page = rows.last().map_or(0, Row::page);
        let rows = self.caption(heads.len(), &rows).into_iter().chain(rows).collect();
        let table = LogicalTable { heads, rows, is_inferred: false };
        self.current = Some(self.tables.len());
        self.tables.push(Open { pattern: Pattern::of(&table), table, barren: 0, page });
    }

    fn repeat_header(&mut self, at: usize, heads: &[Head], mut rows: Vec<Row>) {
        let width = self.tables[at].table.heads.len();
        let caption = self.caption(width, &rows);
        let open = &mut self.tables[at];
        // On another page, two columns may have run together.
        let is_fused = heads.len() != width;
        for row in rows.iter_mut().filter(|_| is_fused) {
            row.cells = open.pattern.place(row).0.cells;
        }
        let is_new_page = rows.first().is_some_and(|row| row.page() > open.page);
        open.drop_page_break(is_new_page);
        // What stands above it on a new page may be the letterhead again.
        let is_new = |caption: &Row| !is_new_page || open.is_closed() || caption.is_bold();
        let caption = caption.filter(is_new);
        let heads = Vec::from_iter(heads.iter().map(|head| head.at));
        open.extend(caption.into_iter().chain(rows.iter().cloned()));
        if !is_fused {
            open.pattern.move_to(&heads, &Vec::from_iter(rows.iter().take(pattern::SAMPLE)));
        }
        self.current = Some(at);
    }

    /// The nearest short line above a table that starts now, as a row of so many cells.
    fn caption(&mut self, width: usize, rows: &[Row]) -> Option<Row> {
        let mut above = std::mem::take(&mut self.above).into_iter().rev();
        let is_short = |row: &Row| {
            (1..=CAPTION_WORDS).contains(&row.words().split_whitespace().count())
                && row.entries().count() <= 2
        };
        let is_above = |row: &Row| {
            rows.first()
                .and_then(|it| it.gap_below(row))
                .is_none_or(|gap| (0.0..CAPTION_GAP).contains(&gap))
        };
        let row = above.find(|row| is_short(row) && is_above(row))?;
        let mut cells = vec![None; width];
        cells[0] = row.entries().find(|entry| entry.sort == Sort::Words).cloned();
        Some(Row { kind: RowKind::Section, cells, is_inside: false })
    }

    /// Whether the first row of a table of words only goes on with the table before it.
    fn is_more_words(&self, row: &Row) -> bool {
        self.current.map(|at| &self.tables[at]).is_some_and(|open| {
            let (placed, is_flush) = open.pattern.place(row);
            let is_alike = row.cells.len() == placed.cells.len() && is_flush && row.at().is_some();
            let is_next =
                open.barren == 0 || (row.page() == open.page + 1 && open.barren <= CAPTION_LINES);
            is_next && is_alike && !row.is_bold() && open.pattern.is_full(&placed)
        })
    }

    /// Adds rows to the latest table whose items they are like, if there is one.
    fn go_on(&mut self, rows: &[Row]) -> bool {
        let is_eligible = |at: &usize| {
            Some(*at) == self.current
                || self.tables[*at].page < rows[0].page()
                || self.tables[*at].pattern.usual > 2
        };
        let mut tables = self.current.into_iter().chain(self.recent()).filter(is_eligible);
        let Some((at, placed)) = tables.find_map(|at| Some((at, self.tables[at].fitted(rows)?)))
        else {
            return false;
        };
        let open = &mut self.tables[at];
        open.drop_page_break(rows[0].page() > open.page);
        open.extend(placed);
        (self.current, self.above, self.header) = (Some(at), Vec::new(), None);
        true
    }

    fn add_notes(&mut self, rows: &[Row]) {
        self.add_outside(rows);
        self.above.extend(rows.iter().cloned());
        self.above.drain(..self.above.len().saturating_sub(CAPTION_LINES));
    }

    /// Gives the current table what may be its notes or its sums.
    fn add_outside(&mut self, rows: &[Row]) {
        let Some(open) = self.current.map(|at| &mut self.tables[at]) else { return };
        for row in rows {
            if open.is_near() && row.page() <= open.page + 1 {
                open.table.rows.push(open.pattern.place(row).0);
            }
            open.barren += 1;
        }
    }
}

impl Open {
    fn is_near(&self) -> bool {
        self.barren < MAX_BARREN
    }

    /// Whether its last row has fewer values than an item, as a sum has.
    fn is_closed(&self) -> bool {
        let last = self.table.rows.iter().rfind(|row| self.pattern.has_measure(row));
        last.is_some_and(|row| !self.pattern.is_full(row))
    }

    /// Some rows in its columns, if they are more of its items.
    fn fitted(&self, rows: &[Row]) -> Option<Vec<Row>> {
        let (pattern, is_new_page) = (&self.pattern, rows[0].page() > self.page);
        let is_alone = !rows[0].is_inside;
        // A name and an amount are like too much else.
        let is_close = match pattern.usual {
            0 => {
                self.barren <= CAPTION_LINES
                    && (!is_alone || pattern.sorts.len() > 2)
                    && (is_new_page || self.barren == 0)
            }
            1 => self.barren <= if is_new_page { MAX_BARREN } else { CAPTION_LINES },
            _ => is_new_page || self.is_near(),
        };
        let fits = |placed: &[(Row, bool)]| {
            let valued =
                || placed.iter().filter(|(row, _)| pattern.usual == 0 || pattern.values(row) > 0);
            let full = share(valued(), |(row, is_flush)| *is_flush && pattern.is_full(row));
            // Cells that are given show their table by their number.
            let is_given = rows[0].at().is_none()
                && rows[0].cells.len() == pattern.sorts.len()
                && !is_alone
                && self.barren <= 1;
            (is_given || full >= if pattern.usual > 1 { 0.2 } else { 0.7 })
                && share(valued(), |(row, _)| pattern.misfits(row) > 0) < 0.4
        };
        let sample = &rows[..rows.len().min(pattern::SAMPLE)];
        let is_placed =
            is_close && fits(&Vec::from_iter(sample.iter().map(|row| pattern.place(row))));
        // The next page of a scan, or of a book, has its columns elsewhere.
        let is_shifted = || {
            is_close
                && is_new_page
                && !is_alone
                && pattern.usual > 1
                && rows[0].cells.len() == pattern.sorts.len()
                && fits(&Vec::from_iter(sample.iter().map(|row| (row.clone(), true))))
        };
        let placed =
            rows.iter().map(|row| if is_placed { pattern.place(row).0 } else { row.clone() });
        (is_placed || is_shifted())
            .then(|| placed.map(|row| Row { is_inside: true, ..row }).collect())
    }

    /// Forgets the footer and the letterhead that stood between two pages of it.
    fn drop_page_break(&mut self, is_new_page: bool) {
        let last = self.table.rows.iter().rposition(|row| row.is_inside).map_or(0, |at| at + 1);
        let mut outside = self.table.rows.split_off(last);
        outside.retain(|row| {
            !is_new_page || (self.pattern.has_measure(row) && row.page() == self.page)
        });
        self.table.rows.append(&mut outside);
    }

    fn extend(&mut self, rows: impl IntoIterator<Item = Row>) {
        let is_young = self.table.rows.len() < pattern::SAMPLE;
        self.table.rows.extend(rows);
        (self.barren, self.page) = (0, self.table.rows.last().map_or(self.page, Row::page));
        if is_young {
            self.pattern = Pattern::of(&self.table);
        }
    }
}
