//! Puts the tick boxes that are drawn on a scan among the words that OCR has read.

use crate::{Bounds, Sheet, Word};

/// The word for a box that is ticked.
pub const TICKED: &str = "☒";
/// The word for one that is not.
pub const UNTICKED: &str = "☐";

/// What OCR takes a box or its tick for.
const LOOK_ALIKES: &str = "☐☑☒□■▢口区図囗回凶✓✔✗✘√×";
const TICK_LETTERS: &str = "xXvVMDO0";

impl Sheet {
    /// Adds a word for each square that is a tick box, with whether it has ink in it.
    ///
    /// A letter or a logo may look like one too. So a square needs another of its size that is no
    /// part of a word, or else must stand before the words of a line.
    pub fn add_tick_boxes(&mut self, squares: impl IntoIterator<Item = (Bounds, bool)>) {
        let over = |square: Bounds| self.words.iter().filter(move |word| is_over(word, square));
        let mut squares = Vec::from_iter(squares);
        squares.retain(|(at, _)| over(*at).all(|word| without_box(word, *at).is_some()));
        let is_free = |at: &Bounds| {
            over(*at).all(|word| without_box(word, *at).is_some_and(|it| it.text != word.text))
        };
        let free = Vec::from_iter(squares.iter().map(|(at, _)| *at).filter(is_free));
        let is_like = |a: Bounds, b: Bounds| a != b && (a.height() / b.height() - 1.0).abs() < 0.2;
        squares.retain(|(at, _)| {
            free.iter().any(|other| is_like(*at, *other))
                || (free.contains(at) && self.starts_line(*at))
        });
        for (square, has_ink) in squares {
            for word in self.words.iter_mut().filter(|word| is_over(word, square)) {
                *word = without_box(word, square).unwrap_or_else(|| word.clone());
            }
            self.words.push(Word::new(if has_ink { TICKED } else { UNTICKED }, Some(square), 1.0));
        }
        self.words.retain(|word| !word.text.is_empty());
    }

    /// Whether words of its size follow a square, and none come before it.
    fn starts_line(&self, square: Bounds) -> bool {
        let level = self.words.iter().filter_map(|word| word.bounds).filter(|at| {
            at.shared_height(square) > square.height() / 2.0 && at.height() > square.height() / 2.0
        });
        let reach = 2.0 * square.width();
        let near =
            level.filter(|at| at.right > square.left - reach && at.left < square.right + reach);
        near.clone().any(|at| at.right > square.right + square.width())
            && near.clone().all(|at| at.left > square.left - square.width())
    }
}

fn is_over(word: &Word, square: Bounds) -> bool {
    word.bounds.is_some_and(|at| {
        at.shared_width(square) > 0.4 * square.width().min(at.width())
            && at.shared_height(square) > 0.5 * square.height().min(at.height())
    })
}

/// What is left of a word that reaches over a square, if that may be a tick box.
fn without_box(word: &Word, square: Bounds) -> Option<Word> {
    let (at, text) = (word.bounds?, word.text.as_str());
    let is_mark = |c: char| LOOK_ALIKES.contains(c) || "[]|_/\\".contains(c);
    let [reaches_left, reaches_right] =
        [square.left - at.left, at.right - square.right].map(|it| it > 0.8 * square.width());
    // A capital is lower than a box.
    let is_large = square.height() > 0.66 * at.height();
    let starts_word =
        |rest: &&str| rest.starts_with(char::is_uppercase) && rest.contains(char::is_lowercase);
    let (text, at) = match (reaches_left, reaches_right) {
        (false, false) => {
            let is_tick = |c: char| {
                is_mark(c)
                    || "xXvV".contains(c)
                    || (TICK_LETTERS.contains(c) && word.confidence < 0.9)
            };
            (text.chars().all(is_tick).then_some("")?, at)
        }
        (false, true) => {
            let rest = text.trim_start_matches(is_mark);
            let rest =
                rest.strip_prefix(|c| TICK_LETTERS.contains(c)).filter(starts_word).unwrap_or(rest);
            // The box of a word may be too wide, but a square may also be its first character.
            let is_apart = rest.len() < text.len()
                || (is_large && rest.starts_with(|c: char| c.is_ascii_alphabetic()));
            (is_apart.then_some(rest)?, Bounds { left: square.right + square.width() / 5.0, ..at })
        }
        (true, false) => {
            let rest = text.trim_end_matches(is_mark);
            let is_apart = rest.len() < text.len()
                || (is_large
                    && rest.ends_with(|c: char| c.is_ascii_alphabetic() || ":?".contains(c)));
            (is_apart.then_some(rest)?, Bounds { right: square.left - square.width() / 5.0, ..at })
        }
        (true, true) => return None,
    };
    Some(Word { text: text.into(), bounds: Some(at), ..word.clone() })
}
