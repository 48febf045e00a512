//! Greedy generation, free or held to a grammar.

use llguidance::Matcher;

use super::{language::Context, vocabulary::Vocabulary};
use crate::{
    failure::{Failure, Outcome},
    net::{forbid_loops, most_likely},
};

/// Writes the model's turns, and counts their tokens against one budget.
pub struct Writer<'a> {
    pub context: Context<'a>,
    pub vocabulary: &'a Vocabulary,
    pub tokens_written: u32,
    pub max_tokens: u32,
}

pub struct Turn {
    pub text: String,
    /// False if the budget ran out first.
    pub is_complete: bool,
}

impl Writer<'_> {
    /// The tokens that end the user's turn with `question` and begin the model's.
    pub fn asking(&self, question: &str) -> Vec<u32> {
        let vocabulary = self.vocabulary;
        [vocabulary.encode(question), vec![vocabulary.end], vocabulary.encode("\nAssistant:")]
            .concat()
    }

    /// Reads `unread`, then writes until the turn or the grammar ends.
    pub fn write(&mut self, mut unread: Vec<u32>, mut grammar: Option<Matcher>) -> Outcome<Turn> {
        let mut written = Vec::new();
        let is_complete = loop {
            if let Some(grammar) = &mut grammar {
                // What the grammar leaves no choice about is read in one step.
                let forced = grammar.consume_ff_tokens();
                self.tokens_written += forced.len() as u32;
                written.extend(&forced);
                unread.extend(forced);
                if grammar.is_stopped() {
                    break grammar
                        .get_error()
                        .map_or(Ok(true), |cause| Err(Failure::new(cause)))?;
                }
            }
            if self.tokens_written >= self.max_tokens {
                break false;
            }
            let mut scores = self.context.read_tokens(&unread)?;
            forbid_loops(&mut scores, &written);
            if let Some(grammar) = &mut grammar {
                let allowed = grammar.compute_mask_or_eos().map_err(Failure::new)?;
                let forbidden =
                    scores.iter_mut().zip(0..).filter(|(_, token)| !allowed.is_allowed(*token));
                forbidden.for_each(|(score, _)| *score = f32::NEG_INFINITY);
            }
            let token = most_likely(&scores);
            if token == self.vocabulary.end {
                break true;
            }
            if let Some(grammar) = &mut grammar {
                grammar.consume_token(token).map_err(Failure::new)?;
            }
            self.tokens_written += 1;
            written.push(token);
            unread = vec![token];
        };
        Ok(Turn { text: self.vocabulary.decode(&written).trim().into(), is_complete })
    }
}
