//! Looking spellings up, however they are spaced, in all languages at once.

use std::ops::Range;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::script::{Word, is_unspaced};

/// The most words in one spelling, and the most characters where each is a word.
pub(crate) const MAX_WORDS: usize = 5;
const MAX_CHARACTERS: usize = 12;

/// An index into the codes of [`Languages`](crate::Languages).
pub(crate) type LanguageId = usize;

/// What each bare spelling means in each language that has it. Later files come last.
pub(crate) struct Lexicon<T>(HashMap<Box<str>, SmallVec<[(LanguageId, T); 1]>>);

/// A spelling of a lexicon, or else one word.
pub(crate) struct Phrase<T> {
    pub range: Range<usize>,
    pub bare: String,
    pub meaning: Option<T>,
}

impl<T> Default for Lexicon<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T> Lexicon<T> {
    pub fn add(&mut self, bare: String, language: LanguageId, meaning: T) {
        self.0.entry(bare.into()).or_default().push((language, meaning));
    }

    pub fn get(&self, bare: &str) -> &[(LanguageId, T)] {
        self.0.get(bare).map_or(&[], SmallVec::as_slice)
    }
}

/// Cuts a text into the longest spellings that `look_up` knows, and the words that are left.
pub(crate) fn phrases<T>(
    text: &str,
    words: &[Word],
    look_up: impl Fn(&str, Range<usize>) -> Option<T>,
) -> Vec<Phrase<T>> {
    let (mut phrases, mut rest, mut joined) = (Vec::<Phrase<T>>::new(), words, String::new());
    while let [first, ..] = rest {
        let is_character = first.bare.starts_with(is_unspaced);
        let (mut longest, mut end) = (None, first.range.start);
        joined.clear();
        let most = if is_character { MAX_CHARACTERS } else { MAX_WORDS };
        for (at, word) in rest.iter().enumerate().take(most) {
            if text[end..word.range.start].contains(|c: char| c.is_numeric() || ":,;()".contains(c))
            {
                break;
            }
            joined.push_str(&word.bare);
            end = word.range.end;
            let meaning = look_up(&joined, first.range.start..end);
            longest = meaning.map(|meaning| (at, joined.len(), meaning)).or(longest);
        }
        let (last, length) = longest.as_ref().map_or((0, first.bare.len()), |it| (it.0, it.1));
        let (range, bare) = (first.range.start..rest[last].range.end, &joined[..length]);
        let meaning = longest.map(|(.., meaning)| meaning);
        match phrases.last_mut() {
            // Unknown characters in a row are one word.
            Some(open)
                if is_character
                    && meaning.is_none()
                    && open.meaning.is_none()
                    && open.range.end == range.start
                    && open.bare.starts_with(is_unspaced) =>
            {
                open.range.end = range.end;
                open.bare.push_str(bare);
            }
            _ => phrases.push(Phrase { range, bare: bare.into(), meaning }),
        }
        rest = &rest[last + 1..];
    }
    phrases
}
