//! Joining the lines of a row, whose cells may wrap above or below the line with its values.

use std::ops::Range;

use super::{
    align::Column,
    content::Sort,
    lines::{Extent, PageLine},
    table::{ListEntry, ListRow},
};

/// The most heights between the lines of one cell, and between those that fill a row's other cells.
const PITCH: f32 = 1.75;
const LOOSE_PITCH: f32 = 2.4;
/// Gaps differ if one is this many times the other.
const WIDER: f32 = 1.15;
/// Lines that are this close are set around one that is centred beside them.
const CENTRED: f32 = 0.85;
/// Text wraps only in a column that some of it fills this far.
const FILLED: f32 = 0.55;

/// A line whose words have their columns.
pub(super) struct Placed<'a> {
    pub line: &'a PageLine<'a>,
    /// The tokens in each column.
    pub cells: Vec<Option<Range<usize>>>,
    pub row: ListRow,
    /// Whether it runs across the columns, as prose does.
    pub is_spanning: bool,
}

pub(super) enum BodyLine<'a> {
    /// The line with a row's values.
    Anchor(Placed<'a>),
    /// The rest of a row, or the name of a section.
    Loose(Placed<'a>),
    /// Anything across which no cell wraps.
    Break,
}

/// How a table sets its text.
struct WrapStyle {
    /// The column with the most words, how far those reach, and whether they may wrap there.
    main: usize,
    reach: Option<Extent>,
    is_filled: bool,
    /// The pitch between rows.
    pitch: Option<f32>,
    /// Whether a row's words start above its values.
    leads: bool,
    /// Whether the first row stands under the name of a section.
    has_sections: bool,
}

pub(super) fn rows(parts: Vec<BodyLine>, columns: &[Column]) -> Vec<ListRow> {
    let setting = WrapStyle::of(&parts, columns);
    let mut rows: Vec<Vec<&Placed>> = Vec::new();
    let mut is_open = false;
    for stretch in parts.split_inclusive(|part| !matches!(part, BodyLine::Loose(_))) {
        let mut loose: Vec<&Placed> = stretch.iter().filter_map(BodyLine::loose).collect();
        let next = stretch.last().and_then(BodyLine::anchor);
        let above = next.map_or(0, |next| {
            let last = rows.last().and_then(|row| row.last()).filter(|_| is_open);
            setting.lines_above(last.copied(), &loose, next)
        });
        let mut own = loose.split_off(loose.len() - above);
        if let Some(row) = rows.last_mut().filter(|_| is_open) {
            for placed in loose {
                if !setting.goes_on(row, placed) {
                    break;
                }
                row.push(placed);
            }
        }
        own.extend(next);
        match (rows.last_mut().filter(|_| is_open && above == 0), next) {
            (Some(row), Some(next)) if completes(row, next) => row.push(next),
            (_, Some(_)) => rows.push(own),
            _ => {}
        }
        is_open = next.is_some();
    }
    rows.iter().map(|lines| joined(lines, columns)).collect()
}

impl<'a> BodyLine<'a> {
    fn anchor(&self) -> Option<&Placed<'a>> {
        if let Self::Anchor(placed) = self { Some(placed) } else { None }
    }

    fn loose(&self) -> Option<&Placed<'a>> {
        if let Self::Loose(placed) = self { Some(placed) } else { None }
    }
}

impl Placed<'_> {
    fn span(&self, column: usize) -> Option<Extent> {
        self.cells[column].as_ref().map(|cell| self.line.span(cell))
    }

    fn has_words(&self, column: usize) -> bool {
        self.row[column].as_ref().is_some_and(|entry| entry.sort == Sort::Words)
    }
}

impl WrapStyle {
    fn of(parts: &[BodyLine], columns: &[Column]) -> Self {
        let anchors = || parts.iter().filter_map(BodyLine::anchor);
        let last = parts.iter().rposition(|part| part.anchor().is_some()).unwrap_or(0);
        let all = || parts.iter().take(last + 2).filter_map(|it| it.anchor().or(it.loose()));
        let length = |at: &usize| -> usize {
            let worded = all().filter(|placed| placed.has_words(*at) && !columns[*at].has_values);
            worded.flat_map(|placed| &placed.row[*at]).map(|entry| entry.text.len()).sum()
        };
        let main = (0..columns.len()).max_by_key(length).unwrap_or(0);
        let reach = all()
            .filter(|it| !it.is_spanning)
            .filter_map(|placed| placed.span(main))
            .reduce(Extent::with);
        let is_filled = reach.is_some_and(|reach| {
            let next = columns.get(main + 1).map_or(reach.right, |next| next.span.left);
            reach.width() > FILLED * (next - reach.left)
        });
        let pitch = |[a, b]: &[BodyLine; 2]| Some(b.anchor()?.line.pitch(a.anchor()?.line));
        let mut pitches = Vec::from_iter(parts.array_windows().filter_map(pitch));
        pitches.sort_by(f32::total_cmp);
        let pitch = pitches.get(pitches.len() / 4).copied();

        let mut setting = Self { main, reach, is_filled, pitch, leads: false, has_sections: false };
        let first = parts.iter().position(|part| part.anchor().is_some()).unwrap_or(0);
        if let (Some(above), Some(first)) =
            (parts[..first].last().and_then(BodyLine::loose), anchors().next())
        {
            let is_own = !first.has_words(main) || setting.wraps(above, first);
            setting.leads = is_own && above.has_words(main) && !setting.stands_out(above, first);
            setting.has_sections = !setting.leads;
        }
        setting
    }

