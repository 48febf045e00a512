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
pub(super) struct Mono {
    pub samples: Vec<f32>,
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
    ) -> Result<Vec<Result<Mono, Fault>>> {
        Ok(match self {
            Self::Symphonia(decoder) => {
                let decode = |packet| {
                    let (decoded, mut interleaved) = (decoder.decode(packet)?, Vec::<f32>::new());
                    decoded.copy_to_vec_interleaved(&mut interleaved);
                    let samples = mix_down(&interleaved, decoded.num_planes().max(1));
                    Ok(Mono { samples, rate: decoded.spec().rate() as usize })
                };
                packets.iter().map(decode).collect()
            }
            Self::Opus(decoder) => {
                let packets: Vec<&[u8]> = packets.iter().map(|packet| &*packet.data).collect();
                let mono = |samples: Option<_>| {
                    let samples = samples.ok_or(Fault::DecodeError("a damaged packet"))?;
                    Ok(Mono { samples, rate: opus::RATE })
                };
                decoder.decode(&packets, deadline)?.into_iter().map(mono).collect()
            }
        })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn channels_are_mixed_unless_they_cancel() {
        assert_eq!(mix_down(&[0.0, 0.5, 0.25, 0.25], 2), [0.25, 0.25]);
        assert_eq!(mix_down(&[0.5, -0.5, -0.25, 0.25], 2), [0.5, -0.25]);
    }
}
