//! The words of dates and times: months, eras, halves of the day and zones.

use crate::{
    Vocabulary,
    script::{is_unspaced, letters},
};

/// A month's name of so few letters is an abbreviation.
const ABBREVIATION: usize = 3;
/// A foreign abbreviation of a month is believed if so many languages share it.
const WIDESPREAD: usize = 3;

/// What `a.m.` and `p.m.` say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum HalfDay {
    Morning,
    Afternoon,
}

impl Vocabulary {
    /// The months that a bare word may name, from 1: as a rule one. `is_tied` if marks tie the word
    /// to the numbers around it, as in `14-okt-26`.
    pub fn months(&self, word: &str, is_tied: bool) -> Vec<i8> {
        let all = self.all.months.get(word);
        let of_own = || {
            let names = self.entries().flat_map(|entry| &entry.months);
            names.filter(|(name, _)| letters(word) >= ABBREVIATION && name.starts_with(word))
        };
        let mut months = match self.own(&self.all.months, word) {
            // `listopad` is October in Croatian, and November in Polish.
            Some(own) => {
                let is_open = |month: i8| self.lead_of(|id| all.contains(&(id, month))) > -0.5;
                let others = all.iter().map(|it| it.1).filter(|it| it != own && is_open(*it));
                [*own].into_iter().chain(others).collect()
            }
            None if of_own().next().is_some() => Vec::from_iter(of_own().map(|it| it.1)),
            None if is_tied || letters(word) > ABBREVIATION || all.len() >= WIDESPREAD => {
                all.iter().map(|(_, month)| *month).collect()
            }
            None => Vec::new(),
        };
        let first = months.first().copied();
        months.sort_by_key(|month| (Some(*month) != first, *month));
        months.dedup();
        months
    }

    /// Whether two bare words name one month in one of its languages.
    pub fn is_month_of_two_words(&self, first: &str, second: &str) -> bool {
        first.len().min(second.len()) > ABBREVIATION
            && self.own(&self.all.months, &[first, second].concat()).is_some()
    }

    /// Whether a bare word may stand within a date, as `de` and `th` do.
    pub fn is_date_filler(&self, word: &str) -> bool {
        self.all.date_fillers.contains(word)
    }

    /// The bytes of the name of an era at the end of a text, and the Western year of its first.
    pub fn era_at_end(&self, text: &str) -> Option<(usize, i16)> {
        let mut eras = self.all.eras.iter().filter(|(id, ..)| self.own.contains(id));
        let is_named = |name: &str| {
            text.strip_suffix(name)
                .is_some_and(|it| !it.ends_with(|c: char| c.is_ascii_alphanumeric()))
        };
        eras.find(|(_, name, _)| is_named(name)).map(|(_, name, year)| (name.len(), *year))
    }

    /// The minutes east of Greenwich of a zone's abbreviation.
    pub fn zone(&self, name: &str) -> Option<i32> {
        self.all.zones.get(name).copied()
    }

    /// The half of the day that a text starts with, in any language, and its bytes.
    pub fn half_day_at_start(&self, text: &str) -> Option<(HalfDay, usize)> {
        let own = Some(text.trim_start_matches([' ', '\u{a0}', '\u{202f}'])).filter(|it| {
            it.starts_with(|c: char| c.is_alphabetic() && !is_unspaced(c))
                && text.len() - it.len() < 4
        })?;
        self.all.half_days.iter().find_map(|(spelling, half)| {
            let (word, rest) = own.split_at_checked(spelling.len())?;
            let is_it = word.chars().flat_map(char::to_lowercase).eq(spelling.chars())
                && !rest.starts_with(char::is_alphanumeric);
            let point = usize::from(rest.starts_with('.') && spelling.contains('.'));
            is_it.then_some((*half, text.len() - rest.len() + point))
        })
    }

    /// The same at its end, where Chinese and Japanese have it.
    pub fn half_day_at_end(&self, text: &str) -> Option<(HalfDay, usize)> {
        let own =
            Some(text.strip_suffix(' ').unwrap_or(text)).filter(|it| it.ends_with(is_unspaced))?;
        let (spelling, half) = self.all.half_days.iter().find(|(it, _)| own.ends_with(it))?;
        Some((*half, text.len() - own.len() + spelling.len()))
    }
}
