//! The heads of a table's columns, and the lines on which they stand.

use std::{cmp::Reverse, ops::Range};

use super::{
    content::Sort,
    lines::{Extent, PageLine},
};
use crate::vocabulary::bare;

/// The most words of a head, and the most columns.
const MAX_WORDS: usize = 7;
const MAX_COLUMNS: usize = 48;
/// The lines of a head are at most this many heights apart, and at most so many follow the first.
const PITCH: f32 = 1.55;
const MORE_LINES: usize = 3;
/// The first row is among this many lines after a header.
const SAMPLE: usize = 5;
/// So many lines of one pattern make a table without a header.
const REPEATS: usize = 3;

#[derive(Clone)]
pub(super) struct Head {
    pub text: String,
    pub span: Extent,
}

pub(super) struct HeaderRow {
    pub heads: Vec<Head>,
    /// The lines that it takes. There are none if the table has no header.
    pub lines: Range<usize>,
    /// Whether several of its heads name the fields that are wanted.
    pub is_named: bool,
}

/// Whether a head names a field that is wanted.
pub(super) type HeadTest<'a> = &'a dyn Fn(&str) -> bool;

impl HeaderRow {
    /// The header that starts on this line, if that reads as one.
    pub fn at(lines: &[PageLine], at: usize, names: HeadTest) -> Option<Self> {
        let line = &lines[at];
        if line.runs.len() < 2 || !is_wordy(line) {
            return None;
        }
        let after = &lines[at + 1..lines.len().min(at + 1 + MORE_LINES + SAMPLE)];
        let is_valued = |line: &&PageLine| line.runs.len() > 1 && !is_wordy(line);
        let sample =
            after.iter().filter(is_valued).take(SAMPLE).min_by_key(|it| Reverse(it.runs.len()));
        let mut header = Self { heads: heads(line, sample), lines: at..at + 1, is_named: false };
        let mut last = line;
        for next in after.iter().take(MORE_LINES) {
            if next.pitch(last) > PITCH || !header.goes_on(next, sample.is_some()) {
                break;
            }
            heads(next, sample).into_iter().for_each(|head| header.add(head));
            (header.lines.end, last) = (header.lines.end + 1, next);
        }
        let texts = || header.heads.iter().map(|head| head.text.as_str());
        let count = header.heads.len();
        let named = texts().filter(|text| names(text)).count();
        let known = texts().filter(|text| line.meaning(text).is_known()).count();
        let is_over_values = sample.is_some_and(|sample| {
            sample.runs.len() * 2 > count && (count > 2 || named + known > 0)
        });
        let is_set_off = line.is_bold() && after.first().is_some_and(|next| !next.is_bold());
        header.is_named = named > 1 && named * 4 > count;
        // A page's footer does not head the next page's rows.
        let is_over_values =
            is_over_values && !line.is_furniture && sample.is_some_and(|it| it.page == line.page);
        let is_header =
            header.is_named || is_over_values || (named > 0 && (is_set_off || known > 1));
        (is_header && count <= MAX_COLUMNS).then_some(header)
    }

    /// Columns without heads, if this line is the first of several that hold the same sorts.
    pub fn implied(lines: &[PageLine], at: usize) -> Option<Self> {
        let line = &lines[at];
        let is_full = |other: &&PageLine| other.runs.len() == line.runs.len();
        let is_alike = |other: &&PageLine| {
            let is_under = |(a, b)| line.span(a).offset(other.span(b)) < line.height;
            line.runs.iter().zip(&other.runs).all(is_under)
                && line.sorts().map(Sort::is_value).eq(other.sorts().map(Sort::is_value))
        };
        let near = lines[at..].iter().take(3 * REPEATS);
        let is_form = line.tokens.iter().any(|token| token.text.ends_with(':'));
        let is_table = (2..=MAX_COLUMNS).contains(&line.runs.len())
            && !is_form
            && near.filter(is_full).filter(is_alike).count() >= REPEATS;
        let head = |run| Head { text: String::new(), span: line.span(run) };
        is_table.then(|| Self {
            heads: line.runs.iter().map(head).collect(),
            lines: at..at,
            is_named: false,
        })
    }

    /// Whether both have the same words, however those are parted into heads.
    pub fn is_same(&self, other: &Self) -> bool {
        let letters = |it: &Self| {
            let mut all =
                Vec::from_iter(it.heads.iter().flat_map(|it| bare(&it.text).into_bytes()));
            all.sort_unstable();
            all
        };
        self.heads.len() == other.heads.len() && letters(self) == letters(other)
    }

