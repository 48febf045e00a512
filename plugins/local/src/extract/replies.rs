//! The model's replies about one picture, which are all that the cache keeps of an extraction.
//!
//! Each is kept under the very words that it answers, so a change to the layout's rules costs only
//! the questions that it changes. The model is loaded for the first reply that is not kept.

use medialens_plugin_api::{Host, Part, Request, Result, Usage, Value, json};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::smolvlm::{Conversation, SmolVlm};

/// Writing a token takes as long as reading this many.
const WRITING: u64 = 6;

/// Loads the model, which may mean downloading it.
pub type Loader<'a> = &'a (dyn Fn() -> Result<&'a SmolVlm> + Sync);

pub struct Replies<'a> {
    load: Loader<'a>,
    request: &'a Request<'a>,
    host: &'a Host<'a>,
    close_ups: u32,
    conversation: Option<Conversation<'a>>,
    /// What the questions so far take, in tokens read, whether or not their replies were kept.
    pub work: u64,
}

#[derive(Serialize, Deserialize)]
struct Kept<T> {
    reply: T,
    work: u64,
}

impl<'a> Replies<'a> {
    pub fn new(
        load: Loader<'a>,
        request: &'a Request<'a>,
        host: &'a Host<'a>,
        close_ups: u32,
    ) -> Self {
        Self { load, request, host, close_ups, conversation: None, work: 0 }
    }

    /// What this run has spent.
    pub fn usage(&self) -> Option<Usage> {
        self.conversation.as_ref().map(|conversation| conversation.usage)
    }

    pub fn log_odds_of_yes(&mut self, question: &str) -> Result<f32> {
        self.ask(json!(["yes", question]), |it| it.log_odds_of_yes(question))
    }

    pub fn reply(&mut self, question: &str) -> Result<String> {
        self.ask(json!(["reply", question]), |it| it.reply(question))
    }

    pub fn write_json(&mut self, question: &str, schema: &Value) -> Result<Value> {
        self.ask(json!(["json", question, schema]), |it| it.write_json(question, schema))
    }

    pub fn write_list(&mut self, question: &str, schema: &Value) -> Result<(Vec<Value>, bool)> {
        self.ask(json!(["list", question, schema]), |it| it.write_list(question, schema))
    }

    fn ask<T: Serialize + DeserializeOwned>(
        &mut self,
        question: Value,
        ask: impl FnOnce(&mut Conversation) -> Result<T>,
    ) -> Result<T> {
        let Request { instructions, max_tokens, .. } = self.request;
        let key = json!([self.close_ups, instructions, max_tokens, question]);
        let kept = match self.host.recall(&key) {
            Some(kept) => kept,
            None => self.ask_anew(ask).inspect(|kept| self.host.keep(&key, kept))?,
        };
        self.work += kept.work;
        Ok(kept.reply)
    }

    fn ask_anew<T>(&mut self, ask: impl FnOnce(&mut Conversation) -> Result<T>) -> Result<Kept<T>> {
        let Self { load, request, host, close_ups, .. } = *self;
        let conversation = match &mut self.conversation {
            Some(conversation) => conversation,
            unopened => {
                let pictures = request.parts.iter().filter(|part| matches!(part, Part::Media(_)));
                // Questions about single fields do not repeat the user's instructions.
                unopened.insert(load()?.read(
                    request,
                    pictures,
                    close_ups,
                    &request.instructions,
                    host,
                )?)
            }
        };
        let work_of = |usage: Usage| usage.input_tokens + WRITING * usage.output_tokens;
        let (before, reply) = (work_of(conversation.usage), ask(conversation)?);
        let work = work_of(conversation.usage) - before;
        Ok(Kept { reply, work })
    }
}
