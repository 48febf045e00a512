//! From OpenAI's response to the host's reply.

use medialens_plugin_api::{
    Error, ErrorKind, Finish, HttpResponse, Reply, Result, Segment, Usage, Value,
};
use serde::Deserialize;

use crate::failure::check;

/// A reply, and what the model thought before it.
pub(crate) struct ChatReply {
    pub reply: Reply,
    pub reasoning: String,
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
    model: Option<String>,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
struct Choice {
    #[serde(default)]
    message: Message,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    /// A string or null, but a list of parts on some compatible servers.
    content: Value,
    refusal: Option<String>,
    /// Servers differ in what they call it.
    reasoning_content: Value,
    reasoning: Value,
}

#[derive(Deserialize)]
struct Transcription {
    text: String,
    usage: Option<Tokens>,
    #[serde(default)]
    segments: Value,
}

#[derive(Deserialize)]
struct Passage {
    start: f64,
    end: f64,
    text: String,
}

/// Both are missing where audio is billed by the second.
#[derive(Deserialize)]
struct Tokens {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl Tokens {
    fn usage(self) -> Option<Usage> {
        let output = self.completion_tokens.or(self.output_tokens).unwrap_or(0);
        Some(Usage::new(self.prompt_tokens.or(self.input_tokens)?, output))
    }
}

pub(crate) fn chat(response: &HttpResponse) -> Result<ChatReply> {
    if let Some(reply) = rejected(response) {
        return Ok(ChatReply { reply, reasoning: String::new() });
    }
    check(response)?;
    let Completion { choices, model, usage } = response.json()?;
    let Some(Choice { message, finish_reason }) = choices.into_iter().next() else {
        return Err(Error::new(ErrorKind::Unavailable, "the response has no choices"));
    };
    let refusal = message.refusal.filter(|reason| !reason.is_empty());
    let (finish, text) = match (refusal, finish_reason.as_deref()) {
        (Some(reason), _) => (Finish::Refused, reason),
        (_, Some("content_filter")) => (Finish::Refused, "a content filter stopped it".into()),
        (_, Some("length")) => (Finish::Truncated, text(&message.content)),
        (_, Some("model_length")) => (Finish::ContextFull, text(&message.content)),
        (_, Some("error" | "abort")) => {
            return Err(Error::new(ErrorKind::Unavailable, "the server failed in mid-answer"));
        }
        _ => (Finish::Complete, text(&message.content)),
    };
    let mut reply = Reply::new(text);
    reply.finish = finish;
    reply.model = model.filter(|model| !model.is_empty());
    reply.usage = usage.and_then(Tokens::usage);
    let reasoning = [&message.reasoning_content, &message.reasoning].map(self::text);
    Ok(ChatReply {
        reply,
        reasoning: reasoning.into_iter().find(|it| !it.is_empty()).unwrap_or_default(),
    })
}

/// Groq holds the reply to the schema itself, and gives one that fails as an error.
pub(crate) fn rejected(response: &HttpResponse) -> Option<Reply> {
    let body: Value = response.json().ok().filter(|_| !response.is_success())?;
    let error = body.get("error").filter(|error| error["code"] == "json_validate_failed")?;
    let written = error["failed_generation"].as_str().unwrap_or_default();
    // Nothing is written if the reasoning takes all the tokens.
    if !written.trim().is_empty() && !written.starts_with("max completion tokens reached") {
        return Some(Reply::new(written));
    }
    let mut reply = Reply::default();
    reply.finish = Finish::Truncated;
    Some(reply)
}

pub(crate) fn is_from_ollama(response: &HttpResponse) -> bool {
    response.json().is_ok_and(|body: Value| body["system_fingerprint"] == "fp_ollama")
}

fn text(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        _ => content.as_str().unwrap_or_default().into(),
    }
}

pub(crate) fn transcription(response: &HttpResponse) -> Result<Reply> {
    check(response)?;
    let Transcription { text, usage, segments } = response.json()?;
    let mut reply = Reply::new(text);
    // Times in another shape are no reason to lose the words.
    let passages: Vec<Passage> = serde_json::from_value(segments).unwrap_or_default();
    let segment = |it: Passage| Segment::new(it.start, it.end, it.text.trim());
    reply.segments = passages.into_iter().map(segment).collect();
    reply.usage = usage.and_then(Tokens::usage);
    Ok(reply)
}
