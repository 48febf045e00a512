//! Numbers, in digits or in words, with their currency, their scale and their sign.

use std::ops::Range;

use medialens_language::scale_prefix;
use rust_decimal::Decimal;

use super::{
    Conventions, Currency, Readings,
    numerals::{Numeral, numerals},
    plain::Plain,
};

/// The most bytes between a number and its currency.
const MAX_GAP: usize = 40;

/// A number as it is printed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Number {
    /// The bytes of its digits or its words, and of its scale.
    pub range: Range<usize>,
    /// Those, with the currency and the sign around them.
    pub extent: Range<usize>,
    /// With its sign and its scale, and without needless zeros.
    pub readings: Readings<Decimal>,
    /// How many digits its likeliest reading prints after the decimal mark.
    pub decimals: u32,
    /// What a word such as `million`, or an exponent, has multiplied its digits by.
    pub scale: Decimal,
    /// The one that stands at it.
    pub currency: Option<Currency>,
    /// Whether `%` follows.
    pub is_percentage: bool,
    /// What it holds if its spaces part numbers: `2 150.00` may be a quantity and a price.
    pub parts: Vec<Number>,
    pub(super) numeral: Numeral,
    pub(super) follows_dash: bool,
    /// Whether another number stands before it in its cell, which it may restate.
    pub(super) follows_number: bool,
    /// As in `(5.2) million`.
    pub(super) closes_bracket: bool,
}

impl Number {
    /// Its likeliest value.
    pub fn value(&self) -> Decimal {
        self.readings.best()
    }

    /// That without its sign.
    pub fn magnitude(&self) -> Decimal {
        self.value().abs()
    }

    /// Whether it has a currency, cents or groups of thousands.
    pub fn is_money(&self) -> bool {
        let is_marked = self.numeral.by_point != self.numeral.by_comma;
        self.currency.is_some() || self.decimals == 2 || (is_marked && self.range.len() > 4)
    }

    fn shift(&mut self, plain: &Plain) {
        let currency = self.currency.as_mut().map(|currency| &mut currency.range);
        for range in [&mut self.range, &mut self.extent].into_iter().chain(currency) {
            *range = plain.source(range.clone());
        }
        self.parts.iter_mut().for_each(|part| part.shift(plain));
    }
}

/// One line of plain text, as its numbers are read.
pub(super) struct LineReader<'a> {
    pub conventions: &'a Conventions,
    pub text: &'a str,
    pub currencies: Vec<Currency>,
}

impl Conventions {
    /// The numbers in a line. The parts of a time or a date are left out, but for a year.
    pub fn numbers(&self, line: &str) -> Vec<Number> {
        let plain = Plain::new(line);
        let text = plain.text.as_str();
        let currencies = self.currencies_in_plain(text);
        let lacks_digits = |it: &Currency| {
            !text[..it.range.start].trim_end().ends_with(char::is_numeric)
                && !text[it.range.end..].trim_start().starts_with(char::is_numeric)
        };
        let in_words = self.vocabulary().spelled_numbers(text, currencies.iter().any(lacks_digits));
        let in_words = in_words.into_iter().filter_map(|it| {
            let value = Decimal::try_from_i128_with_scale(it.digits.into(), it.decimals).ok()?;
            Some((Numeral::exact(it.range, value), it.is_ambiguous))
        });
        let mut all =
            Vec::from_iter(numerals(text).into_iter().map(|it| (it, false)).chain(in_words));
        all.sort_by_key(|(numeral, _)| numeral.range.start);
        let mut numbers = LineReader { conventions: self, text, currencies }.read(all);
        numbers.iter_mut().for_each(|number| number.shift(&plain));
        numbers
    }
}

