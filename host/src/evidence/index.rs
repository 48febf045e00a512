//! A text, indexed for each way in which a value may be printed.

use std::ops::Range;

use serde_json::Value;

use super::{
    Hit, SearchContext,
    currencies::{self, Currencies},
    dates::Dates,
    numbers::Numbers,
    phrases::Phrases,
    text::{Text, plain},
    times::Times,
};
use crate::{error::Result, schema::Leaf};

pub(super) struct Index<'a> {
    pub context: &'a SearchContext<'a>,
    pub text: Text<'a>,
    pub times: Times<'a>,
    phrases: Phrases,
    numbers: Numbers,
    dates: Dates,
    currencies: Currencies,
}

impl<'a> Index<'a> {
    pub fn new(context: &'a SearchContext<'a>) -> Result<Self> {
        let text = Text::new(context.documents);
        let next = || context.check_cancelled().map(|()| text.plain.as_str());
        Ok(Self {
            context,
            phrases: Phrases::new(next()?),
            numbers: Numbers::new(next()?),
            dates: Dates::new(next()?, context.date_order),
            currencies: Currencies::new(next()?),
            times: Times::new(&text, context.speech),
            text,
        })
    }

    /// Finds a value that starts within these bytes.
    pub fn find(&self, leaf: &Leaf<'_>, within: Range<usize>) -> Option<Hit> {
        match leaf.value {
            _ if !is_looked_for(leaf) => None,
            Value::Number(number) => self.numbers.find(number, &within),
            Value::String(text) => {
                let as_currency = self.currencies.find(&currencies::codes(leaf), &within);
                as_currency.or_else(|| self.find_text(&plain(text.trim()), &within))
            }
            _ => None,
        }
    }

    /// Finds a string as it is, or as the date, time or amount that it spells.
    fn find_text(&self, text: &str, within: &Range<usize>) -> Option<Hit> {
        let as_written = || self.phrases.find(text, within);
        if let Some(hit) = self.dates.find_iso(text, within) {
            return hit;
        }
        if let Some(hit) = self.numbers.find_amount(text, within) {
            // Text knows no signs, but a long run of digits may be a code printed in groups.
            let is_code = text.bytes().all(|it| it.is_ascii_digit());
            let sure = hit.clone().filter(|hit| hit.part_of.is_none());
            return sure.or_else(|| is_code.then(as_written)?).or(hit);
        }
        as_written().or_else(|| self.dates.find_spelled(text, within))
    }
}

/// Whether a value might be printed, unlike a judgement or a blank.
pub(super) fn is_looked_for(leaf: &Leaf<'_>) -> bool {
    match leaf.value {
        _ if !currencies::codes(leaf).is_empty() => true,
        _ if leaf.is_choice => false,
        Value::Number(_) => true,
        Value::String(text) => text.contains(char::is_alphanumeric) && !names_summary(leaf.name),
        _ => false,
    }
}

/// Whether a value is doubted if it is not found.
pub(super) fn should_be_printed(leaf: &Leaf<'_>) -> bool {
    let is_own = |text| names_summary(leaf.description) || is_prose(text);
    is_looked_for(leaf) && !leaf.value.as_str().is_some_and(is_own)
}

fn names_summary(text: &str) -> bool {
    text.to_lowercase().contains("summar")
}

/// Whether text reads as sentences of the model's own, unlike a name, an address or a title.
fn is_prose(text: &str) -> bool {
    let words = text.split_whitespace().count();
    let is_plain = |word: &&str| word.starts_with(char::is_lowercase);
    let plain = text.split_whitespace().filter(is_plain).count();
    let is_sentence = text.trim_end().ends_with(['.', '!', '?']);
    words > 30
        || text.contains('。')
        || (words >= if is_sentence { 6 } else { 12 } && plain * 2 > words)
}
