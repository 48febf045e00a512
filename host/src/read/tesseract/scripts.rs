//! The scripts that tesseract can take over, and its data for each.

use std::ops::RangeInclusive;

pub(super) struct Script {
    /// As tesseract names its data for the whole script.
    pub name: &'static str,
    /// Its data for single languages, the most widely written first.
    languages: &'static str,
    letters: &'static [RangeInclusive<char>],
}

/// Each language that is added makes a reading slower.
const MAX_LANGUAGES: usize = 3;

const fn script(
    name: &'static str,
    languages: &'static str,
    letters: &'static [RangeInclusive<char>],
) -> Script {
    Script { name, languages, letters }
}

pub(super) const SCRIPTS: &[Script] = &[
    script("Cyrillic", "rus ukr srp bul kaz bel mkd kir tgk mon tat", &['\u{400}'..='\u{52f}']),
    script("Arabic", "ara fas urd pus snd uig", &['\u{600}'..='\u{77f}']),
    script("Devanagari", "hin mar nep san", &['\u{900}'..='\u{97f}']),
    script("Hangul", "kor", &['\u{ac00}'..='\u{d7a3}']),
    script("Greek", "ell grc", &['\u{370}'..='\u{3ff}', '\u{1f00}'..='\u{1fff}']),
    script("Thai", "tha", &['\u{e00}'..='\u{e7f}']),
    script("Hebrew", "heb yid", &['\u{590}'..='\u{5ff}']),
    // The letters that it has besides the plain ones.
    script("Vietnamese", "vie", &['À'..='ư', '\u{1ea0}'..='\u{1ef9}']),
    script("Bengali", "ben asm", &['\u{980}'..='\u{9ff}']),
    script("Gurmukhi", "pan", &['\u{a00}'..='\u{a7f}']),
    script("Gujarati", "guj", &['\u{a80}'..='\u{aff}']),
    script("Oriya", "ori", &['\u{b00}'..='\u{b7f}']),
    script("Tamil", "tam", &['\u{b80}'..='\u{bff}']),
    script("Telugu", "tel", &['\u{c00}'..='\u{c7f}']),
    script("Kannada", "kan", &['\u{c80}'..='\u{cff}']),
    script("Malayalam", "mal", &['\u{d00}'..='\u{d7f}']),
    script("Sinhala", "sin", &['\u{d80}'..='\u{dff}']),
    script("Lao", "lao", &['\u{e80}'..='\u{eff}']),
    script("Myanmar", "mya", &['\u{1000}'..='\u{109f}']),
    script("Khmer", "khm", &['\u{1780}'..='\u{17ff}']),
    script("Georgian", "kat", &['\u{10a0}'..='\u{10ff}']),
    script("Armenian", "hye", &['\u{530}'..='\u{58f}']),
    script("Ethiopic", "amh tir", &['\u{1200}'..='\u{137f}']),
];

impl Script {
    pub fn is_in(&self, word: &str) -> bool {
        word.contains(|c| self.letters.iter().any(|range| range.contains(&c)))
    }

    /// What to read it with, such as `rus+ukr`, if any of that is installed.
    pub fn data(&self, installed: &[String]) -> Option<String> {
        let languages =
            self.languages.split(' ').filter(|it| installed.iter().any(|has| has == it));
        let languages = Vec::from_iter(languages);
        let whole = installed.iter().find(|it| it.trim_start_matches("script/") == self.name);
        match whole {
            Some(whole) if !(1..=MAX_LANGUAGES).contains(&languages.len()) => Some(whole.clone()),
            _ if languages.is_empty() => None,
            _ => Some(languages[..languages.len().min(MAX_LANGUAGES)].join("+")),
        }
    }
}

/// Whether any of this data is for one of the scripts.
pub(in crate::read) fn has_any(installed: &[String]) -> bool {
    SCRIPTS.iter().any(|script| script.data(installed).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_read_with_its_few_languages_or_else_with_its_own_data() {
        let data = |names: &str| SCRIPTS[0].data(&Vec::from_iter(names.split(' ').map(Into::into)));
        assert_eq!(data("eng deu"), None);
        assert_eq!(data("ukr eng rus Cyrillic").unwrap(), "rus+ukr");
        assert_eq!(data("eng script/Cyrillic").unwrap(), "script/Cyrillic");
        assert_eq!(data("bel bul rus ukr Cyrillic").unwrap(), "Cyrillic");
        assert_eq!(data("bel bul rus ukr").unwrap(), "rus+ukr+bul");
    }
}
