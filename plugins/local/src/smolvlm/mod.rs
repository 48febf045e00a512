//! SmolVLM: describing pictures, and extracting from them.

mod conversation;
mod grammar;
mod language;
mod prompt;
mod ranking;
mod vision;
mod vocabulary;

use std::sync::{Arc, OnceLock};

pub use conversation::Conversation;
use language::Language;
use llguidance::{Matcher, ParserFactory, toktrie::TokEnv};
use medialens_plugin_api::{Finish, Host, Output, Part, Reply, Request, Task, json};
use prompt::Prompt;
pub use ranking::{Belief, Depth};
use serde::Deserialize;
use vision::Vision;
use vocabulary::Vocabulary;

use crate::{
    catalog::{Files, WEIGHTS},
    extract::{self, Form},
    failure::{Failure, Outcome},
    net::Weights,
};

/// The budget when the user sets none.
const MAX_TOKENS: u32 = 1024;

/// Close-up tiles for all the pictures of an extraction that has no OCR text to go by. Each costs
/// as much as a whole picture.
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
        let form = request.schema.as_ref().and_then(|schema| Form::of(&schema.value));
        let mut conversation = self.read(request, form.is_some(), host)?;
        let mut reply = Reply::default();
        let is_complete;
        (reply.text, is_complete) = match (&form, request.output) {
            (Some(form), _) => {
                let json = extract::fill(form, &own_text(request), request, &mut conversation)?
                    .to_string();
                conversation.usage.output_tokens = self.vocabulary.encode(&json).len() as u64;
                (
                    json,
                    request
                        .max_tokens
                        .is_none_or(|limit| conversation.usage.output_tokens <= limit.into()),
                )
            }
            (None, Output::Json) => {
                let turn = conversation
                    .write(&request.prompt, Some(self.grammar(request, &mut reply.notes)?))?;
                (turn.text, turn.is_complete)
            }
            (None, _) => {
                // Left to itself the model goes on for paragraphs, and invents more with each.
                let is_open_ended =
                    request.task == Task::Describe && request.instructions.is_empty();
                let turn = conversation.write(
                    &format!("{}{}", request.prompt, if is_open_ended { BRIEFLY } else { "" }),
                    None,
                )?;
                (turn.text, turn.is_complete)
            }
        };
        // With OCR, the host says this itself.
        let is_unread = request.task == Task::Extract
            && request.ocr_text.is_none()
            && own_text(request).is_empty();
        if is_unread
            && conversation.log_odds_of_yes("Is there any written text in this image?")? < 0.0
        {
            reply.notes.push("the model saw no text in it, so any value that should be printed there is invented".into());
        }
        reply.finish = if is_complete { Finish::Complete } else { Finish::Truncated };
        reply.usage = Some(conversation.usage);
        Ok(reply)
    }

    /// Reads the input. Questions about single fields do not repeat the user's instructions, so
    /// `with_instructions` puts them here.
    fn read<'a>(
        &'a self,
        request: &Request,
        with_instructions: bool,
        host: &'a Host,
    ) -> Outcome<Conversation<'a>> {
        let needs_close_ups = request.task == Task::Extract && request.ocr_text.is_none();
        let close_ups =
            if needs_close_ups { CLOSE_UPS / request.media().count().max(1) as u32 } else { 0 };
        let mut prompt = Prompt::new(self)?;
        for part in &request.parts {
            match part {
                Part::Media(media) => prompt.image(media, close_ups, host)?,
                Part::Text(text) => prompt.text(&format!("{text}\n")),
            }
        }
        if let Some(text) = request.ocr_text.as_ref().filter(|text| !text.is_empty()) {
            prompt.text(&format!("The text of the document:\n{text}\n"));
        }
        if with_instructions && !request.instructions.is_empty() {
            prompt.text(&format!("{}\n", request.instructions));
        }
        let mut context = self.language.start(host);
        context.read(prompt.finish()?)?;
        Ok(Conversation::new(self, context, request.max_tokens.unwrap_or(MAX_TOKENS) as usize))
    }

    /// The grammar of the request's schema, or else of any JSON.
    fn grammar(&self, request: &Request, notes: &mut Vec<String>) -> Outcome<Matcher> {
        let any_object = json!({"type": "object"});
        let schema = request.schema.as_ref().map_or(&any_object, |schema| &schema.value);
        grammar::matcher(self.grammars()?, schema).or_else(|Failure(cause)| {
            notes.push(format!("the model could not be held to this schema: {cause}"));
            grammar::matcher(self.grammars()?, &json!({}))
        })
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

/// What the input prints, without the host's labels such as `[Page 2]`.
fn own_text(request: &Request) -> String {
    let parts = request.parts.iter().filter_map(|part| match part {
        Part::Text(text) => {
            let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
            Some(if first.starts_with('[') && first.ends_with(']') { rest } else { text })
        }
        Part::Media(_) => None,
    });
    parts.chain(request.ocr_text.as_deref()).collect::<Vec<_>>().join("\n").trim().into()
}
