//! Recordings, and the sound of videos: as they are where a model takes them, and else as WAV.

#[cfg(feature = "audio")]
mod decoder;
mod external;
#[cfg(feature = "audio")]
mod native;
#[cfg(feature = "audio")]
pub(super) mod opus;
mod pause;
#[cfg(feature = "audio")]
mod resample;
mod segments;
mod wav;

use medialens_plugin_api::MediaKind;
pub(super) use segments::Segments;

use super::{DecoderContext, Facts, Part, Prepared, Target, container, ffmpeg};
use crate::{
    error::{self, Error, ErrorKind, Result},
    fetch::Media,
    run::Deadline,
    text,
};

/// Samples in a second: what speech models work at.
const RATE: usize = 16_000;

/// Silence compresses to nothing, so a file's size does not bound the work that it makes.
const MAX_HOURS: f64 = 48.0;

/// The recording as one part, or no part and a call for its transcript.
pub(super) fn prepare(
    media: &Media,
    target: &Target,
    context: &DecoderContext,
) -> Result<Prepared> {
    let sound = Sound::open(media, context)?;
    if let Some(part) = sound.as_it_is(media, target)? {
        return Ok(Prepared::of(part));
    }
    let (length, room) = (text::clock(sound.duration_s), wav::capacity(target));
    match wav::Encoding::for_model(&target.limits) {
        Ok(encoding) if sound.duration_s * RATE as f64 <= room as f64 => {
            segments::Cutter::new(sound, encoding, room).only(&context.deadline)
        }
        _ if target.takes_text => Ok(Prepared { wants_transcript: true, ..Prepared::default() }),
        Ok(_) => Err(error::too_large(format!(
            "its {length} are more than the {} that one request holds \
             (`limits.max_duration_s`, `limits.max_file_bytes`)",
            text::clock((room / RATE) as f64)
        ))),
        Err(error) => Err(error),
    }
}

pub(super) fn inspect(media: &Media, context: &DecoderContext) -> Result<Facts> {
    let duration_s = match Sound::open(media, context) {
        Ok(sound) => Some(sound.duration_s),
        // Its type is still worth knowing.
        Err(Error { kind: ErrorKind::Unsupported, .. }) if !ffmpeg::is_installed() => None,
        Err(error) => return Err(error),
    };
    Ok(Facts { duration_s, ..Facts::default() })
}

/// A sound track that has been found whole.
struct Sound {
    duration_s: f64,
    /// How many the file has, with this one.
    tracks: usize,
    samples: Box<dyn Samples>,
}

/// A source of mono samples at [`RATE`].
trait Samples: Send {
    /// Appends some more. Returns whether any may follow.
    fn read(&mut self, samples: &mut Vec<i16>, deadline: &Deadline) -> Result<bool>;

    /// How much could not be decoded, once all has been read.
    fn lost_s(&self) -> Option<f64>;
}

impl Sound {
    /// Uses the built-in decoders, and `ffmpeg` for what they cannot read.
    #[cfg(feature = "audio")]
    fn decode(media: &Media, context: &DecoderContext) -> Result<Self> {
        let deadline = &context.deadline;
        let measured = match native::Track::open(media, context) {
            // ffmpeg would play what is left of a stream that was cut short.
            Ok(track) if native::is_bare(media.mime) => return track.measure(media, deadline),
            track => track.and_then(|track| track.measure(media, deadline)),
        };
        match measured {
            Err(Error { kind: ErrorKind::Corrupt | ErrorKind::Unsupported, .. })
                if ffmpeg::is_installed() =>
            {
                external::open(media, deadline)
            }
            measured => measured,
        }
    }

    #[cfg(not(feature = "audio"))]
    fn decode(_: &Media, _: &DecoderContext) -> Result<Self> {
        Err(error::unsupported("this build reads no sound: it lacks the Cargo feature `audio`"))
    }

    fn open(media: &Media, context: &DecoderContext) -> Result<Self> {
        container::check_whole(media)?;
        let sound = Self::decode(media, context)?;
        match sound.duration_s / 3600.0 {
            0.0 => Err(no_samples()),
            hours if hours > MAX_HOURS => Err(error::too_large(format!(
                "it lasts {hours:.1} hours, over the limit of {MAX_HOURS}"
            ))
            .with_hint("cut it into shorter recordings")),
            _ => Ok(Self { duration_s: (sound.duration_s * 1e3).round() / 1e3, ..sound }),
        }
    }

    /// The file itself, if the model takes it.
    fn as_it_is(&self, media: &Media, target: &Target) -> Result<Option<Part>> {
        let is_taken = media.mime.starts_with("audio/")
            && !target.limits.pcm_audio_only
            && target.takes_whole(media, Some(self.duration_s));
        let part = |bytes| Part {
            duration_s: Some(self.duration_s),
            ..Part::new(MediaKind::Audio, media.mime, bytes)
        };
        is_taken.then(|| media.content.bytes().map(part)).transpose()
    }
}

fn no_track() -> Error {
    error::unsupported("it has no sound track")
}

fn no_samples() -> Error {
    error::corrupt("its sound track is empty")
}
