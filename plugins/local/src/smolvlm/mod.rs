//! SmolVLM: describing pictures, and answering questions about them.

mod conversation;
mod grammar;
mod language;
mod prompt;
mod vision;
mod vocabulary;

use std::sync::{Arc, OnceLock};

pub use conversation::Conversation;
use language::Language;
use llguidance::{Matcher, ParserFactory, toktrie::TokEnv};
use medialens_plugin_api::{Finish, Host, Output, Part, Reply, Request, Result, Task, json};
use prompt::Prompt;
use serde::Deserialize;
use vision::Vision;
use vocabulary::Vocabulary;

use crate::{
    catalog::{Files, WEIGHTS},
    failure::failed,
    net::Weights,
};

/// The budget when the user sets none.
const MAX_TOKENS: u32 = 1024;

const BRIEFLY: &str = " Use one or two sentences.";

#[derive(Deserialize)]
struct Config {
    scale_factor: usize,
    text_config: language::Config,
    vision_config: vision::Config,
}

pub struct SmolVlm {
    vision: Vision,
    language: Language,
    vocabulary: Arc<Vocabulary>,
    grammars: OnceLock<ParserFactory>,
}

impl SmolVlm {
    pub fn load(files: &Files) -> Result<Self> {
        let (config, weights): (Config, _) = (files.config()?, Weights::open(files.path(WEIGHTS))?);
        let language = Language::load(&weights, config.text_config)?;
        Ok(Self {
            vision: Vision::load(
                &weights.under("model"),
                config.vision_config,
                config.scale_factor,
            )?,
            vocabulary: Arc::new(Vocabulary::new(files.tokenizer()?, language.vocabulary_size())?),
            language,
            grammars: OnceLock::new(),
        })
    }

    pub fn describe(&self, request: &Request, host: &Host) -> Result<Reply> {
        self.write(request, &mut self.read(request, request.parts.iter(), 0, "", host)?)
    }

    /// Reads some of a request's parts, with so many close-ups for all of their pictures, and then
    /// the instructions that hold for every question.
    pub fn read<'a, 'p>(
        &'a self,
        request: &Request,
        parts: impl Iterator<Item = &'p Part<'p>>,
        close_ups: u32,
        instructions: &str,
        host: &'a Host,
    ) -> Result<Conversation<'a>> {
        let close_ups = close_ups / request.media().count().max(1) as u32;
        let mut prompt = Prompt::new(self)?;
        for part in parts {
            match part {
                Part::Media(media) => prompt.image(media, close_ups, host)?,
                Part::Text(text) => prompt.text(&format!("{text}\n")),
            }
        }
        if !instructions.is_empty() {
            prompt.text(&format!("{instructions}\n"));
        }
        let mut context = self.language.start(host);
        context.read(prompt.finish()?)?;
        Ok(Conversation::new(self, context, request.max_tokens.unwrap_or(MAX_TOKENS) as usize))
    }

    /// Writes the answer to a request's prompt.
    pub fn write(&self, request: &Request, conversation: &mut Conversation) -> Result<Reply> {
        let mut reply = Reply::default();
        let turn = if request.output == Output::Json {
            conversation.write(&request.prompt, Some(self.grammar(request, &mut reply.notes)?))?
        } else {
            // Left to itself the model goes on for paragraphs, and invents more with each.
            let is_open_ended = request.task == Task::Describe && request.instructions.is_empty();
            let briefly = if is_open_ended { BRIEFLY } else { "" };
            conversation.write(&format!("{}{briefly}", request.prompt), None)?
        };
        reply.text = turn.text;
        reply.finish = if turn.is_complete { Finish::Complete } else { Finish::Truncated };
        reply.usage = Some(conversation.usage);
        Ok(reply)
    }

    /// The grammar of the request's schema, or else of any JSON.
    fn grammar(&self, request: &Request, notes: &mut Vec<String>) -> Result<Matcher> {
        let any_object = json!({"type": "object"});
        let schema = request.schema.as_ref().map_or(&any_object, |schema| &schema.value);
        grammar::matcher(self.grammars()?, schema).or_else(|cause| {
            notes.push(format!("the model could not be held to this schema: {cause}"));
            grammar::matcher(self.grammars()?, &json!({}))
        })
    }

    /// Made on first use, since describing needs none.
    fn grammars(&self) -> Result<&ParserFactory> {
        if let Some(factory) = self.grammars.get() {
            return Ok(factory);
        }
        let mut factory =
            ParserFactory::new_simple(&(self.vocabulary.clone() as TokEnv)).map_err(failed)?;
        factory.quiet();
        Ok(self.grammars.get_or_init(|| factory))
    }
}
