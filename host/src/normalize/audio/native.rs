//! Sound tracks that are read without `ffmpeg`.

use std::{
    io::{self, Read, Seek, SeekFrom},
    sync::Arc,
};

use symphonia::core::{
    errors::Error as Fault,
    formats::{FormatReader, TrackType, probe::Hint},
    io::{MediaSource, MediaSourceStream},
    packet::Packet,
};

use super::{
    Samples, Sound, container,
    decoder::{Decoder, Mono},
    ffmpeg, no_track,
    resample::Resampler,
};
use crate::{
    error::{self, Error, Result},
    fetch::{Media, ReadSeek},
    normalize::DecoderContext,
    run::{Deadline, worker::Pool},
    text,
};

/// How far an encoder's delay and padding can put the packets from the stated length.
const PADDING_S: f64 = 0.5;

/// How many are decoded at a time. A stream that was joined midway starts with a few packets that
/// cannot be decoded, but with fewer than these.
const BATCH_PACKETS: usize = 32;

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
    workers: Option<Arc<Pool>>,
    place: Place,
}

#[derive(PartialEq)]
enum Place {
    Within,
    /// Between Ogg files that were joined end to end. The next needs a decoder of its own.
    Seam,
    End,
}

impl Track {
    /// Fails unless the start of the track decodes.
    pub fn open(media: &Media, context: &DecoderContext) -> Result<Self> {
        let start = || Self::start(media, false, context.workers.clone());
        for decoded in start()?.decode_some(&context.deadline)? {
            match decoded {
                Ok(_) => return start(),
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
        while self.place != Place::End {
            deadline.check()?;
            for packet in self.next_packets()? {
                let at_s = packet.pts.get() as f64 * self.tick_s;
                found_s += match last.replace((at_s, packet.dur.get() as f64 * self.tick_s)) {
                    // Each of several joined files starts anew.
                    Some((last_s, length_s)) if at_s < last_s => length_s,
                    Some((last_s, _)) => at_s - last_s,
                    None => 0.0,
                };
            }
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
        let track = Self::start(media, exact_s.is_some(), self.workers)?;
        let codecs = track.reader.tracks().iter().filter_map(|track| track.codec_params.as_ref());
        let tracks = codecs.filter(|codec| codec.is_audio()).count();
        let duration_s = exact_s.unwrap_or(found_s);
        let samples =
            Decoding { track, resampler: None, packets: 0, damaged: 0, missing_s: duration_s };
        Ok(Sound { duration_s, tracks, samples: Box::new(samples) })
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

    fn start(media: &Media, trims: bool, workers: Option<Arc<Pool>>) -> Result<Self> {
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
        let (id, tick_s, stated_s, decoder) = Self::choose(&*reader, trims, workers.clone())?;
        Ok(Self { reader, id, tick_s, stated_s, decoder, trims, workers, place: Place::Within })
    }

    fn choose(
        reader: &dyn FormatReader,
        trims: bool,
        workers: Option<Arc<Pool>>,
    ) -> Result<(u32, f64, Option<f64>, Decoder)> {
        let track = reader.default_track(TrackType::Audio).ok_or_else(no_track)?;
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
        let codec = codec.ok_or_else(no_track)?;
        let tick_s = match (track.time_base, codec.sample_rate) {
            (Some(base), _) => f64::from(base.numer.get()) / f64::from(base.denom.get()),
            (None, rate) => 1.0 / f64::from(rate.unwrap_or(1).max(1)),
        };
        let ticks = track.duration.map(|ticks| ticks.get()).or(track.num_frames);
        let stated_s = ticks.filter(|ticks| *ticks > 0).map(|ticks| ticks as f64 * tick_s);
        Ok((track.id, tick_s, stated_s, Decoder::new(codec, trims, workers).map_err(explain)?))
    }

    fn decode_some(&mut self, deadline: &Deadline) -> Result<Vec<Result<Mono, Fault>>> {
        let packets = self.next_packets()?;
        self.decoder.decode(&packets, deadline)
    }

    /// Some more packets, all for the present decoder.
    fn next_packets(&mut self) -> Result<Vec<Packet>> {
        if self.place == Place::Seam {
            (self.id, self.tick_s, _, self.decoder) =
                Self::choose(&*self.reader, self.trims, self.workers.clone())?;
            (self.stated_s, self.place) = (None, Place::Within);
        }
        let mut packets = Vec::new();
        while self.place == Place::Within && packets.len() < BATCH_PACKETS {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.id => {}
                Ok(Some(packet)) => packets.push(packet),
                Ok(None) => self.place = Place::End,
                Err(Fault::ResetRequired) => self.place = Place::Seam,
                // A live recording just stops. Whether more was due is checked elsewhere.
                Err(Fault::IoError(cause)) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                    self.place = Place::End;
                }
                Err(fault) => return Err(explain(fault)),
            }
        }
        Ok(packets)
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

impl Decoding {
    fn add(&mut self, decoded: Option<Mono>, samples: &mut Vec<i16>) -> Result<()> {
        self.packets += 1;
        let Some(Mono { samples: mono, rate }) = decoded else {
            self.damaged += 1;
            if self.damaged <= self.packets / PACKETS_PER_BLEMISH + BATCH_PACKETS as u64 {
                return Ok(());
            }
            return Err(error::corrupt(format!(
                "its sound is damaged: {} of the first {} packets cannot be decoded",
                self.damaged, self.packets
            )));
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
        Ok(())
    }
}

impl Samples for Decoding {
    fn read(&mut self, samples: &mut Vec<i16>, deadline: &Deadline) -> Result<bool> {
        for decoded in self.track.decode_some(deadline)? {
            self.add(decoded.ok(), samples)?;
        }
        let has_more = self.track.place != Place::End;
        self.resampler.take_if(|_| !has_more).map(|last| last.finish(samples)).transpose()?;
        Ok(has_more)
    }

    fn lost_s(&self) -> Option<f64> {
        (self.damaged > 0 || self.missing_s > PADDING_S).then_some(self.missing_s.max(0.1))
    }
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
