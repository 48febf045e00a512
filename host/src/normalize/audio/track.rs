//! One sound track of a file, packet by packet.

use std::{io, sync::Arc};

use symphonia::core::{
    codecs::audio::AudioCodecParameters,
    errors::Error as CodecError,
    formats::{FormatReader, Track as TrackInfo, probe::Hint},
    io::{MediaSource, MediaSourceStream},
    packet::Packet,
};

use super::{
    decoder::{Decoder, Frames},
    ffmpeg, no_track, tags,
};
use crate::{
    error::{self, Error, Result},
    fetch::{self, ContentReader, Media},
    normalize::DecoderContext,
    run::{Deadline, worker::Pool},
    text,
};

/// How far an encoder's delay and padding can put the packets from the stated length.
pub(super) const PADDING_S: f64 = 0.5;

/// How many are decoded at a time. A stream that was joined midway starts with a few packets that
/// cannot be decoded, but with fewer than these.
pub(super) const BATCH_PACKETS: usize = 32;

pub(super) struct Track {
    reader: Box<dyn FormatReader>,
    /// Which of the file's sound tracks it is.
    nth: usize,
    id: u32,
    pub channels: Option<usize>,
    /// Seconds in one unit of its timestamps.
    tick_s: f64,
    stated_s: Option<f64>,
    clock: Clock,
    decoder: Decoder,
    /// Whether the encoder's delay and padding are dropped.
    trims: bool,
    workers: Option<Arc<Pool>>,
    state: ReadState,
}

#[derive(PartialEq)]
enum ReadState {
    Reading,
    /// Between Ogg files that were joined end to end. The next needs a decoder of its own.
    AtChainBoundary,
    End,
}

/// One decoded packet, and its time.
pub(super) struct Decoded {
    pub at_s: f64,
    pub frames: Result<Frames, CodecError>,
}

impl Track {
    /// How many a file has with sound, and how many of any kind.
    pub fn count(media: &Media) -> Result<(usize, usize)> {
        let reader = reader(media)?;
        Ok((audio_tracks(&*reader).count(), reader.tracks().len()))
    }

    /// Fails unless the start of the track decodes.
    pub fn open(media: &Media, nth: usize, context: &DecoderContext) -> Result<Self> {
        let start = || Self::start(media, nth, false, context.workers.clone());
        for decoded in start()?.decode_some(&context.deadline)? {
            match decoded.frames {
                Ok(_) => return start(),
                Err(fault @ CodecError::Unsupported(_)) => return Err(explain(fault)),
                Err(_) => {}
            }
        }
        Err(error::corrupt("it holds no sound that can be decoded"))
    }

