//! Opus, whose decoder is young and has much `unsafe`. It runs in a worker if there is one.

use bytes::Bytes;
use medialens_plugin_api::abi::wire;
use opus_rs::OpusDecoder;

use crate::error::{self, Result};

pub(super) const RATE: usize = 48_000;

/// Asked for mono, the decoder would let channels in opposite phase cancel.
pub(super) const CHANNELS: usize = 2;

const MAX_PACKET_SAMPLES: usize = RATE * 120 / 1000;

/// The decoder of one track. It is created at the first packet.
#[derive(Default)]
pub(super) struct TrackDecoder(Option<Box<OpusDecoder>>);

impl TrackDecoder {
    /// Decodes packets in a worker. Gives whether each was undamaged, and the samples of each.
    pub fn handle(&mut self, is_new: bool, packets: &[Vec<u8>]) -> Result<(String, Vec<Bytes>)> {
        if is_new {
            self.0 = None;
        }
        let (mut are_whole, mut blobs) = (Vec::new(), Vec::new());
        for packet in packets {
            let samples = self.decode(packet)?;
            are_whole.push(samples.is_some());
            let bytes: Vec<_> =
                samples.unwrap_or_default().into_iter().map(f32::to_ne_bytes).collect();
            blobs.push(bytes.into_flattened().into());
        }
        Ok((wire::encode(&are_whole)?, blobs))
    }

    /// The interleaved samples of a packet, or `None` if it is damaged.
    pub fn decode(&mut self, packet: &[u8]) -> Result<Option<Vec<f32>>> {
        if packet.is_empty() {
            return Ok(Some(Vec::new()));
        }
        let decoder = match &mut self.0 {
            Some(decoder) => decoder,
            none => none.insert(
                OpusDecoder::new(RATE as i32, CHANNELS).map_err(error::unsupported)?.into(),
            ),
        };
        let mut samples = vec![0.0; CHANNELS * MAX_PACKET_SAMPLES];
        let count = decoder.decode(packet, MAX_PACKET_SAMPLES, &mut samples).ok();
        Ok(count.map(|count| samples[..CHANNELS * count].to_vec()))
    }
}
