//! How one document writes its numbers and dates.

use std::sync::Arc;

use jiff::{Timestamp, civil, tz::Offset};
use medialens_language::{Languages, Order, Vocabulary, script::plain};

use super::{
    currencies::CurrencyClues, date_order::DateClues, decimal_mark, places::Places,
    signs::SignClues,
};
use crate::Document;

/// The conventions are learnt from so many bytes at the start of a document, and so many at its end.
const OPENING: usize = 24_000;
const ENDING: usize = 4_000;

/// What the user says about the documents to be read.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The built-in ones, unless others are given.
    pub languages: Option<Arc<Languages>>,
    /// The order of a date in digits, whatever the document suggests.
    pub date_order: Option<Order>,
}

/// What a document shows of its language, decimal mark, signs, date order and currency.
///
/// Each clue counts as log-odds: 2.2 alone makes a reading sure, and clues may cancel out.
#[derive(Clone, Debug)]
pub struct Conventions {
    vocabulary: Vocabulary,
    /// The log-odds that its decimal mark is a comma.
    pub(super) comma: f32,
    pub(super) signs: SignClues,
    pub(super) dates: DateClues,
    pub(super) currencies: CurrencyClues,
    pub(super) date_order: Option<Order>,
    /// It tells the century of a short year.
    pub(super) today: civil::Date,
}

impl Conventions {
    /// Those of a document.
    pub fn of(document: &Document, settings: &Settings) -> Self {
        let (mut text, mut pages) = (String::new(), document.pages.iter());
        while text.len() < OPENING
            && let Some(page) = pages.next()
        {
            for line in page.lines() {
                if text.len() >= OPENING {
                    break;
                }
                text += &format!("{line}\n");
            }
        }
        // The sums and the small print are at the end.
        if let Some(page) = document.pages.last().filter(|_| text.len() >= OPENING) {
            let (lines, mut ending) = (Vec::from_iter(page.lines()), String::new());
            for line in lines.iter().rev() {
                if ending.len() >= ENDING {
                    break;
                }
                ending = format!("\n{line}{ending}");
            }
            text.truncate(text.floor_char_boundary(OPENING));
            text += &ending[ending.ceil_char_boundary(ending.len().saturating_sub(ENDING))..];
        }
        Self::of_text(&text, settings)
    }

    /// Those of a short text.
    pub fn of_text(text: &str, settings: &Settings) -> Self {
        let text = plain(text);
        let languages = settings.languages.clone().unwrap_or_else(Languages::built_in);
        let mut own = Self {
            vocabulary: Vocabulary::of(&text, &languages),
            comma: 0.0,
            signs: SignClues::default(),
            dates: DateClues::default(),
            currencies: CurrencyClues::default(),
            date_order: settings.date_order,
            today: Offset::UTC.to_datetime(Timestamp::now()).date(),
        };
        // Each step reads the text with what those before it have found.
        let places = Places::of(&text, &own.vocabulary);
        own.currencies = CurrencyClues::of(&text, &own, &places);
        let undated = |line| {
            let (mut numbers, dates) = (own.numbers(line), own.spellings(line));
            numbers.retain(|it| !dates.iter().any(|date| date.range.contains(&it.range.start)));
            numbers
        };
        let numbers = Vec::from_iter(text.lines().flat_map(undated));
        own.currencies.note_amounts(&numbers);
        own.comma = decimal_mark::log_odds(&numbers, &own);
        own.signs = SignClues::of(&text, &numbers, &own.vocabulary);
        own.dates = DateClues::of(&text, &own, &places);
        own
    }

    /// The words of its languages.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// Its likelier decimal mark.
    pub fn decimal_mark(&self) -> char {
        if self.comma > 0.0 { ',' } else { '.' }
    }
}
