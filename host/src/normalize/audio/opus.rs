//! Opus, whose decoder is young and has much `unsafe`. It runs in a worker if there is one.

use std::sync::Arc;

use bytes::Bytes;
use medialens_plugin_api::abi::wire;
use opus_rs::OpusDecoder;

use crate::{
    error::{self, Result},
    normalize::decoding::Order,
    run::{
        Deadline,
        worker::{Pool, Worker},
    },
};

pub(super) const RATE: usize = 48_000;

/// Asked for mono, the decoder would let channels in opposite phase cancel.
pub(super) const CHANNELS: usize = 2;

const MAX_PACKET_SAMPLES: usize = RATE * 120 / 1000;

/// Decodes one track. Each packet builds on the last, so it keeps its worker to the end.
pub(super) struct Decoder {
    workers: Option<Arc<Pool>>,
    worker: Option<Worker>,
    here: Stream,
}

impl Decoder {
    pub fn new(workers: Option<Arc<Pool>>) -> Self {
        Self { workers, worker: None, here: Stream::default() }
    }

    /// The interleaved samples of each of the next packets, or none for one that is damaged.
    pub fn decode(
        &mut self,
        packets: &[&[u8]],
        deadline: &Deadline,
    ) -> Result<Vec<Option<Vec<f32>>>> {
        let Some(workers) = &self.workers else {
            return packets.iter().map(|packet| self.here.decode(packet)).collect();
        };
        let order = Order::Opus { is_new: self.worker.is_none() };
        let worker = self.worker.take().map_or_else(|| workers.take(None), Ok)?;
        let (json, blobs) = self.worker.insert(worker).fill(&order, packets, deadline, None)?;
        let samples =
            |blob: Vec<u8>| blob.as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect();
        let are_whole: Vec<bool> = wire::decode(&json)?;
        Ok(blobs
            .into_iter()
            .zip(are_whole)
            .map(|(blob, is_whole)| is_whole.then(|| samples(blob)))
            .collect())
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        if let (Some(workers), Some(worker)) = (&self.workers, self.worker.take()) {
            workers.put_back(worker);
        }
    }
}

/// The decoder itself, which starts with its first packet.
#[derive(Default)]
pub(crate) struct Stream(Option<Box<OpusDecoder>>);

impl Stream {
    /// The worker's side of [`Decoder::decode`].
    pub fn fill(&mut self, is_new: bool, packets: &[Vec<u8>]) -> Result<(String, Vec<Bytes>)> {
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

    fn decode(&mut self, packet: &[u8]) -> Result<Option<Vec<f32>>> {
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
