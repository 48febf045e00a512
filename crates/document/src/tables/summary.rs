//! What the words of a row call it.

use medialens_language::{Term, Vocabulary};

use super::RowKind;

const SUMS: [&str; 2] = ["total", "subtotal"];
const STATISTICS: [&str; 3] = ["average", "minimum", "limit"];
const ADJUSTMENTS: [&str; 4] = ["discount", "shipping", "delivery", "fee"];
const SETTLEMENTS: [&str; 15] = [
    "tax", "net", "gross", "due", "paid", "payment", "cash", "card", "change", "rounding",
    "rounded", "balance", "base", "tip", "amount",
];

/// The terms of a text.
pub(super) struct Said(Vec<Term>);

impl Said {
    pub fn of(text: &str, vocabulary: &Vocabulary) -> Self {
        let mut terms = Vec::from_iter(vocabulary.terms(text).into_iter().map(|(_, term)| term));
        // The day in `Balance on 28 February` says nothing against it.
        let is_figure = |word: &str| {
            word.contains(char::is_numeric) || !vocabulary.months(word, false).is_empty()
        };
        terms.retain(|term| !matches!(term, Term::Word(word) if is_figure(word)));
        Self(terms)
    }

    pub fn has(&self, concepts: &[&str]) -> bool {
        self.0.iter().any(|term| term.is_among(concepts))
    }

    /// How many of its words the vocabulary lacks.
    pub fn unknown(&self) -> usize {
        self.0.iter().filter(|term| term.concept().is_none()).count()
    }

    pub fn is_known(&self) -> bool {
        !self.0.is_empty() && self.unknown() == 0
    }

    /// Whether it starts as `incl. levy` and `of which fees` do.
    pub fn is_inclusion(&self) -> bool {
        self.0.first().is_some_and(|term| term.is_among(&["including", "containing"]))
    }

    /// What a row with these words is, if it is no item. An item may have such words too.
    pub fn kind(&self) -> Option<RowKind> {
        let unknown = self.unknown();
        let is_at_end = |concepts| {
            self.0.first().into_iter().chain(self.0.last()).any(|it| it.is_among(concepts))
        };
        let is_carried = self.has(&["carried"])
            || (self.has(&["opening", "closing"]) && self.has(&["balance", "forward"]))
            || (self.0.iter().take(2).any(|it| it.is_among(&["balance"]))
                && !self.has(&["due", "fee", "total", "paid", "payment"]));
        Some(match () {
            _ if is_carried && unknown <= 2 => RowKind::Carried,
            _ if is_at_end(&SUMS) || (self.has(&SUMS) && unknown * 2 <= self.0.len()) => {
                RowKind::Sum
            }
            _ if self.has(&STATISTICS) && unknown <= usize::from(self.has(&["average"])) => {
                RowKind::Statistic
            }
            _ if self.has(&["tax"]) && unknown <= 1 => RowKind::Settlement,
            _ if self.has(&ADJUSTMENTS) => RowKind::Adjustment,
            _ if self.has(&SETTLEMENTS) && unknown == 0 => RowKind::Settlement,
            _ => return None,
        })
    }
}
