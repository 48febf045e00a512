//! Tells a voice from ringing, beeps and steady noise, which Whisper takes for words.

use medialens_plugin_api::Result;

use super::{BACKGROUND, mel};

/// A tone has nearly all its power in so many peaks, each so many bins to a side.
const PEAKS: usize = 3;
const PEAK_BINS: usize = 2;
const REST_SHARE: f32 = 0.01;

/// The frames of the shortest syllable. The click at a tone's edge takes three.
const SYLLABLE: usize = 6;

/// A syllable has this many times the power of the steady noise.
const OVER_NOISE: f32 = 3.0;

/// Whether any of a sound is neither tones nor steady noise.
pub fn may_be_in(samples: &[f32]) -> Result<bool> {
    let mut frames = Vec::new();
    mel::each_spectrum(samples, samples.len().div_ceil(mel::HOP), |powers| {
        let all: f32 = powers.iter().sum();
        for _ in 0..PEAKS {
            let peak = crate::net::most_likely(powers) as usize;
            let near = powers.iter_mut().take(peak + PEAK_BINS + 1);
            near.skip(peak.saturating_sub(PEAK_BINS)).for_each(|power| *power = 0.0);
        }
        frames.push((all, powers.iter().sum::<f32>()));
    })?;
    let quiet = frames.iter().map(|(all, _)| *all).fold(0.0, f32::max) * BACKGROUND.powi(2);
    let mut rests = Vec::from_iter(frames.iter().map(|(_, rest)| *rest));
    rests.sort_by(f32::total_cmp);
    let noise = rests.get(rests.len() / 5).copied().unwrap_or(0.0);
    let may_be_voice = |(all, rest): &(f32, f32)| {
        *all > quiet && *rest > (all * REST_SHARE).max(noise * OVER_NOISE)
    };
    Ok(frames.windows(SYLLABLE).any(|run| run.iter().all(may_be_voice)))
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::{super::SAMPLE_RATE, *};

    /// Two seconds of these frequencies, on and off twice a second.
    fn pulsed(hertz: &[f32]) -> Vec<f32> {
        let sample = |at: usize| {
            let time = at as f32 / SAMPLE_RATE as f32;
            let sum: f32 = hertz.iter().map(|hertz| (TAU * hertz * time).sin()).sum();
            if time % 0.5 < 0.25 { sum / 20.0 } else { 0.0 }
        };
        (0..2 * SAMPLE_RATE).map(sample).collect()
    }

    #[test]
    fn tones_and_hiss_are_no_voice_and_a_vowel_among_them_is() {
        for hertz in [&[425.0][..], &[440.0, 480.0], &[697.0, 1209.0], &[50.0, 150.0]] {
            assert!(!may_be_in(&pulsed(hertz)).unwrap(), "{hertz:?}");
        }
        let vowel = pulsed(&Vec::from_iter((1..12).map(|harmonic| 130.0 * harmonic as f32)));
        assert!(may_be_in(&[&pulsed(&[425.0]), &vowel[..SAMPLE_RATE / 8]].concat()).unwrap());
        let mut random = fastrand::Rng::with_seed(1);
        let hiss = Vec::from_iter(vowel.iter().map(|_| (random.f32() - 0.5) / 8.0));
        assert!(!may_be_in(&hiss).unwrap());
        assert!(may_be_in(&Vec::from_iter(hiss.iter().zip(&vowel).map(|(a, b)| a + b))).unwrap());
    }
}
