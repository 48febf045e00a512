//! The built-in decoders: symphonia's, and one for Opus, which it lacks.

use std::sync::Arc;

use symphonia::core::{
    codecs::audio::{
        AudioCodecParameters, AudioDecoder, AudioDecoderOptions, well_known::CODEC_ID_OPUS,
    },
    errors::Error as Fault,
    packet::Packet,
};

use super::opus;
use crate::{
    error::Result,
    run::{Deadline, worker::Pool},
};

pub(super) enum Decoder {
    Symphonia(Box<dyn AudioDecoder>),
    Opus(Box<opus::Decoder>),
}

/// The sound of one packet.
pub(super) struct Frames {
    pub interleaved: Vec<f32>,
    pub channels: usize,
    pub rate: usize,
}

impl Decoder {
    /// `trims` says whether the encoder's delay and padding are dropped.
    pub fn new(
        codec: &AudioCodecParameters,
        trims: bool,
        workers: Option<Arc<Pool>>,
    ) -> Result<Self, Fault> {
        if codec.codec != CODEC_ID_OPUS {
            let options = AudioDecoderOptions::default().gapless(trims);
            let decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &options);
            return decoder.map(Self::Symphonia);
        }
        if codec.channels.as_ref().is_some_and(|channels| channels.count() > 2) {
            return Err(Fault::Unsupported("Opus with more than two channels"));
        }
        Ok(Self::Opus(opus::Decoder::new(workers).into()))
    }

    /// What became of each of the next packets.
    pub fn decode(
        &mut self,
        packets: &[Packet],
        deadline: &Deadline,
    ) -> Result<Vec<Result<Frames, Fault>>> {
        Ok(match self {
            Self::Symphonia(decoder) => {
                let decode = |packet| {
                    let (decoded, mut interleaved) = (decoder.decode(packet)?, Vec::<f32>::new());
                    decoded.copy_to_vec_interleaved(&mut interleaved);
                    let channels = decoded.num_planes().max(1);
                    Ok(Frames { interleaved, channels, rate: decoded.spec().rate() as usize })
                };
                packets.iter().map(decode).collect()
            }
            Self::Opus(decoder) => {
                let packets: Vec<&[u8]> = packets.iter().map(|packet| &*packet.data).collect();
                let frames = |samples: Option<_>| {
                    let interleaved = samples.ok_or(Fault::DecodeError("a damaged packet"))?;
                    Ok(Frames { interleaved, channels: opus::CHANNELS, rate: opus::RATE })
                };
                decoder.decode(&packets, deadline)?.into_iter().map(frames).collect()
            }
        })
    }
}
