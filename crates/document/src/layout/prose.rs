//! The headings, lists and paragraphs of one column.

use super::{Area, Setting, TextRow};
use crate::{
    Block, Line, spelling,
    statistics::{median, quantile, share},
};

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

pub(super) fn blocks(rows: &[TextRow], column: Area, setting: &Setting) -> Vec<Block> {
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

fn step(above: &TextRow, below: &TextRow, setting: &Setting) -> f32 {
    let size = above.size().min(below.size());
    let size = if setting.is_rough { setting.size.max(0.8 * size) } else { size };
    (below.at.mid_y() - above.at.mid_y()) / size
}

fn is_item(row: &TextRow) -> bool {
    let mark = row.first_word();
    row.pieces.len() > 1
        && !row.has_gaps()
        && (spelling::is_item_number(mark)
            || (spelling::is_bullet(mark)
                && row.pieces.iter().any(|it| it.text().contains(char::is_alphabetic))))
}

impl Text<'_> {
    /// How much larger a row's letters are than most.
    fn scale(&self, row: &TextRow) -> f32 {
        let height = row.size() / self.setting.size;
        let pitch = median(row.pieces.iter().map(|it| it.pitch()))
            .map_or(height, |it| it / self.setting.pitch);
        if self.setting.is_rough { (height * pitch).sqrt().min(1.15 * height) } else { height }
    }

    fn are_alike(&self, a: &TextRow, b: &TextRow) -> bool {
        let (a, b) = (self.scale(a), self.scale(b));
        a.max(b) < a.min(b) * if self.setting.is_rough { 1.25 } else { 1.1 }
    }

    /// Whether `next`'s first word would have fitted on `row`, in text that reaches `right`.
    fn has_room(row: &TextRow, next: Option<&TextRow>, right: f32) -> bool {
        let word = next.and_then(|next| next.pieces.first());
        let word = word.filter(|word| !word.text().starts_with(spelling::is_unspaced));
        row.at.right + word.map_or(2.0 * row.size(), |it| it.at.width()) + 1.2 * row.size() < right
    }

    /// Whether it is a line of prose that has no more room.
    fn is_full(&self, row: &TextRow, next: Option<&TextRow>, right: f32) -> bool {
        let has_words = row.pieces.len() > 2 || row.first_word().starts_with(spelling::is_unspaced);
        has_words
            && row.at.width() > 9.0 * row.size().min(self.setting.size)
            && !Self::has_room(row, next, right)
    }

    /// Whether a block of the rows `before` ends there.
    fn ends_before(&self, before: &[TextRow], after: &[TextRow]) -> bool {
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

    fn lines(&self, rows: &[TextRow]) -> Vec<Line> {
        let right = rows.iter().map(|row| row.at.right).fold(0.0, f32::max);
        // An address is as wide as its longest line too, but each of its lines starts anew.
        let goes_on = |[row, next]: &[TextRow; 2]| {
            spelling::may_continue(next.first_word()) && self.is_full(row, Some(next), right)
        };
        let is_prose = rows.array_windows().any(goes_on);
        let wraps = |row: &TextRow, next: Option<&TextRow>| match next {
            _ if row.last_word().ends_with('-') && row.last_word().len() > 2 => true,
            Some(next) if next.has_gaps() && !is_prose => false,
            Some(next) if spelling::may_continue(next.first_word()) => {
                let is_long =
                    row.pieces.len() > 2 || rows.len() > 4 || row.at.width() > 9.0 * row.size();
                is_long && !Self::has_room(row, Some(next), right - 0.15 * row.at.width())
            }
            Some(next) => {
                let is_wide =
                    row.pieces.len() > 7 && row.at.width() > 0.4 * self.setting.page.width();
                let is_labelled = next.pieces.iter().take(3).any(|it| it.text().ends_with(':'));
                (is_prose || (is_wide && !is_labelled && !row.has_gaps()))
                    && self.is_full(row, Some(next), right)
            }
            None => {
                !(spelling::ends_sentence(row.last_word()) || row.has_gaps())
                    && self.is_full(row, None, self.column.right - 3.0 * row.size())
            }
        };
        let line = |(at, row): (usize, &TextRow)| {
            let mut line = row.line(self.setting);
            if let Some(last) = line.words.last_mut() {
                last.wraps = wraps(row, rows.get(at + 1));
            }
            line
        };
        rows.iter().enumerate().map(line).collect()
    }

    fn is_heading(&self, rows: &[TextRow], next: Option<&TextRow>) -> bool {
        let (first, last) = (&rows[0], &rows[rows.len() - 1]);
        let words = || rows.iter().flat_map(|row| &row.pieces).map(|piece| piece.text());
        let is_numbered = first.pieces.len() > 1 && spelling::is_section_number(first.first_word());
        let has_gaps = |row: &TextRow| row.runs().len() > 1 + usize::from(is_numbered);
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
            || (is_numbered && (!is_item(first) || words().count() <= 8))
            || (self.setting.is_rough && !is_item(first) && words().count() <= 8);
        let has_value =
            words().skip(1).any(|it| spelling::is_number(it) && !spelling::is_digits(it))
                || rows[1..].iter().any(|row| spelling::is_number(row.first_word()));
        let is_fact = has_value
            && (rows.len() > 1 || words().any(|it| it.ends_with(':') || spelling::is_currency(it)));
        let is_bold = rows.iter().all(TextRow::is_bold) && rows.len() < 3;
        let stands_out =
            self.scale(first) > 0.8 && (is_bold || (rows.len() == 1 && is_marked && leads_prose));
        !is_fact && ((is_large && (is_phrase || rows.len() == 1)) || (is_phrase && stands_out))
    }
}
