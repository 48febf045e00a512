//! Reads the lines under a header as rows, and finds where the table ends.

use super::{
    content::{Sort, Summary, is_adjustment},
    heads::{HeadTest, HeaderRow},
    lines::PageLine,
    pattern::{Pattern, is_labelled},
    table::{self, ListTable},
    wrapping::{self, BodyLine, Placed},
};
use crate::{Place, view::Conventions, vocabulary::Meaning};

/// The most lines from which it is learnt what a table's rows are like.
const SAMPLE: usize = 40;
/// After a gap of so many heights, only a full row goes on with a table.
const BREAK: f32 = 3.2;
/// After so many lines on one page without a row, the table has ended.
const MAX_BARREN: usize = 24;
/// The most lines of a letterhead, above a table that goes on.
const LETTERHEAD: usize = 12;
/// After so many sums in a row, the table has ended, and only further sums are noted.
const LAST_SUMS: usize = 2;

/// The tables of a document, with a header or without.
pub(super) fn tables(
    lines: &[PageLine],
    names: HeadTest,
    conventions: &Conventions,
) -> Vec<ListTable> {
    let (mut tables, mut at) = (Vec::new(), 0);
    while at < lines.len() {
        let header = HeaderRow::at(lines, at, names).or_else(|| HeaderRow::implied(lines, at));
        let read = header.map(|header| BodyReader::new(lines, names, header, conventions).read());
        at += 1;
        if let Some((table, end)) = read.filter(|(table, _)| !table.rows.is_empty()) {
            tables.push(table);
            at = at.max(end);
        }
    }
    tables
}

struct BodyReader<'a> {
    lines: &'a [PageLine<'a>],
    names: HeadTest<'a>,
    conventions: &'a Conventions,
    header: HeaderRow,
    pattern: Pattern,
    table: ListTable,
    parts: Vec<BodyLine<'a>>,
    /// The line after the last row, or else after the header.
    end: usize,
    since: SinceLastRow,
}

/// What the lines since the last row were.
#[derive(Default)]
struct SinceLastRow {
    /// How many there were on this page.
    lines: usize,
    sums: usize,
    /// Whether something stood between that ends a table, unless a full row follows.
    is_broken: bool,
    /// Those that were nearly rows.
    doubtful: Vec<Place>,
}

impl<'a> BodyReader<'a> {
    fn new(
        lines: &'a [PageLine],
        names: HeadTest<'a>,
        header: HeaderRow,
        conventions: &'a Conventions,
    ) -> Self {
        let (end, since, parts) = (header.lines.end, SinceLastRow::default(), Vec::new());
        let pattern =
            Pattern::of(&header.heads, sample(&lines[end..], names), conventions.vocabulary());
        let heads = header.heads.iter().map(|head| head.text.clone()).collect();
        let page = lines[header.lines.start].page;
        let above = lines[..header.lines.start].last();
        let caption = above.filter(|it| it.runs.len() == 1 && it.page == page && !it.is_furniture);
        let caption = caption.map(|line| line.text(&line.all())).unwrap_or_default();
        let table = ListTable { heads, caption, ..ListTable::default() };
        Self { lines, names, conventions, header, pattern, table, parts, end, since }
    }

    /// The table, and the line after its last row.
    fn read(mut self) -> (ListTable, usize) {
        let mut at = self.end;
        while let Some(line) = self.lines.get(at) {
            let above = &self.lines[at.saturating_sub(1)];
            let pages_on = line.page - self.lines[self.end.saturating_sub(1)].page.min(line.page);
            self.since.is_broken |= self.has_rows() && line.pitch(above) > BREAK;
            self.since.lines = if line.page > above.page { 0 } else { self.since.lines + 1 };
            if self.since.lines > MAX_BARREN || pages_on > 1 {
                break;
            }
            let placed = self.pattern.place(line);
            let is_continued = pages_on == 1 && self.since.sums < LAST_SUMS;
            match HeaderRow::at(self.lines, at, self.names) {
                Some(header) if is_continued && header.is_same(&self.header) => {
                    (at, self.since) = (header.lines.end, SinceLastRow::default());
                    self.pattern.move_to(&header.heads, sample(&self.lines[at..], self.names));
                    self.parts.push(BodyLine::Break);
                }
                Some(header) if self.starts_other_table(&header, &placed, is_continued) => break,
                _ => {
                    at += 1;
                    self.take(placed, at);
                }
            }
        }
        self.table.rows = wrapping::rows(self.parts, &self.pattern.columns);
        (self.table, self.end)
    }

    fn has_rows(&self) -> bool {
        self.end > self.header.lines.end
    }

