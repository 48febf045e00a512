//! Whether an amount is negative: by a minus, brackets, a dash after it, or the likes of `CR`.

use std::ops::Range;

use medialens_language::{Language, Vocabulary, Words, script::is_unspaced};

use rust_decimal::Decimal;

use super::{Conventions, Number};
use crate::spelling::is_year;

// How likely an amount is to be negative.
const SURELY: f32 = 0.99;
const RATHER: f32 = 0.65;
const PERHAPS: f32 = 0.3;
const HARDLY: f32 = 0.03;

/// What marks an amount is within so many bytes of it.
const REACH: usize = 48;

/// What a document shows of its signs.
#[derive(Clone, Debug, Default)]
pub(super) struct SignClues {
    /// It is a bank's account, in which a debit is negative. On a bill a credit is.
    is_account: bool,
    /// Its dashes part labels from amounts, as in `Tea - 5.00`.
    has_separating_dashes: bool,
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
        let is_marked = |marks: fn(&Language) -> &Words| {
            let mut words = text.split(|c: char| !c.is_alphabetic());
            let marks = Vec::from_iter(vocabulary.words(marks));
            words.any(|word| marks.iter().any(|mark| mark.eq_ignore_ascii_case(word)))
        };
        let has_debits = is_marked(|it| &it.numbers.debit);
        let is_account = (has_debits || is_marked(|it| &it.numbers.credit)) && {
            let terms = vocabulary.terms(text);
            let says = |concepts: &[&str]| terms.iter().any(|(_, term)| term.is_among(concepts));
            let is_bill = says(&["invoice", "receipt", "due"]);
            let is_statement = says(&["statement"]) && says(&["balance"]);
            // A bank's statement names the invoices that it has paid.
            let is_overdrawn = has_debits && (says(&["balance"]) || !says(&["total"]));
            (is_statement && !says(&["due"])) || (is_overdrawn && !is_bill)
        };
        let amounts = numbers.iter().filter(|number| number.is_money()).count();
        let dashed = numbers.iter().filter(|number| number.follows_dash).count();
        let has_cents =
            numbers.iter().filter(|it| it.decimals == 2 && it.scale == Decimal::ONE).count() > 1;
        Self { is_account, has_separating_dashes: dashed > 1 && 2 * dashed >= amounts, has_cents }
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
        if let Some(rest) = before.strip_suffix('-') {
            let is_tied = |c: char| c == '-' || (c.is_alphanumeric() && !is_unspaced(c));
            // `Total:-500` is also how a label ends in India.
            let negative = if rest.ends_with(':') { RATHER } else { 1.0 };
            if !rest.ends_with(is_tied) {
                return sign(1, 0, negative);
            }
        }
        if let Some(length) = self.minus_at_end(before) {
            return sign(length, 0, 1.0);
        }
        if let Some((left, right, negative)) = brackets(before, inner, after, number) {
            return sign(left, right, negative);
        }
        if let Some((length, is_debit)) = self.side_at_start(after).filter(|_| number.is_money()) {
            return sign(
                0,
                length,
                if is_debit == self.signs.is_account { SURELY } else { HARDLY },
            );
        }
        let dash = after.len() - after.strip_prefix(' ').unwrap_or(after).len();
        if let Some(rest) =
            after[dash..].strip_prefix('-').filter(|_| !is_year(&text[number.range.clone()]))
        {
            let is_last = ends_cell(rest)
                || (dash == 0
                    && !rest.starts_with(['-', '/'])
                    && !rest.trim_start().starts_with(char::is_numeric)
                    && !rest.starts_with(char::is_alphabetic));
            let currency = number
                .currency
                .as_ref()
                .map(|it| &it.readings)
                .or(self.currencies.commonest.as_ref());
            match () {
                _ if !is_last => {}
                _ if dash > 0 && number.decimals > 0 => return sign(0, 2, PERHAPS),
                _ if dash > 0 => {}
                _ if number.decimals > 0 => return sign(0, 1, SURELY),
                // In Japan a dash only closes an amount, so that no digit can be added.
                _ if currency.is_some_and(|it| it.best().exponent() == Some(0)) => {}
                _ => return sign(0, 1, RATHER),
            }
        }
        self.spaced_dash(before, after, number).unwrap_or_else(|| sign(0, 0, 0.0))
    }

    /// As in `- 5,00 €`, where it is a sign, and in `Tea - 5.00`, where it may be none.
    fn spaced_dash(&self, before: &str, after: &str, number: &Number) -> Option<Sign> {
        let label = before.strip_suffix("- ")?;
        let is_alone = starts_cell(label) || label.ends_with([':', '=']) || label.ends_with(": ");
        let is_labelled = label.ends_with(' ') && !label.trim_end().ends_with(char::is_numeric);
        let negative = match () {
            _ if label.ends_with([':', '-']) => return None,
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
                last.to_lowercase() == *minus && !(is_word && rest.ends_with(char::is_alphabetic))
            })
        };
        let minus = self.vocabulary().words(|it| &it.numbers.minus).find(is_minus)?;
        Some(text.len() - words.len() + minus.len())
    }

    /// The bytes of the likes of `CR` at the start of a text, and whether it marks a debit.
    fn side_at_start(&self, text: &str) -> Option<(usize, bool)> {
        let own = text.trim_start_matches(' ');
        let own = own.strip_prefix('(').unwrap_or(own);
        let (word, rest) =
            own.split_at(own.find(|c: char| !c.is_alphabetic()).unwrap_or(own.len()));
        let rest = rest.strip_prefix(['.', ')']).unwrap_or(rest);
        // On a receipt a letter is the code of a tax, and a word may start the next label.
        let is_mark = match word.chars().count() {
            0 => false,
            2 => ends_cell(rest) || !word.contains(char::is_lowercase),
            _ => {
                ends_cell(rest)
                    && (self.signs.is_account || (word.len() > 2 && text.len() - own.len() < 2))
            }
        };
        let is_debit = is_mark && self.vocabulary().has(|it| &it.numbers.debit, word);
        let is_credit = is_mark && self.vocabulary().has(|it| &it.numbers.credit, word);
        (is_debit || is_credit).then_some((text.len() - rest.len(), is_debit))
    }
}

