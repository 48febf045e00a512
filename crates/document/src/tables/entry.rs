//! The text of one cell, and what sort of value it is.

use regex::regex;

use super::Token;
use crate::{
    Bounds,
    printed::{self, Conventions, Decimal},
    spelling,
    statistics::median,
};

/// In sums, no number counts for more than 2⁶⁴, so that none overflows.
const MOST: Decimal = Decimal::from_parts(0, 0, 1, false, 0);

pub(super) const LEAP_YEAR: i16 = 2000;

/// In bytes. No number or date is longer.
const MAX_VALUE: usize = 40;

/// Where a value is printed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// An index into the document's pages.
    pub page_index: usize,
    /// The line on which it starts, from 1.
    pub line: u32,
    /// The box around its words, if they have boxes.
    pub bounds: Option<Bounds>,
}

/// The text of one cell.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its lines, joined.
    pub text: String,
    /// Where it starts.
    pub place: Place,
    /// The lowest confidence of its words.
    pub confidence: f32,
    /// That of its first line, unless all of it is one value.
    pub sort: Sort,
    /// Its value, if it is a number.
    pub number: Option<Decimal>,
    /// The bytes of `text` that `sort` is of.
    pub(super) sorted: usize,
    /// Where it lies on the levelled page, in widths of that, or else in characters and lines.
    pub(super) at: Option<Bounds>,
    pub(super) height: f32,
    pub(super) is_bold: bool,
}

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// With its sign, its currency or its unit.
    Number,
    /// With or without its year.
    Date,
    /// Any other one word with a digit, such as `A-17` or `1:03.28`.
    Code,
    /// Text.
    Words,
    /// A dash, or another mark for nothing.
    Blank,
}

impl Entry {
    /// Text that has no geometry. It may have several lines.
    pub fn new(text: &str, place: Place, conventions: &Conventions) -> Self {
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let mut text = String::from(lines.next().unwrap_or_default());
        let (mut sorted, mut sort) = (text.len(), Sort::of(&text, conventions));
        lines.for_each(|line| push_line(&mut text, line));
        // A date may wrap, and `CR` stand under its amount.
        if sorted < text.len()
            && let whole @ (Sort::Date | Sort::Number) = Sort::of(&text, conventions)
            && (whole == Sort::Date || !text[sorted..].contains(char::is_numeric))
        {
            (sorted, sort) = (text.len(), whole);
        }
        if text[..sorted].ends_with('-') && text[sorted..].starts_with(char::is_alphabetic) {
            (sorted, sort) = (text.len(), Sort::Words);
        }
        let numbers = (sort == Sort::Number).then(|| conventions.numbers(&text[..sorted]));
        let number = numbers.and_then(|it| Some(it.first()?.value().clamp(-MOST, MOST)));
        let (at, height, is_bold) = (None, 1.0, false);
        Self { text, place, confidence: 1.0, sort, number, sorted, at, height, is_bold }
    }

    /// The entry of some lines, if they have a word.
    pub(super) fn of(
        lines: &[&[Token]],
        page_index: usize,
        conventions: &Conventions,
    ) -> Option<Self> {
        let tokens = || lines.iter().copied().flatten();
        let bounds = Bounds::around(tokens().filter_map(|token| token.word.bounds));
        let place = Place { page_index, line: tokens().next()?.line, bounds };
        let text = Vec::from_iter(lines.iter().map(|line| Token::joined(line))).join("\n");
        Some(Self {
            confidence: tokens().map(|token| token.word.confidence).fold(1.0, f32::min),
            at: Bounds::around(tokens().map(|token| token.at)),
            height: median(tokens().map(|token| token.at.height()))?.max(f32::EPSILON),
            is_bold: tokens().all(|token| token.word.bold),
            ..Self::new(&text, place, conventions)
        })
    }

    /// Goes on with another line.
    pub fn push(&mut self, next: &Self) {
        push_line(&mut self.text, &next.text);
        self.confidence = self.confidence.min(next.confidence);
        if self.place.page_index == next.place.page_index {
            let around = |a: Option<Bounds>, b| Bounds::around(a.into_iter().chain(b));
            self.place.bounds = around(self.place.bounds, next.place.bounds);
            self.at = around(self.at, next.at);
        }
    }

    /// Whether the layout has given it a second line that starts as a name of its own would.
    pub fn may_be_two(&self) -> bool {
        let rest = self.text.get(self.sorted..).unwrap_or_default();
        let starts_anew = rest.trim_start().starts_with(char::is_uppercase);
        self.sort == Sort::Words && self.at.is_some() && starts_anew
    }

    /// Its text as two entries, if the layout may have joined those.
    pub(super) fn split_at(&self, at: usize, conventions: &Conventions) -> Option<(Self, Self)> {
        let Self { confidence, at: bounds, height, .. } = *self;
        let part = |text| Self {
            confidence,
            at: bounds,
            height,
            ..Self::new(text, self.place, conventions)
        };
        let (first, second) = self.text.split_at_checked(at).filter(|_| bounds.is_some())?;
        Some((part(first), part(second)))
    }

