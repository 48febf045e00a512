//! Amounts, rates and quantities.

use std::{collections::HashSet, ops::Range};

use medialens_document::printed::{Decimal, Number};

use medialens_language::script::is_unspaced;

use super::Mention;
use crate::{
    kinds::Kind,
    labels::Labels,
    view::{CellSlice, TextCell, View, overlap},
    vocabulary::Meaning,
};

/// For a number that is printed as another kind is: `20%` as an amount, or `$5.00` as a quantity.
const OTHER_KIND: f32 = -0.45;
/// For a whole number without a currency, where other amounts have cents.
const NO_CENTS: f32 = -0.3;
/// For the less likely way to read `2 150.00`.
const OTHER_SPACING: f32 = -0.25;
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
        let mut add = |number: &Number, prior: f32| {
            let is_money = number.currency.is_some() || has_cents(number);
            let digits = &text[number.range.clone()];
            let is_code = text[..number.range.start]
                .ends_with(|c: char| c.is_alphabetic() && !is_unspaced(c))
                || (digits.len() > MAX_DIGITS && digits.bytes().all(|it| it.is_ascii_digit()))
                || (digits.len() > 2 && digits.starts_with("00"));
            let prior = prior
                + match kind {
                    _ if is_code && !is_money => return,
                    Kind::Rate if number.is_percentage => 0.1,
                    Kind::Rate => OTHER_KIND / 2.0,
                    Kind::Amount if number.is_percentage => return,
                    Kind::Amount if is_money => 0.0,
                    // In `one month (950 EUR)`, it counts something else.
                    Kind::Amount
                        if text[number.range.end..]
                            .trim_start()
                            .starts_with(char::is_alphabetic)
                            && !number.is_money()
                            && numbers.last().is_some_and(Number::is_money) =>
                    {
                        NO_CENTS + OTHER_KIND
                    }
                    Kind::Amount if uses_cents => NO_CENTS,
                    Kind::Quantity if number.is_percentage => OTHER_KIND / 3.0,
                    _ => 0.0,
                };
            let piece = CellSlice { cell, range: number.range.clone() };
            let sign = if number.value().is_sign_negative() { "-" } else { "" };
            let mut mention = Mention {
                pieces: vec![piece.clone()],
                text: format!("{sign}{digits}"),
                number: Some(number.clone()),
                labels: Labels::of(view, &CellSlice { cell, range: number.extent.clone() }),
                prior,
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
            add(number, if is_parted { OTHER_SPACING } else { 0.0 });
            number.parts.iter().filter(|_| is_parted).for_each(|part| add(part, 0.0));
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
