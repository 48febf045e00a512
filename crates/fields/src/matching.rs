//! How well a label says what is wanted. Fields, roles, columns, the print of forms and defined
//! terms are all matched here.

use crate::vocabulary::{Meaning, Term, group};

// What a wanted word counts for. The last one that says more than a kind of value counts 1.

/// One that only names the kind of value, as `date` does in `maturity_date`.
const SLIGHT: f32 = 0.25;
/// One before the last, as `policy` is in `policy_start`.
const MODIFIER: f32 = 0.7;

// How far a word that a label lacks is made up for.
const BY_AKIN: f32 = 0.82;
pub(crate) const BY_HEADING: f32 = 0.85;
pub(crate) const BY_TITLE: f32 = 0.75;

// What is left of a fit for each word too many.

/// One that adds little, such as `total` to `deductions`.
const HARMLESS: f32 = 0.95;
const OTHER_CONCEPT: f32 = 0.62;
/// One that the vocabulary lacks, and any number of those.
const OTHER_WORD: f32 = 0.88;
const OTHER_WORDS: f32 = 0.55;

/// A description is believed a little less than a name.
pub(crate) const DESCRIBED: f32 = 0.9;

/// What a label is to say.
#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    wanted: &'a Meaning,
    /// The concepts that a value of its kind shows by itself.
    kind: &'a [&'a str],
    /// Words near the label, each with how far they make up for one that it lacks.
    around: &'a [(&'a Meaning, f32)],
    is_harmless: &'a dyn Fn(&Term) -> bool,
}

/// How a label differs from what is wanted.
#[derive(Clone, Copy)]
pub(crate) struct Match {
    /// From 0 to 1, how much of that it says.
    pub coverage: f32,
    harmless: i32,
    concepts: i32,
    words: i32,
}

impl<'a> Query<'a> {
    pub fn new(wanted: &'a Meaning) -> Self {
        Self { wanted, kind: &[], around: &[], is_harmless: &|_| false }
    }

    pub fn of_kind(self, kind: &'a [&'a str]) -> Self {
        Self { kind, ..self }
    }

    pub fn around(self, around: &'a [(&'a Meaning, f32)]) -> Self {
        Self { around, ..self }
    }

    /// Lets the label have these terms too.
    pub fn allowing(self, is_harmless: &'a dyn Fn(&Term) -> bool) -> Self {
        Self { is_harmless, ..self }
    }

    pub fn compare(self, label: &Meaning) -> Match {
        let is_said = |term: &Term| label.has_like(term) || label.has_akin(term);
        let has_head = !self.wanted.0.iter().all(|term| self.is_slight(term));
        let share = |term: &Term| {
            let nearby = self.around.iter().find(|(words, _)| words.has_like(term));
            match () {
                _ if label.has_like(term) => 1.0,
                _ if term.is_among(self.kind) && label.has_any(self.kind) => BY_HEADING,
                _ if label.has_akin(term) => nearby.map_or(BY_AKIN, |(_, it)| it.max(BY_AKIN)),
                _ if let Some((_, share)) = nearby => *share,
                _ if self.around.iter().any(|(words, _)| words.has_akin(term)) => BY_TITLE,
                _ => {
                    BY_TITLE * f32::from(has_head && !self.kind.is_empty() && self.is_slight(term))
                }
            }
        };
        let coverage = if self.wanted.0.iter().any(is_said) { self.coverage(share) } else { 0.0 };
        let mut found = Match { coverage, harmless: 0, concepts: 0, words: 0 };
        for term in label.0.iter().filter(|term| !self.wanted.has_like(term)) {
            let is_harmless = (self.is_harmless)(term) || term.is_among(group("weak"));
            match term.concept() {
                _ if is_harmless => found.harmless += 1,
                Some(_) => found.concepts += 1,
                None => found.words += 1,
            }
        }
        found
    }

    /// From 0 to 1, how much of what is wanted is said, by how far each of its terms is.
    pub fn coverage<S: Into<f32>>(self, share: impl Fn(&Term) -> S) -> f32 {
        let head = self.wanted.0.iter().rposition(|term| !self.is_slight(term));
        let weigh = |(at, term): (usize, &Term)| match () {
            _ if self.is_slight(term) => SLIGHT,
            _ if Some(at) == head => 1.0,
            _ => MODIFIER,
        };
        let weights = || self.wanted.0.iter().enumerate().map(weigh);
        let said: f32 =
            weights().zip(&self.wanted.0).map(|(it, term)| it * share(term).into()).sum();
        said / weights().sum::<f32>().max(SLIGHT)
    }

    /// Whether a term says little more than a kind of value.
    pub fn is_slight(self, term: &Term) -> bool {
        match self.kind {
            [] => is_slight(term),
            kind => term.is_among(kind) || term.is_among(&["total", "measure"]),
        }
    }
}

impl Match {
    /// From 0 to 1. A label that says less than is wanted may mean it, but hardly if it says
    /// something else too.
    pub fn fit(self) -> f32 {
        self.coverage.powf(if self.concepts + self.words == 0 { 1.0 } else { 1.5 }) * self.left()
    }

    /// The same where each word is needed, as to tell the columns of a table apart.
    pub fn strict_fit(self) -> f32 {
        self.coverage.powf(1.5) * self.left()
    }

    /// What the words too many leave of a fit.
    pub fn left(self) -> f32 {
        HARMLESS.powi(self.harmless) * self.left_by_others()
    }

    /// The same, without those that are allowed.
    pub fn left_by_others(self) -> f32 {
        OTHER_CONCEPT.powi(self.concepts) * OTHER_WORD.powi(self.words).max(OTHER_WORDS)
    }

    /// The same for a role, of which a concept more makes another: `Total tax` is no total.
    pub fn left_of_role(self) -> f32 {
        self.left_by_others() * OTHER_CONCEPT.powi(self.concepts)
    }
}

/// Whether a term only names some kind of value.
pub(crate) fn is_slight(term: &Term) -> bool {
    term.is_among(group("generic")) || term.is_among(&["total", "item", "measure"])
}

/// From 0 to 1, how closely some bare letters spell a name. OCR may get one in six wrong, but no
/// digit: `Q1` is not `Q2`.
pub(crate) fn spelling(name: &str, letters: &str) -> f32 {
    const LETTERS_TO_A_SLIP: usize = 6;

    let (length, slips) = (name.chars().count(), name.chars().count() / LETTERS_TO_A_SLIP);
    if name == letters || length.abs_diff(letters.chars().count()) > slips {
        return f32::from(name == letters && length > 0);
    }
    let digits = |text: &str| String::from_iter(text.chars().filter(char::is_ascii_digit));
    let is_other = !digits(name).is_empty() && digits(name) != digits(letters);
    let distance = strsim::levenshtein(name, letters);
    f32::from(distance <= slips && !is_other) * (1.0 - 2.0 * distance as f32 / length as f32)
}
