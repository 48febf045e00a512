//! Classifies a cell's text, and recognizes the lines that hold totals.

use std::sync::LazyLock;

use medialens_document::printed::{self, Decimal};
use regex::Regex;

use crate::{
    regex,
    view::Conventions,
    vocabulary::{Meaning, Term, Vocabulary, group},
};

/// One number, with its sign, its currency and its unit.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x)^[(+-]?\ ?(?:[A-Z]{0,2}\p{Sc}\ ?|[A-Z][A-Za-z]{1,2}(?:\.?\ |\.)|RM|Rp)?[(+-]?\ ?
        [.,]?[0-9]+(?:[.,'\ \u{a0}\u{202f}][0-9]+)*[.,]?\ ?[)-]{0,2}
        (?:\ ?[^\s0-9:/-][^\s0-9]{0,7})?(?:\ [^\s0-9]{1,3}){0,2}$",
    )
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Number,
    Date,
    /// Any other one word with a digit, such as `A-17` or `1:03.28`.
    Code,
    Words,
    /// A dash, or another mark for nothing.
    Blank,
}

impl Sort {
    pub fn of(text: &str, conventions: &Conventions) -> Self {
        let is_date = |date: &printed::Date| {
            let own = &text[date.range.clone()];
            own.len() * 2 > text.len() && own.contains(|c: char| !c.is_ascii_digit())
        };
        let is_one_number = || {
            text.len() < 40
                && matches!(&conventions.numbers(text)[..], [it] if it.extent == (0..text.len()))
        };
        match () {
            _ if !text.contains(char::is_alphanumeric) => Self::Blank,
            _ if !text.contains(|c: char| c.is_ascii_digit()) => Self::Words,
            _ if (6..40).contains(&text.len()) && conventions.dates(text).iter().any(is_date) => {
                Self::Date
            }
            _ if NUMBER.is_match(text) || is_one_number() => Self::Number,
            _ if !text.contains(' ') || !text.contains(char::is_alphabetic) => Self::Code,
            _ => Self::Words,
        }
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::Number | Self::Date | Self::Code)
    }
}

/// Whether a quantity and a price make an amount, though the price may be rounded to the cent.
pub(super) fn multiplies(quantity: Decimal, price: Decimal, amount: Decimal) -> bool {
    let by_rounding = quantity.abs().min(amount.abs()) * Decimal::new(5, 3);
    let gap = quantity.saturating_mul(price).abs() - amount.abs();
    gap.abs() <= Decimal::new(1, 2) + by_rounding
}

/// A line that is no row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Summary {
    /// What is carried over, or a balance before or after the rows.
    Carried,
    /// A total or a subtotal.
    Sum,
    /// What follows a total, such as the tax or the change.
    Settlement,
}

impl Summary {
    /// What a line with these words is. One that has all a row's values must say so plainly.
    pub fn of(words: &str, is_full: bool, vocabulary: &Vocabulary) -> Option<Self> {
        let said = Meaning::of(words, vocabulary);
        let unknown = said.0.iter().filter(|term| term.concept().is_none()).count();
        let is_sum = |term: Option<&Term>| term.is_some_and(|it| it.is_among(group("sums")));
        let is_carried = said.has("carried")
            || (said.has_any(&["opening", "closing"]) && said.has_any(&["balance", "forward"]));
        match () {
            _ if is_carried && unknown <= usize::from(!is_full) * 2 => Some(Self::Carried),
            _ if said.has_any(group("sums")) && unknown == 0 => Some(Self::Sum),
            _ if is_full => None,
            _ if is_sum(said.0.first()) || is_sum(said.0.last()) => Some(Self::Sum),
            _ if said.has_any(group("sums")) && unknown * 2 < said.0.len() => Some(Self::Sum),
            _ if said.has_any(group("adjustments")) && !said.has("tax") => None,
            _ if said.has_any(group("settlements")) && unknown == 0 => Some(Self::Settlement),
            _ => None,
        }
    }
}

/// Whether a line adds a charge to a sum or takes a discount off it.
pub(super) fn is_adjustment(words: &str, vocabulary: &Vocabulary) -> bool {
    let said = Meaning::of(words, vocabulary);
    said.has_any(group("adjustments")) && !said.has_any(group("sums")) && !said.has("tax")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(words: &str, is_full: bool) -> Option<Summary> {
        Summary::of(words, is_full, Conventions::of_text(words, &Default::default()).vocabulary())
    }

    #[test]
    fn tells_what_a_cell_holds() {
        for (sort, texts) in [
            (
                Sort::Number,
                &["1 234,50 €", "($5.00)", "3 m²", "19 % VAT (S)", "RM8.60", "5.00-", "1.2E+03"][..],
            ),
            (Sort::Date, &["03.05.2024", "5 May 2024"]),
            (Sort::Code, &["MA197", "1:03.28", "1/4"]),
            (Sort::Words, &["Bolt", "12 x 1,0l PET", "12 High Street"]),
        ] {
            texts.iter().for_each(|text| {
                assert_eq!(
                    Sort::of(text, &Conventions::of_text(text, &Default::default())),
                    sort,
                    "{text}"
                )
            });
        }
    }

    #[test]
    fn a_row_may_have_a_sum_in_its_name() {
        assert_eq!(summary("Total Care toothpaste", true), None);
        assert_eq!(summary("Total hardware", false), Some(Summary::Sum));
        assert_eq!(summary("Card payment", true), None);
        assert_eq!(summary("Übertrag", false), Some(Summary::Carried));
    }
}
