//! One sentence over and over, which speech models write where nobody speaks.

use crate::note::Note;

const FEWEST_REPEATS: usize = 4;

/// Twice what a fast speaker says.
const MAX_LETTERS_PER_S: f64 = 35.0;

/// A transcript that has nothing but one sentence.
pub(super) struct Loop {
    repeats: usize,
    /// Whether there was time to say it all, as there is in a recorded announcement.
    pub may_be_spoken: bool,
}

impl Loop {
    pub fn find(transcript: &str, duration_s: f64) -> Option<Self> {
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
        is_loop.then_some(Self { repeats: sentences.len(), may_be_spoken })
    }

    /// It quotes nothing, since notes are shown as the host's own words.
    pub fn note(&self) -> Note {
        let what = match self.may_be_spoken {
            true => "and may have made it up",
            false => "which is more than can be said, so it was ignored",
        };
        format!("the model wrote one sentence {} times, {what}", self.repeats).into()
    }
}
