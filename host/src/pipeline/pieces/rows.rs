//! Where text may be cut: between lines, but never inside the row of a table.

use std::ops::Range;

/// A row's wrapped cells take at most this many more lines; in a quoted field of CSV, many more.
const WRAPPED_LINES: usize = 5;
const QUOTED_LINES: usize = 200;

/// Longer than any column's name.
const MAX_NAME_CHARS: usize = 48;

/// Lines that stay together, with the blank ones after them.
pub(super) struct LineGroup<'a> {
    pub range: Range<usize>,
    pub starts_block: bool,
    pub kind: RowKind<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RowKind<'a> {
    Prose,
    Header,
    /// In a table, under these lines.
    Under(&'a str),
}

/// Reads text after text, since a table may go on over a page without its header.
#[derive(Default)]
pub(super) struct Tables<'a> {
    current: Option<TableHeader<'a>>,
}

#[derive(Clone, Copy)]
struct TableHeader<'a> {
    text: &'a str,
    separator: Separator,
    columns: usize,
    /// How many of its names are words that stand above figures, which is how a header shows.
    figure_columns: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Separator {
    Mark(char),
    Gap,
    Space,
}

impl<'a> Tables<'a> {
    /// The rows cover all of `text`, in order.
    pub fn rows(&mut self, text: &'a str) -> Vec<LineGroup<'a>> {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let length = |lines: &[&str]| lines.iter().map(|line| line.len()).sum::<usize>();
        let (mut rows, mut rest, mut start) = (Vec::<LineGroup>::new(), &lines[..], 0);
        let mut starts_block = true;
        while let [line, after @ ..] = rest {
            let is_in_table =
                !starts_block && rows.last().is_some_and(|it| it.kind != RowKind::Prose);
            let row_of = self.current.filter(|header| header.has_row(rest));
            let new_header = TableHeader::above(line, after).filter(|new| match row_of {
                Some(old) if is_in_table => new.follows_at_once(&old),
                // Without numbers, a row looks like a header.
                Some(_) => new.figure_columns > 0,
                None => true,
            });
            let is_repeat =
                self.current.filter(|it| it.text.lines().next() == Some(line.trim_end()));
            let (count, kind) = match (is_repeat.or(new_header), row_of) {
                (Some(header), _) => {
                    let count = 1 + usize::from(after.first().is_some_and(|next| is_rule(next)));
                    let text = text[start..start + length(&rest[..count])].trim_end();
                    self.current = Some(TableHeader { text, ..header });
                    (count, RowKind::Header)
                }
                (None, Some(header)) => (header.lines_of_row(rest), RowKind::Under(header.text)),
                (None, None) => (lines_of_html_row(rest), RowKind::Prose),
            };
            let blanks = rest[count..].iter().take_while(|line| is_blank(line)).count();
            let end = start + length(&rest[..count + blanks]);
            rows.push(LineGroup { range: start..end, starts_block, kind });
            (rest, start, starts_block) = (&rest[count + blanks..], end, blanks > 0);
        }
        rows
    }
}

impl<'a> TableHeader<'a> {
    /// The line as a header, if it reads like one and rows follow.
    fn above(line: &'a str, after: &[&str]) -> Option<Self> {
        use Separator::{Gap, Mark, Space};
        let is_ruled = after.first().is_some_and(|next| is_rule(next));
        let after = &after[usize::from(is_ruled)..];
        let after = &after[after.iter().take(2).take_while(|line| is_blank(line)).count()..];
        let with = |separator: Separator| {
            let names = Some(separator.cells(line)).filter(|names| names.len() > 1)?;
            let cells = separator.cells(after.first()?);
            // Spaces leave no trace of an empty cell, and figures are mostly on the right.
            let columns = names.iter().rev().zip(cells.iter().rev());
            let figure_columns =
                columns.filter(|(name, cell)| is_word(name) && is_figure(cell)).count();
            let first_column =
                usize::from(figure_columns == 0 && is_word(names[0]) && is_figure(cells.first()?));
            let figure_columns = figure_columns + first_column;
            let header = Self { text: line, separator, columns: names.len(), figure_columns };

            let is_name = |name: &&str| name.chars().count() <= MAX_NAME_CHARS && !is_number(name);
            let reads_so = names.iter().all(is_name) && (figure_columns > 0 || !has_digit(line));
            let is_borne_out = match separator {
                // Prose has commas and spaces too.
                Mark(',')
                    if figure_columns == 0 && line.contains(", ") && !line.starts_with('"') =>
                {
                    false
                }
                Space => {
                    !has_digit(line)
                        && (0..3).all(|at| after.get(at..).is_some_and(|it| header.has_row(it)))
                }
                // Only a corner may lack a name. Otherwise this is a title, or a running header.
                Gap if cells.len() > names.len() && !line.starts_with(' ') => false,
                _ => header.has_row(after),
            };
            ((is_ruled || reads_so) && is_borne_out).then_some(header)
        };
        [Mark('\t'), Mark('|'), Mark(';'), Mark(','), Gap, Space].into_iter().find_map(with)
    }

