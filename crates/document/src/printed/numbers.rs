//! Numbers, in digits or in words, with their currency, their scale and their sign.

use std::ops::Range;

use medialens_language::script::is_unspaced;
use regex::regex;
use rust_decimal::Decimal;

use super::{
    Conventions, Currency, Readings,
    numerals::{Numeral, numerals},
    plain::Plain,
};

/// A word for a scale below this, such as `cent`, does not follow digits.
const LEAST_SCALE: u64 = 1000;
/// In characters: a scale this short, such as `m` or `bn`, counts only in an amount of money.
const SHORT_SCALE: usize = 2;
/// In characters: a minor unit this short, such as `gr`, counts only after the whole units.
const SHORT_UNIT: usize = 3;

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
    /// As in `five hundred dollars ($500)`.
    pub(super) repeats_words: bool,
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
struct LineReader<'a> {
    conventions: &'a Conventions,
    text: &'a str,
    currencies: Vec<Currency>,
}

impl Conventions {
    /// The numbers in a line. The parts of a time or a date are left out, but for a year.
    pub fn numbers(&self, line: &str) -> Vec<Number> {
        let plain = Plain::new(line);
        let text = plain.text.as_str();
        let in_words = self.vocabulary().spelled_numbers(text).into_iter().filter_map(|it| {
            let value = Decimal::try_from_i128_with_scale(it.digits.into(), it.decimals).ok()?;
            Some((Numeral::exact(it.range, value), it.is_ambiguous))
        });
        let mut all =
            Vec::from_iter(numerals(text).into_iter().map(|it| (it, false)).chain(in_words));
        if all.is_empty() {
            return Vec::new();
        }
        all.sort_by_key(|(numeral, _)| numeral.range.start);
        let reader =
            LineReader { conventions: self, text, currencies: self.currencies_in_plain(text) };
        let mut numbers = reader.read(all);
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
        let mut spelled = None;
        for number in &mut numbers {
            number.repeats_words = spelled == Some(number.value());
            spelled = self.is_in_words(number).then(|| number.value());
            self.sign(number);
        }
        numbers
    }

    fn is_in_words(&self, number: &Number) -> bool {
        self.text[number.range.clone()].starts_with(char::is_alphabetic)
    }

    fn unsigned(&self, mut numeral: Numeral) -> Option<Number> {
        let parts = std::mem::take(&mut numeral.parts);
        let range = numeral.range.clone();
        let before = self.currency_before(range.start);
        let closes =
            self.text[range.end..].starts_with(") ") && self.text[..range.start].ends_with('(');
        let scaled = self
            .exponent(&range)
            .or_else(|| self.scale(range.end + usize::from(closes), before.is_some()));
        let (scale, end) = scaled.unwrap_or((Decimal::ONE, range.end));
        let after = || self.currency_after(end + usize::from(closes && scaled.is_none()));
        let currency = before.or_else(after).cloned();
        let around = currency.as_ref().map_or(range.start..end, |it| it.range.clone());
        let mut number = Number {
            range: range.start..end,
            extent: range.start.min(around.start)..end.max(around.end),
            readings: Readings::only(Decimal::ZERO),
            decimals: 0,
            scale,
            is_percentage: self.text[end..].trim_start().starts_with('%'),
            closes_bracket: closes && end.max(around.end) > range.end,
            currency,
            parts: parts.into_iter().filter_map(|part| self.unsigned(part)).collect(),
            numeral,
            follows_dash: false,
            repeats_words: false,
        };
        let magnitudes = self.conventions.magnitudes(self.text, &number)?;
        number.decimals = magnitudes.best().scale();
        number.readings = magnitudes.map(|it| Some(it.checked_mul(scale)?.normalize()))?;
        Some(number)
    }

