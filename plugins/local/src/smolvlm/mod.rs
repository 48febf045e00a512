//! SmolVLM: describing pictures, and extracting from them.

mod grammar;
mod language;
mod prompt;
mod vision;
mod vocabulary;
mod writer;

use std::sync::{Arc, OnceLock};

use language::Language;
use llguidance::{ParserFactory, toktrie::TokEnv};
use medialens_plugin_api::{Finish, Host, Output, Part, Reply, Request, Task, Usage, json};
use prompt::Prompt;
use serde::Deserialize;
use vision::Vision;
use vocabulary::Vocabulary;
use writer::Writer;

use crate::{
    catalog::{Files, WEIGHTS},
    failure::{Failure, Outcome},
    net::Weights,
};

/// The budget when the user sets none.
const MAX_TOKENS: u32 = 1024;

/// Close-up tiles for all the pictures of one extraction. Each costs as much as a whole picture.
const CLOSE_UPS: u32 = 4;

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
    pub fn load(files: &Files) -> Outcome<Self> {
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

    pub fn answer(&self, request: &Request, host: &Host) -> Outcome<Reply> {
        let mut writer = self.read_parts(request, host)?;
        // Left to itself the model goes on for paragraphs, and invents more with each.
        let brevity = if request.task == Task::Describe && request.instructions.is_empty() {
            BRIEFLY
        } else {
            ""
        };
        let mut question = writer.asking(&format!("{}{brevity}", request.prompt));
        let mut reply = Reply::default();
        let grammar = match request.output {
            Output::Json => {
                question.extend(self.vocabulary.encode(" "));
                let any_object = json!({"type": "object"});
                let schema = request.schema.as_ref().map_or(&any_object, |schema| &schema.value);
                Some(grammar::matcher(self.grammars()?, schema).or_else(|Failure(cause)| {
                    reply
                        .notes
                        .push(format!("the model could not be held to this schema: {cause}"));
                    grammar::matcher(self.grammars()?, &json!({}))
                })?)
            }
            _ => None,
        };
        let tokens_read = writer.context.len() + question.len();
        let turn = writer.write(question, grammar)?;
        reply.text = turn.text;
        reply.finish = if turn.is_complete { Finish::Complete } else { Finish::Truncated };
        reply.usage = Some(Usage::new(tokens_read as u64, writer.tokens_written.into()));
        Ok(reply)
    }

    fn read_parts<'a>(&'a self, request: &Request, host: &'a Host) -> Outcome<Writer<'a>> {
        let close_ups = if request.task == Task::Extract {
            CLOSE_UPS / request.media().count().max(1) as u32
        } else {
            0
        };
        let mut prompt = Prompt::new(self)?;
        for part in &request.parts {
            match part {
                Part::Media(media) => prompt.image(media, close_ups, host)?,
                Part::Text(text) => prompt.text(&format!("{text}\n")),
            }
        }
        let mut context = self.language.start(host);
        context.read(prompt.finish()?)?;
        let max_tokens = request.max_tokens.unwrap_or(MAX_TOKENS);
        Ok(Writer { context, vocabulary: &self.vocabulary, tokens_written: 0, max_tokens })
    }

    /// Made on first use, since describing needs none.
    fn grammars(&self) -> Outcome<&ParserFactory> {
        if let Some(factory) = self.grammars.get() {
            return Ok(factory);
        }
        let mut factory = ParserFactory::new_simple(&(self.vocabulary.clone() as TokEnv))
            .map_err(Failure::new)?;
        factory.quiet();
        Ok(self.grammars.get_or_init(|| factory))
    }
}
