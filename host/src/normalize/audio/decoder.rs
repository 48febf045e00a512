//! The built-in decoders: symphonia's, and one for Opus, which it lacks.

use std::sync::Arc;

use medialens_plugin_api::abi::wire;
use symphonia::core::{
    codecs::audio::{
        AudioCodecParameters, AudioDecoder, AudioDecoderOptions, well_known::CODEC_ID_OPUS,
    },
    errors::Error as CodecError,
    packet::Packet,
};

use crate::{
    error::Result,
    normalize::{decoding::DecoderRequest, opus},
    run::{
        Deadline,
        worker::{Pool, Worker},
    },
};

pub(super) enum Decoder {
    Symphonia(Box<dyn AudioDecoder>),
    Opus(Box<OpusClient>),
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
    ) -> Result<Self, CodecError> {
        if codec.codec != CODEC_ID_OPUS {
            let options = AudioDecoderOptions::default().gapless(trims);
            let decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &options);
            return decoder.map(Self::Symphonia);
        }
        if codec.channels.as_ref().is_some_and(|channels| channels.count() > 2) {
            return Err(CodecError::Unsupported("Opus with more than two channels"));
        }
        Ok(Self::Opus(OpusClient::new(workers).into()))
    }

    /// The frames of each of the next packets, or why it cannot be decoded.
    pub fn decode(
        &mut self,
        packets: &[Packet],
        deadline: &Deadline,
    ) -> Result<Vec<Result<Frames, CodecError>>> {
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
                    let interleaved = samples.ok_or(CodecError::DecodeError("a damaged packet"))?;
                    Ok(Frames { interleaved, channels: opus::CHANNELS, rate: opus::RATE })
                };
                decoder.decode(&packets, deadline)?.into_iter().map(frames).collect()
            }
        })
    }
}

/// Decodes one Opus track, in a worker if there is one. Each packet builds on the last, so it keeps
/// its worker to the end.
pub(super) struct OpusClient {
    workers: Option<Arc<Pool>>,
    worker: Option<Worker>,
    in_process: opus::TrackDecoder,
}

impl OpusClient {
    fn new(workers: Option<Arc<Pool>>) -> Self {
        Self { workers, worker: None, in_process: opus::TrackDecoder::default() }
    }

    /// The interleaved samples of each of the next packets, or none for one that is damaged.
    fn decode(&mut self, packets: &[&[u8]], deadline: &Deadline) -> Result<Vec<Option<Vec<f32>>>> {
        let Some(workers) = &self.workers else {
            return packets.iter().map(|packet| self.in_process.decode(packet)).collect();
        };
        let request = DecoderRequest::Opus { is_new: self.worker.is_none() };
        let worker = self.worker.take().map_or_else(|| workers.take(None), Ok)?;
        let (json, blobs) = self.worker.insert(worker).call(&request, packets, deadline, None)?;
        let samples =
            |blob: Vec<u8>| blob.as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect();
        let are_whole: Vec<bool> = wire::decode(&json)?;
        let packets = blobs.into_iter().zip(are_whole);
        Ok(packets.map(|(blob, is_whole)| is_whole.then(|| samples(blob))).collect())
    }
}

impl Drop for OpusClient {
    fn drop(&mut self) {
        if let (Some(workers), Some(worker)) = (&self.workers, self.worker.take()) {
            workers.put_back(worker);
        }
    }
}