    /// Whether a line holds more of the heads, and is not the first row or a section's name.
    fn goes_on(&self, line: &PageLine, has_values: bool) -> bool {
        let is_unit = |run: &Range<usize>| {
            let text = line.text(run);
            text.starts_with(['(', '[', '%']) || line.meaning(&text).is_known()
        };
        let is_first = line.span(&line.runs[0]).left < self.heads[0].span.right;
        let is_plain = !line.tokens.iter().any(|token| token.is_figure() && token.text.len() > 3);
        let is_short = line.runs.iter().all(|run| run.len() <= 3);
        match line.runs.len() {
            _ if !is_short || !is_plain => false,
            1 => is_unit(&line.runs[0]) && (!is_first || line.tokens[0].text.starts_with('(')),
            _ if is_wordy(line) && has_values => !is_first || line.runs.iter().any(is_unit),
            _ => !is_first && line.runs.iter().any(|run| line.text(run).starts_with('(')),
        }
    }

    fn add(&mut self, head: Head) {
        let shared = |own: &&mut Head| own.span.shared(head.span);
        let nearest = self.heads.iter_mut().max_by(|a, b| shared(a).total_cmp(&shared(b)));
        match nearest.filter(|own| own.span.shared(head.span) > 0.0) {
            Some(own) => {
                own.text = format!("{} {}", own.text, head.text);
                own.span = own.span.with(head.span);
            }
            None => {
                let at = self.heads.partition_point(|own| own.span.left < head.span.left);
                self.heads.insert(at, head);
            }
        }
    }
}

/// Whether a line has short runs of words and no values. Years may head columns too.
fn is_wordy(line: &PageLine) -> bool {
    let is_year = |text: &str| text.parse().is_ok_and(|year: u16| (1950..2100).contains(&year));
    let years = line.tokens.iter().filter(|token| is_year(token.text)).count();
    let is_head = |(run, sort): (&Range<usize>, Sort)| {
        let (text, tokens) = (line.text(run), &line.tokens[run.clone()]);
        let is_value = match sort {
            Sort::Number if years > 1 && is_year(&text) => false,
            Sort::Number => {
                !text.starts_with(char::is_alphabetic) || text.matches(char::is_numeric).count() > 2
            }
            Sort::Code => tokens.iter().any(|token| token.is_figure()) && text.len() > 6,
            sort => sort == Sort::Date,
        };
        run.len() <= MAX_WORDS && !is_value && !text.contains(": ")
    };
    line.runs.iter().zip(line.sorts()).all(is_head)
}

/// A head for each run. A run is parted where a row has cells under it that no other run heads.
fn heads(line: &PageLine, row: Option<&PageLine>) -> Vec<Head> {
    let cells: Vec<Extent> =
        row.iter().flat_map(|row| row.runs.iter().map(|it| row.span(it))).collect();
    let ends_in_figure = row.and_then(|row| row.tokens.last()).is_some_and(|it| it.is_figure());
    let mut heads = Vec::new();
    for run in &line.runs {
        let is_own = |cell: &&Extent| {
            let shared = |run| line.span(run).shared(**cell);
            // The last figure may be set far to the right of its head.
            let is_last = line.runs.last() == Some(run) && cells.len() > line.runs.len();
            let reach = if is_last && ends_in_figure { f32::MIN } else { 0.0 };
            shared(run) > reach
                && line.runs.iter().all(|other| other == run || shared(other) <= 0.0)
        };
        let under: Vec<&Extent> = cells.iter().filter(is_own).collect();
        let mut start = run.start;
        for [left, right] in under.array_windows() {
            // The widest space between the cells' middles, or else the one nearest to their gap.
            let score = |at: &usize| {
                let (before, after) = (line.tokens[at - 1].span, line.tokens[*at].span);
                let edges = (before.right - left.right).abs().min((after.left - right.left).abs());
                let is_between = before.right > left.left && after.left < right.right;
                (is_between, (8.0 * (after.left - before.right) - edges) as i32)
            };
            if let Some(at) = (start + 1..run.end).max_by_key(score).filter(|at| score(at).0) {
                heads.push(start..at);
                start = at;
            }
        }
        heads.push(start..run.end);
    }
    heads.iter().map(|run| Head { text: line.text(run), span: line.span(run) }).collect()
}