    /// Whether the first word of the lower line would not have fitted on the upper.
    fn wraps(&self, upper: &Placed, lower: &Placed) -> bool {
        let (Some(reach), Some(span), Some(cell)) =
            (self.reach, upper.span(self.main), &lower.cells[self.main])
        else {
            return false;
        };
        let word = lower.line.tokens[cell.start].span.width() + lower.line.height / 2.0;
        self.is_filled && span.right + word > reach.right
    }

    /// Whether a line is set as the name of a section is, against a row.
    fn stands_out(&self, placed: &Placed, row: &Placed) -> bool {
        let is_alone = placed.line.runs.len() == 1;
        let text = placed.line.text(&placed.line.all());
        let left = placed.line.tokens[0].span.left;
        let is_outdented =
            row.span(self.main).is_some_and(|it| left < it.left - row.line.height / 2.0)
                && placed.span(self.main).is_some();
        (placed.is_spanning && row.has_words(self.main))
            || is_alone
                && ((placed.line.is_bold() && !row.line.tokens.iter().any(|it| it.word.bold))
                    || is_outdented && row.has_words(self.main)
                    || placed.line.height > row.line.height * 1.3
                    || text.ends_with(':')
                    || text.starts_with("--"))
    }

    /// How many of the loose lines before an anchor are its own.
    fn lines_above(&self, last: Option<&Placed>, loose: &[&Placed], next: &Placed) -> usize {
        let lines: Vec<&Placed> =
            last.into_iter().chain(loose.iter().copied()).chain([next]).collect();
        let gaps = Vec::from_iter(lines.array_windows().map(|[a, b]| b.line.pitch(a.line)));
        let Some(&nearest) = gaps.last().filter(|_| !loose.is_empty()) else { return 0 };
        let is_tight = |gap: &&f32| **gap <= PITCH && **gap < nearest.max(1.2) * WIDER;
        let tight = gaps.iter().rev().take_while(is_tight).count();
        let is_parted = tight < gaps.len() || last.is_none();
        let above = loose[loose.len() - 1];
        let is_named = next.has_words(self.main);
        let is_start = above.has_words(self.main) && (!is_named || self.wraps(above, next));
        let count = match () {
            // Between rows whose values are centred, half of the lines are the upper one's.
            _ if nearest < CENTRED && !is_parted => 1,
            _ if self.leads && !is_named && nearest <= LOOSE_PITCH => tight.max(1),
            _ if self.leads
                || nearest < CENTRED
                || (is_parted
                    && is_start
                    && last.is_none_or(|it| is_named || it.has_words(self.main))) =>
            {
                tight
            }
            _ => 0,
        };
        let count = count.min(loose.len());
        loose.iter().rev().take(count).take_while(|placed| !self.stands_out(placed, next)).count()
    }

    /// Whether a loose line goes on with the row above it.
    fn goes_on(&self, row: &[&Placed], placed: &Placed) -> bool {
        let last = row[row.len() - 1];
        let gap = placed.line.pitch(last.line);
        let is_name = placed.has_words(self.main) && !row.iter().any(|it| it.has_words(self.main));
        if (is_name && gap <= LOOSE_PITCH) || (completes(row, placed) && placed.row[0].is_none()) {
            return is_name || !placed.is_spanning;
        }
        let worded = row.iter().rfind(|it| it.cells[self.main].is_some()).unwrap_or(&last);
        let is_alone = placed.row.iter().flatten().count() == 1;
        let is_tight = self.pitch.is_some_and(|pitch| gap * WIDER < pitch);
        let is_wide = self.pitch.is_some_and(|pitch| gap > pitch * WIDER);
        let is_wrapped = self.wraps(worded, placed)
            || placed.line.tokens[0].text.starts_with(char::is_lowercase);
        let may_be_section = self.has_sections && is_alone && !is_tight && !is_wrapped;
        gap <= PITCH
            && !placed.is_spanning
            && !is_wide
            && !may_be_section
            && !self.stands_out(placed, worded)
    }
}

/// Whether a line fills only the cells that a row has left empty.
fn completes(row: &[&Placed], placed: &Placed) -> bool {
    let is_free = |at: usize| placed.row[at].is_none() || row.iter().all(|it| it.row[at].is_none());
    placed.line.pitch(row[row.len() - 1].line) <= LOOSE_PITCH && (0..placed.row.len()).all(is_free)
}

/// Words run on from line to line, but a cell has only one value.
fn joined(lines: &[&Placed], columns: &[Column]) -> ListRow {
    let cell = |(at, column): (usize, &Column)| {
        if column.has_values {
            let entries = lines.iter().flat_map(|placed| &placed.row[at]);
            return entries.min_by_key(|entry| !entry.sort.is_value()).cloned();
        }
        // An article's number, beside the values, gives way to its name on another line.
        let is_named = lines.iter().any(|placed| placed.has_words(at));
        let is_number = |placed: &&&Placed| {
            let is_digits = |it: &ListEntry| it.text.bytes().all(|c| c.is_ascii_digit());
            placed.line.runs.len() > 1 && placed.row[at].as_ref().is_some_and(is_digits)
        };
        let worded = lines.iter().filter(|placed| !(is_named && is_number(placed)));
        let mut entries = worded.filter_map(|placed| placed.row[at].clone());
        let mut first = entries.next()?;
        entries.for_each(|next| first.push(next));
        Some(first)
    };
    columns.iter().enumerate().map(cell).collect()
}
