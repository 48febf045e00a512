//! From Gemini's response to the host's reply or error.

use medialens_plugin_api::{Error, ErrorKind, Finish, HttpResponse, Reply, Result, Usage, Value};
use serde::Deserialize;

use crate::{
    protobuf,
    speech::{self, Transcription},
};

/// What the model has written, in one response or in several.
#[derive(Default)]
pub(crate) struct ModelOutput {
    pub parts: Vec<ContentPart>,
    pub ending: Ending,
    model: Option<String>,
    usage: Option<Usage>,
}

#[derive(Default, PartialEq)]
pub(crate) enum Ending {
    #[default]
    Whole,
    CutOff,
    /// It goes on when the request is sent again with this token.
    Unfinished(String),
    /// These three hold the reason.
    Recited(String),
    Refused(String),
    Failed(String),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Generation {
    candidates: Vec<Candidate>,
    prompt_feedback: Feedback,
    usage_metadata: Option<Tokens>,
    model_version: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Feedback {
    block_reason: Option<String>,
    block_reason_message: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Candidate {
    content: Content,
    finish_reason: Option<String>,
    finish_message: Option<String>,
    continuation_token: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content {
    parts: Vec<ContentPart>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ContentPart {
    text: String,
    pub audio_transcription: Option<Transcription>,
    thought: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tokens {
    prompt_token_count: u64,
    candidates_token_count: u64,
    thoughts_token_count: u64,
}

pub(crate) fn generation(response: &HttpResponse) -> Result<ModelOutput> {
    if !response.is_success() {
        return Err(error(response));
    }
    let Generation { candidates, prompt_feedback, usage_metadata, model_version } =
        response.json()?;
    let Feedback { block_reason, block_reason_message } = prompt_feedback;
    let (ending, mut parts) = match (block_reason, candidates.into_iter().next()) {
        (Some(reason), _) => {
            (Ending::Refused(explained(&reason, block_reason_message)), Vec::new())
        }
        (None, Some(candidate)) => (ending(&candidate), candidate.content.parts),
        (None, None) if usage_metadata.is_some() => {
            (Ending::Failed("no candidate".into()), Vec::new())
        }
        (None, None) => {
            return Err(Error::new(ErrorKind::Unavailable, "the response has no candidates"));
        }
    };
    parts.retain(|piece| !piece.thought);
    let usage = usage_metadata.map(|tokens| {
        let written = tokens.candidates_token_count.saturating_add(tokens.thoughts_token_count);
        Usage::new(tokens.prompt_token_count, written)
    });
    Ok(ModelOutput { parts, ending, model: model_version, usage })
}

fn ending(candidate: &Candidate) -> Ending {
    let why = |reason| explained(reason, candidate.finish_message.clone());
    match (candidate.finish_reason.as_deref(), &candidate.continuation_token) {
        (None, _) if candidate.content.parts.is_empty() => Ending::Failed("no content".into()),
        (None | Some("STOP"), _) => Ending::Whole,
        (Some("CONTINUATION"), Some(token)) => Ending::Unfinished(token.clone()),
        (Some("MAX_TOKENS" | "CONTINUATION"), _) => Ending::CutOff,
        (Some(reason @ "MALFORMED_RESPONSE"), _) => Ending::Failed(why(reason)),
        (Some(reason @ "RECITATION"), _) => Ending::Recited(why(reason)),
        // The set is open, and nearly all of the rest are filters.
        (Some(reason), _) => Ending::Refused(why(reason)),
    }
}

fn explained(reason: &str, detail: Option<String>) -> String {
    detail.map_or(reason.into(), |detail| format!("{reason}: {detail}"))
}

impl ModelOutput {
    pub fn append(&mut self, later: Self) {
        self.parts.extend(later.parts);
        (self.ending, self.model) = (later.ending, later.model);
        if let Some(usage) = later.usage {
            *self.usage.get_or_insert_default() += usage;
        }
    }

    pub fn text(&self) -> String {
        let heard = self.parts.iter().filter_map(|piece| piece.audio_transcription.as_ref());
        match Vec::from_iter(heard.map(|it| it.text.trim()).filter(|it| !it.is_empty())) {
            passages if passages.is_empty() => self.parts.iter().map(|it| &*it.text).collect(),
            passages => passages.join(" "),
        }
    }

    pub fn into_transcript(mut self, model: &str) -> Reply {
        let heard = self.parts.iter().filter_map(|piece| piece.audio_transcription.as_ref());
        let has_listened = speech::is_transcriber(model) || heard.clone().next().is_some();
        let segments: Option<Vec<_>> = heard.map(Transcription::segments).collect();
        if self.ending == Ending::Whole && !has_listened && self.text().trim().is_empty() {
            self.ending = Ending::Failed("no transcript".into());
        }
        let mut reply = self.into_reply();
        if reply.text.trim().trim_end_matches('.').eq_ignore_ascii_case(speech::SILENCE) {
            reply.text.clear();
        }
        reply.segments = segments.unwrap_or_default().concat();
        reply
    }

    pub fn into_reply(self) -> Reply {
        let mut reply = Reply::new(self.text());
        match self.ending {
            Ending::Whole => {}
            Ending::CutOff | Ending::Unfinished(_) => reply.finish = Finish::Truncated,
            Ending::Recited(why) | Ending::Refused(why) => {
                (reply.finish, reply.text) = (Finish::Refused, why);
            }
            Ending::Failed(why) => (reply.finish, reply.text) = (Finish::Failed, why),
        }
        (reply.model, reply.usage) = (self.model, self.usage);
        reply
    }
}

pub(crate) fn error(response: &HttpResponse) -> Error {
    let mut error = response.error();
    let body: Value = response.json().unwrap_or_default();
    for detail in body["error"]["details"].as_array().into_iter().flatten() {
        // A bad key comes as a 400.
        if detail["reason"].as_str().is_some_and(|reason| reason.starts_with("API_KEY_")) {
            error.kind = ErrorKind::Auth;
        }
        // A spent daily allowance comes as a 429, with a wait of seconds that does not help.
        let is_daily =
            |limit: &Value| limit["quotaId"].as_str().is_some_and(|id| id.contains("PerDay"));
        if detail["violations"].as_array().is_some_and(|limits| limits.iter().any(is_daily)) {
            error.kind = ErrorKind::Quota;
        }
        if let Some(wait) = protobuf::duration(&detail["retryDelay"]) {
            error = error.with_retry_after(wait);
        }
    }
    match response.status {
        400 if error.message.contains("exceeds the maximum number of tokens") => {
            error.kind = ErrorKind::TooLarge;
        }
        400 if error.message.to_lowercase().contains("schema") => {
            error = error.with_hint("`limits.schema_dialect = \"prompt_only\"` sends no schema");
        }
        _ => {}
    }
    error
}