    /// Goes through the packets without decoding them, to learn the true length. Gives that with
    /// the track at its start.
    pub fn measure(mut self, media: &Media, deadline: &Deadline) -> Result<(Self, f64)> {
        while !self.has_ended() {
            deadline.check()?;
            for packet in self.next_packets()? {
                self.clock.time(&packet, self.tick_s);
            }
        }
        let found_s = self.clock.end_s();
        let stated_s = self.stated_s.filter(|_| !self.guesses_its_length(media.mime));
        let exact_s = stated_s.filter(|stated_s| (stated_s - found_s).abs() <= PADDING_S);
        let slack_s = if media.mime == "audio/flac" { self.tick_s } else { PADDING_S };
        if let Some(stated_s) = stated_s
            && stated_s > found_s + slack_s
            && is_bare(media.mime)
        {
            return Err(fetch::truncated(&text::clock(found_s), &text::clock(stated_s)));
        }
        // Trimming to a wrong length would drop real sound.
        let track = Self::start(media, self.nth, exact_s.is_some(), self.workers)?;
        Ok((track, exact_s.unwrap_or(found_s)))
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

    fn start(media: &Media, nth: usize, trims: bool, workers: Option<Arc<Pool>>) -> Result<Self> {
        let reader = reader(media)?;
        let channels =
            audio_tracks(&*reader).nth(nth).and_then(|(_, codec)| codec.channels.as_ref());
        let channels = channels.map(|channels| channels.count());
        let (id, tick_s, stated_s, decoder) =
            Self::open_decoder(&*reader, nth, trims, workers.clone())?;
        let (clock, state) = (Clock::default(), ReadState::Reading);
        Ok(Self {
            reader,
            nth,
            id,
            channels,
            tick_s,
            stated_s,
            clock,
            decoder,
            trims,
            workers,
            state,
        })
    }

    fn open_decoder(
        reader: &dyn FormatReader,
        nth: usize,
        trims: bool,
        workers: Option<Arc<Pool>>,
    ) -> Result<(u32, f64, Option<f64>, Decoder)> {
        let (track, codec) = audio_tracks(reader).nth(nth).ok_or_else(no_track)?;
        let tick_s = match (track.time_base, codec.sample_rate) {
            (Some(base), _) => f64::from(base.numer.get()) / f64::from(base.denom.get()),
            (None, rate) => 1.0 / f64::from(rate.unwrap_or(1).max(1)),
        };
        let ticks = track.duration.map(|ticks| ticks.get()).or(track.num_frames);
        let stated_s = ticks.filter(|ticks| *ticks > 0).map(|ticks| ticks as f64 * tick_s);
        Ok((track.id, tick_s, stated_s, Decoder::new(codec, trims, workers).map_err(explain)?))
    }

    pub fn has_ended(&self) -> bool {
        self.state == ReadState::End
    }

    pub fn decode_some(&mut self, deadline: &Deadline) -> Result<Vec<Decoded>> {
        let packets = self.next_packets()?;
        let decoded = self.decoder.decode(&packets, deadline)?;
        let timed =
            |(packet, frames)| Decoded { at_s: self.clock.time(packet, self.tick_s), frames };
        Ok(packets.iter().zip(decoded).map(timed).collect())
    }

    /// Some more packets, all for the present decoder.
    fn next_packets(&mut self) -> Result<Vec<Packet>> {
        if self.state == ReadState::AtChainBoundary {
            (self.id, self.tick_s, _, self.decoder) =
                Self::open_decoder(&*self.reader, self.nth, self.trims, self.workers.clone())?;
            (self.stated_s, self.state) = (None, ReadState::Reading);
        }
        let mut packets = Vec::new();
        while self.state == ReadState::Reading && packets.len() < BATCH_PACKETS {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.id => {}
                Ok(Some(packet)) => packets.push(packet),
                Ok(None) => self.state = ReadState::End,
                Err(CodecError::ResetRequired) => self.state = ReadState::AtChainBoundary,
                // A live recording just stops. Whether more was due is checked elsewhere.
                Err(CodecError::IoError(cause)) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                    self.state = ReadState::End;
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

fn reader(media: &Media) -> Result<Box<dyn FormatReader>> {
    let source = match media.mime {
        // Its reader would take a tag for part of the last frame, and so lose that.
        "audio/flac" => tags::without_trailing_tags(&media.content)?.reader(),
        _ => media.content.reader(),
    };
    let stream = MediaSourceStream::new(Box::new(source), Default::default());
    let reader = symphonia::default::get_probe()
        .probe(&Hint::new(), stream, Default::default(), Default::default())
        .map_err(explain)?;
    // In a container that it does not know, the probe finds what looks like a bare stream.
    let found_bare =
        matches!(reader.format_info().short_name, "mp1" | "mp2" | "mp3" | "aac" | "flac");
    if found_bare && !is_bare(media.mime) {
        return Err(explain(CodecError::Unsupported("unknown container")));
    }
    Ok(reader)
}

fn audio_tracks(
    reader: &dyn FormatReader,
) -> impl Iterator<Item = (&TrackInfo, &AudioCodecParameters)> {
    reader.tracks().iter().filter_map(|track| Some((track, track.codec_params.as_ref()?.audio()?)))
}

/// Times from the first packet on. They go by timestamps, since Matroska need not give a packet a
/// length.
#[derive(Default)]
struct Clock {
    now_s: f64,
    /// The timestamp and the length of the last packet.
    last: Option<(f64, f64)>,
}

impl Clock {
    fn time(&mut self, packet: &Packet, tick_s: f64) -> f64 {
        let stamp_s = packet.pts.get() as f64 * tick_s;
        self.now_s += match self.last.replace((stamp_s, packet.dur.get() as f64 * tick_s)) {
            // Each of several joined files starts anew.
            Some((last_s, length_s)) if stamp_s < last_s => length_s,
            Some((last_s, _)) => stamp_s - last_s,
            None => 0.0,
        };
        self.now_s
    }

    fn end_s(&self) -> f64 {
        self.now_s + self.last.map_or(0.0, |(_, length_s)| length_s)
    }
}

fn explain(fault: CodecError) -> Error {
    match fault {
        CodecError::Unsupported(what) => ffmpeg::with_install_hint(error::unsupported(format!(
            "the built-in decoders cannot read its sound ({what})"
        ))),
        fault => error::corrupt(format!("its sound is damaged: {fault}")),
    }
}

impl MediaSource for ContentReader {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.content.len())
    }
}
