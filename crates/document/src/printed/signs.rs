//! Whether an amount is negative: by a minus, brackets, or a dash after it.

use std::ops::Range;

use medialens_language::{Currency, Vocabulary, script::is_unspaced};
use rust_decimal::Decimal;

use super::{Conventions, Number, sides};
use crate::spelling::is_year;

// How likely an amount is to be negative.
const SURELY: f32 = 0.99;
const RATHER: f32 = 0.65;
const PERHAPS: f32 = 0.3;
const HARDLY: f32 = 0.03;

/// The concepts of the amounts that are often negative.
const SIGNED: [&str; 14] = [
    "total", "subtotal", "amount", "balance", "net", "gross", "tax", "due", "discount", "refund",
    "credit", "paid", "payment", "rounding",
];

/// What marks an amount is within so many bytes of it.
const REACH: usize = 48;

/// What a document shows of its signs.
#[derive(Clone, Debug, Default)]
pub(super) struct SignClues {
    /// How likely it is a bank's account.
    pub account: f32,
    /// Its dashes part labels from amounts, as in `Tea - 5.00`.
    has_separating_dashes: bool,
    /// Some of its lines start with a dash and a space, as the items of a list do.
    has_bullets: bool,
    /// Several of its amounts have cents.
    pub has_cents: bool,
}

/// What stands around an amount.
pub(super) struct Sign {
    /// The amount's bytes, with its currency and its sign.
    pub extent: Range<usize>,
    /// How likely it is to be negative.
    pub negative: f32,
    /// Whether a dash and a space stand between a label and it.
    pub follows_dash: bool,
}

impl SignClues {
    pub fn of(text: &str, numbers: &[Number], vocabulary: &Vocabulary) -> Self {
        let amounts = numbers.iter().filter(|number| number.is_money()).count();
        let dashed = numbers.iter().filter(|number| number.follows_dash).count();
        let has_cents =
            numbers.iter().filter(|it| it.decimals == 2 && it.scale == Decimal::ONE).count() > 1;
        Self {
            account: sides::account_likelihood(text, vocabulary),
            has_separating_dashes: dashed > 1 && 2 * dashed >= amounts,
            has_bullets: text.lines().any(|line| line.starts_with("- ")),
            has_cents,
        }
    }
}

impl Conventions {
    /// The sign of a number whose `extent` so far holds its digits and its currency.
    pub(super) fn sign(&self, text: &str, number: &Number) -> Sign {
        let Range { start, end } = number.extent;
        let before = &text[text.ceil_char_boundary(start.saturating_sub(REACH))..start];
        let after = &text[end..text.floor_char_boundary(end + REACH)];
        // Between the currency and the digits, as in `$-5` and `$(5)`.
        let inner = &text[start..number.range.start];
        let sign = |left: usize, right: usize, negative: f32| Sign {
            extent: start - left..end + right,
            negative,
            follows_dash: false,
        };

        if inner.trim_end().ends_with('-') {
            return sign(0, 0, if inner.ends_with('-') { 1.0 } else { SURELY });
        }
        let currency = number.currency.as_ref().map(|it| &it.readings);
        let currency = currency.or(self.currencies.commonest.as_ref()).map(|it| it.best());
        if let Some(length) = self.minus_at_end(before) {
            return sign(length, 0, 1.0);
        }
        let is_tied = |c: char| c == '-' || (c.is_alphanumeric() && !is_unspaced(c));
        if let Some(label) = before.strip_suffix('-').filter(|it| !it.ends_with(is_tied)) {
            // In India a label ends in `:-`.
            let is_indian = label.ends_with(':') && currency == Some(Currency::INR);
            return sign(1, 0, if is_indian { PERHAPS } else { 1.0 });
        }
        if let Some((left, right, negative)) =
            brackets(before, inner, after, number, self.vocabulary())
        {
            return sign(left, right, negative);
        }
        if let Some((length, negative)) = self.side_at_start(after, number.is_money()) {
            return sign(0, length, negative);
        }
        if let Some((length, negative)) = self.side_at_end(before).filter(|_| number.is_money()) {
            return sign(length, 0, negative);
        }
        // It may stand between the digits and the currency, as in `5,00- €`.
        let is_inner = text[number.range.end..end].starts_with('-');
        let dash = if is_inner { Some((0, false)) } else { trailing_dash(after) };
        match dash.filter(|_| !is_year(&text[number.range.clone()])) {
            Some((length, true)) if number.decimals > 0 => sign(0, length, PERHAPS),
            Some((length, false)) if number.decimals > 0 => sign(0, length, SURELY),
            // In Japan a dash only closes an amount, so that no digit can be added.
            Some((length, false)) if currency.is_none_or(|it| it.exponent() != Some(0)) => {
                sign(0, length, RATHER)
            }
            _ => self.spaced_dash(before, after, number).unwrap_or_else(|| sign(0, 0, 0.0)),
        }
    }

