//! What multiplies a number's digits: a word such as `million`, the `k` of `kEUR`, or an exponent.

use std::{iter, ops::Range};

use medialens_language::{
    self as language,
    script::{fold, is_unspaced},
};
use regex::regex;
use rust_decimal::Decimal;

use super::{Currency, numbers::LineReader, signs::ends_cell};

/// A word for less, such as `cent`, does not follow digits.
const LEAST: u64 = 1000;
/// In bytes. A longer word of another language is no other word of this one.
const LONG_WORD: usize = 5;
/// How likely the letter of `2.5M` or `$9 M` is millions, and not metres or a size.
const BARE_LETTER: f32 = 0.7;

pub(super) struct Scale {
    pub factor: Decimal,
    /// The byte after it, or after the digits if it stands before them.
    pub end: usize,
    pub likelihood: f32,
}

impl LineReader<'_> {
    /// That of some digits, which may follow from a later byte on, as after a bracket.
    pub fn scale(
        &self,
        digits: &Range<usize>,
        from: usize,
        before: Option<&Currency>,
    ) -> Option<Scale> {
        let prefixed = || {
            let factor = self.prefix(before?.range.start)?;
            Some(Scale { factor: factor.into(), end: digits.end, likelihood: 1.0 })
        };
        let next = |last: &(u64, usize, f32)| {
            let (scale, end, likelihood) = self.word(digits, last.1, before)?;
            (scale > last.0).then_some((last.0.checked_mul(scale)?, end, likelihood))
        };
        // As in `2 hundred thousand` and `3千万`.
        let words = || {
            let (factor, end, likelihood) = iter::successors(next(&(1, from, 1.0)), next).last()?;
            Some(Scale { factor: factor.into(), end, likelihood })
        };
        self.exponent(digits).or_else(words).or_else(prefixed)
    }

    /// As in `1.2E+03` and `1.2 × 10^3`. `1E5` is as likely a code.
    fn exponent(&self, digits: &Range<usize>) -> Option<Scale> {
        let after = Some(&self.text[digits.end..])
            .filter(|it| it.trim_start_matches(' ').starts_with(['e', 'E', 'x', '×', '·', '*']))?;
        let pattern = regex!(
            r"(?x) ^ (?: [eE] (?<short>[+-]?[0-9]{1,3}) (?-u:\b)
            | \ ?[x×·*]\ ?10 (?: \^(?<raised>[+-]?[0-9]{1,2}) | (?<small>⁻?[⁰¹²³⁴-⁹]{1,2}) ) )"
        );
        let found = pattern.captures(after)?;
        let is_whole = !self.text[digits.clone()].contains(['.', ',']);
        let is_code = self.text[..digits.start].ends_with(char::is_alphanumeric)
            || found
                .name("short")
                .is_some_and(|it| is_whole && !it.as_str().starts_with(['+', '-']));
        let power = found.iter().skip(1).flatten().next().filter(|_| !is_code)?.as_str();
        let power = String::from_iter(power.chars().flat_map(fold)).replace('−', "-");
        let factor = Decimal::from_scientific(&format!("1e{power}")).ok()?;
        Some(Scale { factor, end: digits.end + found[0].len(), likelihood: 1.0 })
    }

    /// The letter that is glued to the currency at this byte, as in `TEUR`, `k€` and `MSEK`.
    fn prefix(&self, currency: usize) -> Option<u64> {
        let mut before = self.text[..currency].chars().rev();
        let factor = language::scale_prefix(before.next()?)?;
        (!before.next().is_some_and(char::is_alphabetic)).then_some(factor)
    }

    /// The word of scale after a byte, where it ends, and how likely it is one.
    fn word(
        &self,
        digits: &Range<usize>,
        from: usize,
        before: Option<&Currency>,
    ) -> Option<(u64, usize, f32)> {
        let gap = self.text[from..].chars().next().filter(|c| c.is_whitespace() || *c == '-');
        let start = from + gap.map_or(0, char::len_utf8);
        let has_currency_next =
            self.currencies.binary_search_by_key(&(start + 1), |it| it.range.start).is_ok();
        if let Some(factor) = has_currency_next.then(|| self.prefix(start + 1)).flatten() {
            return Some((factor, start + 1, 1.0));
        }

        let vocabulary = self.conventions.vocabulary();
        let own = vocabulary.scale_at_start(&self.text[start..]);
        let (scale, length) =
            own.or_else(|| vocabulary.foreign_scale_at_start(&self.text[start..]))?;
        let (word, after) = self.text[start..].split_at(length);
        let precedes_currency = self.currency_after(start + length).is_some();
        let is_money = precedes_currency || before.is_some();
        let has_cents = matches!(self.text.as_bytes()[digits.clone()], [.., b'.' | b',', _, _]);
        let is_last = ends_cell(after.trim_start_matches('.'));
        let counts = match word.chars().count() {
            _ if word.starts_with(is_unspaced) => own.is_some(),
            _ if scale < LEAST || after.starts_with(char::is_numeric) => false,
            // `Cr` is crore in India, and a credit elsewhere.
            _ if vocabulary.has(|it| &it.numbers.credit, word) => {
                !has_cents && before.is_some_and(|it| it.readings.best() == language::Currency::INR)
            }
            // `B&B` and `M-F` are words, and `$2M/year` is a rate.
            _ if gap.is_some()
                && !precedes_currency
                && after.starts_with(['&', '-', '/'])
                && length < 3 =>
            {
                false
            }
            _ if own.is_none() && (precedes_currency || length > LONG_WORD) => true,
            _ if own.is_none() => {
                // `Rp 2,5 juta` is an amount, and `$5 bin` is not.
                let has_decimals = !has_cents && self.text[digits.clone()].contains(['.', ',']);
                is_money
                    && is_last
                    && (has_decimals || gap.is_none())
                    && !word.contains(char::is_uppercase)
            }
            // On a receipt, a letter after an amount is the code of its tax.
            1 if has_cents && (gap.is_some() || self.conventions.signs.has_cents) => {
                precedes_currency
            }
            1 if !is_money && gap.is_none() && is_last && matches!(word, "k" | "K" | "M") => {
                let is_code = self.text[..digits.start].ends_with(char::is_alphanumeric);
                return (!is_code).then_some((scale, start + length, BARE_LETTER));
            }
            1 if gap.is_some()
                && !precedes_currency
                && !self.text[digits.clone()].contains(['.', ',']) =>
            {
                return is_money.then_some((scale, start + length, BARE_LETTER));
            }
            1 | 2 => is_money && gap != Some('-'),
            _ => true,
        };
        counts.then_some((scale, start + length, 1.0))
    }
}