    /// Whether a line that reads as a header starts another table.
    fn starts_other_table(&self, header: &HeaderRow, placed: &Placed, is_continued: bool) -> bool {
        let is_set_off = self.since.is_broken || (self.pattern.usual > 0 && placed.line.is_bold());
        // A letterhead may look like a header too.
        let is_page_top = is_continued && self.since.lines < LETTERHEAD;
        header.is_named
            || (self.has_rows() && is_set_off && !is_page_top && !self.pattern.is_full(placed))
    }

    /// Whether this line is a row, or the sum of a payslip's rows, of which taxes are some.
    fn has_more_rows(&self, at: usize) -> bool {
        let Some(placed) = self.lines.get(at).map(|line| self.pattern.place(line)) else {
            return false;
        };
        let words = table::words(&placed.row);
        let vocabulary = self.conventions.vocabulary();
        Meaning::of(&words, vocabulary).has_any(&["deduction", "salary"])
            || (self.pattern.is_full(&placed) && Summary::of(&words, false, vocabulary).is_none())
    }

    /// Adds a line as a row, a sum or loose text. `next` is the index of the one after it.
    fn take(&mut self, placed: Placed<'a>, next: usize) {
        let (line, pattern, has_rows) = (placed.line, &self.pattern, self.has_rows());
        let (words, values) = (table::words(&placed.row), pattern.values(&placed.row));
        let is_full = pattern.is_full(&placed);
        let has_figure = line.tokens.iter().any(|token| token.is_figure());
        let is_dated = placed.row.iter().flatten().any(|entry| entry.sort == Sort::Date);
        // A sum may have as many values as a row that has only one, but not as many words.
        let is_filled = placed.row.len() > 2 && placed.row.iter().all(Option::is_some);
        let is_complete =
            is_filled || (values > 1 && (is_dated || (is_full && values >= pattern.usual)));
        let is_bare = words.is_empty() && !is_full && pattern.is_under_rows(&placed, &self.parts);
        let summary = Summary::of(&words, is_complete, line.vocabulary())
            .filter(|_| has_figure && !line.is_furniture);
        let summary = summary.or(is_bare.then_some(Summary::Sum));
        // Before any sum, `Gross price: 4.00` may be a note on a row, and `Income tax` a row.
        let is_other = || !pattern.has_amount(&placed) || (is_full && self.has_more_rows(next));
        let summary =
            summary.filter(|it| *it != Summary::Settlement || self.since.sums > 0 || !is_other());
        let since = &mut self.since;
        if summary == Some(Summary::Settlement) && since.sums == 0 {
            since.doubtful.push(line.entry(&line.all()).place);
        }

        if summary.is_some() || since.sums >= LAST_SUMS || (since.sums > 0 && !is_full) {
            let closes = has_rows && summary.is_some_and(|it| it != Summary::Carried);
            (since.sums, since.is_broken) =
                (since.sums + usize::from(closes), since.is_broken | closes);
            if summary.is_some() {
                self.table.note_sums(&line.texts().join(" ; "), self.conventions);
            }
            if since.sums <= LAST_SUMS && values > 0 && is_adjustment(&words, line.vocabulary()) {
                self.table.adjustments.push(pattern.adjustment(placed.row));
            }
            self.parts.push(BodyLine::Break);
        } else if is_full || (!since.is_broken && pattern.starts_row(&placed)) {
            self.table.passed_over.append(&mut since.doubtful);
            self.table.adjustments.clear();
            (self.end, *since) = (next, SinceLastRow::default());
            self.parts.push(BodyLine::Anchor(placed));
        } else {
            if pattern.starts_row(&placed) && values * 2 > pattern.usual && !words.is_empty() {
                since.doubtful.push(line.entry(&line.all()).place);
            }
            let is_note = line.is_furniture || is_labelled(line);
            self.parts.push(if is_note { BodyLine::Break } else { BodyLine::Loose(placed) });
        }
    }
}

/// The first of the lines under a header, up to a sum, a wide gap or another header.
fn sample<'a>(lines: &'a [PageLine<'a>], names: HeadTest) -> &'a [PageLine<'a>] {
    let (mut rows, mut most) = (0, 0);
    let goes_on = |at: &usize| {
        let line = &lines[*at];
        let is_sum =
            || Summary::of(&line.text(&line.all()), line.runs.len() >= most, line.vocabulary());
        let is_header = || HeaderRow::at(lines, *at, names).is_some_and(|it| it.is_named);
        let is_apart = rows > 1 && line.pitch(&lines[at - 1]) > BREAK;
        let ends = rows > 0 && (is_apart || is_sum() == Some(Summary::Sum) || is_header());
        (rows, most) = (rows + usize::from(line.runs.len() > 1), most.max(line.runs.len()));
        !ends
    };
    &lines[..(0..lines.len().min(SAMPLE)).take_while(goes_on).count()]
}
