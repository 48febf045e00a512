//! Where to cut speech without cutting a word.

use super::RATE;

const STEP: usize = RATE / 100;

/// Longer than the silence inside a word, such as before a `p`.
const PAUSE_STEPS: usize = 30;

/// How far back from the limit a pause is looked for.
const MAX_SEARCH: usize = 30 * RATE;

/// The middle of the quietest stretch in the later part of `samples`.
///
/// Their very end is avoided, since what follows may be too short for a model to take.
pub(super) fn find(samples: &[i16]) -> usize {
    let start = samples.len() - (samples.len() / 3).min(MAX_SEARCH);
    let energy = |step: &[i16]| step.iter().map(|&sample| i64::from(sample).pow(2)).sum();
    let energies: Vec<i64> = samples[start..].chunks_exact(STEP).map(energy).collect();
    let stretches = energies.windows(PAUSE_STEPS).enumerate();
    // Of equally quiet ones the last, which makes for the fewest pieces.
    let quietest = stretches.rev().min_by_key(|(_, stretch)| stretch.iter().sum::<i64>());
    quietest.map_or(start, |(step, _)| start + (step + PAUSE_STEPS / 2) * STEP)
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
