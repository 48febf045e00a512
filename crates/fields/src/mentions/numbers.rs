//! Amounts, rates and quantities.

use std::{collections::HashSet, ops::Range};

use medialens_document::printed::{self, Number, Sign};

use super::Mention;
use crate::{
    kinds::Kind,
    view::{CellSlice, View, overlap},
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

pub(super) fn mentions(view: &View, kind: Kind) -> Vec<Mention> {
    let printed: Vec<Vec<Number>> = view.cells.iter().map(|cell| in_cell(&cell.text)).collect();
    let mark = view.conventions.decimal_mark;
    let has_cents = |number: &Number| number.read(mark).decimals == 2;
    let all = || printed.iter().flatten();
    let alone: HashSet<&str> = all().map(|number| number.read(mark).magnitude.as_str()).collect();
    let uses_cents = all().any(has_cents);

    let mut mentions = Vec::new();
    for (cell, numbers) in printed.iter().enumerate() {
        let text = &view.cells[cell].text;
        let currencies = if numbers.is_empty() { Vec::new() } else { printed::currencies(text) };
        let mut add = |number: &Number, prior: f32| {
            let reach = number.range.start.saturating_sub(3)..number.range.end + 2;
            let has_currency = currencies.iter().any(|it| overlap(&it.range, &reach));
            let is_money = has_currency || has_cents(number);
            let is_code = text[..number.range.start].ends_with(char::is_alphabetic)
                || (number.range.len() > MAX_DIGITS
                    && number.read(mark).magnitude.len() == number.range.len())
                || (number.range.len() > 2 && text[number.range.clone()].starts_with("00"));
            let prior = prior
                + match kind {
                    _ if is_code && !is_money => return,
                    Kind::Rate if number.is_percentage => 0.1,
                    Kind::Rate => OTHER_KIND / 2.0,
                    Kind::Amount if number.is_percentage => return,
                    Kind::Amount if is_money => 0.0,
                    Kind::Amount if uses_cents => NO_CENTS,
                    Kind::Quantity if number.is_percentage => OTHER_KIND / 3.0,
                    _ => 0.0,
                };
            let piece = CellSlice { cell, range: number.range.clone() };
            let mut mention = Mention::new(view, piece.clone(), prior);
            mention.text.insert_str(0, if number.sign == Sign::Minus { "-" } else { "" });
            match kind {
                Kind::Quantity
                    if mention.text.len() == 4 && YEARS.contains(&mention.text.as_str()) =>
                {
                    mention.labels.add(Meaning::of("year"), LIKELY_YEAR);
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
            let is_parted = last.is_some_and(|last| {
                alone.contains(last.read(mark).magnitude.as_str()) && mark == '.'
            });
            add(number, if is_parted { OTHER_SPACING } else { 0.0 });
            number.parts.iter().filter(|_| is_parted).for_each(|part| add(part, 0.0));
        }
    }
    mentions
}

/// The numbers that are no part of a date, a time or a code such as `A-17`.
fn in_cell(text: &str) -> Vec<Number> {
    let mut numbers = printed::numbers(text);
    if !numbers.is_empty() {
        let dates = printed::dates(text);
        let is_tied = |number: &Number| {
            let before = text[..number.range.start].strip_suffix(['-', '/']);
            number.sign != Sign::Minus
                && before.is_some_and(|it| it.ends_with(char::is_alphanumeric))
        };
        numbers
            .retain(|it| !is_tied(it) && !dates.iter().any(|date| overlap(&date.range, &it.range)));
    }
    numbers
}

fn after_percent(text: &str, number: &Number) -> usize {
    number.range.end + text[number.range.end..].find('%').map_or(0, |at| at + 1)
}
