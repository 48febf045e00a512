//! Finds where a table without rules starts and ends.

use std::ops::Range;

use super::{Setting, TextRow, records, table_columns::Columns};
use crate::spelling;

/// Gaps between rows, in heights of their text: one that may end a table, one that ends it unless
/// the columns go on as they were, and one that always does.
const BLANK_LINE: f32 = 0.9;
const WIDE_GAP: f32 = 1.6;
const MAX_GAP: f32 = 4.5;

/// How many lines without gaps a table may hold in a row: a wrapped cell, or subheadings.
const MAX_PLAIN_LINES: usize = 6;

/// How many lines a header may have above the first one with gaps.
const MAX_SPANNING_LINES: usize = 3;

struct Stretch {
    rows: Range<usize>,
    columns: Columns,
    has_amounts: bool,
}

/// The stretches of rows whose gaps line up, from the top.
pub(super) fn of(rows: &[TextRow], setting: &Setting) -> Vec<Range<usize>> {
    let gapped = Vec::from_iter((0..rows.len()).filter(|at| rows[*at].has_gaps()));
    let is_next = |a: &usize, b: &usize| {
        a + 1 == *b && gap(rows, *b) < BLANK_LINE && !is_header(rows, *a, *b)
    };
    let mut stretches: Vec<Stretch> = Vec::new();
    for chunk in gapped.chunk_by(is_next) {
        let chunk = chunk[0]..chunk[0] + chunk.len();
        let has_amounts = rows[chunk.clone()].iter().any(has_amounts);
        let next = Stretch { columns: Columns::of(&rows[chunk.clone()]), rows: chunk, has_amounts };
        match stretches.last_mut().filter(|last| last.goes_on_in(&next, rows, setting)) {
            Some(last) => {
                last.rows.end = next.rows.end;
                last.columns = last.columns.joined(&next.columns);
                last.has_amounts |= next.has_amounts;
            }
            None => stretches.push(next),
        }
    }
    let mut taken = 0;
    let grown = stretches.iter().map(|stretch| {
        let grown = stretch.with_wrapped_cells(rows, taken);
        taken = grown.end;
        grown
    });
    grown.collect()
}

/// The white space above a row.
fn gap(rows: &[TextRow], at: usize) -> f32 {
    rows[at].gap_below(&rows[at - 1]) / rows[at].size().min(rows[at - 1].size())
}

fn has_amounts(row: &TextRow) -> bool {
    row.runs().skip(1).any(records::is_quantity)
}

/// Whether a row names the columns of a new table, right after the amounts of another.
fn is_header(rows: &[TextRow], before: usize, at: usize) -> bool {
    rows[at].runs().len() > rows[before].runs().len().max(2)
        && has_amounts(&rows[before])
        && !rows[at].pieces.iter().any(|piece| spelling::is_number(piece.text()))
        && rows[at..].iter().take(4).any(has_amounts)
}

impl Stretch {
    fn goes_on_in(&self, next: &Self, rows: &[TextRow], setting: &Setting) -> bool {
        let (end, start) = (self.rows.end, next.rows.start);
        let between = &rows[end..start];
        if between.len() > MAX_PLAIN_LINES || is_header(rows, end - 1, start) {
            return false;
        }
        let widest = (end..=start).map(|at| gap(rows, at)).fold(0.0, f32::max);
        let [before, after] = [self, next].map(|it| it.columns.0.len());
        let (finer, other) = match before >= after {
            true => (&self.columns, &next.columns),
            false => (&next.columns, &self.columns),
        };
        let is_prose = |row: &TextRow| row.table.is_some() || finer.is_crossed_by(row.at);
        let is_ruled =
            between.is_empty() && setting.rules.part_downward(rows[end - 1].at, rows[start].at);
        let is_own_header = !self.has_amounts && self.rows.len() <= 3 && before < after;
        let is_alike = before == after && (between.is_empty() || has_amounts(&rows[start]));
        let is_near = match widest {
            ..WIDE_GAP => true,
            ..3.0 => is_alike || is_ruled || is_own_header,
            ..MAX_GAP => {
                between.is_empty() && (is_ruled || (is_alike && has_amounts(&rows[start])))
            }
            _ => false,
        };
        let spans_groups = is_own_header && widest < WIDE_GAP && other.0[0].left > finer.0[0].right;
        is_near
            && !between.iter().any(is_prose)
            && (spans_groups || finer.misfits(other, setting.size) * 4 < other.0.len())
    }

    /// Its rows, and the lines without gaps that finish its last row or top its header.
    fn with_wrapped_cells(&self, rows: &[TextRow], first_free: usize) -> Range<usize> {
        let Range { start, end } = self.rows;
        let is_plain = |at: usize| !rows[at].has_gaps() && rows[at].table.is_none();
        let is_indented =
            |at: usize| self.columns.0.first().is_some_and(|it| rows[at].at.left > it.right);
        let tops = |at: &usize| {
            is_plain(*at)
                && match gap(rows, at + 1) {
                    ..0.6 if is_indented(*at) => true,
                    ..WIDE_GAP => self.columns.are_named_by(&rows[*at]),
                    _ => false,
                }
        };
        let finishes = |&at: &usize| {
            let goes_on = is_indented(at)
                || spelling::may_continue(rows[at].first_word())
                || gap(rows, at) + 0.2 < gap(rows, end - 1);
            is_plain(at)
                && self.columns.touched(rows[at].at).len() == 1
                && gap(rows, at) < 0.5
                && goes_on
        };
        if self.rows.len() < 2 {
            return start..end;
        }
        let above = (first_free..start).rev().take(MAX_SPANNING_LINES).take_while(tops).count();
        start - above..end + (end..rows.len()).take_while(finishes).count()
    }
}