    fn sign(&self, number: &mut Number) {
        let sign = self.conventions.sign(self.text, number);
        let both = |(value, weight): (Decimal, f32)| {
            [
                (value, weight * (1.0 - sign.negative)),
                ((-value).normalize(), weight * sign.negative),
            ]
        };
        if let Some(signed) = Readings::weighed(number.readings.iter().flat_map(both)) {
            number.readings = signed;
        }
        (number.extent, number.follows_dash) = (sign.extent, sign.follows_dash);
        number.parts.iter_mut().for_each(|part| self.sign(part));
    }

    /// The currency that ends before a byte, with at most a sign between them.
    fn currency_before(&self, start: usize) -> Option<&Currency> {
        let passed =
            &self.currencies[..self.currencies.partition_point(|it| it.range.end <= start)];
        passed.last().filter(|currency| {
            let between = &self.text[currency.range.end..start];
            // In `5 €  10 €` and `5 € - 10 €` it is the first number's.
            let earlier = &self.text[..currency.range.start];
            let earlier = earlier.strip_suffix([' ', '\u{a0}']).unwrap_or(earlier);
            let is_apart = between.starts_with([' ', '.']) || earlier.len() == currency.range.start;
            let is_taken = is_apart && earlier.trim_end_matches(')').ends_with(char::is_numeric);
            let is_sign =
                matches!(between.trim_start_matches(['.', ':', ')']).trim(), "" | "-" | "(");
            between.len() < 40 && is_sign && !is_taken
        })
    }

    fn currency_after(&self, end: usize) -> Option<&Currency> {
        let next = self.currencies.get(self.currencies.partition_point(|it| it.range.start < end));
        next.filter(|currency| {
            let between = self.text.get(end..currency.range.start).filter(|it| it.len() < 12);
            // `5,- €` has no cents, and in `2 $10` it is the second number's.
            let between =
                between.map(|it| it.trim_start_matches([',', '.', ':']).trim_start_matches('-'));
            let is_joiner =
                |word: &str| self.conventions.vocabulary().has(|it| &it.numbers.joiners, word);
            between.is_some_and(|it| {
                it.trim().is_empty() && it.chars().count() < 3 || is_joiner(it.trim())
            }) && !(self.text[currency.range.end..].starts_with(char::is_numeric)
                && end < currency.range.start)
        })
    }

    /// As in `1.2E+03` and `1.2 × 10^3`. `1E5` is as likely a code.
    fn exponent(&self, digits: &Range<usize>) -> Option<(Decimal, usize)> {
        let pattern = regex!(
            r"^(?:[eE](?<short>[+-]?[0-9]{1,3})(?-u:\b)| ?[x×·*] ?10(?:\^(?<raised>[+-]?[0-9]{1,2})|(?<small>⁻?[⁰¹²³⁴-⁹]{1,2})))"
        );
        let found = pattern.captures(&self.text[digits.end..])?;
        let is_code = self.text[..digits.start].ends_with(char::is_alphanumeric)
            || found.name("short").is_some_and(|it| {
                !it.as_str().starts_with(['+', '-'])
                    && !self.text[digits.clone()].contains(['.', ','])
            });
        let power = found.iter().skip(1).flatten().next().filter(|_| !is_code)?.as_str();
        let power = String::from_iter(power.chars().flat_map(medialens_language::script::fold));
        let scale = Decimal::from_scientific(&format!("1e{}", power.replace('−', "-"))).ok()?;
        Some((scale, digits.end + found[0].len()))
    }

