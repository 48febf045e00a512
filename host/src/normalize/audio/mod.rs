//! Recordings, and the sound of videos: whole where a model takes them, and else as WAV.
#![cfg_attr(not(feature = "audio"), allow(dead_code))]

mod buffered;
#[cfg(feature = "audio")]
mod decoder;
mod external;
mod mix;
#[cfg(feature = "audio")]
mod native;
mod pause;
#[cfg(feature = "audio")]
mod resample;
mod segments;
#[cfg(feature = "audio")]
mod track;
mod wav;

use buffered::Buffered;
use medialens_plugin_api::MediaKind;
pub(crate) use segments::MAX_PHRASE_S;
pub(super) use segments::Segments;
pub(crate) use wav::wav;

use super::{DecoderContext, Facts, Part, Prepared, Target, ffmpeg, tags};
use crate::{
    error::{self, Error, ErrorKind, Result},
    fetch::{self, Media},
    note::Note,
    run::Deadline,
    text,
};

/// Samples in a second: what speech models work at.
pub(crate) const RATE: usize = 16_000;

/// Silence compresses to nothing, so a file's size does not bound the work that it makes.
const MAX_HOURS: f64 = 48.0;

/// Each is decoded by itself, and held in memory for some minutes.
const MAX_TRACKS: usize = 16;

/// How much of a file that would go as it is, is searched for channels that cancel.
const PHASE_CHECK_S: usize = 300;

/// The recording as one part, or no part and `wants_transcript` if it does not fit.
pub(super) fn prepare(
    media: &Media,
    target: &Target,
    context: &DecoderContext,
) -> Result<Prepared> {
    let mut sound = Sound::open(media, context)?;
    if let Some(whole) = sound.pass_through(media, target, &context.deadline)? {
        return Ok(whole);
    }
    let (length, room) = (text::clock(sound.duration_s), wav::capacity(target));
    match wav::Encoding::for_model(&target.limits) {
        Ok(encoding) if sound.duration_s * RATE as f64 <= room as f64 => {
            segments::Segmenter::new(sound, encoding, room).only(&context.deadline)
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

/// Whether a model that is sent the file itself may not hear all of it.
pub(super) fn needs_mixing(media: &Media, context: &DecoderContext) -> Result<bool> {
    match Sound::open(media, context) {
        Ok(mut sound) => sound.needs_mixing(&context.deadline),
        Err(_) => context.deadline.check().map(|_| false),
    }
}

/// All the sound of a file that is not truncated.
struct Sound {
    duration_s: f64,
    /// How many tracks are in it, and how many the file has that could not be decoded.
    tracks: usize,
    unread_tracks: usize,
    /// Whether there is more than one channel, so that they might cancel.
    has_channels: bool,
    samples: Buffered,
}

/// A source of mono samples at [`RATE`], each at its time from the start.
trait Samples: Send {
    /// Appends some more. Returns whether any may follow.
    fn read(&mut self, samples: &mut Vec<i16>, deadline: &Deadline) -> Result<bool>;

    /// How much could not be decoded, once all has been read.
    fn lost_s(&self) -> Option<f64>;

    /// For how long the channels would have cancelled, so far.
    fn inverted_s(&self) -> f64;
}

impl Sound {
    fn new(duration_s: f64, has_channels: bool, source: Box<dyn Samples>) -> Self {
        let samples = Buffered::new(source);
        Self { duration_s, tracks: 1, unread_tracks: 0, has_channels, samples }
    }

    /// Mixes the tracks that can be read, of the `count` that a file has.
    fn of_tracks(mut tracks: Vec<Self>, count: usize) -> Result<Self> {
        check_track_count(count)?;
        let (mixed, unread_tracks) = (tracks.len(), count - tracks.len());
        let sound = if mixed > 1 {
            let duration_s = tracks.iter().map(|track| track.duration_s).fold(0.0, f64::max);
            let sources = tracks.into_iter().map(|track| track.samples.source).collect();
            Self::new(duration_s, true, Box::new(mix::MixedTracks::new(sources)))
        } else {
            tracks.pop().ok_or_else(no_track)?
        };
        Ok(Self { tracks: mixed, unread_tracks, ..sound })
    }

    /// Uses the built-in decoders, and `ffmpeg` for what they cannot read.
    #[cfg(feature = "audio")]
    fn decode(media: &Media, context: &DecoderContext) -> Result<Self> {
        let deadline = &context.deadline;
        // Some of these quote the header of the WAV that they were made from, which would mislead.
        if fetch::demuxer(media.mime).is_some() {
            return external::open(media, deadline);
        }
        let measured = match native::Tracks::open(media, context) {
            // ffmpeg would play what is left of a stream that was cut short.
            Ok(tracks) if track::is_bare(media.mime) => return tracks.measure(media, deadline),
            Ok(tracks) if tracks.are_several && external::is_needed(media, deadline) => {
                return external::open(media, deadline);
            }
            tracks => tracks.and_then(|tracks| tracks.measure(media, deadline)),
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
        fetch::check_not_truncated(&media.content, media.mime)?;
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

    /// Models take one track, and the plain mean of its channels.
    fn needs_mixing(&mut self, deadline: &Deadline) -> Result<bool> {
        if self.tracks > 1 || !self.has_channels {
            return Ok(self.tracks > 1);
        }
        match self.samples.decode_ahead(PHASE_CHECK_S * RATE, deadline) {
            // The model's decoder may do better.
            Err(Error { kind: ErrorKind::Corrupt, .. }) => Ok(false),
            decoded => decoded.map(|()| self.samples.source.inverted_s() > 0.5),
        }
    }

    /// The file without its tags, if the model takes it and would hear all of it.
    fn pass_through(
        &mut self,
        media: &Media,
        target: &Target,
        deadline: &Deadline,
    ) -> Result<Option<Prepared>> {
        let is_taken = media.mime.starts_with("audio/")
            && !(target.limits.pcm_audio_only || target.cuts_phrases)
            && target.takes_whole(media, Some(self.duration_s));
        if !is_taken || self.needs_mixing(deadline)? {
            return Ok(None);
        }
        let Some((bare, _)) = tags::remove(media.content.bytes()?.into(), media.mime) else {
            return Ok(None);
        };
        let part = Part::untagged(MediaKind::Audio, media, bare, Some(self.duration_s))?;
        Ok(Some(Prepared { notes: self.notes_on_tracks(), ..Prepared::of(part) }))
    }

    fn notes_on_tracks(&self) -> Vec<Note> {
        let (mixed, unread) = (self.tracks, self.unread_tracks);
        let mut notes = Vec::new();
        if mixed > 1 {
            notes.push(format!("mixed {mixed} sound tracks into one").into());
        }
        if unread > 0 {
            let tracks = format!("{unread} of its {} sound tracks", mixed + unread);
            notes.push(Note::left_out(format!("left out {tracks}, for want of a decoder")));
        }
        notes
    }
}

fn check_track_count(count: usize) -> Result<()> {
    if count <= MAX_TRACKS {
        return Ok(());
    }
    Err(error::too_large(format!("it has {count} sound tracks, over the limit of {MAX_TRACKS}")))
}

fn quantize(sample: f32) -> i16 {
    (sample * 32768.0).round() as i16
}

fn no_track() -> Error {
    error::unsupported("it has no sound track")
}

fn no_samples() -> Error {
    error::corrupt("its sound track is empty")
}