impl LineReader<'_> {
    /// Each numeral comes with whether it is a word that as often means something else.
    fn read(&self, numerals: Vec<(Numeral, bool)>) -> Vec<Number> {
        let mut numbers: Vec<Number> = Vec::new();
        for (numeral, is_ambiguous) in numerals {
            // It is the scale or the exponent of the one before.
            if numbers.last().is_some_and(|last| numeral.range.start < last.range.end) {
                continue;
            }
            let Some(number) = self.unsigned(numeral) else { continue };
            if let Some(last) = numbers.last_mut()
                && let Some(joined) = self.joined(last, &number)
            {
                *last = joined;
            } else if !is_ambiguous || number.currency.is_some() {
                numbers.push(self.in_minor_units(&number).unwrap_or(number));
            }
        }
        let mut last_end = None;
        for number in &mut numbers {
            let between = last_end.and_then(|end| self.text.get(end..number.range.start));
            number.follows_number =
                between.is_some_and(|it| !it.contains("  ") && !it.contains(':'));
            last_end = Some(number.range.end);
            self.sign(number);
        }
        numbers
    }

    fn unsigned(&self, mut numeral: Numeral) -> Option<Number> {
        let parts = std::mem::take(&mut numeral.parts);
        let range = numeral.range.clone();
        let closes =
            self.text[range.end..].starts_with(") ") && self.text[..range.start].ends_with('(');
        let before = self.currency_before(range.start);
        let scale = self.scale(&range, range.end + usize::from(closes), before);
        let end = scale.as_ref().map_or(range.end, |it| it.end);
        let after = || self.currency_after(end.max(range.end + usize::from(closes)));
        let currency = before.or_else(after).cloned();
        let around = currency.as_ref().map_or(range.start..end, |it| it.range.clone());
        let mut number = Number {
            range: range.start..end,
            extent: range.start.min(around.start)..end.max(around.end),
            readings: Readings::only(Decimal::ZERO),
            decimals: 0,
            scale: scale.as_ref().map_or(Decimal::ONE, |it| it.factor),
            is_percentage: self.text[end..].trim_start().starts_with('%'),
            closes_bracket: closes && end.max(around.end) > range.end,
            currency,
            parts: parts.into_iter().filter_map(|part| self.unsigned(part)).collect(),
            numeral,
            follows_dash: false,
            follows_number: false,
        };
        let magnitudes = self.conventions.magnitudes(self.text, &number)?;
        number.decimals = magnitudes.best().scale();
        let likelihood = scale.map_or(1.0, |it| it.likelihood);
        number.readings = magnitudes.either(likelihood, |it| it.checked_mul(number.scale))?;
        Some(number)
    }

    fn sign(&self, number: &mut Number) {
        let sign = self.conventions.sign(self.text, number);
        if let Some(signed) = number.readings.either(sign.negative, |it| Some(-it)) {
            number.readings = signed;
        }
        (number.extent, number.follows_dash) = (sign.extent, sign.follows_dash);
        number.parts.iter_mut().for_each(|part| self.sign(part));
    }

    /// The currency that ends before a byte, with at most a sign between them.
    fn currency_before(&self, start: usize) -> Option<&Currency> {
        let passed = self.currencies.partition_point(|it| it.range.end <= start);
        let currency = self.currencies[..passed].last()?;
        let between =
            Some(&self.text[currency.range.end..start]).filter(|it| it.len() < MAX_GAP)?;
        // In `5 €  10 €` and `5 € - 10 €` it is the first number's.
        let earlier = &self.text[..currency.range.start];
        let earlier = earlier.strip_suffix(|c| scale_prefix(c).is_some()).unwrap_or(earlier);
        let earlier = earlier.strip_suffix([' ', '\u{a0}']).unwrap_or(earlier);
        let is_apart = between.starts_with([' ', '.']) || earlier.len() == currency.range.start;
        let is_taken = is_apart && earlier.trim_end_matches(')').ends_with(char::is_numeric);
        let is_next = matches!(between.trim_start_matches(['.', ':', ')']).trim(), "" | "-" | "(");
        (is_next && !is_taken).then_some(currency)
    }

    /// The currency that starts after a byte, with at most a dash or a word such as `de` between.
    pub fn currency_after(&self, end: usize) -> Option<&Currency> {
        let currency =
            self.currencies.get(self.currencies.partition_point(|it| it.range.start < end))?;
        let between =
            Some(&self.text[end..currency.range.start]).filter(|it| it.len() < MAX_GAP)?;
        let rest = between.trim_start_matches([',', '.', ':']).trim_start_matches('-');
        let is_next = match rest.trim() {
            "" => rest.chars().count() < 3,
            // As in `2 millions d'euros`.
            word => {
                word.len() < 4
                    && word.starts_with(char::is_lowercase)
                    && self.conventions.vocabulary().terms(word).is_empty()
            }
        };
        // In `2 $10` it is the second number's.
        let is_taken =
            !between.is_empty() && self.text[currency.range.end..].starts_with(char::is_numeric);
        (is_next && !is_taken).then_some(currency)
    }
}