    /// Whether this starts a new table right below a row of `old`, though it could be one too.
    fn follows_at_once(&self, old: &Self) -> bool {
        let (names, old_names) = (self.separator.cells(self.text), old.separator.cells(old.text));
        let shares_a_name = names.iter().any(|name| is_word(name) && old_names.contains(name));
        let is_like_old = self.separator == old.separator && self.columns >= old.columns;
        self.figure_columns > 0
            && (old.figure_columns == 0
                || (is_like_old && (shares_a_name || self.figure_columns > 1)))
    }

    /// Whether these lines start with one of its rows.
    fn has_row(&self, lines: &[&str]) -> bool {
        let Some(line) = lines.first() else { return false };
        let cells = self.separator.cells(line);
        match self.separator {
            Separator::Mark(mark) if fields(line, mark).1 && cells.len() > 1 => true,
            Separator::Mark(_) => cells.len() == self.columns,
            // An empty cell leaves no trace.
            Separator::Gap => cells.len() * 2 > self.columns && cells.len() <= self.columns + 1,
            Separator::Space => {
                let ends = cells.first().into_iter().chain(cells.last());
                cells.len() >= self.columns && ends.into_iter().any(|cell| is_figure(cell))
            }
        }
    }

    fn lines_of_row(&self, lines: &[&str]) -> usize {
        let after = &lines[1..];
        if let Separator::Mark(mark) = self.separator {
            let closes = |line: &&str| line.matches('"').count() % 2 == 1;
            let closing = || after.iter().take(QUOTED_LINES).position(closes);
            return fields(lines[0], mark).1.then(closing).flatten().map_or(1, |at| at + 2);
        }
        let goes_on = |at: &usize| {
            after.get(*at).is_some_and(|line| {
                let starts_row =
                    self.has_row(&after[*at..]) && (has_digit(line) || !has_digit(lines[0]));
                !is_blank(line) && !starts_row && !self.text.starts_with(line.trim_end())
            })
        };
        1 + (0..WRAPPED_LINES).take_while(goes_on).count()
    }
}

impl Separator {
    fn cells(self, line: &str) -> Vec<&str> {
        match self {
            Self::Mark(mark) => fields(line, mark).0,
            Self::Gap => line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect(),
            Self::Space => line.split_whitespace().collect(),
        }
    }
}

/// The fields of a line of CSV or its like, and whether the last one's quote is still open. Only a
/// quote at a field's start opens one: elsewhere it means inches.
fn fields(line: &str, mark: char) -> (Vec<&str>, bool) {
    let (mut is_at_start, mut is_quoted, mut is_open) = (true, false, false);
    let parts = |c| {
        is_quoted = if is_at_start { c == '"' && mark != '|' } else { is_quoted };
        is_open ^= is_quoted && c == '"';
        is_at_start = c == mark && !is_open;
        is_at_start
    };
    let fields = line.split(parts).map(|field| field.trim().trim_matches('"')).collect();
    (fields, is_open)
}

/// One, unless a row of an HTML table starts here and ends further down.
fn lines_of_html_row(lines: &[&str]) -> usize {
    let end = || lines.iter().take(QUOTED_LINES).position(|line| line.contains("</tr>"));
    lines[0].contains("<tr").then(end).flatten().map_or(1, |at| at + 1)
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

/// Such as `|---|---|`, under a header.
fn is_rule(line: &str) -> bool {
    line.contains(['-', '=']) && line.chars().all(|c| c.is_whitespace() || "-=|:+".contains(c))
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// A number, an amount or a date.
fn is_figure(cell: &str) -> bool {
    cell.bytes().filter(u8::is_ascii_digit).count()
        > cell.chars().filter(|c| c.is_alphabetic()).count()
}

fn is_word(cell: &str) -> bool {
    cell.contains(char::is_alphabetic) && !has_digit(cell)
}

/// A count or an amount, which names no column as a year or a date can.
fn is_number(cell: &str) -> bool {
    let is_date = ['.', '-', '/'].into_iter().any(|mark| cell.matches(mark).count() == 2);
    has_digit(cell)
        && !cell.contains(char::is_alphabetic)
        && !is_date
        && !matches!(cell.parse(), Ok(1900..2100))
}
