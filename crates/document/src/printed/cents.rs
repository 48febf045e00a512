//! Amounts that are printed in two parts, such as their units and their cents.

use medialens_language::script::is_currency_sign;
use rust_decimal::Decimal;

use super::{Number, numbers::LineReader, signs::ends_cell};

/// In characters: a minor unit this short, such as `gr`, counts only after the whole units.
const SHORT_UNIT: usize = 3;
const HUNDREDTHS: &str = "/100";

impl LineReader<'_> {
    /// The one amount that two numbers make: `3万5000`, `ten dollars and five cents`, `12€50`.
    pub fn joined(&self, first: &Number, next: &Number) -> Option<Number> {
        let gap = self.text.get(first.extent.end..next.range.start)?;
        let is_lesser = first.scale > next.value()
            && first.extent.end == first.range.end
            && (gap.is_empty() || (gap == " " && next.scale > Decimal::ONE));
        let (rest, end) = match is_lesser {
            true => (next.value(), next.range.end),
            false => self.cents(first, gap, next)?,
        };
        let currency = first.currency.clone().or_else(|| self.currency_after(end).cloned());
        let last = currency.as_ref().map_or(end, |it| it.range.end.max(end));
        Some(Number {
            range: first.range.start..end,
            extent: first.extent.start..last,
            readings: first.readings.either(1.0, |it| it.checked_add(rest))?,
            scale: if is_lesser { next.scale } else { Decimal::ONE },
            currency,
            parts: Vec::new(),
            ..first.clone()
        })
    }

    /// The fraction that the next number adds to the first, and where it ends.
    fn cents(&self, first: &Number, gap: &str, next: &Number) -> Option<(Decimal, usize)> {
        let after = &self.text[next.range.end..];
        let is_in_words =
            |it: &Number| self.text[it.range.clone()].starts_with(char::is_alphabetic);
        let is_joiner = |word| self.conventions.vocabulary().has(|it| &it.numbers.joiners, word);
        let is_joined = !gap.contains("  ")
            && gap.split([' ', ',', '.', '/']).all(|word| word.is_empty() || is_joiner(word));
        // With no word for them: `12 euros 50`, and the Italian `dodici/50`.
        let is_bare = (next.range.len() == 2 || is_in_words(next))
            && match gap {
                "" | " " => {
                    let currency = &self.text[first.range.end..first.extent.end];
                    currency.contains(|c: char| c.is_lowercase() || is_currency_sign(c))
                        && next.extent.end == next.range.end
                        && ends_cell(after.trim_start_matches('.'))
                }
                _ => gap == "/" && is_in_words(first),
            };
        let (decimals, length) = match self.minor_unit(after).filter(|_| first.currency.is_some()) {
            _ if !is_joined => return None,
            Some(unit) => unit,
            None if after.starts_with(HUNDREDTHS)
                && (first.currency.is_some() || is_in_words(first)) =>
            {
                (2, HUNDREDTHS.len())
            }
            None => is_bare.then_some((2, 0))?,
        };
        let rest = next.value().checked_mul(Decimal::new(1, decimals))?;
        let fits = rest < Decimal::ONE && first.decimals == 0 && first.value().scale() < decimals;
        fits.then_some((rest, next.range.end + length))
    }

    /// The decimals of the minor unit at the start of a text, and its bytes.
    fn minor_unit(&self, text: &str) -> Option<(u32, usize)> {
        let word = text.strip_prefix(' ').unwrap_or(text);
        let (decimals, length) = self.conventions.vocabulary().fraction_at_start(word)?;
        Some((decimals, text.len() - word.len() + length))
    }

    /// `50 cents` as 0.5.
    pub fn in_minor_units(&self, number: &Number) -> Option<Number> {
        let after = &self.text[number.range.end..];
        let (decimals, length) = self.minor_unit(after).filter(|_| number.currency.is_none())?;
        let (scale, end) = (Decimal::new(1, decimals), number.range.end + length);
        let readings = number.readings.either(1.0, |it| it.checked_mul(scale))?;
        // `28,5 Cent/kWh` is a price in cents.
        let is_amount = after[..length].trim().chars().count() > SHORT_UNIT
            && number.decimals == 0
            && !after[length..].starts_with('/');
        let (range, extent) = (number.range.start..end, number.extent.start..end);
        is_amount.then(|| Number { range, extent, readings, scale, ..number.clone() })
    }
}
