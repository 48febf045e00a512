//! The headings, lists and paragraphs of one column.

use super::{Area, Row, Setting, median, quantile, share};
use crate::{Block, Line, spelling};

/// A heading is no longer than this.
const HEADING_LINES: usize = 3;
const HEADING_WORDS: usize = 24;

/// Rows that are set together, and what they are measured against.
struct Text<'a> {
    setting: &'a Setting,
    column: Area,
    /// The usual step from line to line, in heights of the text.
    leading: f32,
}

pub(super) fn blocks(rows: &[Row], column: Area, setting: &Setting) -> Vec<Block> {
    let steps = rows.array_windows().map(|[a, b]| step(a, b, setting)).filter(|step| *step > 0.6);
    let leading = quantile(steps, 0.3).unwrap_or(1.2).min(if rows.len() > 5 { 2.4 } else { 1.4 });
    let text = Text { setting, column, leading };

    let mut blocks: Vec<Block> = Vec::new();
    let mut rest = rows;
    while !rest.is_empty() {
        let end = (1..rest.len()).find(|at| text.ends_before(&rest[..*at], &rest[*at..]));
        let group;
        (group, rest) = rest.split_at(end.unwrap_or(rest.len()));
        let lines = text.lines(group);
        match blocks.last_mut() {
            _ if text.is_heading(group, rest.first()) => {
                blocks.push(Block::Heading { level: 1, lines })
            }
            Some(Block::List(items)) if is_item(&group[0]) => items.push(lines),
            _ if is_item(&group[0]) => blocks.push(Block::List(vec![lines])),
            _ => blocks.push(Block::Paragraph(lines)),
        }
    }
    blocks
}

fn step(above: &Row, below: &Row, setting: &Setting) -> f32 {
    let size = above.size().min(below.size());
    let size = if setting.is_rough { setting.size.max(0.8 * size) } else { size };
    (below.at.mid_y() - above.at.mid_y()) / size
}

fn is_item(row: &Row) -> bool {
    let mark = row.first_word();
    row.pieces.len() > 1
        && !row.has_gaps()
        && (spelling::is_item_number(mark)
            || (spelling::is_bullet(mark)
                && row.pieces.iter().any(|it| it.text().contains(char::is_alphabetic))))
}

