//! Joins lines. A hyphen at the end of one may be the word's own, or only the printer's.

use std::{cell::OnceCell, collections::HashSet};

use crate::{Page, spelling};

/// After these, a hyphen stands for the part that two words share.
const CONJUNCTIONS: [&str; 6] = ["and", "or", "und", "oder", "bzw", "och"];

/// These keep their hyphen.
const PREFIXES: [&str; 5] = ["self", "non", "well", "cross", "third"];

/// The words of a page, which show how it spells them.
pub(super) struct Vocabulary<'a> {
    page: &'a Page,
    words: OnceCell<HashSet<String>>,
}

impl<'a> Vocabulary<'a> {
    pub fn of(page: &'a Page) -> Self {
        Self { page, words: OnceCell::new() }
    }

    /// Adds the next line to a text.
    pub fn join(&self, text: &mut String, next: &str) {
        let last = text.rsplit(' ').next().unwrap_or("");
        let head = last
            .strip_suffix(['-', '‐', '\u{ad}', '¬'])
            .filter(|it| it.ends_with(char::is_alphanumeric));
        let tail = bare(next.split(' ').next().unwrap_or(""));
        match head {
            Some(_) if CONJUNCTIONS.contains(&&*tail) => text.push(' '),
            Some(head)
                if self.is_one_word(&bare(head), &tail, next.starts_with(char::is_lowercase)) =>
            {
                text.pop();
            }
            Some(_) => {}
            None if text.is_empty() => {}
            None if last.ends_with(spelling::is_unspaced)
                && next.starts_with(spelling::is_unspaced) => {}
            None => text.push(' '),
        }
        text.push_str(next);
    }

    fn is_one_word(&self, head: &str, tail: &str, is_small: bool) -> bool {
        let words = self.words.get_or_init(|| {
            let mut is_tail = false;
            let whole = self.page.words().filter(|word| {
                let is_head = word.text.ends_with('-');
                !std::mem::replace(&mut is_tail, is_head) && !is_head
            });
            whole.map(|word| bare(&word.text)).collect()
        });
        let is_word = |part: &str| part.len() > 3 && words.contains(part);
        let is_compound = !is_small
            || words.contains(&format!("{head}-{tail}"))
            || PREFIXES.contains(&head)
            || head.contains(|c: char| c == '-' || c.is_ascii_digit())
            || (is_word(head) && is_word(tail));
        !is_compound
            || (tail.starts_with(char::is_alphabetic) && words.contains(&format!("{head}{tail}")))
    }
}

fn bare(word: &str) -> String {
    word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase()
}
