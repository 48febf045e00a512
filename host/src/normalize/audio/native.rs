//! The built-in decoders: symphonia's, and one for Opus, which it lacks.

use std::io::{self, Read, Seek, SeekFrom};

use opus_rs::OpusDecoder;
use symphonia::core::{
    codecs::audio::{
        AudioCodecParameters, AudioDecoder, AudioDecoderOptions, well_known::CODEC_ID_OPUS,
    },
    errors::Error as Fault,
    formats::{FormatReader, TrackType, probe::Hint},
    io::{MediaSource, MediaSourceStream},
    packet::Packet,
};

use super::{Samples, Sound, container, ffmpeg, no_track, resample::Resampler};
use crate::{
    error::{self, Error, Result},
    fetch::{Media, ReadSeek},
    run::Deadline,
    text,
};

/// How far an encoder's delay and padding can put the packets from the stated length.
const PADDING_S: f64 = 0.5;

/// A stream that was joined midway starts with a few packets that cannot be decoded.
const TRIAL_PACKETS: usize = 32;

/// One damaged packet in this many is a blemish. More is a damaged file.
const PACKETS_PER_BLEMISH: u64 = 10;

/// The first sound track of a file.
pub(super) struct Track {
    reader: Box<dyn FormatReader>,
    id: u32,
    /// Seconds in one unit of its timestamps.
    tick_s: f64,
    stated_s: Option<f64>,
    decoder: Decoder,
    /// Whether the encoder's delay and padding are dropped.
    trims: bool,
}

impl Track {
    /// Fails unless the start of the track decodes.
    pub fn open(media: &Media) -> Result<Self> {
        let (mut trial, mut mono) = (Self::start(media, false)?, Vec::new());
        for _ in 0..TRIAL_PACKETS {
            let Some(packet) = trial.next_packet()? else { break };
            match trial.decoder.decode(&packet, &mut mono) {
                Ok(_) => return Self::start(media, false),
                Err(fault @ Fault::Unsupported(_)) => return Err(explain(fault)),
                Err(_) => {}
            }
        }
        Err(error::corrupt("it holds no sound that can be decoded"))
    }

    /// Goes through the packets without decoding them, to learn the true length.
    pub fn measure(mut self, media: &Media, deadline: &Deadline) -> Result<Sound> {
        // By timestamps, since Matroska need not give a packet a length.
        let (mut found_s, mut last) = (0.0, None);
        while let Some(packet) = self.next_packet()? {
            deadline.check()?;
            let at_s = packet.pts.get() as f64 * self.tick_s;
            found_s += match last.replace((at_s, packet.dur.get() as f64 * self.tick_s)) {
                // Each of several joined files starts anew.
                Some((last_s, length_s)) if at_s < last_s => length_s,
                Some((last_s, _)) => at_s - last_s,
                None => 0.0,
            };
        }
        found_s += last.map_or(0.0, |(_, length_s)| length_s);
        let stated_s = self.stated_s.filter(|_| !self.guesses_its_length(media.mime));
        let exact_s = stated_s.filter(|stated_s| (stated_s - found_s).abs() <= PADDING_S);
        let slack_s = if media.mime == "audio/flac" { self.tick_s } else { PADDING_S };
        if let Some(stated_s) = stated_s
            && stated_s > found_s + slack_s
            && is_bare(media.mime)
        {
            return Err(container::cut_short(&text::clock(found_s), &text::clock(stated_s)));
        }
        // Trimming to a wrong length would drop real sound.
        let track = Self::start(media, exact_s.is_some())?;
        let duration_s = exact_s.unwrap_or(found_s);
        let samples =
            Decoding { track, resampler: None, packets: 0, damaged: 0, missing_s: duration_s };
        Ok(Sound { duration_s, samples: Box::new(samples) })
    }

