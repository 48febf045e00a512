//! Where to cut speech without cutting a word.

use std::ops::Range;

use super::RATE;

const STEP: usize = RATE / 100;

/// Longer than the silence inside a word, such as before a `p`.
const PAUSE_STEPS: usize = 30;

/// How far back from the limit a pause is looked for.
const MAX_SEARCH: usize = 30 * RATE;

/// A shorter subtitle is gone before it has been read.
const MIN_PHRASE_STEPS: usize = 150;

/// What has less than this share of the loudest step's energy (-30 dB) is background.
const BACKGROUND_PARTS: i64 = 1000;

/// The middle of the quietest stretch in the later part of `samples`.
///
/// Their very end is avoided, since what follows may be too short for a model to take.
pub(super) fn find(samples: &[i16]) -> usize {
    let start = samples.len() - (samples.len() / 3).min(MAX_SEARCH);
    let energies = energies(&samples[start..]);
    let stretches = energies.windows(PAUSE_STEPS).enumerate();
    // Of equally quiet ones the last, which makes for the fewest pieces.
    let quietest = stretches.rev().min_by_key(|(_, stretch)| stretch.iter().sum::<i64>());
    quietest.map_or(start, |(step, _)| start + (step + PAUSE_STEPS / 2) * STEP)
}

/// The middle of the first pause that has a phrase before it, and sound after it.
pub(super) fn after_phrase(samples: &[i16]) -> Option<usize> {
    let loud = loud_steps(samples);
    let mut pauses = loud.windows(2).filter(|pair| pair[1] - pair[0] > PAUSE_STEPS);
    let pause = pauses.find(|pair| pair[1] - loud[0] >= MIN_PHRASE_STEPS)?;
    Some(pause[0].midpoint(pause[1]) * STEP)
}

/// From the first sound to the last, or all if there is none.
pub(super) fn audible(samples: &[i16]) -> Range<usize> {
    match loud_steps(samples)[..] {
        [first, .., last] => first * STEP..(last + 1) * STEP,
        _ => 0..samples.len(),
    }
}

fn loud_steps(samples: &[i16]) -> Vec<usize> {
    let energies = energies(samples);
    let background = energies.iter().max().map_or(0, |loudest| loudest / BACKGROUND_PARTS);
    (0..energies.len()).filter(|step| energies[*step] > background).collect()
}

fn energies(samples: &[i16]) -> Vec<i64> {
    let energy = |step: &[i16]| step.iter().map(|&sample| i64::from(sample).pow(2)).sum();
    samples.chunks_exact(STEP).map(energy).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefers_a_pause_to_a_gap_inside_a_word() {
        let mut samples = vec![8000; 30 * RATE];
        let pause = 23 * RATE..23 * RATE + RATE / 2;
        samples[pause.clone()].fill(100);
        samples[28 * RATE..28 * RATE + RATE / 12].fill(0);
        assert!(pause.contains(&find(&samples)));
    }
}
