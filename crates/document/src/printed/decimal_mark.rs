//! Whether the mark of `1.190` or `1,190` is a decimal mark, or groups thousands.

use medialens_language::script::is_currency_sign;
use rust_decimal::Decimal;

use super::{Conventions, Currency, Number, Readings, numerals::Numeral};

// The log-odds that each clue gives a document's decimal mark.

/// A number that can be read in one way: with cents or with groups, and any other, such as `2.1`.
const MONEY: f32 = 3.5;
const OTHER_NUMBER: f32 = 0.6;
const ALL_NUMBERS: f32 = 8.0;
/// Numbers that add up or multiply out under one mark only.
const ARITHMETIC: f32 = 4.0;
/// Each further amount that would have more decimals than its currency has, and all of them.
const TOO_FINE: f32 = 1.5;
const ALL_TOO_FINE: f32 = 3.0;
const OF_LANGUAGE: f32 = 4.0;
const OF_CURRENCY: f32 = 2.0;

// The log-odds that the mark of one number is a decimal mark, beside the document's.

/// Three decimals are rarer than thousands, and more so with a comma.
const BY_POINT: f32 = -0.3;
const BY_COMMA: f32 = -1.8;
const PERCENTAGE: f32 = 6.0;
/// Thousands of millions are rather written as billions.
const SCALED: f32 = 2.8;
/// At a currency without minor units, at one with cents, and at one with thousandths.
const BY_MINOR_UNITS: [f32; 3] = [-7.0, -3.5, 2.5];
/// Those who write the sign after the amount mostly have a decimal comma.
const SIGN_AFTER: f32 = 1.0;

/// Sums are looked for among so many numbers in a row.
const WINDOW: usize = 5;

/// The log-odds that a document with these numbers has a decimal comma.
pub(super) fn log_odds(numbers: &[Number], conventions: &Conventions) -> f32 {
    let shown = |number: &Number| {
        let Numeral { range, by_point, by_comma, .. } = &number.numeral;
        let (side, value) = match (by_point, by_comma) {
            (Some(value), None) => (-1.0, value),
            (None, Some(value)) => (1.0, value),
            _ => return 0.0,
        };
        let is_money = value.scale() == 2 || range.len() > 6;
        side * if is_money { MONEY } else { OTHER_NUMBER }
    };
    let too_fine = |number: &Number| {
        let mark = number.numeral.open_mark().filter(|_| number.scale == Decimal::ONE)?;
        let currency = number.currency.as_ref()?;
        (by_minor_units(currency) < 0.0).then_some(-towards(mark))
    };
    // The first is left to the number itself.
    let too_fine: f32 = numbers.iter().filter_map(too_fine).skip(1).sum();
    let vocabulary = conventions.vocabulary();
    let currency = conventions.currencies.commonest.as_ref().filter(|it| it.is_sure());
    let marks =
        Vec::from_iter(currency.into_iter().flat_map(|it| vocabulary.decimal_marks_of(it.best())));
    numbers.iter().map(shown).sum::<f32>().clamp(-ALL_NUMBERS, ALL_NUMBERS)
        + (TOO_FINE * too_fine).clamp(-ALL_TOO_FINE, ALL_TOO_FINE)
        + ARITHMETIC * by_arithmetic(numbers)
        + OF_LANGUAGE * vocabulary.lead(|language| language.decimal_mark == Some(','))
        + OF_CURRENCY * marks.iter().map(|mark| towards(*mark) / marks.len() as f32).sum::<f32>()
}

/// 1 for a comma, and -1 for a point.
fn towards(mark: char) -> f32 {
    if mark == ',' { 1.0 } else { -1.0 }
}

fn by_minor_units(currency: &Currency) -> f32 {
    let by_code = |(code, likelihood): (medialens_language::Currency, f32)| {
        likelihood * BY_MINOR_UNITS[usize::from(code.exponent().unwrap_or(2).clamp(1, 3) - 1)]
    };
    currency.readings.iter().map(by_code).sum()
}

/// From -1 to 1, the mark under which more numbers are the sum or the product of two before them.
fn by_arithmetic(numbers: &[Number]) -> f32 {
    let holds = |three: [&Number; 3], read: fn(&Numeral) -> Option<Decimal>| {
        let [a, b, result] = three.map(|it| read(&it.numeral).filter(|it| !it.is_zero()));
        let ((a, b), result) = a.zip(b).zip(result)?;
        Some(a.checked_add(b) == Some(result) || a.checked_mul(b) == Some(result))
    };
    let mut votes = 0;
    for (at, result) in numbers.iter().enumerate().filter(|it| it.1.numeral.open_mark().is_some()) {
        let before = &numbers[at.saturating_sub(WINDOW)..at];
        for (a, b) in (0..before.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let three = [&before[a], &before[b], result];
            let both = holds(three, |it| it.by_comma).zip(holds(three, |it| it.by_point));
            votes += both.map_or(0, |(comma, point)| i32::from(comma) - i32::from(point));
        }
    }
    votes.signum() as f32
}

impl Conventions {
    /// What a number's digits may come to in this text, without its sign and its scale.
    pub(super) fn magnitudes(&self, text: &str, number: &Number) -> Option<Readings<Decimal>> {
        let Numeral { by_point, by_comma, range, .. } = &number.numeral;
        let Some(mark) = number.numeral.open_mark() else {
            return by_point.or(*by_comma).map(Readings::only);
        };
        let currency = number.currency.as_ref().filter(|_| number.scale == Decimal::ONE);
        let is_sign_after = currency.is_some_and(|it| {
            it.range.start >= range.end && text[it.range.clone()].starts_with(is_currency_sign)
        });
        let log_odds = towards(mark) * (self.comma + SIGN_AFTER * f32::from(is_sign_after))
            + if mark == ',' { BY_COMMA } else { BY_POINT }
            + PERCENTAGE * f32::from(number.is_percentage)
            + SCALED * f32::from(number.scale > Decimal::ONE)
            + currency.map_or(0.0, by_minor_units);
        let (point, comma) = by_point.zip(*by_comma)?;
        Readings::weighed([(point.max(comma), 1.0), (point.min(comma), log_odds.exp())])
    }
}
