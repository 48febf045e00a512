//! A text, indexed for each way in which a value may be printed.

use std::ops::Range;

use medialens_document::printed::Conventions;
use serde_json::Value;

use super::{
    Hit, SearchContext,
    currencies::{self, Currencies},
    dates::Dates,
    numbers::Numbers,
    phrases::Phrases,
    text::{Text, lines, plain},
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
        let (mut numbers, mut dates, mut currencies): (Numbers, Dates, Currencies) =
            Default::default();
        for (bytes, conventions) in text.documents.iter().zip(context.conventions) {
            let (own, start) = (&text.plain[bytes.clone()], bytes.start);
            context.check_cancelled()?;
            dates.add(own, start, conventions, context.has_date_order);
            lines(own).for_each(|(at, line)| numbers.add(line, start + at, conventions));
            context.check_cancelled()?;
            currencies.add(own, start, conventions);
        }
        context.check_cancelled()?;
        let (phrases, times) = (Phrases::new(&text.plain), Times::new(&text, context.speech));
        Ok(Self { context, text, times, phrases, numbers, dates, currencies })
    }

    /// Those of the document that holds a byte.
    pub fn conventions_at(&self, byte: usize) -> Option<&'a Conventions> {
        let at = self.text.documents.partition_point(|bytes| bytes.end <= byte);
        self.context.conventions.get(at).or(self.context.conventions.last())
    }

    /// Finds a value that starts within these bytes.
    pub fn find(&self, leaf: &Leaf<'_>, within: Range<usize>) -> Option<Hit> {
        let conventions = self.conventions_at(within.start)?;
        match leaf.value {
            _ if !self.is_looked_for(leaf) => None,
            Value::Number(number) => {
                self.numbers.find(number, &within, || names_scale(leaf, conventions))
            }
            Value::String(text) => {
                let codes = currencies::codes(leaf, conventions);
                let as_currency = self.currencies.find(&codes, &within);
                as_currency.or_else(|| self.find_text(&plain(text.trim()), &within, conventions))
            }
            _ => None,
        }
    }

    /// Finds a string as it is, or as the date, time or amount that it spells.
    fn find_text(
        &self,
        text: &str,
        within: &Range<usize>,
        conventions: &Conventions,
    ) -> Option<Hit> {
        let as_written = || self.phrases.find(text, within);
        if let Some(hit) = self.dates.find_iso(text, within) {
            return hit;
        }
        if let Some(hit) = self.numbers.find_amount(text, within, conventions) {
            // Text knows no signs, but a long run of digits may be a code printed in groups.
            let is_code = text.bytes().all(|it| it.is_ascii_digit());
            let sure = hit.clone().filter(|hit| hit.part_of.is_none());
            return sure.or_else(|| is_code.then(as_written)?).or(hit);
        }
        as_written().or_else(|| self.dates.find_spelled(text, within, conventions))
    }

    /// Whether a value might be printed, unlike a judgement or a blank.
    pub fn is_looked_for(&self, leaf: &Leaf<'_>) -> bool {
        let is_currency = |it| !currencies::codes(leaf, it).is_empty();
        match leaf.value {
            _ if leaf.is_choice => self.conventions_at(0).is_some_and(is_currency),
            Value::Number(_) => true,
            Value::String(text) if text.contains(char::is_alphanumeric) => {
                !names_summary(leaf.name)
            }
            _ => self.conventions_at(0).is_some_and(is_currency),
        }
    }

    /// Whether a value is doubted if it is not found.
    pub fn should_be_printed(&self, leaf: &Leaf<'_>) -> bool {
        let is_own = |text| names_summary(leaf.description) || is_prose(text);
        self.is_looked_for(leaf) && !leaf.value.as_str().is_some_and(is_own)
    }
}

/// Whether a field counts in thousands or the like, as `revenue_in_millions` does.
fn names_scale(leaf: &Leaf<'_>, conventions: &Conventions) -> bool {
    [leaf.name, leaf.description].iter().any(|it| conventions.vocabulary().unit_of(it).is_some())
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
