//! The words of a field's name, and how well a column's head or a defined term has them.

use crate::{
    matching::{self, DESCRIBED, Query, is_slight},
    vocabulary::{Meaning, Term, Vocabulary, bare},
};

/// How far an abbreviation is believed.
const ABBREVIATED: f32 = 0.7;

pub(crate) struct Wording {
    /// The words of its name, with spaces between them.
    words: String,
    pub name: Meaning,
    pub described: Meaning,
}

impl Wording {
    pub fn of(phrase: &str, vocabulary: &Vocabulary) -> Self {
        let (words, description) = phrase.split_once(" (").unwrap_or((phrase, ""));
        let gist = description.split([',', ';', '(', ':']).next().unwrap_or_default();
        let [name, described] = [words, gist].map(|text| Meaning::of(text, vocabulary));
        Self { words: words.into(), name, described }
    }

    /// Whether some bare letters hold its name, with or without its plural.
    pub fn is_spelled_in(&self, letters: &str) -> bool {
        letters.contains(bare(&self.words).trim_end_matches('s'))
    }

    /// From 0 to 1, how well a label names the field.
    pub fn fit(&self, label: &str, said: &Meaning) -> f32 {
        let (own, other) = (bare(&self.words), bare(label));
        let digits = |text: &str| String::from_iter(text.chars().filter(char::is_ascii_digit));
        let by_digits = match (digits(&own), digits(&other)) {
            (own, other) if own.is_empty() || other.is_empty() => 0.0,
            (own, other) if own == other => ABBREVIATED,
            // `Q1` is not `Q2`, whatever else they share.
            _ => return 0.0,
        };
        let is_harmless = |term: &Term| self.has(term) || is_slight(term);
        let by = |wanted| Query::new(wanted).allowing(&is_harmless).compare(said).strict_fit();
        let by_letters = matching::spelling(&own, &other);
        let abbreviated = ABBREVIATED * f32::from(self.is_abbreviated(&other));
        [by(&self.name), DESCRIBED * by(&self.described), by_letters, abbreviated, by_digits]
            .into_iter()
            .fold(0.0, f32::max)
    }

    /// Whether its name or its description has a term.
    pub fn has(&self, term: &Term) -> bool {
        self.name.has_like(term) || self.described.has_like(term)
    }

    /// Whether some words have one of its own that says more than a kind of value.
    pub fn is_touched_by(&self, said: &Meaning) -> bool {
        let is_vague = self.name.0.iter().all(is_slight);
        said.0.iter().any(|term| self.has(term) && (is_vague || !is_slight(term)))
    }

    /// As `YB` and `YOB` stand for `year_of_birth`, and `Dep.` for `department`.
    fn is_abbreviated(&self, letters: &str) -> bool {
        let initials = |least: usize| {
            let words = self.words.split(' ').filter(|word| word.len() >= least);
            String::from_iter(words.filter_map(|word| word.chars().next()))
        };
        let is_start = letters.len() > 2 && !self.words.contains(' ');
        letters.len() > 1
            && (letters == initials(1)
                || letters == initials(3)
                || (is_start && self.words.starts_with(letters)))
    }
}
