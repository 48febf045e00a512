//! Several channels, or several tracks, as one.

use super::{RATE, Samples, buffered::Buffered, quantize};
use crate::{error::Result, run::Deadline};

/// How long a channel's phase is remembered. In less, two unrelated voices may seem opposed.
const MEMORY_S: f32 = 0.2;

/// A channel that correlates with those before it less than this would cancel them.
const OPPOSED: f32 = -0.7;

/// Takes the mean of channels, and inverts any that would cancel the others, as those of a
/// miswired microphone do.
#[derive(Default)]
pub(super) struct Mixer {
    /// For each channel after the first.
    phases: Vec<Phase>,
    /// For how long one has been inverted.
    pub inverted_s: f64,
}

impl Mixer {
    pub fn mix(&mut self, interleaved: &[f32], channels: usize, rate: usize) -> Vec<f32> {
        self.phases.resize_with(channels - 1, Phase::default);
        let mut mono = Vec::with_capacity(interleaved.len() / channels);
        for block in interleaved.chunks(channels * rate.div_ceil(50)) {
            let channel = |at| block.chunks_exact(channels).map(move |frame| frame[at]);
            let mut sum = Vec::from_iter(channel(0));
            let length_s = sum.len() as f32 / rate as f32;
            for (at, phase) in (1..).zip(&mut self.phases) {
                phase.follow(sum.iter().copied().zip(channel(at)), length_s);
                let sign = if phase.is_opposed() { -1.0 } else { 1.0 };
                sum.iter_mut().zip(channel(at)).for_each(|(sum, sample)| *sum += sign * sample);
            }
            if self.phases.iter().any(Phase::is_opposed) {
                self.inverted_s += f64::from(length_s);
            }
            mono.extend(sum.into_iter().map(|sum| sum / channels as f32));
        }
        mono
    }
}

/// The sums that give the recent correlation of two signals.
#[derive(Default)]
struct Phase {
    product: f32,
    energies: [f32; 2],
}

impl Phase {
    fn follow(&mut self, pairs: impl Iterator<Item = (f32, f32)>, length_s: f32) {
        // The floor keeps silence from counting as opposed, and a NaN in the file from lasting.
        let fade =
            |sum: f32| if sum.abs() > 1e-9 { sum * (-length_s / MEMORY_S).exp() } else { 0.0 };
        (self.product, self.energies) = (fade(self.product), self.energies.map(fade));
        for (a, b) in pairs {
            self.product += a * b;
            self.energies[0] += a * a;
            self.energies[1] += b * b;
        }
    }

    fn is_opposed(&self) -> bool {
        self.product < OPPOSED * (self.energies[0] * self.energies[1]).sqrt()
    }
}

/// Tracks that play at once, such as a screen's sound and a microphone's.
pub(super) struct MixedTracks {
    tracks: Vec<Buffered>,
    mixer: Mixer,
}

impl MixedTracks {
    pub fn new(tracks: Vec<Box<dyn Samples>>) -> Self {
        Self { tracks: tracks.into_iter().map(Buffered::new).collect(), mixer: Mixer::default() }
    }
}

impl Samples for MixedTracks {
    fn read(&mut self, samples: &mut Vec<i16>, deadline: &Deadline) -> Result<bool> {
        for track in &mut self.tracks {
            track.decode_ahead(RATE, deadline)?;
        }
        let mut interleaved = vec![0.0; RATE * self.tracks.len()];
        let (count, mut longest) = (self.tracks.len(), 0);
        for (at, track) in self.tracks.iter_mut().enumerate() {
            let second = track.take(RATE);
            longest = longest.max(second.len());
            for (frame, sample) in interleaved.chunks_exact_mut(count).zip(second) {
                frame[at] = f32::from(sample) / 32768.0;
            }
        }
        let mono = self.mixer.mix(&interleaved[..longest * count], count, RATE);
        samples.extend(mono.into_iter().map(quantize));
        Ok(!self.tracks.iter().all(Buffered::is_done))
    }

    fn lost_s(&self) -> Option<f64> {
        self.tracks.iter().filter_map(|track| track.source.lost_s()).reduce(f64::max)
    }

    fn inverted_s(&self) -> f64 {
        self.tracks.iter().map(|it| it.source.inverted_s()).fold(self.mixer.inverted_s, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tone(hertz: f32) -> Vec<f32> {
        (0..RATE).map(|n| (std::f32::consts::TAU * hertz * n as f32 / RATE as f32).sin()).collect()
    }

    fn mixed(mixer: &mut Mixer, left: &[f32], right: impl Iterator<Item = f32>) -> Vec<f32> {
        mixer.mix(&Vec::from_iter(left.iter().zip(right).flat_map(|(l, r)| [*l, r])), 2, RATE)
    }

    #[test]
    fn unrelated_channels_give_their_mean() {
        let (left, right, mut mixer) = (tone(200.0), tone(330.0), Mixer::default());
        let mean = Vec::from_iter(left.iter().zip(&right).map(|(l, r)| (l + r) / 2.0));
        assert_eq!(mixed(&mut mixer, &left, right.into_iter()), mean);
        assert_eq!(mixer.inverted_s, 0.0);
    }

    #[test]
    fn a_channel_is_turned_round_for_as_long_as_it_would_cancel() {
        let (left, mut mixer) = (tone(200.0), Mixer::default());
        for gain in [-1.0_f32, 1.0, -0.8] {
            let mono = mixed(&mut mixer, &left, left.iter().map(|sample| gain * sample));
            let peak = mono[RATE / 2..][..RATE / 50].iter().copied().fold(0.0, f32::max);
            assert!((peak - 1.0_f32.midpoint(gain.abs())).abs() < 0.01, "{gain}: {peak}");
        }
    }
}
