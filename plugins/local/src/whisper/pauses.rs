//! The pauses in a window. Whisper counts them into its phrases, and often rounds to whole seconds.

use std::{cmp::Ordering, ops::Range};

use super::{SAMPLE_RATE, SILENCE, loudness};

const STEP: usize = SAMPLE_RATE / 50;

/// Longer than the silence inside a word.
const SHORTEST: usize = SAMPLE_RATE / 4;

/// A pause stays under this share of the loudest sound (-28 dB).
const QUIET: f32 = 0.04;

/// A timestamp this near to a pause is taken to mean it.
const REACH: usize = SAMPLE_RATE * 3 / 4;

pub struct Pauses(Vec<Range<usize>>);

impl Pauses {
    pub fn of(samples: &[f32]) -> Self {
        let quiet = SILENCE.max(loudness(samples) * QUIET);
        let is_quiet = Vec::from_iter(samples.chunks(STEP).map(|step| loudness(step) <= quiet));
        let (mut pauses, mut start) = (Vec::new(), 0);
        for run in is_quiet.chunk_by(|a, b| a == b) {
            let end = samples.len().min(start + run.len() * STEP);
            if run[0] && end - start >= SHORTEST {
                pauses.push(start..end);
            }
            start = end;
        }
        // Sound may go on to the very edges, and a timestamp there means no other place.
        pauses.extend([0..0, start..start]);
        Self(pauses)
    }

    /// Moves each phrase's start to the end of a pause that is near, and its end to the start of one.
    pub fn fit(&self, phrases: &[Range<usize>]) -> Vec<Range<usize>> {
        let near = |it: &Range<usize>| [self.near(it.start), self.near(it.end)];
        let mut pauses = Vec::from_iter(phrases.iter().flat_map(near));
        for (start, phrase) in (0..).step_by(2).zip(phrases) {
            let end = start + 1;
            let Some(pause) = pauses[start].filter(|it| pauses[end] == Some(*it)) else { continue };
            // A short phrase lies on one side of it. Its far edge, and its neighbour's there, stay.
            let staying = match distance(phrase.start, pause).cmp(&distance(phrase.end, pause)) {
                Ordering::Greater => start.saturating_sub(1)..=start,
                Ordering::Less => end..=end + 1,
                Ordering::Equal => start..=end,
            };
            for edge in pauses.iter_mut().take(staying.end() + 1).skip(*staying.start()) {
                edge.take_if(|it| *it == pause);
            }
        }
        let fitted = |(phrase, [before, after]): (&Range<usize>, &[Option<&Range<usize>>; 2])| {
            before.map_or(phrase.start, |it| it.end)..after.map_or(phrase.end, |it| it.start)
        };
        phrases.iter().zip(pauses.as_chunks().0).map(fitted).collect()
    }

    fn near(&self, sample: usize) -> Option<&Range<usize>> {
        let nearest = self.0.iter().min_by_key(|pause| distance(sample, pause));
        nearest.filter(|pause| distance(sample, pause) <= REACH)
    }
}

fn distance(sample: usize, pause: &Range<usize>) -> usize {
    sample.abs_diff(sample.clamp(pause.start, pause.end))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In tenths of a second, with sound from 20 to 45 and from 60 to the end at 120.
    #[track_caller]
    fn assert_fitted(given: &[Range<usize>], expected: &[Range<usize>]) {
        let samples = |it: &Range<usize>| it.start * SAMPLE_RATE / 10..it.end * SAMPLE_RATE / 10;
        let mut sound = vec![0.001; 12 * SAMPLE_RATE];
        sound[samples(&(20..45))].fill(0.5);
        sound[samples(&(60..120))].fill(0.5);
        let fitted = Pauses::of(&sound).fit(&Vec::from_iter(given.iter().map(samples)));
        assert_eq!(fitted, Vec::from_iter(expected.iter().map(samples)));
    }

    #[test]
    fn phrases_are_fitted_to_the_pauses_that_are_near() {
        assert_fitted(&[0..40, 40..90, 90..120], &[20..45, 60..90, 90..120]);
    }

    #[test]
    fn a_short_phrase_stays_on_its_side_of_a_pause() {
        assert_fitted(&[0..40, 40..61, 61..120], &[20..40, 40..45, 60..120]);
        assert_fitted(&[0..46, 46..65, 65..120], &[20..45, 60..65, 65..120]);
        assert_fitted(&[0..46, 48..55, 59..120], &[20..45, 48..55, 60..120]);
    }
}