    /// As in `- 5,00 €`, where it is a sign, and in `Tea - 5.00`, where it may be none.
    fn spaced_dash(&self, before: &str, after: &str, number: &Number) -> Option<Sign> {
        let label = before.strip_suffix("- ")?;
        let is_alone = starts_cell(label) || label.ends_with([':', '=']) || label.ends_with(": ");
        let is_labelled = label.ends_with(' ') && !label.trim_end().ends_with(char::is_numeric);
        let negative = match () {
            _ if label.ends_with([':', '-']) => return None,
            _ if label.trim().is_empty() && self.signs.has_bullets && ends_cell(after) => PERHAPS,
            _ if is_alone && ends_cell(after) => SURELY,
            _ if !number.is_money() || !(is_alone || is_labelled) => return None,
            _ if is_alone || self.signs.has_separating_dashes || !ends_cell(after) => HARDLY,
            _ => PERHAPS,
        };
        let extent = number.extent.start - 2 * usize::from(negative > RATHER)..number.extent.end;
        Some(Sign { extent, negative, follows_dash: !is_alone })
    }

    /// The bytes of a word or a sign for minus, such as `▲`, at the end of a text.
    fn minus_at_end(&self, text: &str) -> Option<usize> {
        let words = text.strip_suffix(' ').unwrap_or(text);
        let is_minus = |minus: &&str| {
            let cut =
                words.len().checked_sub(minus.len()).and_then(|at| words.split_at_checked(at));
            cut.is_some_and(|(rest, last)| {
                let is_word = minus.starts_with(|c: char| c.is_alphabetic() && !is_unspaced(c));
                last.chars()
                    .flat_map(char::to_lowercase)
                    .eq(minus.chars().flat_map(char::to_lowercase))
                    && !(is_word && rest.ends_with(char::is_alphabetic))
            })
        };
        let minus = self.vocabulary().words(|it| &it.numbers.minus).find(is_minus)?;
        Some(text.len() - words.len() + minus.len())
    }
}

/// The bytes of a dash that ends an amount, and whether a space stands before it.
fn trailing_dash(after: &str) -> Option<(usize, bool)> {
    if let Some(rest) = after.strip_prefix(" -") {
        return ends_cell(rest).then_some((2, true));
    }
    let rest = after.strip_prefix('-')?;
    let goes_on = rest.starts_with(|c: char| c.is_alphabetic() || "-/".contains(c))
        || rest.trim_start().starts_with(char::is_numeric);
    (ends_cell(rest) || !goes_on).then_some((1, false))
}

/// The bytes of the brackets on each side of an amount, and how likely they make it negative.
fn brackets(
    before: &str,
    inner: &str,
    after: &str,
    number: &Number,
    vocabulary: &Vocabulary,
) -> Option<(usize, usize, f32)> {
    if before.ends_with('<') && after.starts_with('>') && number.is_money() {
        return Some((1, 1, SURELY));
    }
    let rest = after.trim_start_matches([' ', '%']).strip_prefix(')');
    // The currency or the scale may follow the bracket.
    let rest = rest.or(number.closes_bracket.then_some(after))?;
    let right = after.len() - rest.len();
    if inner.contains('(') {
        return Some((0, right, SURELY));
    }
    let label = before.trim_end_matches(' ').strip_suffix('(')?;
    let is_last = ends_cell(rest.trim_start_matches('%'));
    let is_first = starts_cell(label) || label.trim_end().ends_with(':');
    let negative = match () {
        // It may be a year.
        _ if !number.is_money() && is_year(&number.magnitude().to_string()) => {
            if is_first && is_last { PERHAPS } else { HARDLY }
        }
        _ if is_last && starts_cell(label) => SURELY,
        _ if is_last && is_first && !number.is_money() => RATHER,
        _ if is_last && is_first => SURELY,
        _ if !number.is_money() || number.is_percentage => HARDLY,
        _ if is_first => SURELY,
        _ if !is_last => HARDLY,
        // `VAT 20% (18.00)` may be a credit, and `100 € (753 kn)` only restates.
        _ if label.trim_end().ends_with('%') => {
            if number.currency.is_some() {
                PERHAPS
            } else {
                RATHER
            }
        }
        _ if number.follows_number => {
            if number.currency.is_some() {
                HARDLY
            } else {
                RATHER
            }
        }
        // `Total (120.00)` is a credit, and `Monthly rent ($1,200.00)` may only say how much.
        _ if vocabulary.terms(label).iter().any(|(_, term)| term.is_among(&SIGNED)) => SURELY,
        _ => PERHAPS,
    };
    Some((before.len() - label.len(), right, negative))
}

/// Two spaces stand for a gap between columns.
fn starts_cell(before: &str) -> bool {
    before.trim_start().is_empty() || before.ends_with("  ")
}

pub(super) fn ends_cell(after: &str) -> bool {
    after.trim_end().is_empty() || after.starts_with("  ")
}