    /// The words of scale from a byte on, such as ` million` or `千万`, and where they end.
    fn scale(&self, from: usize, has_currency: bool) -> Option<(Decimal, usize)> {
        let has_cents = matches!(self.text.as_bytes()[..from], [.., b'.' | b',', _, _]);
        let may_be_taxed = has_cents && self.conventions.signs.has_cents;
        let next = |(product, end): &(u64, usize)| {
            let start = end
                + self.text[*end..]
                    .chars()
                    .next()
                    .filter(|c| c.is_whitespace())
                    .map_or(0, char::len_utf8);
            let (scale, length) =
                self.conventions.vocabulary().scale_at_start(&self.text[start..])?;
            let (word, after) = self.text[start..].split_at(length);
            let is_money = self.currency_after(start + length).is_some();
            let counts = match word.chars().count() {
                _ if word.starts_with(is_unspaced) => true,
                _ if scale < LEAST_SCALE || after.starts_with(char::is_numeric) => false,
                // On a receipt, a letter after an amount is the code of its tax.
                1 => is_money || (has_currency && start == *end && !may_be_taxed),
                ..=SHORT_SCALE => is_money || has_currency,
                _ => true,
            };
            (counts && scale > *product).then_some((product.checked_mul(scale)?, start + length))
        };
        let (scale, end) = std::iter::successors(next(&(1, from)), next).last()?;
        Some((scale.into(), end))
    }

    /// The one amount that two numbers make: `3万5000`, `ten dollars and five cents`, `sto 50/100`.
    fn joined(&self, first: &Number, next: &Number) -> Option<Number> {
        let vocabulary = self.conventions.vocabulary();
        let after = &self.text[next.range.end..];
        let gap = self.text.get(first.extent.end.max(first.range.end)..next.range.start)?;
        let (rest, end) = if gap.is_empty()
            && first.scale > next.value()
            && first.currency.as_ref().is_none_or(|it| it.range.end <= first.range.start)
        {
            (next.value(), next.range.end)
        } else {
            let mut words = gap.split([' ', ',', '.']).filter(|word| !word.is_empty());
            let is_joined = !gap.contains("  ")
                && words.all(|word| vocabulary.has(|it| &it.numbers.joiners, word));
            let (decimals, length) = match after.strip_prefix("/100") {
                Some(_) if first.currency.is_some() || self.is_in_words(first) => (2, "/100".len()),
                _ => self.minor_unit(after).filter(|_| first.currency.is_some())?,
            };
            let rest = next.value().checked_mul(Decimal::new(1, decimals))?;
            let fits = rest < Decimal::ONE && first.value().scale() < decimals;
            (is_joined && fits).then_some((rest, next.range.end + length))?
        };
        let currency = first.currency.clone().or_else(|| self.currency_after(end).cloned());
        let last = currency.as_ref().map_or(end, |it| it.range.end.max(end));
        Some(Number {
            range: first.range.start..end,
            extent: first.extent.start..last,
            readings: first.readings.map(|it| Some(it.checked_add(rest)?.normalize()))?,
            scale: if rest < Decimal::ONE { Decimal::ONE } else { next.scale },
            currency,
            parts: Vec::new(),
            ..first.clone()
        })
    }

    /// The decimals of the minor unit at the start of a text, and its bytes.
    fn minor_unit(&self, text: &str) -> Option<(u32, usize)> {
        let word = text.strip_prefix(' ').unwrap_or(text);
        let (decimals, length) = self.conventions.vocabulary().fraction_at_start(word)?;
        Some((decimals, text.len() - word.len() + length))
    }

    /// `50 cents` as 0.5.
    fn in_minor_units(&self, number: &Number) -> Option<Number> {
        let after = &self.text[number.range.end..];
        let (decimals, length) = self.minor_unit(after).filter(|_| number.currency.is_none())?;
        let (scale, end) = (Decimal::new(1, decimals), number.range.end + length);
        let readings = number.readings.map(|it| Some(it.checked_mul(scale)?.normalize()))?;
        // `28,5 Cent/kWh` is a price in cents.
        let is_amount = after[..length].trim().chars().count() > SHORT_UNIT
            && number.decimals == 0
            && !after[length..].starts_with('/');
        let (range, extent) = (number.range.start..end, number.extent.start..end);
        is_amount.then(|| Number { range, extent, readings, scale, ..number.clone() })
    }
}
