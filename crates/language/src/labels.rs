//! Translates labels into concepts, however their words are inflected or run together.

use std::{ops::Range, sync::Arc};

use crate::{
    Currency, Vocabulary,
    lexicon::Phrase,
    script::{is_unspaced, letters},
    vocabulary::{FOREIGN_LABEL, phrases},
};

/// The concepts whose words are still known when OCR gets a letter wrong.
pub(crate) const MISREAD: [&str; 11] = [
    "total",
    "subtotal",
    "amount",
    "invoice",
    "receipt",
    "change",
    "rounding",
    "including",
    "excluding",
    "discount",
    "customer",
];
/// In bytes. A longer word is no compound.
const MAX_COMPOUND: usize = 64;
/// The fewest letters of a word that takes an ending.
const STEM: usize = 4;

/// What one spelling means. It is empty for a word that means nothing in a label.
pub(crate) type Concepts = Arc<[&'static str]>;

/// One unit of meaning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    /// A word of a key in the `[labels]` of English.
    Concept(&'static str),
    /// A word that the vocabulary lacks, bare.
    Word(String),
}

impl Term {
    /// `None` for an unknown word.
    pub fn concept(&self) -> Option<&'static str> {
        match self {
            Self::Concept(concept) => Some(concept),
            Self::Word(_) => None,
        }
    }

    /// Whether it is one of these concepts.
    pub fn is_among(&self, concepts: &[&str]) -> bool {
        self.concept().is_some_and(|concept| concepts.contains(&concept))
    }
}

impl Vocabulary {
    /// The terms of a text in order, each with the bytes of its words. Small words and currencies
    /// have none.
    pub fn terms(&self, text: &str) -> Vec<(Range<usize>, Term)> {
        let look_up = |bare: &str, _| {
            let foreign = || self.foreign(&self.all.labels, bare);
            self.label(bare).or_else(|| foreign().filter(|_| letters(bare) >= FOREIGN_LABEL))
        };
        let mut placed = Vec::new();
        for Phrase { range, bare, meaning } in phrases(text, look_up) {
            let terms = meaning.map_or_else(|| self.derived(bare), |it| concepts(it));
            placed.extend(terms.into_iter().map(|term| (range.clone(), term)));
        }
        placed
    }

    pub(crate) fn label(&self, bare: &str) -> Option<&Concepts> {
        self.own(&self.all.labels, bare)
    }

    /// The terms of a word that is not listed as it is.
    fn derived(&self, word: String) -> Vec<Term> {
        if letters(&word) == 1 || self.is_currency(&word) {
            return Vec::new();
        }
        if word.starts_with(is_unspaced) {
            return vec![Term::Word(word)];
        }
        let whole = || self.inflected(&word).or_else(|| self.misread(&word)).map(|it| concepts(it));
        let headed = || {
            let (start, head) = self.head(&word)?;
            let start = self.parts(start).unwrap_or(vec![Term::Word(start.into())]);
            Some([start, concepts(head)].concat())
        };
        self.parts(&word).or_else(whole).or_else(headed).unwrap_or(vec![Term::Word(word)])
    }

    fn is_currency(&self, word: &str) -> bool {
        let is_code = word.len() == 3 && Currency::from_code(&word.to_uppercase()).is_some();
        (is_code && !self.has(|it| &it.numbers.not_currencies, word))
            || self.own(&self.all.currencies, word).is_some()
    }

    /// A word with or without an ending.
    fn ended(&self, word: &str) -> Option<&Concepts> {
        let endings = self.entries().flat_map(|entry| &entry.endings);
        let stems = endings.filter_map(|ending| word.strip_suffix(ending));
        let mut stems = stems.filter(|stem| letters(stem) >= STEM);
        self.label(word).or_else(|| stems.find_map(|stem| self.label(stem)))
    }

    /// A word in another case, gender or number than the one that is listed.
    fn inflected(&self, word: &str) -> Option<&Concepts> {
        self.own.iter().find_map(|id| {
            let endings = || self.all.entries[*id].inflections.iter().map(String::as_str);
            let stems = endings().filter_map(|ending| word.strip_suffix(ending));
            let stems = stems.filter(|stem| letters(stem) >= STEM);
            let mut forms =
                stems.flat_map(|stem| endings().chain([""]).map(move |it| [stem, it].concat()));
            forms.find_map(|form| {
                let (_, concepts) = self.all.labels.get(&form).iter().rfind(|it| it.0 == *id)?;
                Some(concepts).filter(|concepts| !concepts.is_empty())
            })
        })
    }

    fn misread(&self, word: &str) -> Option<&Concepts> {
        let is_near = |spelling: &str| {
            // One slip leaves the start or the end as it is.
            let (own, other) = (spelling.as_bytes(), word.as_bytes());
            own.len().abs_diff(other.len()) < 3
                && (own[..2] == other[..2] || own.last() == other.last())
                && strsim::levenshtein(spelling, word) == 1
        };
        let mut spellings = self.entries().flat_map(|entry| &entry.misread);
        spellings.find(|it| letters(word) >= STEM && is_near(&it.0)).map(|(_, concepts)| concepts)
    }

    /// The fewest parts that make up a word, such as `Rechnungsdatum` or `TOTALDUE`.
    fn parts(&self, word: &str) -> Option<Vec<Term>> {
        if word.len() > MAX_COMPOUND {
            return None;
        }
        // For each length, the fewest parts that make up that much of the word.
        let mut best: Vec<Option<Vec<&Concepts>>> = vec![None; word.len() + 1];
        best[0] = Some(Vec::new());
        for start in 0..word.len() {
            let Some(before) = best[start].clone() else { continue };
            for (end, best) in best.iter_mut().enumerate().skip(start + 2) {
                let Some(part) = word.get(start..end) else { continue };
                let Some(found) = self.ended(part).filter(|it| !it.is_empty()) else { continue };
                let is_better = best.as_ref().is_none_or(|it| it.len() > before.len() + 1);
                if is_better && (letters(part) > 2 || (is_number(found) && start > 2)) {
                    *best = Some([&before[..], &[found]].concat());
                }
            }
        }
        Some(best.pop()??.into_iter().flat_map(|it| concepts(it)).collect())
    }

    /// The unknown start and the known end of a word, such as `Kühlraumnummer`.
    fn head<'a>(&self, word: &'a str) -> Option<(&'a str, &Concepts)> {
        let starts = 3..word.len().min(MAX_COMPOUND);
        starts.filter_map(|at| word.split_at_checked(at)).find_map(|(start, end)| {
            // No word ends in `nr`, but many do in `no`.
            let is_abbreviated = end.len() == 2 && !end.contains(['a', 'e', 'i', 'o', 'u']);
            let is_head = |it: &&Concepts| letters(end) > STEM || (is_abbreviated && is_number(it));
            let foreign =
                || self.foreign(&self.all.labels, end).filter(|_| letters(end) > FOREIGN_LABEL);
            Some((start, self.label(end).filter(is_head).or_else(foreign)?))
        })
    }
}

fn concepts(concepts: &[&'static str]) -> Vec<Term> {
    concepts.iter().copied().map(Term::Concept).collect()
}

fn is_number(concepts: &[&str]) -> bool {
    concepts == ["number"]
}
