//! `CR`, `DR` and their kin. On a bill a credit is negative, and on a bank's statement a debit is.

use medialens_language::Vocabulary;
use regex::regex;

use super::{Conventions, signs::ends_cell};

/// The log-odds that each concept gives a bank's account over a bill. They count half as much again
/// in the first lines.
const CLUES: [(&str, f32); 16] = [
    ("balance", 3.0),
    ("bank", 2.5),
    ("statement", 2.0),
    ("closing", 1.5),
    ("account", 0.8),
    ("deposit", 1.0),
    ("invoice", -3.0),
    ("receipt", -2.0),
    ("due", -2.5),
    ("card", -5.0),
    ("meter", -3.0),
    ("usage", -3.0),
    ("tax", -1.0),
    ("total", -0.5),
    ("limit", -1.0),
    ("minimum", -1.5),
];
const PRIOR: f32 = -3.0;
/// For amounts that are marked as debits, which a bill has no need to say.
const HAS_DEBITS: f32 = 2.5;
/// The most, with neither those nor a word for a bank. A utility has statements and balances too.
const UNSURE: f32 = 1.5;
const FIRST_LINES: usize = 4;

/// Whether an amount is credited or debited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Money that comes into an account.
    Credit,
    /// Money that goes out of it.
    Debit,
}

/// How likely a text is that of a bank's account.
pub(super) fn account_likelihood(text: &str, vocabulary: &Vocabulary) -> f32 {
    let after_amount = regex!(r"[0-9][.,][0-9]{2}(?: ?[$€£]| [A-Z]{3})? *\(?([A-Za-zÀ-žΑ-я]+)");
    let words = Vec::from_iter(after_amount.captures_iter(text).filter_map(|it| it.get(1)));
    let has_debits = words.iter().any(|word| vocabulary.has(|it| &it.numbers.debit, word.as_str()));
    // What a transaction was for says nothing of the document.
    let is_transaction = |line: &str| regex!(r"^ *[0-9]{1,4}[ ./-]").is_match(line);
    let lines = text.lines().filter(|line| !line.trim().is_empty() && !is_transaction(line));
    let mut weights = [0.0_f32; CLUES.len()];
    for (at, line) in lines.enumerate() {
        let is_heading = at < FIRST_LINES && !line.contains(char::is_numeric);
        for (_, term) in vocabulary.terms(line) {
            if let Some(clue) = CLUES.iter().position(|(concept, _)| term.is_among(&[concept])) {
                weights[clue] = weights[clue].max(if is_heading { 1.5 } else { 1.0 });
            }
        }
    }
    let clues: f32 =
        CLUES.iter().zip(weights).map(|((_, log_odds), weight)| log_odds * weight).sum();
    let says =
        |concept| CLUES.iter().zip(weights).any(|(it, weight)| it.0 == concept && weight > 0.0);
    let log_odds = match has_debits {
        true if says("balance") || says("statement") => PRIOR + clues + HAS_DEBITS,
        _ if says("bank") => PRIOR + clues,
        _ => UNSURE.min(PRIOR + clues),
    };
    1.0 / (1.0 + (-log_odds).exp())
}

fn is_spelled(printed: &str, mark: &str) -> bool {
    printed.chars().flat_map(char::to_lowercase).eq(mark.chars().flat_map(char::to_lowercase))
}

impl Conventions {
    /// Whether it is likely the statement of a bank's account.
    pub fn is_account(&self) -> bool {
        self.signs.account > 0.5
    }

    /// The side that a word such as `CR` or `Soll` marks.
    pub fn side(&self, word: &str) -> Option<Side> {
        let word = word.trim_matches(['(', ')', '.']);
        self.marks().find(|(mark, _)| is_spelled(word, mark)).map(|(_, side)| side)
    }

    fn marks(&self) -> impl Iterator<Item = (&str, Side)> {
        let credits = self.vocabulary().words(|it| &it.numbers.credit).map(|it| (it, Side::Credit));
        credits.chain(self.vocabulary().words(|it| &it.numbers.debit).map(|it| (it, Side::Debit)))
    }

    fn negative(&self, side: Side) -> f32 {
        let is_account = self.signs.account.clamp(0.01, 0.99);
        if side == Side::Debit { is_account } else { 1.0 - is_account }
    }

    /// The bytes of a mark after an amount, and how likely it makes that negative.
    pub(super) fn side_at_start(&self, text: &str, is_money: bool) -> Option<(usize, f32)> {
        let own = text.trim_start_matches(' ');
        let is_apart = text.len() - own.len() > 1;
        let own = Some(own.strip_prefix('(').unwrap_or(own))
            .filter(|it| it.starts_with(char::is_alphabetic))?;
        self.marks().find_map(|(mark, side)| {
            let (word, rest) =
                own.split_at_checked(mark.len()).filter(|it| is_spelled(it.0, mark))?;
            let rest = rest.strip_prefix(['.', ')']).unwrap_or(rest);
            let is_last = ends_cell(rest);
            let is_account = self.is_account();
            let counts = match word.chars().count() {
                _ if rest.starts_with(char::is_alphanumeric) => false,
                // On a receipt a letter is the code of a tax.
                1 => is_last && is_money && is_account,
                // `Dr Lee` is a name.
                2 => {
                    is_last
                        || (is_money
                            && (!word.contains(char::is_lowercase)
                                || rest.trim_start().starts_with(char::is_lowercase)))
                }
                // A word in a column of its own may be the next label.
                _ => is_last && is_money && (is_account || !is_apart),
            };
            counts.then(|| (text.len() - rest.len(), self.negative(side)))
        })
    }

    /// The same for a mark of two capitals before it, as in `CR 108.43`.
    pub(super) fn side_at_end(&self, text: &str) -> Option<(usize, f32)> {
        let rest = text.strip_suffix(' ')?.trim_end_matches(|c: char| c.is_ascii_uppercase());
        let word = text[rest.len()..].trim_end();
        let is_own =
            word.len() == 2 && (rest.is_empty() || rest.ends_with("  ") || rest.ends_with(": "));
        let (_, side) = self.marks().find(|(mark, _)| is_own && is_spelled(word, mark))?;
        Some((text.len() - rest.len(), self.negative(side)))
    }
}
