//! Currencies, by their sign, code or name.

use std::{collections::BTreeMap, ops::Range};

use medialens_language::{self as language, Vocabulary, script::is_unspaced};
use regex::regex;

use super::{Conventions, Number, Readings, places::Places, plain::Plain};

// The log-odds that a shared sign means one currency.

/// It is the first that its sign is listed under.
const USUAL: f32 = 1.0;
/// The document prints its code, or a sign that is only its own.
const NAMED: f32 = 7.0;
const OF_PLACE: f32 = 5.5;
const OF_LANGUAGE: f32 = 5.5;

/// What shows a letter to be a currency follows it within so many characters.
const NEAR: usize = 8;

/// A currency's sign, code or name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Currency {
    /// Its bytes.
    pub range: Range<usize>,
    /// What it may stand for. `$` has many.
    pub readings: Readings<language::Currency>,
    /// Whether it is more often a word, as in `BALLPOINT PEN`.
    pub is_also_word: bool,
}

/// What a document shows of its currencies.
#[derive(Clone, Debug, Default)]
pub(super) struct CurrencyClues {
    named: Vec<language::Currency>,
    of_places: BTreeMap<language::Currency, f32>,
    countries: usize,
    /// The one that stands at most amounts.
    pub commonest: Option<Readings<language::Currency>>,
}

impl Conventions {
    /// The currencies that a text names, with or without an amount beside them.
    pub fn currencies(&self, text: &str) -> Vec<Currency> {
        let plain = Plain::new(text);
        let mut all = self.currencies_in_plain(&plain.text);
        all.iter_mut().for_each(|currency| currency.range = plain.source(currency.range.clone()));
        all
    }

    /// The currency that a text is, with nothing else.
    pub fn currency(&self, text: &str) -> Option<Currency> {
        let is_filler = |text: &str| !text.contains(char::is_alphanumeric);
        let is_all =
            |it: &Currency| is_filler(&text[..it.range.start]) && is_filler(&text[it.range.end..]);
        self.currencies(text).pop().filter(is_all)
    }

    pub(super) fn currencies_in_plain(&self, text: &str) -> Vec<Currency> {
        let clues = &self.currencies;
        let read = |(range, mut codes): (Range<usize>, Vec<(language::Currency, f32)>)| {
            let printed = &text[range.clone()];
            // Any dollar or peso may be written `$`.
            let is_shared = codes.len() > 1;
            let by_sign = clues.named.iter().chain(clues.of_places.keys());
            let by_sign = Vec::from_iter(by_sign.filter(|it| it.symbol().symbol == printed));
            for code in by_sign {
                codes.extend(codes.iter().all(|it| it.0 != *code).then_some((*code, 0.0)));
            }
            let weighed = codes.iter().enumerate().map(|(at, (code, by_language))| {
                // A place speaks less against a sign that is seldom shared, and with others beside it.
                let is_plain = at == 0 || (is_shared && clues.countries == 1);
                let log_odds = USUAL * f32::from(at == 0)
                    + NAMED * f32::from(clues.named.contains(code))
                    + if is_plain { OF_PLACE } else { OF_PLACE / 2.0 }
                        * clues.of_places.get(code).unwrap_or(&0.0)
                    + OF_LANGUAGE * by_language;
                (*code, log_odds.exp())
            });
            // `CHE` starts a Swiss firm's number.
            let is_also_word = codes[0].0.is_fund()
                || self.vocabulary().has(|it| &it.numbers.not_currencies, printed);
            let readings = Readings::weighed(weighed)
                .filter(|_| stands_alone(text, &range, self.vocabulary()))?;
            Some(Currency { range, readings, is_also_word })
        };
        self.vocabulary().currencies(text).into_iter().filter_map(read).collect()
    }
}

/// Whether a currency of one letter, such as `R` or `元`, is no part of a word.
fn stands_alone(text: &str, range: &Range<usize>, vocabulary: &Vocabulary) -> bool {
    let is_fraction = |c: char| vocabulary.fraction_at_start(c.encode_utf8(&mut [0; 4])).is_some();
    let Some(letter) = text[range.clone()].parse::<char>().ok().filter(|c| c.is_alphabetic())
    else {
        return true;
    };
    let (before, after) = (text[..range.start].trim_end(), text[range.end..].trim_start());
    let mut next = after.chars().take(NEAR);
    match is_unspaced(letter) {
        // Its number comes first, in digits or in characters, and its fractions follow.
        true => {
            !before.ends_with(is_unspaced)
                || !after.starts_with(is_unspaced)
                || next.any(is_fraction)
        }
        false => after.starts_with(char::is_numeric) && next.any(|c| ".,".contains(c)),
    }
}

impl CurrencyClues {
    pub fn of(text: &str, conventions: &Conventions, places: &Places) -> Self {
        let printed = text.lines().flat_map(|line| conventions.currencies_in_plain(line));
        let is_own = |it: &Currency| it.readings.iter().count() == 1 && !it.is_also_word;
        let mut named = Vec::from_iter(printed.filter(is_own).map(|it| it.readings.best()));
        // In `$1.250 COP` it is no word.
        let spelled_out = regex!(r"\$ ?[0-9][0-9.,']* ([A-Z]{3})(?-u:\b)").captures_iter(text);
        named.extend(spelled_out.filter_map(|it| language::Currency::from_code(&it[1])));
        named.sort_unstable();
        named.dedup();
        let mut of_places = BTreeMap::<_, f32>::new();
        for (country, weight) in places.iter() {
            for currency in language::Currency::from_country(country) {
                let own = of_places.entry(currency).or_default();
                *own = own.max(weight * f32::from(!currency.is_fund()));
            }
        }
        Self {
            named,
            of_places,
            countries: places.iter().filter(|it| it.1 == 1.0).count(),
            commonest: None,
        }
    }

    pub fn note_amounts(&mut self, numbers: &[Number]) {
        let currencies = || numbers.iter().filter_map(|it| Some(&it.currency.as_ref()?.readings));
        let mut counts = BTreeMap::<_, usize>::new();
        currencies().for_each(|it| *counts.entry(it.best()).or_default() += 1);
        self.commonest = currencies().max_by_key(|it| counts[&it.best()]).cloned();
    }
}
