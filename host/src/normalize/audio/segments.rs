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

/// The pieces of a recording, or of a video's sound, that are still to come.
pub(crate) enum Segments {
    Unopened(Box<(Media, Target)>),
    Open(Cutter),
    Finished,
}

impl Segments {
    pub fn new(media: Media, target: Target) -> Self {
        Self::Unopened(Box::new((media, target)))
    }

    /// The next piece, as one part with its notes, and the rest.
    pub fn next(self, context: &DecoderContext) -> Result<Option<(Prepared, Self)>> {
        match self {
            Self::Unopened(input) => {
                let (media, target) = *input;
                let sound = Sound::open(&media, context)?;
                if let Some(part) = sound.as_it_is(&media, &target)? {
                    return Ok(Some((Prepared::of(part), Self::Finished)));
                }
                let room = wav::capacity(&target).min(MAX_PIECE);
                if room < RATE {
                    return Err(error::too_large(format!(
                        "not a second of sound fits in {} (`limits.max_file_bytes`)",
                        text::size(target.file_bytes())
                    )));
                }
                let encoding = wav::Encoding::for_model(&target.limits)?;
                Self::Open(Cutter::new(sound, encoding, room)).next(context)
            }
            Self::Open(mut cutter) => {
                let piece = cutter.next(&context.deadline)?;
                let rest = if cutter.is_done() { Self::Finished } else { Self::Open(cutter) };
                Ok(Some((piece, rest)))
            }
            Self::Finished => Ok(None),
        }
    }
}

/// Decodes just enough to cut off the next piece.
pub(crate) struct Cutter {
    sound: Sound,
    encoding: wav::Encoding,
    /// The most samples in a piece.
    room: usize,
    decoded: Vec<i16>,
    has_more: bool,
    /// The samples in the pieces so far.
    position: usize,
}

impl Cutter {
    pub(super) fn new(sound: Sound, encoding: wav::Encoding, room: usize) -> Self {
        Self { sound, encoding, room, decoded: Vec::new(), has_more: true, position: 0 }
    }

    /// The one piece of a recording that was measured to fit.
    pub(super) fn only(mut self, deadline: &Deadline) -> Result<Prepared> {
        let piece = self.next(deadline)?;
        // Only the decoder knows the exact length.
        let too_long = Prepared { wants_transcript: true, ..Prepared::default() };
        Ok(if self.is_done() { piece } else { too_long })
    }

    fn is_done(&self) -> bool {
        !self.has_more && self.decoded.is_empty()
    }

    fn next(&mut self, deadline: &Deadline) -> Result<Prepared> {
        while self.has_more && self.decoded.len() <= self.room {
            deadline.check()?;
            self.has_more = self.sound.samples.read(&mut self.decoded, deadline)?;
        }
        let len = match self.decoded.len() {
            0 => return Err(no_samples()),
            len if len <= self.room => len,
            _ => pause::find(&self.decoded[..self.room]),
        };
        let mut piece = Prepared::of(self.encoding.encode(&self.decoded[..len], deadline)?);
        self.decoded.drain(..len);
        let start = self.position;
        self.position += len;

        if start > 0 || !self.is_done() {
            let [from, to] = [start, self.position].map(|at| text::clock(at as f64 / RATE as f64));
            piece.parts[0].label = Some(format!("{from} to {to}"));
        }
        if self.is_done() {
            piece.notes.extend((start > 0).then(|| "split at pauses, to fit the model".into()));
            let skipped =
                |lost_s| format!("skipped about {lost_s:.1} s of damaged or missing sound");
            piece.notes.extend(self.sound.samples.lost_s().map(skipped).map(Note::left_out));
            if let tracks @ 2.. = self.sound.tracks {
                piece
                    .notes
                    .push(Note::left_out(format!("used only one of its {tracks} sound tracks")));
            }
        }
        Ok(piece)
    }
}
