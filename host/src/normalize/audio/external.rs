//! Sound that `ffmpeg` decodes, such as AMR, WMA, HE-AAC and AC-3.

use std::{iter, mem};

use super::{RATE, Samples, Sound, ffmpeg, mix::Mixer, no_track, quantize};
use crate::{error::Result, fetch::Media, run::Deadline};

/// How much of a stereo track one run of `ffmpeg` decodes, which bounds the memory.
const WINDOW_S: usize = 300;

/// A decoder that starts midway gives nothing for its first packets.
const PRE_ROLL_S: f64 = 2.0;

/// Sound that is further than this from its time is out of step.
const SLACK_S: f64 = 0.2;

/// Whether the built-in decoders, which read the file, might yet miss a track or its late start.
pub(super) fn is_needed(media: &Media, deadline: &Deadline) -> bool {
    let probe = ffmpeg::Input::new(media).and_then(|input| input.probe(deadline));
    probe.is_ok_and(|probe| {
        probe.count("audio") > 1 || probe.sounds().any(|it| probe.lead_s(it) > SLACK_S)
    })
}

pub(super) fn open(media: &Media, deadline: &Deadline) -> Result<Sound> {
    let input = ffmpeg::Input::new(media)?;
    let probe = input.probe(deadline)?;
    let (count, duration_s) = (probe.count("audio"), input.duration_s(&probe, deadline)?);
    if count == 0 {
        return Err(no_track());
    }
    // Beside a picture or another track, one need not last as long as the file.
    let is_alone = count == 1 && probe.picture().is_none();
    let has_decodable = probe.sounds().any(ffmpeg::Stream::is_decodable);
    // If none seems to be, it is for ffmpeg to say why.
    let readable = probe.sounds().enumerate().filter(|(_, it)| it.is_decodable() || !has_decodable);
    let tracks = readable.map(|(nth, stream)| {
        let channels = if stream.channels == 0 { 2 } else { stream.channels };
        let source = FfmpegSamples {
            input: input.clone(),
            nth,
            channels,
            mixer: Mixer::default(),
            duration_s,
            start_s: 0,
            has_more: true,
            end: 0,
            gap: 0,
            after_gap: Vec::new(),
            due_s: if is_alone { duration_s } else { 0.0 },
            accounted_s: probe.lead_s(stream),
        };
        Sound::new(duration_s, channels > 1, Box::new(source))
    });
    Sound::of_tracks(tracks.collect(), count)
}

struct FfmpegSamples {
    input: ffmpeg::Input,
    /// Which of the file's sound tracks it is.
    nth: usize,
    channels: usize,
    mixer: Mixer,
    duration_s: f64,
    /// Where the next window starts, if there is one.
    start_s: usize,
    has_more: bool,
    /// The sample at which the sound so far ends.
    end: usize,
    /// The silence that is still to be given before the last window's sound.
    gap: usize,
    after_gap: Vec<i16>,
    /// How long it should last, if that is known.
    due_s: f64,
    /// How much has been decoded, or lies before the track starts.
    accounted_s: f64,
}

impl FfmpegSamples {
    fn window_s(&self) -> usize {
        (2 * WINDOW_S / self.channels).clamp(1, WINDOW_S)
    }

    fn advance(&mut self, deadline: &Deadline) -> Result<()> {
        let (start, window_s) = (self.start_s * RATE, self.window_s());
        let frame_bytes = size_of::<i16>() * self.channels;
        let length_s = |bytes: &[u8]| (bytes.len() / frame_bytes) as f64 / RATE as f64;

        let mut bytes = self.decode("anull", deadline)?;
        self.accounted_s += length_s(&bytes);
        let expected_s = (self.duration_s - self.start_s as f64).min(window_s as f64);
        if !bytes.is_empty() && length_s(&bytes) < expected_s - SLACK_S {
            // Some is missing. Silence in its place keeps what follows at its time.
            bytes = self.decode("aresample=async=1:first_pts=0", deadline)?;
        }
        for second in bytes.chunks(RATE * frame_bytes) {
            let level = |sample: &[u8; 2]| f32::from(i16::from_le_bytes(*sample)) / 32768.0;
            let interleaved = Vec::from_iter(second.as_chunks().0.iter().map(level));
            let mono = self.mixer.mix(&interleaved, self.channels, RATE);
            self.after_gap.extend(mono.into_iter().map(quantize));
        }
        if !self.after_gap.is_empty() {
            // A decoder's delay is no gap, and silence in its place would break a word.
            let behind = start.saturating_sub(self.end);
            self.gap = if behind as f64 > SLACK_S * RATE as f64 { behind } else { 0 };
            self.end += self.gap + self.after_gap.len();
        }
        self.start_s += window_s;
        // The stated length may be a guess from the bit rate, so a full window is never the last.
        self.has_more =
            (self.start_s as f64) < self.duration_s || length_s(&bytes) > window_s as f64 - SLACK_S;
        Ok(())
    }

    /// The next window as 16-bit samples, after `filter`.
    fn decode(&self, filter: &str, deadline: &Deadline) -> Result<Vec<u8>> {
        let (Self { nth, channels, .. }, window_s) = (self, self.window_s());
        let pre_roll_s = PRE_ROLL_S.min(self.start_s as f64);
        let output = format!(
            "-map 0:a:{nth} -af asetpts=PTS-{pre_roll_s}/TB,atrim=start=0:end={window_s},{filter} \
             -t {window_s} -ac {channels} -ar {RATE} -f s16le pipe:1"
        );
        let output = Vec::from_iter(output.split(' '));
        self.input.convert(self.start_s as f64 - pre_roll_s, &output, deadline)
    }
}

impl Samples for FfmpegSamples {
    fn read(&mut self, samples: &mut Vec<i16>, deadline: &Deadline) -> Result<bool> {
        if self.after_gap.is_empty() {
            self.advance(deadline)?;
        }
        let silence = self.gap.min(WINDOW_S * RATE);
        samples.extend(iter::repeat_n(0, silence));
        self.gap -= silence;
        if self.gap == 0 {
            samples.extend(mem::take(&mut self.after_gap));
        }
        Ok(self.has_more || self.gap > 0)
    }

    fn lost_s(&self) -> Option<f64> {
        let due_s = self.due_s.max(self.end as f64 / RATE as f64);
        Some(due_s - self.accounted_s).filter(|lost_s| *lost_s > 1.0)
    }

    fn inverted_s(&self) -> f64 {
        self.mixer.inverted_s
    }
}