    /// Whether the stated length is only an estimate from the bit rate.
    fn guesses_its_length(&self, mime: &str) -> bool {
        match mime {
            "audio/aac" => true,
            // The encoder's tag, which has the count, also gives the delay.
            "audio/mpeg" => self.reader.tracks().iter().all(|track| track.delay.is_none()),
            _ => false,
        }
    }

    fn start(media: &Media, trims: bool) -> Result<Self> {
        let source = Source { reader: media.content.reader(), len: media.content.len() };
        let stream = MediaSourceStream::new(Box::new(source), Default::default());
        let reader = symphonia::default::get_probe()
            .probe(&Hint::new(), stream, Default::default(), Default::default())
            .map_err(explain)?;
        // In a container that it does not know, the probe finds what looks like a bare stream.
        let found_bare =
            matches!(reader.format_info().short_name, "mp1" | "mp2" | "mp3" | "aac" | "flac");
        if found_bare && !is_bare(media.mime) {
            return Err(explain(Fault::Unsupported("unknown container")));
        }
        let (id, tick_s, stated_s, decoder) = Self::choose(&*reader, trims)?;
        Ok(Self { reader, id, tick_s, stated_s, decoder, trims })
    }

    fn choose(reader: &dyn FormatReader, trims: bool) -> Result<(u32, f64, Option<f64>, Decoder)> {
        let track = reader.default_track(TrackType::Audio).ok_or_else(no_track)?;
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
        let codec = codec.ok_or_else(no_track)?;
        let tick_s = match (track.time_base, codec.sample_rate) {
            (Some(base), _) => f64::from(base.numer.get()) / f64::from(base.denom.get()),
            (None, rate) => 1.0 / f64::from(rate.unwrap_or(1).max(1)),
        };
        let ticks = track.duration.map(|ticks| ticks.get()).or(track.num_frames);
        let stated_s = ticks.filter(|ticks| *ticks > 0).map(|ticks| ticks as f64 * tick_s);
        Ok((track.id, tick_s, stated_s, Decoder::new(codec, trims).map_err(explain)?))
    }

    fn next_packet(&mut self) -> Result<Option<Packet>> {
        loop {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.id => {}
                Ok(packet) => return Ok(packet),
                // Ogg files can be joined end to end.
                Err(Fault::ResetRequired) => {
                    (self.id, self.tick_s, _, self.decoder) =
                        Self::choose(&*self.reader, self.trims)?;
                    self.stated_s = None;
                }
                // A live recording just stops. Whether more was due is checked elsewhere.
                Err(Fault::IoError(cause)) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                    return Ok(None);
                }
                Err(fault) => return Err(explain(fault)),
            }
        }
    }
}

/// Whether a type is a stream of packets with no container, so that only their count shows a cut.
pub(super) fn is_bare(mime: &str) -> bool {
    matches!(mime, "audio/mpeg" | "audio/aac" | "audio/flac")
}

struct Decoding {
    track: Track,
    resampler: Option<Resampler>,
    packets: u64,
    damaged: u64,
    /// How much of its length has not been decoded. The reader skips damage without a word.
    missing_s: f64,
}

impl Samples for Decoding {
    fn read(&mut self, samples: &mut Vec<i16>, _: &Deadline) -> Result<bool> {
        let Some(packet) = self.track.next_packet()? else {
            self.resampler.take().map(|last| last.finish(samples)).transpose()?;
            return Ok(false);
        };
        self.packets += 1;
        let mut mono = Vec::new();
        let Ok(rate) = self.track.decoder.decode(&packet, &mut mono) else {
            self.damaged += 1;
            let allowed = self.packets / PACKETS_PER_BLEMISH + TRIAL_PACKETS as u64;
            return if self.damaged <= allowed {
                Ok(true)
            } else {
                Err(error::corrupt(format!(
                    "its sound is damaged: {} of the first {} packets cannot be decoded",
                    self.damaged, self.packets
                )))
            };
        };
        if let Some(outdated) = self.resampler.take_if(|resampler| resampler.rate != rate) {
            outdated.finish(samples)?;
        }
        let resampler = match &mut self.resampler {
            Some(resampler) => resampler,
            none => none.insert(Resampler::new(rate)?),
        };
        resampler.push(&mono, samples)?;
        self.missing_s -= mono.len() as f64 / rate as f64;
        Ok(true)
    }

