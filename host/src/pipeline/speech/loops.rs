//! One sentence over and over, which speech models write where nobody speaks.

use crate::{note::Note, text};

const FEWEST_REPEATS: usize = 4;

/// Twice what a fast speaker says.
const MAX_LETTERS_PER_S: f64 = 35.0;

const QUOTED_CHARACTERS: usize = 80;

/// A transcript that has nothing but one sentence.
pub(super) struct Loop<'a> {
    sentence: &'a str,
    repeats: usize,
    /// Whether there was time to say it all, as there is in a recorded announcement.
    pub may_be_spoken: bool,
}

impl<'a> Loop<'a> {
    pub fn find(transcript: &'a str, duration_s: f64) -> Option<Self> {
        let sentences = transcript.split_inclusive(['.', '!', '?', '。', '！', '？', '\n']);
        let sentences =
            Vec::from_iter(sentences.map(str::trim).filter(|it| it.contains(char::is_alphabetic)));
        // The last may be cut off.
        let [sentence, between @ .., last] = &sentences[..] else { return None };
        let is_loop = sentences.len() >= FEWEST_REPEATS
            && between.iter().all(|it| it == sentence)
            && sentence.starts_with(last);
        let letters = transcript.chars().filter(|it| it.is_alphabetic()).count();
        let may_be_spoken = letters as f64 <= duration_s * MAX_LETTERS_PER_S;
        is_loop.then_some(Self { sentence, repeats: sentences.len(), may_be_spoken })
    }

    pub fn note(&self) -> Note {
        let (sentence, repeats) = (text::shorten(self.sentence, QUOTED_CHARACTERS), self.repeats);
        match self.may_be_spoken {
            true => format!(
                "the model wrote only `{sentence}`, {repeats} times, and may have made it up"
            )
            .into(),
            false => format!(
                "ignored `{sentence}`, which the model wrote {repeats} times, more than can be said"
            )
            .into(),
        }
    }
}
