//! Beam search: the few likeliest transcripts are written side by side, and the best is kept.

use std::mem;

use medialens_plugin_api::{Host, Result};

use super::{Whisper, model::Heard};
use crate::net::{Rows, forbid_loops, log_softmax, most_likely};

const WIDTH: usize = 4;

/// A transcript whose log probability is this far behind the best is given up. Where the model is
/// sure, only one is then written.
const MARGIN: f32 = 3.0;

/// Words, with a timestamp before and after each phrase.
#[derive(Clone, Default)]
pub struct Transcript {
    pub tokens: Vec<u32>,
    /// The log probability of each word, and that of all the tokens.
    pub chances: Vec<f32>,
    total: f32,
    /// Whether the model has ended it, and has not run out of room.
    pub is_ended: bool,
}

impl Whisper {
    /// What follows the tokens of `opening`.
    pub(super) fn write(&self, heard: &Heard, opening: &[u32], host: &Host) -> Result<Transcript> {
        let (context, first) = heard.start(opening)?;
        let width = first.len();
        let (mut contexts, mut scores) = (vec![context], Rows::new(first, width)?);
        let (mut open, mut ended) = (vec![Transcript::default()], Vec::new());
        for _ in opening.len()..self.model.max_tokens() {
            host.check()?;
            let mut next = Vec::new();
            for (parent, (so_far, scores)) in open.iter().zip(scores.iter_mut()).enumerate() {
                next.extend(self.continuations(so_far, scores).map(|it| (parent, it)));
            }
            next.sort_by(|a, b| b.1.total.total_cmp(&a.1.total));
            let least = next.first().map_or(0.0, |(_, best)| best.total - MARGIN);
            next.truncate(WIDTH);
            next.retain(|(_, it)| it.total >= least);
            ended.extend(next.extract_if(.., |(_, it)| it.is_ended).map(|(_, it)| it));
            if next.is_empty() || ended.len() >= WIDTH {
                break;
            }
            let mut parents = Vec::from_iter(contexts.into_iter().map(Some));
            let inherit = |(at, (parent, _)): (usize, &(usize, Transcript))| {
                let is_last_child = next[at + 1..].iter().all(|(other, _)| other != parent);
                if is_last_child { parents[*parent].take() } else { parents[*parent].clone() }
            };
            contexts = next.iter().enumerate().filter_map(inherit).collect();
            open = next.into_iter().map(|(_, it)| it).collect();
            let last = Vec::from_iter(open.iter().filter_map(|it| it.tokens.last().copied()));
            scores = heard.step(&mut contexts, &last)?;
        }
        // By the mean, or the shortest would win.
        let mean = |it: &Transcript| it.total / it.tokens.len().max(1) as f32;
        let all = if ended.is_empty() { open } else { ended };
        Ok(all.into_iter().max_by(|a, b| mean(a).total_cmp(&mean(b))).unwrap_or_default())
    }

    /// With each of the likeliest words, and with the likeliest timestamp. Transcripts that differ
    /// only in their times would fill the beam.
    fn continuations(
        &self,
        so_far: &Transcript,
        scores: &mut [f32],
    ) -> impl Iterator<Item = Transcript> {
        let words = Vec::from_iter(so_far.tokens.iter().copied().filter(|it| *it < self.end));
        forbid_loops(scores, &words);
        let any_timestamp = self.keep_to_form(scores, &so_far.tokens);
        let (words, timestamps) = scores.split_at_mut(self.end as usize + 1);
        let mut choices = vec![(self.end + 1 + most_likely(timestamps), any_timestamp)];
        for _ in 0..WIDTH {
            let word = most_likely(words);
            choices.push((word, mem::replace(&mut words[word as usize], f32::NEG_INFINITY)));
        }
        choices.into_iter().filter(|(_, chance)| chance.is_finite()).map(|(token, chance)| {
            let mut next = Transcript {
                total: so_far.total + chance,
                is_ended: token == self.end,
                ..so_far.clone()
            };
            next.tokens.extend((token != self.end).then_some(token));
            next.chances.extend((token < self.end).then_some(chance));
            next
        })
    }

    /// Turns scores into log probabilities of what may follow `tokens`, and gives that of any
    /// timestamp.
    fn keep_to_form(&self, scores: &mut [f32], tokens: &[u32]) -> f32 {
        let (end, first_timestamp) = (self.end as usize, self.no_timestamps as usize + 1);
        let is_timestamp = |token: &u32| *token > self.end;
        let latest = tokens
            .iter()
            .rfind(|token| is_timestamp(token))
            .map_or(first_timestamp, |token| *token as usize);
        let (may_be_word, earliest) = match tokens {
            [] => (false, first_timestamp),
            // A phrase has just ended, and the next may start at the same moment.
            [.., word, last] if is_timestamp(last) && !is_timestamp(word) => (false, latest),
            [.., last] if is_timestamp(last) => (true, scores.len()),
            _ => (true, latest + 1),
        };
        scores[end + 1..earliest].fill(f32::NEG_INFINITY);
        // Among these are the brackets and notes of captions such as [MUSIC].
        for token in self.model.config.suppress_tokens.iter().filter(|token| **token < end) {
            scores[*token] = f32::NEG_INFINITY;
        }
        log_softmax(scores);
        // The chance that a phrase ends here is spread over many timestamps.
        let any_timestamp: f32 = scores[earliest..].iter().map(|score| score.exp()).sum();
        if !may_be_word || any_timestamp.ln() > scores[most_likely(&scores[..=end]) as usize] {
            scores[..end].fill(f32::NEG_INFINITY);
            if any_timestamp.ln() > scores[end] {
                scores[end] = f32::NEG_INFINITY;
            }
        }
        any_timestamp.ln()
    }
}
