//! From OpenAI's response to the host's reply or error.

use medialens_plugin_api::{Error, ErrorKind, Finish, HttpResponse, Reply, Result, Usage, Value};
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
}

#[derive(Deserialize)]
struct Transcription {
    text: String,
    usage: Option<Tokens>,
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

pub(crate) fn chat(response: &HttpResponse) -> Result<Reply> {
    check(response)?;
    let Completion { choices, model, usage } = response.json()?;
    let Some(Choice { message, finish_reason }) = choices.into_iter().next() else {
        return Err(Error::new(ErrorKind::Unavailable, "the response has no choices"));
    };
    let refusal = message.refusal.filter(|reason| !reason.is_empty());
    let (finish, text) = match (refusal, finish_reason.as_deref()) {
        (Some(reason), _) => (Finish::Refused, reason),
        (_, Some("content_filter")) => (Finish::Refused, "a content filter stopped it".into()),
        (_, Some("length" | "model_length")) => (Finish::Truncated, text(&message.content)),
        (_, Some("error" | "abort")) => {
            return Err(Error::new(ErrorKind::Unavailable, "the server failed in mid-answer"));
        }
        _ => (Finish::Complete, text(&message.content)),
    };
    let mut reply = Reply::new(text);
    reply.finish = finish;
    reply.model = model.filter(|model| !model.is_empty());
    reply.usage = usage.and_then(Tokens::usage);
    Ok(reply)
}

fn text(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        _ => content.as_str().unwrap_or_default().into(),
    }
}

pub(crate) fn transcription(response: &HttpResponse) -> Result<Reply> {
    check(response)?;
    let Transcription { text, usage } = response.json()?;
    let mut reply = Reply::new(text);
    reply.usage = usage.and_then(Tokens::usage);
    Ok(reply)
}

/// Whether the server objects to `response_format`. Servers share no code for that, only words.
pub(crate) fn refuses_format(response: &HttpResponse) -> bool {
    matches!(response.status, 400 | 422 | 500 | 501) && {
        let body = String::from_utf8_lossy(&response.body).to_lowercase();
        let words = ["response_format", "schema", "grammar", "structured output"];
        words.iter().any(|word| body.contains(word))
    }
}

fn check(response: &HttpResponse) -> Result<()> {
    let body: Value = response.json().unwrap_or_default();
    let stated = &body["error"];
    let mut error = match (response.is_success(), stated) {
        (true, Value::Null) => return Ok(()),
        // A router has sent its 200 by the time that the model behind it fails.
        (true, _) => {
            let mut meant = response.clone();
            let status = stated["code"].as_u64().and_then(|code| u16::try_from(code).ok());
            meant.status = status.filter(|status| (400..600).contains(status)).unwrap_or(502);
            meant.error()
        }
        (false, _) => response.error(),
    };
    let known = ERRORS.iter().find(|(name, _)| stated["code"] == *name || stated["type"] == *name);
    error.kind = match known {
        Some((_, kind)) => *kind,
        // OpenRouter's moderation, whose 403 is about one input and not about the key.
        None if stated["metadata"]["reasons"].is_array() => ErrorKind::Refused,
        // vLLM has no code for it.
        None if error.message.contains("maximum context length") => ErrorKind::TooLarge,
        None => error.kind,
    };
    Err(error)
}
