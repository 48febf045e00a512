//! Translates a label or a field's name into language-independent concepts.

use super::{Term, Vocabulary, group};

/// Words that share this many first letters are taken for one, as `temperature` and `Temperatur`.
/// So are longer ones that differ by a letter in so many, as `glucose` and `Glukose`.
const STEM: usize = 6;
/// The fewest letters of an abbreviation.
const ABBREVIATION: usize = 4;

/// How near two terms are.
pub(crate) trait Likeness {
    /// Whether they are two concepts that often stand for each other.
    fn is_akin(&self, other: &Self) -> bool;
    /// Whether they are one concept, or one word but for its ending or a letter.
    fn is_like(&self, other: &Self) -> bool;
}

impl Likeness for Term {
    fn is_akin(&self, other: &Self) -> bool {
        let (Some(a), Some(b)) = (self.concept(), other.concept()) else { return false };
        group("akin")
            .iter()
            .any(|pair| [Some((a, b)), Some((b, a))].contains(&pair.split_once(' ')))
    }

    fn is_like(&self, other: &Self) -> bool {
        let (Self::Word(a), Self::Word(b)) = (self, other) else { return self == other };
        let shared = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
        let (own, shorter) = (a.chars().count(), a.chars().zip(b.chars()).count());
        let is_cognate = shorter > STEM && strsim::levenshtein(a, b) <= own / STEM;
        // A licensee is not the licensor.
        let is_opposite = a.ends_with("ee") != b.ends_with("ee") && shared < shorter;
        let is_near = is_cognate || shared >= STEM || (shared >= ABBREVIATION && shared == shorter);
        a == b || (is_near && !is_opposite)
    }
}

/// The terms of a text, in order, without the words that mean nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Meaning(pub Vec<Term>);

impl Meaning {
    pub fn of(text: &str, vocabulary: &Vocabulary) -> Self {
        let mut meaning = Self(vocabulary.terms(text).into_iter().map(|(_, term)| term).collect());
        meaning.join_tax();
        meaning
    }

    pub fn of_concepts(concepts: &[&'static str]) -> Self {
        Self(concepts.iter().copied().map(Term::Concept).collect())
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

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(text: &str) -> String {
        let name = |term| match term {
            Term::Concept(concept) => concept.to_string(),
            Term::Word(word) => format!("'{word}'"),
        };
        let vocabulary = Vocabulary::of(text, &medialens_language::Languages::built_in());
        let mut names: Vec<_> = Meaning::of(text, &vocabulary).0.into_iter().map(name).collect();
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
