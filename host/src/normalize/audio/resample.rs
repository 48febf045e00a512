//! From a recording's own sample rate to the models'.

use std::ops::RangeInclusive;

use rubato::{Fft, FixedSync, Resampler as _, audioadapter_buffers::direct::InterleavedSlice};

use super::{RATE, quantize};
use crate::error::{self, Result};

/// The rate sizes the filter, so a damaged header must not set it freely.
const RATES: RangeInclusive<usize> = 1_000..=768_000;

const BLOCK: usize = 1024;

/// Converts a stream of mono samples, keeping its length and adding no delay.
pub(super) struct Resampler {
    pub rate: usize,
    /// `None` when the rate is right already.
    filter: Option<Fft<f32>>,
    waiting: Vec<f32>,
    /// How many samples have gone in, and how many have come out of the filter.
    taken: u64,
    filtered: u64,
}

impl Resampler {
    pub fn new(rate: usize) -> Result<Self> {
        if !RATES.contains(&rate) {
            return Err(error::corrupt(format!("it claims a sample rate of {rate} Hz")));
        }
        let filter = (rate != RATE).then(|| Fft::new(rate, RATE, BLOCK, 1, FixedSync::Both));
        let filter = filter.transpose().map_err(error::corrupt)?;
        Ok(Self { rate, filter, waiting: Vec::new(), taken: 0, filtered: 0 })
    }

    pub fn push(&mut self, input: &[f32], output: &mut Vec<i16>) -> Result<()> {
        self.taken += input.len() as u64;
        self.waiting.extend(input);
        self.drain(output)
    }

    /// Pushes the last samples out of the filter with silence.
    pub fn finish(mut self, output: &mut Vec<i16>) -> Result<()> {
        let silence = if self.filter.is_some() { 3 * self.rate } else { 0 };
        self.waiting.resize(self.waiting.len() + silence, 0.0);
        self.drain(output)
    }

    fn drain(&mut self, output: &mut Vec<i16>) -> Result<()> {
        let Some(filter) = &mut self.filter else {
            output.extend(self.waiting.drain(..).map(quantize));
            return Ok(());
        };
        let delay = filter.output_delay() as u64;
        let real = delay..delay + self.taken * RATE as u64 / self.rate as u64;
        let blocks = self.waiting.chunks_exact(filter.input_frames_next());
        let used = self.waiting.len() - blocks.remainder().len();
        for block in blocks {
            let block = InterleavedSlice::new(block, 1, block.len()).map_err(error::corrupt)?;
            for sample in filter.process(&block, None).map_err(error::corrupt)?.take_data() {
                output.extend(real.contains(&self.filtered).then(|| quantize(sample)));
                self.filtered += 1;
            }
        }
        self.waiting.drain(..used);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    fn tone(hertz: f64, rate: usize) -> Vec<f32> {
        (0..rate).map(|n| 0.5 * (TAU * hertz * n as f64 / rate as f64).sin() as f32).collect()
    }

    fn resampled(input: &[f32], rate: usize) -> Vec<i16> {
        let (mut resampler, mut output) = (Resampler::new(rate).unwrap(), Vec::new());
        input.chunks(333).for_each(|packet| resampler.push(packet, &mut output).unwrap());
        resampler.finish(&mut output).unwrap();
        output
    }

    #[test]
    fn keeps_the_length_and_the_phase() {
        for rate in [8_000, 16_000, 22_050, 44_100, 44_101, 48_000] {
            let output = resampled(&tone(100.0, rate), rate);
            assert_eq!(output.len(), RATE, "{rate}");
            let errors = output.iter().zip(tone(100.0, RATE)).map(|(a, b)| a - quantize(b));
            assert!(errors.skip(200).take(RATE - 400).all(|error| error.abs() < 700), "{rate}");
        }
    }

    #[test]
    fn a_tone_too_high_for_the_new_rate_leaves_no_alias() {
        let output = resampled(&tone(11_000.0, 48_000), 48_000);
        assert!(output[200..RATE - 200].iter().all(|sample| sample.abs() < 50));
    }
}
