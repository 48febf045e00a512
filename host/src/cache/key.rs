//! What the cache keeps things under.

use std::ops::Range;

use blake3::Hash;

#[derive(Clone, Copy)]
pub(crate) enum Key {
    /// The answer to a whole job. Only these are counted as answers.
    Answer(Hash),
    /// The reply to one request of a job, which is needed until that job has its answer.
    Reply { answer: Hash, request: Hash },
    /// What OCR read on one page.
    Words(Hash),
}

impl Key {
    pub(super) fn bytes(&self) -> Vec<u8> {
        match self {
            Self::Answer(hash) => hash.as_bytes().into(),
            Self::Reply { answer, request } => [*answer.as_bytes(), *request.as_bytes()].concat(),
            Self::Words(hash) => [b"w", &hash.as_bytes()[..]].concat(),
        }
    }

    /// The keys that are of no more use once this one has its value.
    pub(super) fn supersedes(&self) -> Option<Range<Vec<u8>>> {
        let Self::Answer(answer) = *self else { return None };
        let reply = |byte| Self::Reply { answer, request: [byte; 32].into() }.bytes();
        Some(reply(0)..reply(u8::MAX))
    }
}
