//! The words of a field's name, and how well a column head or a defined term matches them.

use crate::vocabulary::{Meaning, Term, Vocabulary, bare, group};

/// What a word counts for that only names a kind of value, as `date` does in `maturity_date`.
const SLIGHT: f32 = 0.3;
/// What is left of a fit for each word too many: a slight one, an unknown one, and a concept.
const SPARE_SLIGHT: f32 = 0.93;
const SPARE_WORD: f32 = 0.75;
const SPARE_CONCEPT: f32 = 0.62;
/// A description is believed a little less than a name, and an abbreviation less still.
const DESCRIBED: f32 = 0.85;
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
        if own == other && !own.is_empty() {
            return 1.0;
        }
        let digits = |text: &str| String::from_iter(text.chars().filter(char::is_ascii_digit));
        let by_digits = match (digits(&own), digits(&other)) {
            (own, other) if own.is_empty() || other.is_empty() => 0.0,
            (own, other) if own == other => ABBREVIATED,
            // `Q1` is not `Q2`, whatever else they share.
            _ => return 0.0,
        };
        let by_letters = if self.is_abbreviated(&other) { ABBREVIATED } else { 0.0 };
        let by_description = DESCRIBED * self.similarity(&self.described, said);
        [self.similarity(&self.name, said), by_description, by_letters, by_digits]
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

    fn similarity(&self, wanted: &Meaning, said: &Meaning) -> f32 {
        let left = |term: &Term| match term.concept() {
            _ if self.has(term) => 1.0,
            _ if is_slight(term) => SPARE_SLIGHT,
            Some(_) => SPARE_CONCEPT,
            None => SPARE_WORD,
        };
        coverage(wanted, |term| said.has_like(term)) * said.0.iter().map(left).product::<f32>()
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

/// From 0 to 1, how much of a meaning is said.
pub(crate) fn coverage(wanted: &Meaning, is_said: impl Fn(&Term) -> bool) -> f32 {
    let weight = |term: &Term| if is_slight(term) { SLIGHT } else { 1.0 };
    let said: f32 = wanted.0.iter().filter(|term| is_said(term)).map(weight).sum();
    (said / wanted.0.iter().map(weight).sum::<f32>().max(SLIGHT)).powf(1.5)
}

pub(crate) fn is_slight(term: &Term) -> bool {
    term.is_among(group("generic")) || term.is_among(&["total", "item", "measure"])
}
