//! Questions about an input that the model has read once. Each starts from that same point.

use llguidance::Matcher;
use medialens_plugin_api::{Error, ErrorKind, Result, Usage, Value};

use super::{SmolVlm, grammar, language::Context};
use crate::{
    failure::failed,
    net::{forbid_loops, log_softmax, most_likely},
};

/// The most tokens of a list that the model writes.
const LIST_TOKENS: usize = 256;

pub struct Conversation<'a> {
    model: &'a SmolVlm,
    context: Context<'a>,
    /// The length of the input.
    input_tokens: usize,
    /// For one turn.
    max_tokens: usize,
    pub usage: Usage,
}

pub struct Turn {
    pub text: String,
    /// False if the budget ran out first.
    pub is_complete: bool,
}

impl<'a> Conversation<'a> {
    pub(super) fn new(model: &'a SmolVlm, context: Context<'a>, max_tokens: usize) -> Self {
        Self {
            model,
            input_tokens: context.len(),
            usage: Usage::new(context.len() as u64, 0),
            context,
            max_tokens,
        }
    }

    /// A brief answer.
    pub fn reply(&mut self, question: &str) -> Result<String> {
        self.write(question, None)?.whole()
    }

    /// An answer that is valid under a schema, as far as a grammar can enforce it.
    pub fn write_json(&mut self, question: &str, schema: &Value) -> Result<Value> {
        let grammar = grammar::matcher(self.model.grammars()?, schema)?;
        serde_json::from_str(&self.write(question, Some(grammar))?.whole()?).map_err(failed)
    }

    /// The items of a list, and whether it came to its end. Left alone a small model lists on and
    /// on, so it is stopped when it repeats an item or has written `LIST_TOKENS`.
    pub fn write_list(&mut self, question: &str, schema: &Value) -> Result<(Vec<Value>, bool)> {
        let grammar = grammar::matcher(self.model.grammars()?, schema)?;
        let vocabulary = &self.model.vocabulary;
        let is_enough = |written: &[u32]| {
            written.len() >= LIST_TOKENS || distinct_items(&vocabulary.decode(written)).1
        };
        let turn = self.write_until(question, Some(grammar), &is_enough)?;
        let (items, repeats) = distinct_items(&turn.text);
        Ok((items, turn.is_complete && !repeats))
    }

    pub fn log_odds_of_yes(&mut self, question: &str) -> Result<f32> {
        let scores = self.ask(&format!("{question}\nAnswer yes or no."))?;
        let of = |answer| {
            let tokens = self.model.vocabulary.encode(answer);
            tokens.first().map_or(0.0, |token| scores[*token as usize])
        };
        Ok(of(" Yes") - of(" No"))
    }

    /// Asks, and gives the log probability of each first token of the answer.
    fn ask(&mut self, question: &str) -> Result<Vec<f32>> {
        let tokens = self.begin(question);
        let mut scores = self.context.read_tokens(&tokens)?;
        log_softmax(&mut scores);
        Ok(scores)
    }

    /// Goes back to the input, and gives the tokens that end the user's turn with `question`.
    fn begin(&mut self, question: &str) -> Vec<u32> {
        let vocabulary = &self.model.vocabulary;
        let tokens =
            [vocabulary.encode(question), vec![vocabulary.end], vocabulary.encode("\nAssistant:")]
                .concat();
        self.context.rewind(self.input_tokens);
        self.usage.input_tokens += tokens.len() as u64;
        tokens
    }

    /// Writes greedily until the turn or the grammar ends.
    pub(super) fn write(&mut self, question: &str, grammar: Option<Matcher>) -> Result<Turn> {
        self.write_until(question, grammar, &|_| false)
    }

    fn write_until(
        &mut self,
        question: &str,
        mut grammar: Option<Matcher>,
        is_enough: &dyn Fn(&[u32]) -> bool,
    ) -> Result<Turn> {
        let vocabulary = &self.model.vocabulary;
        let (mut unread, mut written) = (self.begin(question), Vec::new());
        // JSON has no leading space, but the model's turn does.
        unread.extend(grammar.iter().flat_map(|_| vocabulary.encode(" ")));
        let is_complete = loop {
            if let Some(grammar) = &mut grammar {
                // What the grammar leaves no choice about is read in one step.
                let forced = grammar.consume_ff_tokens();
                written.extend(&forced);
                unread.extend(forced);
                if grammar.is_stopped() {
                    break grammar.get_error().map_or(Ok(true), |cause| Err(failed(cause)))?;
                }
            }
            if written.len() >= self.max_tokens || is_enough(&written) {
                break false;
            }
            let mut scores = self.context.read_tokens(&unread)?;
            forbid_loops(&mut scores, &written);
            if let Some(grammar) = &mut grammar {
                let allowed = grammar.compute_mask_or_eos().map_err(failed)?;
                let forbidden =
                    scores.iter_mut().zip(0..).filter(|(_, token)| !allowed.is_allowed(*token));
                forbidden.for_each(|(score, _)| *score = f32::NEG_INFINITY);
            }
            let token = most_likely(&scores);
            if token == vocabulary.end {
                break true;
            }
            if let Some(grammar) = &mut grammar {
                grammar.consume_token(token).map_err(failed)?;
            }
            written.push(token);
            unread = vec![token];
        };
        self.usage.output_tokens += written.len() as u64;
        Ok(Turn { text: vocabulary.decode(&written).trim().into(), is_complete })
    }
}

impl Turn {
    fn whole(self) -> Result<String> {
        let cut_off = Error::new(ErrorKind::Truncated, "a value was cut off at the token limit")
            .with_hint("raise --max-tokens");
        if self.is_complete { Ok(self.text) } else { Err(cut_off) }
    }
}

/// The whole items of a JSON list that may be unfinished, up to any that repeats, and whether one does.
fn distinct_items(text: &str) -> (Vec<Value>, bool) {
    let closed = text.rmatch_indices(',').map(|(at, _)| format!("{}]", &text[..at]));
    let mut lists = std::iter::once(text.into()).chain(closed);
    let mut items: Vec<Value> =
        lists.find_map(|list| serde_json::from_str(&list).ok()).unwrap_or_default();
    let repeat = (0..items.len()).find(|at| items[..*at].contains(&items[*at]));
    items.truncate(repeat.unwrap_or(items.len()));
    (items, repeat.is_some())
}

#[cfg(test)]
mod tests {
    use medialens_plugin_api::json;

    use super::*;

    #[test]
    fn a_list_keeps_its_whole_items_up_to_a_repeat() {
        let cut_off = distinct_items(r#"[{"a": "x, y", "b": 1}, {"a": "z", "b"#);
        assert_eq!(cut_off, (vec![json!({"a": "x, y", "b": 1})], false));
        let repeated = distinct_items(r#"["cat", "dog", "cat", "d"#);
        assert_eq!(repeated, (vec![json!("cat"), json!("dog")], true));
    }
}