    /// It and the entry beside it, as words.
    pub(super) fn joined(mut self, next: &Self) -> Self {
        self.push(next);
        Self { sort: Sort::Words, number: None, sorted: self.text.len(), ..self }
    }

    pub(super) fn is_value(&self) -> bool {
        self.sort.is_value()
    }
}

fn push_line(text: &mut String, line: &str) {
    let is_hyphenated = text.ends_with('-') && !text.ends_with(" -");
    text.extend((!is_hyphenated).then_some(' '));
    text.push_str(line);
}

impl Sort {
    fn of(text: &str, conventions: &Conventions) -> Self {
        let number = regex!(
            r"(?x)^[(+-]?\ ?(?:[A-Z]{0,2}\p{Sc}\ ?|[A-Z][A-Za-z]{1,2}(?:\.?\ |\.)|RM|Rp)?[(+-]?\ ?
            [.,]?[0-9]+(?:[.,'\ \u{a0}\u{202f}][0-9]+)*[.,]?\ ?[)-]{0,2}
            (?:\ ?[^\s0-9:/-][^\s0-9]{0,7})?(?:\ [^\s0-9]{1,3}){0,2}$"
        );
        let is_date = |date: &printed::Date| {
            let own = &text[date.range.clone()];
            let is_first = text[..date.range.start].split_whitespace().count() < 2;
            is_first && own.len() * 2 > text.len() && own.contains(|c: char| !c.is_ascii_digit())
        };
        let is_one_number =
            || matches!(&conventions.numbers(text)[..], [it] if it.extent == (0..text.len()));
        let is_short = text.len() < MAX_VALUE;
        match () {
            _ if !text.contains(|c: char| c.is_alphanumeric() || "☒☐✓✔✗".contains(c)) => {
                Self::Blank
            }
            _ if !text.contains(|c: char| c.is_ascii_digit()) => Self::Words,
            _ if is_short && text.len() > 5 && conventions.dates(text).iter().any(is_date) => {
                Self::Date
            }
            // `12.05` and `1/4` are dates only in a column that is called so.
            _ if !regex!(r"^(?:[0-9]+\.[0-9]+|[0-9][/-][0-9]|[0-9]-[0-9]+|[0-9]+-[0-9])$")
                .is_match(text)
                && conventions.day_in(text, LEAP_YEAR).is_some() =>
            {
                Self::Date
            }
            // `VAT 20%` is a label, though it looks like an amount after its currency.
            _ if text.ends_with('%') && text.starts_with(char::is_alphabetic) => Self::Words,
            _ if number.is_match(text) || (is_short && is_one_number()) => Self::Number,
            _ if !text.contains(' ') || !text.contains(char::is_alphabetic) => Self::Code,
            _ => Self::Words,
        }
    }

    /// Whether it is a number, a date or a code.
    pub fn is_value(self) -> bool {
        matches!(self, Self::Number | Self::Date | Self::Code)
    }

    /// That of most of some entries, if there are any.
    pub fn usual<'a>(entries: impl Iterator<Item = &'a Entry>) -> Option<Self> {
        let entries = entries.filter(|entry| !spelling::is_placeholder(&entry.text));
        let sorts = Vec::from_iter(entries.map(|entry| entry.sort));
        let count = |sort: &Self| sorts.iter().filter(|own| *own == sort).count();
        let values = sorts.iter().filter(|sort| sort.is_value()).count();
        match values >= count(&Self::Words).max(1) {
            true => [Self::Code, Self::Date, Self::Number].into_iter().max_by_key(count),
            false => (count(&Self::Words) > 0).then_some(Self::Words),
        }
    }
}

impl Conventions {
    /// The date in this year of a text that is only a day and a month, as `3 Jan` and `03.01.` are.
    pub fn day_in(&self, text: &str, year: i16) -> Option<printed::Date> {
        let day = regex!(
            r"^(?:[0-9]{1,2}[./-][0-9]{1,2}\.?|[0-9]{1,2}\.?[ -]?\pL{3,10}\.?|\pL{3,10}\.?[ -]?[0-9]{1,2})$"
        );
        let own =
            Some(text.trim_end_matches('.')).filter(|_| text.len() < 16 && day.is_match(text))?;
        let joint = own.chars().rfind(|c| "./-".contains(*c) && !own.contains(' ')).unwrap_or(' ');
        let text = format!("{own}{joint}{year}");
        self.dates(&text).into_iter().next().filter(|date| date.range == (0..text.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_what_a_cell_holds() {
        for (sort, texts) in [
            (
                Sort::Number,
                &[
                    "1 234,50 €",
                    "($5.00)",
                    "3 m²",
                    "19 % VAT (S)",
                    "RM8.60",
                    "5.00-",
                    "1.2E+03",
                    "12.05",
                ][..],
            ),
            (Sort::Date, &["03.05.2024", "5 May 2024", "5 May", "Dec 31", "03.05.", "28/02"]),
            (Sort::Code, &["MA197", "1:03.28", "1/4"]),
            (Sort::Words, &["Bolt", "12 x 1,0l PET", "12 High Street"]),
        ] {
            for text in texts {
                let conventions = Conventions::of_text(text, &Default::default());
                assert_eq!(Sort::of(text, &conventions), sort, "{text}");
            }
        }
    }
}