    fn lost_s(&self) -> Option<f64> {
        (self.damaged > 0 || self.missing_s > PADDING_S).then_some(self.missing_s.max(0.1))
    }
}

enum Decoder {
    Symphonia(Box<dyn AudioDecoder>),
    Opus(Box<OpusDecoder>),
}

impl Decoder {
    const OPUS_RATE: usize = 48_000;
    const MAX_OPUS_PACKET: usize = Self::OPUS_RATE * 120 / 1000;

    fn new(codec: &AudioCodecParameters, trims: bool) -> Result<Self, Fault> {
        if codec.codec != CODEC_ID_OPUS {
            let options = AudioDecoderOptions::default().gapless(trims);
            let decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &options);
            return decoder.map(Self::Symphonia);
        }
        if codec.channels.as_ref().is_some_and(|channels| channels.count() > 2) {
            return Err(Fault::Unsupported("Opus with more than two channels"));
        }
        // A mono decoder mixes stereo down by itself.
        let decoder = OpusDecoder::new(Self::OPUS_RATE as i32, 1).map_err(Fault::Unsupported)?;
        Ok(Self::Opus(Box::new(decoder)))
    }

    /// Puts the packet's samples in `mono`, and returns their rate.
    fn decode(&mut self, packet: &Packet, mono: &mut Vec<f32>) -> Result<usize, Fault> {
        match self {
            Self::Symphonia(decoder) => {
                let (decoded, mut interleaved) = (decoder.decode(packet)?, Vec::<f32>::new());
                decoded.copy_to_vec_interleaved(&mut interleaved);
                *mono = mix_down(&interleaved, decoded.num_planes().max(1));
                Ok(decoded.spec().rate() as usize)
            }
            Self::Opus(_) if packet.data.is_empty() => Ok(Self::OPUS_RATE),
            Self::Opus(decoder) => {
                mono.resize(Self::MAX_OPUS_PACKET, 0.0);
                let len = decoder.decode(&packet.data, mono.len(), mono);
                mono.truncate(len.map_err(Fault::DecodeError)?);
                Ok(Self::OPUS_RATE)
            }
        }
    }
}

/// The mean of the channels, or the first alone if they cancel, as a miswired microphone's do.
fn mix_down(interleaved: &[f32], channels: usize) -> Vec<f32> {
    let frames = interleaved.chunks_exact(channels);
    let mean: Vec<f32> =
        frames.clone().map(|all| all.iter().sum::<f32>() / channels as f32).collect();
    let first = frames.map(|all| all[0]);
    let cancels =
        mean.iter().map(|it| it.abs()).sum::<f32>() * 20.0 < first.clone().map(f32::abs).sum();
    if cancels { first.collect() } else { mean }
}

fn explain(fault: Fault) -> Error {
    match fault {
        Fault::Unsupported(what) => ffmpeg::would_help(error::unsupported(format!(
            "the built-in decoders cannot read its sound ({what})"
        ))),
        fault => error::corrupt(format!("its sound is damaged: {fault}")),
    }
}

struct Source {
    reader: Box<dyn ReadSeek>,
    len: u64,
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer)
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.reader.seek(to)
    }
}

impl MediaSource for Source {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.len)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn channels_are_mixed_unless_they_cancel() {
        assert_eq!(mix_down(&[0.0, 0.5, 0.25, 0.25], 2), [0.25, 0.25]);
        assert_eq!(mix_down(&[0.5, -0.5, -0.25, 0.25], 2), [0.5, -0.25]);
    }
}
