//! The lines under a header: which start rows, which go on with them, and where the table ends.

use super::{
    content::{Sort, Summary, is_adjustment},
    heads::{Header, Names},
    lines::Line,
    pattern::{Pattern, is_labelled},
    table::{self, Table},
    wrapping::{self, Part, Placed},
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
pub(super) fn tables(lines: &[Line], names: Names, conventions: Conventions) -> Vec<Table> {
    let (mut tables, mut at) = (Vec::new(), 0);
    while at < lines.len() {
        let header = Header::at(lines, at, names).or_else(|| Header::implied(lines, at));
        let read = header.map(|header| Reader::new(lines, names, header, conventions).read());
        at += 1;
        if let Some((table, end)) = read.filter(|(table, _)| !table.rows.is_empty()) {
            tables.push(table);
            at = at.max(end);
        }
    }
    tables
}

struct Reader<'a> {
    lines: &'a [Line<'a>],
    names: Names<'a>,
    conventions: Conventions,
    header: Header,
    pattern: Pattern,
    table: Table,
    parts: Vec<Part<'a>>,
    /// The line after the last row, or else after the header.
    end: usize,
    since: Since,
}

/// What the lines since the last row were.
#[derive(Default)]
struct Since {
    /// How many there were on this page.
    lines: usize,
    sums: usize,
    /// Whether something stood between that ends a table, unless a full row follows.
    is_broken: bool,
    /// Those that were nearly rows.
    doubtful: Vec<Place>,
}

impl<'a> Reader<'a> {
    fn new(lines: &'a [Line], names: Names<'a>, header: Header, conventions: Conventions) -> Self {
        let (end, since, parts) = (header.lines.end, Since::default(), Vec::new());
        let pattern = Pattern::of(&header.heads, sample(&lines[end..], names));
        let heads = header.heads.iter().map(|head| head.text.clone()).collect();
        let page = lines[header.lines.start].page;
        let above = lines[..header.lines.start].last();
        let caption = above.filter(|it| it.runs.len() == 1 && it.page == page && !it.is_furniture);
        let caption = caption.map(|line| line.text(&line.all())).unwrap_or_default();
        let table = Table { heads, caption, ..Table::default() };
        Self { lines, names, conventions, header, pattern, table, parts, end, since }
    }

    /// The table, and the line after its last row.
    fn read(mut self) -> (Table, usize) {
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
            match Header::at(self.lines, at, self.names) {
                Some(header) if is_continued && header.is_same(&self.header) => {
                    (at, self.since) = (header.lines.end, Since::default());
                    self.pattern.move_to(&header.heads, sample(&self.lines[at..], self.names));
                    self.parts.push(Part::Break);
                }
                Some(header) if self.gives_way(&header, &placed, is_continued) => break,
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
    fn gives_way(&self, header: &Header, placed: &Placed, is_continued: bool) -> bool {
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
        Meaning::of(&words).has_any(&["deduction", "salary"])
            || (self.pattern.is_full(&placed) && Summary::of(&words, false).is_none())
    }

    /// Takes a line for what it is. `next` is the index of the one after it.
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
        let summary = Summary::of(&words, is_complete).filter(|_| has_figure && !line.is_furniture);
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
            if since.sums <= LAST_SUMS && values > 0 && is_adjustment(&words) {
                self.table.adjustments.push(pattern.adjustment(placed.row));
            }
            self.parts.push(Part::Break);
        } else if is_full || (!since.is_broken && pattern.starts_row(&placed)) {
            self.table.passed_over.append(&mut since.doubtful);
            self.table.adjustments.clear();
            (self.end, *since) = (next, Since::default());
            self.parts.push(Part::Anchor(placed));
        } else {
            if pattern.starts_row(&placed) && values * 2 > pattern.usual && !words.is_empty() {
                since.doubtful.push(line.entry(&line.all()).place);
            }
            let is_note = line.is_furniture || is_labelled(line);
            self.parts.push(if is_note { Part::Break } else { Part::Loose(placed) });
        }
    }
}

/// The first of the lines under a header, up to a sum, a wide gap or another header.
fn sample<'a>(lines: &'a [Line<'a>], names: Names) -> &'a [Line<'a>] {
    let (mut rows, mut most) = (0, 0);
    let goes_on = |at: &usize| {
        let line = &lines[*at];
        let is_sum = || Summary::of(&line.text(&line.all()), line.runs.len() >= most);
        let is_header = || Header::at(lines, *at, names).is_some_and(|it| it.is_named);
        let is_apart = rows > 1 && line.pitch(&lines[at - 1]) > BREAK;
        let ends = rows > 0 && (is_apart || is_sum() == Some(Summary::Sum) || is_header());
        (rows, most) = (rows + usize::from(line.runs.len() > 1), most.max(line.runs.len()));
        !ends
    };
    &lines[..(0..lines.len().min(SAMPLE)).take_while(goes_on).count()]
}
