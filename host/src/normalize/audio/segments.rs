//! A recording of any length, one piece at a time.

use super::{DecoderContext, Prepared, RATE, Sound, Target, no_samples, pause, wav};
use crate::{
    error::{self, Result},
    fetch::Media,
    note::Note,
    run::Deadline,
    text,
};

/// The longest piece for a model that sets no limit. It bounds the memory.
const MAX_PIECE: usize = 600 * RATE;

/// The longest piece that will do for one subtitle.
pub(crate) const MAX_PHRASE_S: usize = 10;

/// The pieces of a recording, or of a video's sound, that are still to come.
pub(crate) enum Segments {
    Unopened(Box<(Media, Target)>),
    Open(Segmenter),
    Finished,
}

impl Segments {
    /// The next piece, as one part with its notes, and the rest.
    pub fn next(self, context: &DecoderContext) -> Result<Option<(Prepared, Self)>> {
        match self {
            Self::Unopened(input) => {
                let (media, target) = *input;
                let mut sound = Sound::open(&media, context)?;
                if let Some(whole) = sound.pass_through(&media, &target, &context.deadline)? {
                    return Ok(Some((whole, Self::Finished)));
                }
                let cuts_phrases = target.cuts_phrases;
                let longest = if cuts_phrases { MAX_PHRASE_S * RATE } else { MAX_PIECE };
                let room = wav::capacity(&target).min(longest);
                if room < RATE {
                    return Err(error::too_large(format!(
                        "not a second of sound fits in {} (`limits.max_file_bytes`)",
                        text::size(target.file_bytes())
                    )));
                }
                let encoding = wav::Encoding::for_model(&target.limits)?;
                Self::Open(Segmenter { cuts_phrases, ..Segmenter::new(sound, encoding, room) })
                    .next(context)
            }
            Self::Open(mut segmenter) => {
                let piece = segmenter.next(&context.deadline)?;
                let rest = if segmenter.is_done() { Self::Finished } else { Self::Open(segmenter) };
                Ok(Some((piece, rest)))
            }
            Self::Finished => Ok(None),
        }
    }
}

/// Decodes just enough to cut off the next piece.
pub(crate) struct Segmenter {
    sound: Sound,
    encoding: wav::Encoding,
    /// The most samples in a piece.
    room: usize,
    /// Whether a piece ends at its first pause, and not only when it must.
    cuts_phrases: bool,
    /// The samples in the pieces so far.
    position: usize,
}

impl Segmenter {
    pub(super) fn new(sound: Sound, encoding: wav::Encoding, room: usize) -> Self {
        Self { sound, encoding, room, cuts_phrases: false, position: 0 }
    }

    /// The one piece of a recording that was measured to fit.
    pub(super) fn only(mut self, deadline: &Deadline) -> Result<Prepared> {
        let piece = self.next(deadline)?;
        // Only the decoder knows the exact length.
        let too_long = Prepared { wants_transcript: true, ..Prepared::default() };
        Ok(if self.is_done() { piece } else { too_long })
    }

    fn is_done(&self) -> bool {
        self.sound.samples.is_done()
    }

    fn next(&mut self, deadline: &Deadline) -> Result<Prepared> {
        self.sound.samples.decode_ahead(self.room, deadline)?;
        let waiting = self.sound.samples.waiting();
        let fitting = &waiting[..waiting.len().min(self.room)];
        let len = match self.cuts_phrases.then(|| pause::after_phrase(fitting)).flatten() {
            Some(len) => len,
            None if waiting.is_empty() => return Err(no_samples()),
            None if waiting.len() <= self.room => waiting.len(),
            None => pause::find(fitting),
        };
        let (samples, start) = (self.sound.samples.take(len), self.position);
        self.position += len;

        let seconds = |samples: usize| samples as f64 / RATE as f64;
        let (mut part, audible) =
            (self.encoding.encode(&samples, deadline)?, pause::audible(&samples));
        part.audible_s = Some(seconds(audible.start)..seconds(audible.end));
        if start > 0 || !self.is_done() {
            let [from, to] = [start, self.position].map(|at| text::clock(seconds(at)));
            part.label = Some(format!("{from} to {to}"));
        }
        let mut piece = Prepared::of(part);
        if self.is_done() {
            if start > 0 && !self.cuts_phrases {
                piece.notes.push("split at pauses, to fit the model".into());
            }
            if let Some(lost_s) = self.sound.samples.source.lost_s() {
                let note = format!("skipped about {lost_s:.1} s of damaged or missing sound");
                piece.notes.push(Note::left_out(note));
            }
            piece.notes.extend(self.sound.notes_on_tracks());
        }
        Ok(piece)
    }
}
