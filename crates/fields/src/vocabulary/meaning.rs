//! Translates a label or a field's name into language-independent concepts.

use std::{ops::Range, sync::LazyLock};

use super::{LABELS, group, lexicon::Lexeme};

/// Words that share this many first letters are taken for one, as `temperature` and `Temperatur`.
/// So are longer ones that differ by a letter in so many, as `glucose` and `Glukose`.
const STEM: usize = 6;
/// The fewest letters of an abbreviation.
const ABBREVIATION: usize = 4;

/// The spellings that are known even with one wrong letter.
static MISREAD: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    let is_listed =
        |(spelling, key): &(&str, &str)| spelling.len() > 4 && group("misread").contains(key);
    let mut spellings: Vec<_> = LABELS.spellings().filter(is_listed).collect();
    spellings.sort_unstable();
    spellings
});

/// One unit of meaning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    /// A key of words.txt.
    Concept(&'static str),
    /// A word that the vocabulary lacks, bare.
    Word(String),
}

impl Term {
    pub fn concept(&self) -> Option<&'static str> {
        match self {
            Self::Concept(concept) => Some(concept),
            Self::Word(_) => None,
        }
    }

    pub fn is_among(&self, concepts: &[&str]) -> bool {
        self.concept().is_some_and(|concept| concepts.contains(&concept))
    }

    /// Whether they are two concepts that often stand for each other.
    pub fn is_akin(&self, other: &Self) -> bool {
        let (Some(a), Some(b)) = (self.concept(), other.concept()) else { return false };
        group("akin")
            .iter()
            .any(|pair| [Some((a, b)), Some((b, a))].contains(&pair.split_once(' ')))
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let (Self::Word(a), Self::Word(b)) = (self, other) else { return self == other };
        let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
        let is_cognate = a.len().min(b.len()) > STEM && strsim::levenshtein(a, b) <= a.len() / STEM;
        a == b
            || is_cognate
            || shared >= STEM
            || (shared >= ABBREVIATION && shared == a.len().min(b.len()))
    }
}

/// The terms of a text, in order, without the words that mean nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Meaning(pub Vec<Term>);

impl Meaning {
    pub fn of(text: &str) -> Self {
        let mut meaning = Self(Self::placed(text).into_iter().map(|(_, term)| term).collect());
        meaning.join_tax();
        meaning
    }

    /// Each term with the bytes of its words.
    pub fn placed(text: &str) -> Vec<(Range<usize>, Term)> {
        let placed = |phrase: Lexeme| {
            let range = phrase.range.clone();
            terms(phrase).into_iter().map(move |term| (range.clone(), term))
        };
        LABELS.phrases(text).into_iter().flat_map(placed).collect()
    }

    pub fn has(&self, concept: &str) -> bool {
        self.has_any(&[concept])
    }

    pub fn has_any(&self, concepts: &[&str]) -> bool {
        self.0.iter().any(|term| term.is_among(concepts))
    }

    pub fn has_like(&self, term: &Term) -> bool {
        self.0.iter().any(|own| own.is_like(term))
    }

    pub fn has_akin(&self, term: &Term) -> bool {
        self.0.iter().any(|own| own.is_akin(term))
    }

    /// The first of its concepts that is among these.
    pub fn first_of(&self, concepts: &[&str]) -> Option<&'static str> {
        self.0.iter().find(|term| term.is_among(concepts))?.concept()
    }

    /// Whether it has terms, and the vocabulary knows them all.
    pub fn is_known(&self) -> bool {
        !self.is_empty() && self.0.iter().all(|term| term.concept().is_some())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn and(&self, other: &Self) -> Self {
        let new = other.0.iter().filter(|term| !self.0.contains(term));
        Self(self.0.iter().chain(new).cloned().collect())
    }

    pub fn without(&self, concepts: &[&str]) -> Self {
        Self(self.0.iter().filter(|term| !term.is_among(concepts)).cloned().collect())
    }

    /// `Total incl. VAT` is gross and `excl. VAT` is net, but `incl. VAT` alone labels the tax.
    fn join_tax(&mut self) {
        let mut before = self.0.iter().take_while(|term| !term.is_among(&["tax", "including"]));
        let is_about_more = before.any(|term| term.is_among(group("kind amount")));
        let (word, joined) = match self.first_of(&["including", "excluding"]) {
            Some("including") if is_about_more => ("including", "gross"),
            Some("excluding") => ("excluding", "net"),
            _ => return,
        };
        if self.has("tax") {
            *self = self.without(&["tax", word]).and(&Self(vec![Term::Concept(joined)]));
        }
    }
}

fn terms(Lexeme { text, key, .. }: Lexeme) -> Vec<Term> {
    let concepts = |keys: &[&'static str]| -> Vec<Term> {
        let concepts = keys.iter().flat_map(|key| key.split(' '));
        concepts.filter(|concept| *concept != "-").map(Term::Concept).collect()
    };
    if let Some(keys) = key
        .map(|key| vec![key])
        .or_else(|| LABELS.parts(&text))
        .or_else(|| LABELS.declined(&text).map(|key| vec![key]))
    {
        return concepts(&keys);
    }
    let is_misread = |(spelling, _): &&(&str, &str)| {
        spelling.len().abs_diff(text.len()) < 2 && strsim::levenshtein(spelling, &text) == 1
    };
    if let Some((_, key)) = MISREAD.iter().filter(|_| text.len() > 3).find(is_misread) {
        return concepts(&[key]);
    }
    match LABELS.head(&text) {
        Some((start, key)) => {
            let start =
                LABELS.parts(start).map_or(vec![Term::Word(start.into())], |it| concepts(&it));
            [start, concepts(&[key])].concat()
        }
        None if text.len() == 1 => Vec::new(),
        None => vec![Term::Word(text)],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(text: &str) -> String {
        let name = |term| match term {
            Term::Concept(concept) => concept.to_string(),
            Term::Word(word) => format!("'{word}'"),
        };
        let mut names: Vec<_> = Meaning::of(text).0.into_iter().map(name).collect();
        names.sort();
        names.join(" ")
    }

    #[test]
    fn labels_mean_the_same_in_any_language() {
        for (meaning, labels) in [
            ("customer number", &["Kundennummer", "N° client", "Klantnr.", "CUSTOMER #:"][..]),
            ("date invoice", &["Rechnungsdatum", "Date de la facture", "Fecha de factura"]),
            ("gross total", &["Total TTC", "Totaal incl. BTW", "TOTAL INCLUSIVE OF 6% GST"]),
            ("net total", &["Total HT", "Summe ohne MwSt.", "TOTAI EXCL. VAT"]),
            ("including tax", &["inkl. 19% MwSt", "GST included"]),
            ("'kuhlraum' number", &["Kühlraumnummer"]),
        ] {
            labels.iter().for_each(|label| assert_eq!(sorted(label), meaning, "{label}"));
        }
    }
}
