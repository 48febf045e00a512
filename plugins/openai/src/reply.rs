//! From OpenAI's response to the host's reply or error.

use medialens_plugin_api::{
    Error, ErrorKind, Finish, HttpResponse, Reply, Result, Segment, Usage, Value,
};
use serde::Deserialize;

/// The values of `error.code` and `error.type` that say more than the status does.
const ERRORS: &[(&str, ErrorKind)] = &[
    ("insufficient_quota", ErrorKind::Quota),
    ("billing_not_active", ErrorKind::Quota),
    ("credit_balance_exhausted", ErrorKind::Quota),
    ("organization_spend_limit_exceeded", ErrorKind::Quota),
    ("organization_usage_limit_exceeded", ErrorKind::Quota),
    ("project_spend_limit_exceeded", ErrorKind::Quota),
    ("context_length_exceeded", ErrorKind::TooLarge),
    ("exceed_context_size_error", ErrorKind::TooLarge),
    ("content_filter", ErrorKind::Refused),
    ("content_policy_violation", ErrorKind::Refused),
];

/// The words of servers that have no code for the cause.
const PHRASES: &[(&str, ErrorKind)] = &[
    // vLLM has both.
    ("maximum context length", ErrorKind::TooLarge),
    ("maximum model length", ErrorKind::TooLarge),
    // Ollama.
    ("exceeds the context length", ErrorKind::TooLarge),
    // LM Studio.
    ("context length of only", ErrorKind::TooLarge),
    ("greater than the context length", ErrorKind::TooLarge),
    ("exceeds the available context size", ErrorKind::TooLarge),
    ("Unexpected endpoint or method", ErrorKind::Config),
];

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

pub(crate) fn check(response: &HttpResponse) -> Result<()> {
    let body: Value = response.json().unwrap_or_default();
    let stated = &body["error"];
    let code = stated["code"].as_u64().and_then(|code| u16::try_from(code).ok());
    let mut error = match (response.is_success(), code) {
        (false, _) => response.error(),
        (true, _) if stated.is_null() => return Ok(()),
        // A router has sent its 200 by the time that the model behind it fails.
        (true, Some(status @ 400..600)) => {
            let mut meant = response.clone();
            meant.status = status;
            meant.error()
        }
        (true, _) => Error::new(ErrorKind::Unavailable, response.error()),
    };
    let known = ERRORS.iter().find(|(name, _)| stated["code"] == *name || stated["type"] == *name);
    error.kind = match known.or_else(|| PHRASES.iter().find(|it| error.message.contains(it.0))) {
        Some((_, kind)) => *kind,
        // OpenRouter's moderation, whose 403 is about one input and not about the key.
        None if stated["metadata"]["reasons"].is_array() => ErrorKind::Refused,
        None => error.kind,
    };
    Err(error)
}