/// The bytes of the brackets on each side of an amount, and how likely they make it negative.
fn brackets(
    before: &str,
    inner: &str,
    after: &str,
    number: &Number,
) -> Option<(usize, usize, f32)> {
    let rest = after.trim_start_matches([' ', '%']).strip_prefix(')');
    // The currency or the scale may follow the bracket.
    let (right, is_closed) =
        rest.map_or((0, number.closes_bracket), |it| (after.len() - it.len(), true));
    if inner.contains('(') && is_closed {
        return Some((0, right, SURELY));
    }
    let label = before.trim_end_matches(' ').strip_suffix('(').filter(|_| is_closed)?;
    let is_last = ends_cell(rest.unwrap_or(after).trim_start_matches('%'));
    let is_restated = label.trim_end().ends_with(char::is_numeric) || number.repeats_words;
    let negative = match () {
        _ if number.repeats_words
            || (number.decimals == 0
                && is_year(&number.magnitude().to_string())
                && number.range.len() == 4) =>
        {
            return None;
        }
        _ if starts_cell(label) && is_last => SURELY,
        _ if !number.is_money() || number.is_percentage => HARDLY,
        _ if is_last && !is_restated => SURELY,
        _ if starts_cell(label) || label.trim_end().ends_with(':') => SURELY,
        _ if is_restated && number.currency.is_none() => RATHER,
        _ => HARDLY,
    };
    Some((before.len() - label.len(), right, negative))
}

/// Two spaces stand for a gap between columns.
fn starts_cell(before: &str) -> bool {
    before.trim_start().is_empty() || before.ends_with("  ")
}

fn ends_cell(after: &str) -> bool {
    after.trim_end().is_empty() || after.starts_with("  ")
}
