//! Classifies words by their spelling: numbers, bullets, currencies and ends of sentences.

use medialens_language::script::is_currency_sign;
pub(crate) use medialens_language::script::is_unspaced;
use unicode_bidi::{BidiClass, bidi_class};

const BULLETS: &str = "•·●○◦▪■□▫‣⁃➢➤►▸✓✔❖◆◇*-–—\u{fffd}";

/// Digits with their signs, as in `-1,250.00`, `(12%)` or `3/4`.
pub(crate) fn is_number(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit()) && !word.contains(char::is_alphabetic)
}

/// What a cell of numbers holds when it has none.
pub(crate) fn is_placeholder(word: &str) -> bool {
    let marks = ["-", "--", "–", "—", "n/a", "n.a.", "n.d.", "k.a.", "nil", "tba", "tbd"];
    marks.iter().any(|mark| word.eq_ignore_ascii_case(mark))
}

pub(crate) fn is_year(word: &str) -> bool {
    word.len() == 4 && word.parse().is_ok_and(|year: u16| (1900..2100).contains(&year))
}

pub(crate) fn is_currency(word: &str) -> bool {
    word.parse().is_ok_and(is_currency_sign)
}

pub(crate) fn has_currency(word: &str) -> bool {
    word.contains(is_currency_sign) || ["EUR", "USD", "GBP", "CHF"].contains(&word)
}

pub(crate) fn is_bullet(word: &str) -> bool {
    word.parse().is_ok_and(|sign: char| BULLETS.contains(sign))
}

/// `1.`, `12)`, `(a)`, `iv.` or `[3]`.
pub(crate) fn is_item_number(word: &str) -> bool {
    let inner = match word.strip_prefix(['(', '[']) {
        Some(rest) => rest.strip_suffix([')', ']']),
        None => word.strip_suffix(['.', ')']),
    };
    inner.is_some_and(|inner| {
        let is_letter = inner.len() == 1 && inner.starts_with(|c: char| c.is_ascii_lowercase());
        is_letter || is_roman(inner) || (inner.len() <= 3 && is_digits(inner))
    })
}

pub(crate) fn is_item_mark(word: &str) -> bool {
    is_bullet(word) || is_item_number(word)
}

/// `2.1` or `3.4.1.`.
pub(crate) fn is_section_number(word: &str) -> bool {
    word.trim_end_matches('.').split('.').all(|part| part.len() <= 2 && is_digits(part))
}

pub(crate) fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// A small Roman number, as items and the pages of a preface have.
pub(crate) fn is_roman(word: &str) -> bool {
    let units = word.trim_start_matches('x');
    let all = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    (1..8).contains(&word.len()) && all.contains(&units)
}

pub(crate) fn ends_sentence(word: &str) -> bool {
    word.trim_end_matches(['"', '”', '’', ')', '»']).ends_with(['.', '!', '?', ':', '。'])
}

/// Whether a line that starts with it may be the middle of a sentence.
pub(crate) fn may_continue(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase())
}

/// Whether it is read from the right, if it has letters.
pub(crate) fn is_backward(word: &str) -> Option<bool> {
    let letter = word.chars().find(|c| c.is_alphabetic())?;
    Some(!letter.is_ascii() && matches!(bidi_class(letter), BidiClass::R | BidiClass::AL))
}
