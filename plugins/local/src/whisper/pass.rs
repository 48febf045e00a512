//! What one run of the decoder wrote, and how much of it to believe.

use std::{collections::HashSet, ops::Range};

/// A word that follows the same ones as it has before may have been copied, and not heard.
const COPIED_RUN: usize = 3;

/// A phrase that is written so often is a loop, unless it was clearly heard.
const LOOP_PHRASES: usize = 3;

/// Mean log probabilities under which words are unsure, and are guesses.
const UNSURE: f32 = -0.5;
const GUESSED: f32 = -0.8;

/// The words between two timestamps.
pub struct TimedPhrase {
    pub words: Vec<u32>,
    /// The log probability of each word.
    pub chances: Vec<f32>,
    pub samples: Range<usize>,
}

/// What is known of a sound beforehand.
#[derive(Clone, Copy)]
pub enum Sound {
    Any,
    /// What follows the last phrase that was heard, which is more often a breath than a sentence.
    Rest,
    /// Tones or steady noise, as far as its spectrum tells.
    Voiceless,
}

/// The phrases that were not made up. `no_speech` is the model's own chance that nobody speaks.
pub fn believed(phrases: Vec<TimedPhrase>, no_speech: f32, sound: Sound) -> Vec<TimedPhrase> {
    let words = Vec::from_iter(phrases.iter().flat_map(|it| &it.words));
    let chances = phrases.iter().flat_map(|it| &it.chances).enumerate();
    // The model is sure of whatever it repeats, so only what is new says how well it hears.
    let mut seen = HashSet::new();
    let new =
        chances.filter(|(at, _)| seen.insert(&words[at.saturating_sub(COPIED_RUN - 1)..=*at]));
    let new = Vec::from_iter(new.map(|(_, chance)| *chance));
    let (confidence, is_loop) = (mean(&new), 2 * new.len() < words.len());
    let is_invented = match (sound, is_loop) {
        (Sound::Voiceless, _) => no_speech > 0.3 || confidence < UNSURE,
        (Sound::Rest, _) | (_, true) => no_speech > 0.6 || confidence < GUESSED,
        (Sound::Any, false) => no_speech > 0.6 && confidence < UNSURE,
    };
    let is_looped = |phrase: &TimedPhrase| {
        let copies = Vec::from_iter(phrases.iter().filter(|it| it.words == phrase.words));
        copies.len() >= LOOP_PHRASES && mean(&copies[0].chances) < GUESSED
    };
    let keeps = Vec::from_iter(phrases.iter().map(|it| !is_invented && !is_looped(it)));
    phrases.into_iter().zip(keeps).filter_map(|(phrase, keeps)| keeps.then_some(phrase)).collect()
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len().max(1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many are believed of phrases with a first word, a length and a log probability.
    fn kept(phrases: &[(u32, u32, f32)], sound: Sound) -> usize {
        let phrase = |&(first, length, chance): &(u32, u32, f32)| TimedPhrase {
            words: (first..first + length).collect(),
            chances: vec![chance; length as usize],
            samples: 0..1,
        };
        believed(phrases.iter().map(phrase).collect(), 0.1, sound).len()
    }

    #[test]
    fn a_loop_is_judged_by_its_first_round() {
        let looped = |first| [&[(0, 8, first)][..], &[(0, 8, -0.01); 9]].concat();
        assert_eq!(kept(&looped(-1.5), Sound::Any), 0);
        assert_eq!(kept(&looped(-0.2), Sound::Any), 10);
        assert_eq!(kept(&[&[(100, 40, -0.1)], &looped(-1.5)[..]].concat(), Sound::Any), 1);
    }

    #[test]
    fn unsure_words_count_unless_the_sound_has_no_voice() {
        assert_eq!(kept(&[(0, 8, -0.7)], Sound::Any), 1);
        assert_eq!(kept(&[(0, 8, -0.7)], Sound::Voiceless), 0);
        assert_eq!(kept(&[(0, 8, -0.2)], Sound::Voiceless), 1);
    }
}
