//! Amounts, rates and quantities.

use std::{collections::HashSet, ops::Range};

use medialens_document::printed::{Decimal, Number};

use medialens_language::script::is_unspaced;

use super::Mention;
use crate::{
    kinds::Kind,
    labels::Labels,
    scoring::{Feature, Features},
    view::{CellSlice, TextCell, View, overlap},
    vocabulary::Meaning,
};

/// How far a number among these is taken for a year.
const LIKELY_YEAR: f32 = 0.55;
const YEARS: Range<&str> = "1900".."2100";
/// More digits than this without any mark are a code.
const MAX_DIGITS: usize = 9;
/// The most characters of a currency or a sign in a cell of its own.
const MAX_AFFIX: usize = 4;

pub(super) fn mentions(view: &View, kind: Kind) -> Vec<Mention> {
    let printed: Vec<Vec<Number>> = view.cells.iter().map(|cell| in_cell(view, cell)).collect();
    let mark = view.conventions.decimal_mark();
    let has_cents = |number: &Number| number.decimals == 2;
    let all = || printed.iter().flatten();
    let alone: HashSet<Decimal> = all().map(Number::magnitude).collect();
    let uses_cents = all().any(has_cents);

    let mut mentions = Vec::new();
    for (cell, numbers) in printed.iter().enumerate() {
        let text = &view.cells[cell].text;
        let mut add = |number: &Number, is_other_spacing: bool| {
            let is_money = number.currency.is_some() || has_cents(number);
            let digits = &text[number.range.clone()];
            let is_code = text[..number.range.start]
                .ends_with(|c: char| c.is_alphabetic() && !is_unspaced(c))
                || (digits.len() > MAX_DIGITS && digits.bytes().all(|it| it.is_ascii_digit()))
                || (digits.len() > 2 && digits.starts_with("00"));
            if (is_code && !is_money) || (kind == Kind::Amount && number.is_percentage) {
                return;
            }
            let is_bare = kind == Kind::Amount && !is_money;
            let counts = text[number.range.end..].trim_start().starts_with(char::is_alphabetic)
                && !number.is_money()
                && numbers.last().is_some_and(Number::is_money);
            let features = Features::of(Feature::OtherSpacing, is_other_spacing)
                .with(Feature::Percentage, kind == Kind::Rate && number.is_percentage)
                .with(Feature::OtherKind, (kind == Kind::Rate) != number.is_percentage)
                .with(Feature::NoCents, is_bare && (uses_cents || counts))
                .with(Feature::Counts, is_bare && counts)
                .with(Feature::HasCurrency, number.currency.is_some())
                .with(Feature::Negative, number.value() < Decimal::ZERO)
                .with(Feature::Zero, number.value().is_zero());
            let piece = CellSlice { cell, range: number.range.clone() };
            let sign = if number.value().is_sign_negative() { "-" } else { "" };
            let mut mention = Mention {
                pieces: vec![piece.clone()],
                text: format!("{sign}{digits}"),
                number: Some(number.clone()),
                labels: Labels::of(view, &CellSlice { cell, range: number.extent.clone() }),
                features,
            };
            match kind {
                Kind::Quantity
                    if mention.text.len() == 4 && YEARS.contains(&mention.text.as_str()) =>
                {
                    mention.labels.add(Meaning::of_concepts(&["year"]), LIKELY_YEAR);
                    mention.labels.add_after(view, &piece);
                }
                Kind::Quantity => mention.labels.add_after(view, &piece),
                Kind::Rate if number.is_percentage => {
                    let with_sign = CellSlice { range: 0..after_percent(text, number), ..piece };
                    mention.labels.add_after(view, &with_sign);
                    mention.labels.qualify("rate");
                }
                _ => {}
            }
            mentions.push(mention);
        };
        for number in numbers {
            // In `Total 2 150.00`, 150.00 is the amount if it is printed elsewhere too.
            let last = number.parts.last().filter(|last| last.range.len() > 3);
            let is_parted =
                last.is_some_and(|last| alone.contains(&last.magnitude()) && mark == '.');
            add(number, is_parted);
            number.parts.iter().filter(|_| is_parted).for_each(|part| add(part, false));
        }
    }
    mentions
}

/// The numbers that are no part of a date, a time or a code such as `A-17`.
fn in_cell(view: &View, cell: &TextCell) -> Vec<Number> {
    let (text, conventions) = (cell.text.as_str(), view.conventions);
    let mut numbers = conventions.numbers(text);
    if let [number] = &mut numbers[..]
        && let Some(read) = with_neighbours(view, cell, number)
    {
        (number.readings, number.decimals) = (read.readings, read.decimals);
        number.currency = number.currency.take().or(read.currency);
    }
    if !numbers.is_empty() {
        let dates = conventions.dates(text);
        let is_tied = |number: &Number| {
            let before = text[..number.range.start].strip_suffix(['-', '/']);
            number.extent.start == number.range.start
                && before.is_some_and(|it| it.ends_with(char::is_alphanumeric))
        };
        numbers
            .retain(|it| !is_tied(it) && !dates.iter().any(|date| overlap(&date.range, &it.range)));
    }
    numbers
}

/// A cell's number as it reads with a currency or a `CR` that stands in a column of its own.
fn with_neighbours(view: &View, cell: &TextCell, number: &Number) -> Option<Number> {
    let affix = |at: Option<usize>| {
        let text = at.map(|at| view.cells[at].text.as_str());
        text.filter(|it| it.chars().count() <= MAX_AFFIX && !it.contains(char::is_numeric))
    };
    let before = affix(cell.left).filter(|_| number.extent.start == 0).unwrap_or_default();
    let after =
        affix(cell.right).filter(|_| number.extent.end == cell.text.len()).unwrap_or_default();
    let line = Some([before, &cell.text, after].join("  ")).filter(|_| before != after)?;
    let start = before.len() + 2 + number.range.start;
    view.conventions.numbers(&line).into_iter().find(|it| it.range.start == start)
}

fn after_percent(text: &str, number: &Number) -> usize {
    number.range.end + text[number.range.end..].find('%').map_or(0, |at| at + 1)
}
