//! Sound that is read without `ffmpeg`.

use std::collections::VecDeque;

use super::{
    Samples, Sound,
    decoder::Frames,
    mix::Mixer,
    resample::Resampler,
    track::{BATCH_PACKETS, Decoded, PADDING_S, Track},
};
use crate::{
    error::{self, ErrorKind, Result},
    fetch::Media,
    normalize::DecoderContext,
    run::Deadline,
};

/// One damaged packet in this many is skipped. More make the file corrupt.
const PACKETS_PER_TOLERATED_ERROR: u64 = 10;

/// A packet that is due this long after the last one ended comes after a gap. An encoder's delay
/// is shorter.
const GAP_S: f64 = 0.3;

/// The sound tracks of a file that start to decode.
pub(super) struct Tracks {
    readable: Vec<Track>,
    /// How many it has, including those that do not.
    count: usize,
    /// The file has more than one track, of whatever kind.
    pub are_several: bool,
}

impl Tracks {
    pub fn open(media: &Media, context: &DecoderContext) -> Result<Self> {
        let (count, of_any_kind) = Track::count(media)?;
        super::check_track_count(count)?;
        let (mut readable, mut fault) = (Vec::new(), super::no_track());
        for nth in 0..count {
            match Track::open(media, nth, context) {
                Ok(track) => readable.push(track),
                Err(it) if matches!(it.kind, ErrorKind::Corrupt | ErrorKind::Unsupported) => {
                    fault = it;
                }
                Err(error) => return Err(error),
            }
        }
        if readable.is_empty() {
            return Err(fault);
        }
        Ok(Self { readable, count, are_several: of_any_kind > 1 })
    }

    pub fn measure(self, media: &Media, deadline: &Deadline) -> Result<Sound> {
        let measure = |track: Track| {
            let (track, duration_s) = track.measure(media, deadline)?;
            let has_channels = track.channels != Some(1);
            let source = TrackSamples {
                track,
                waiting: VecDeque::new(),
                mixer: Mixer::default(),
                resampler: None,
                packets: 0,
                damaged: 0,
                position_s: 0.0,
                missing_s: duration_s,
            };
            Ok(Sound::new(duration_s, has_channels, Box::new(source)))
        };
        Sound::of_tracks(self.readable.into_iter().map(measure).collect::<Result<_>>()?, self.count)
    }
}

struct TrackSamples {
    track: Track,
    /// Whole packets, with their times.
    waiting: VecDeque<(f64, Frames)>,
    mixer: Mixer,
    resampler: Option<Resampler>,
    packets: u64,
    damaged: u64,
    /// How much has been emitted, with the silence for gaps.
    position_s: f64,
    /// How much of its length has not been decoded. The reader skips damage silently.
    missing_s: f64,
}

impl TrackSamples {
    fn decode_some(&mut self, deadline: &Deadline) -> Result<()> {
        for Decoded { at_s, frames } in self.track.decode_some(deadline)? {
            self.packets += 1;
            match frames {
                Ok(frames) => self.waiting.push_back((at_s, frames)),
                Err(_) => self.damaged += 1,
            }
        }
        if self.damaged <= self.packets / PACKETS_PER_TOLERATED_ERROR + BATCH_PACKETS as u64 {
            return Ok(());
        }
        Err(error::corrupt(format!(
            "its sound is damaged: {} of the first {} packets cannot be decoded",
            self.damaged, self.packets
        )))
    }

    /// Emits the waiting packets, or stops within a gap, which may be hours long.
    fn emit(&mut self, samples: &mut Vec<i16>) -> Result<()> {
        while let Some((at_s, frames)) = self.waiting.pop_front() {
            let (gap_s, rate) = (at_s - self.position_s, frames.rate);
            if let Some(outdated) = self.resampler.take_if(|resampler| resampler.rate != rate) {
                outdated.finish(samples)?;
            }
            let resampler = match &mut self.resampler {
                Some(resampler) => resampler,
                none => none.insert(Resampler::new(rate)?),
            };
            if gap_s > GAP_S {
                // Silence keeps what follows at its time.
                let silence_s = if gap_s < 2.0 { gap_s } else { 1.0 };
                self.position_s += silence_s;
                self.waiting.push_front((at_s, frames));
                return resampler.push(&vec![0.0; (silence_s * rate as f64) as usize], samples);
            }
            let mono = self.mixer.mix(&frames.interleaved, frames.channels, rate);
            resampler.push(&mono, samples)?;
            let length_s = mono.len() as f64 / rate as f64;
            self.position_s += length_s;
            self.missing_s -= length_s;
        }
        Ok(())
    }
}

impl Samples for TrackSamples {
    fn read(&mut self, samples: &mut Vec<i16>, deadline: &Deadline) -> Result<bool> {
        if self.waiting.is_empty() {
            self.decode_some(deadline)?;
        }
        self.emit(samples)?;
        let has_more = !(self.waiting.is_empty() && self.track.has_ended());
        if !has_more && let Some(last) = self.resampler.take() {
            last.finish(samples)?;
        }
        Ok(has_more)
    }

    fn lost_s(&self) -> Option<f64> {
        (self.damaged > 0 || self.missing_s > PADDING_S).then_some(self.missing_s.max(0.1))
    }

    fn inverted_s(&self) -> f64 {
        self.mixer.inverted_s
    }
}