impl Text<'_> {
    /// How much larger a row's letters are than most.
    fn scale(&self, row: &Row) -> f32 {
        let height = row.size() / self.setting.size;
        let pitch = median(row.pieces.iter().map(|it| it.pitch()))
            .map_or(height, |it| it / self.setting.pitch);
        if self.setting.is_rough { (height * pitch).sqrt().min(1.15 * height) } else { height }
    }

    fn are_alike(&self, a: &Row, b: &Row) -> bool {
        let (a, b) = (self.scale(a), self.scale(b));
        a.max(b) < a.min(b) * if self.setting.is_rough { 1.25 } else { 1.1 }
    }

    /// Whether `next`'s first word would not have fitted on `row`, in text that reaches `right`.
    fn is_full(&self, row: &Row, next: Option<&Row>, right: f32) -> bool {
        let word = next.and_then(|next| next.pieces.first());
        let is_spaced = |text: &str| !text.starts_with(spelling::is_unspaced);
        let word =
            word.filter(|it| is_spaced(it.text())).map_or(2.0 * row.size(), |it| it.at.width());
        let is_long = row.at.width() > 9.0 * row.size()
            && (row.pieces.len() > 2 || !is_spaced(row.first_word()));
        is_long && row.at.right + word + 1.2 * row.size() > right
    }

    /// Whether a block of the rows `before` ends there.
    fn ends_before(&self, before: &[Row], after: &[Row]) -> bool {
        let (last, next) = (&before[before.len() - 1], &after[0]);
        let (size, step) = (last.size(), step(last, next, self.setting));
        let recent = &before[before.len().saturating_sub(4)..];
        let right =
            recent.iter().chain(after.iter().take(3)).map(|it| it.at.right).fold(0.0, f32::max);
        let is_full = self.is_full(last, Some(next), right);
        let has_ended = spelling::ends_sentence(last.last_word());
        let goes_on = is_full && !has_ended && spelling::may_continue(next.first_word());
        let indent = (next.at.left - last.at.left) / size;

        if goes_on
            && step < 2.6
            && indent.abs() < 4.0
            && !is_item(next)
            && (self.setting.is_rough || self.are_alike(last, next))
        {
            return false;
        }
        let is_set_off = step > self.leading * 1.12 + 0.12 || last.at.shared_width(next.at) < -size;
        let is_restyled = !self.are_alike(last, next)
            || (last.is_bold() != next.is_bold() && !(is_full && before.len() > 1 && !has_ended));
        let starts_item = is_item(next)
            && (!is_full
                || has_ended
                || is_item(&before[0])
                || indent.abs() > 0.5
                || spelling::is_bullet(next.first_word()));
        let is_prose =
            before.len() > 1 && self.is_full(&before[before.len() - 2], Some(last), right);
        let is_indented = (0.6..6.0).contains(&indent)
            && has_ended
            && (before.len() > 1 || !is_full)
            && self.is_full(next, after.get(1), right);
        let leaves_item =
            is_item(&before[0]) && !is_full && next.at.left < before[0].at.left + 0.5 * size;
        let is_outdented = before.len() > 1 && indent < -0.6 && has_ended;
        is_set_off
            || is_restyled
            || starts_item
            || is_indented
            || leaves_item
            || is_outdented
            || (is_prose && !is_full && has_ended)
    }

    fn lines(&self, rows: &[Row]) -> Vec<Line> {
        let right = rows.iter().map(|row| row.at.right).fold(0.0, f32::max);
        // An address is as wide as its longest line, but does not fill its column.
        let fills_column = right > self.column.right - 0.2 * self.column.width();
        let line = |(at, row): (usize, &Row)| {
            let (mut line, next) = (row.line(self.setting), rows.get(at + 1));
            let is_broken = row.last_word().ends_with('-') && row.last_word().len() > 2;
            let wraps = match next {
                Some(next) if spelling::may_continue(next.first_word()) => {
                    is_broken
                        || (!next.has_gaps()
                            && self.is_full(row, Some(next), right - 0.15 * row.at.width()))
                }
                Some(next) => {
                    let is_wide = row.at.width() > 16.0 * row.size() || rows.len() > 4;
                    fills_column
                        && is_wide
                        && !row.has_gaps()
                        && !next.has_gaps()
                        && !next.first_word().ends_with(':')
                        && self.is_full(row, Some(next), right)
                }
                None => {
                    !spelling::ends_sentence(row.last_word())
                        && !row.has_gaps()
                        && self.is_full(row, None, self.column.right - 3.0 * row.size())
                }
            };
            line.words.last_mut().into_iter().for_each(|word| word.wraps = wraps);
            line
        };
        rows.iter().enumerate().map(line).collect()
    }

    fn is_heading(&self, rows: &[Row], next: Option<&Row>) -> bool {
        let (first, last) = (&rows[0], &rows[rows.len() - 1]);
        let words = || rows.iter().flat_map(|row| &row.pieces).map(|piece| piece.text());
        let is_numbered = first.pieces.len() > 1 && spelling::is_section_number(first.first_word());
        let has_gaps = |row: &Row| row.runs().len() > 1 + usize::from(is_numbered);
        if rows.len() > HEADING_LINES
            || words().count() > HEADING_WORDS
            || rows.iter().any(has_gaps)
            || spelling::is_bullet(first.first_word())
            || words().flat_map(str::chars).filter(|c| c.is_alphabetic()).count() < 3
        {
            return false;
        }
        let is_large = self.scale(first) > if self.setting.is_rough { 1.25 } else { 1.14 };
        let is_phrase = !last.last_word().ends_with(['.', ',', ';', ':'])
            && !first.first_word().starts_with(char::is_lowercase);
        let is_capitals =
            share(words().flat_map(str::chars).filter(|c| c.is_alphabetic()), char::is_uppercase)
                > 0.95;
        let leads_prose = next.is_some_and(|next| {
            !next.has_gaps() && self.is_full(next, None, self.column.right - 4.0 * next.size())
        });
        let is_marked = is_capitals
            || (is_numbered && !is_item(first))
            || (self.setting.is_rough && !is_item(first) && words().count() <= 8);
        let is_labelled = words().take(words().count() - 1).any(|word| word.ends_with(':'))
            && words().any(spelling::is_number);
        (is_large && (is_phrase || rows.len() == 1))
            || (is_phrase
                && !is_labelled
                && self.scale(first) > 0.92
                && (rows.iter().all(Row::is_bold) && rows.len() < 3
                    || (rows.len() == 1 && is_marked && leads_prose)))
    }
}
