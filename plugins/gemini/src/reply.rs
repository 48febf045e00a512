//! From Gemini's response to the host's reply or error.

use std::time::Duration;

use medialens_plugin_api::{Error, ErrorKind, Finish, HttpResponse, Reply, Result, Usage, Value};
use serde::Deserialize;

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
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content {
    parts: Vec<Piece>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Piece {
    text: String,
    thought: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tokens {
    prompt_token_count: u64,
    candidates_token_count: u64,
    thoughts_token_count: u64,
}

pub(crate) fn generation(response: &HttpResponse) -> Result<Reply> {
    if !response.is_success() {
        return Err(error(response));
    }
    let generation: Generation = response.json()?;
    let Feedback { block_reason, block_reason_message } = generation.prompt_feedback;
    let mut reply = match (block_reason, generation.candidates.into_iter().next()) {
        (Some(reason), _) => refusal(&reason, block_reason_message),
        (None, Some(candidate)) => answer(candidate),
        (None, None) if generation.usage_metadata.is_some() => Reply::default(),
        (None, None) => {
            return Err(Error::new(ErrorKind::Unavailable, "the response has no candidates"));
        }
    };
    reply.model = generation.model_version;
    reply.usage = generation.usage_metadata.map(|tokens| {
        let written = tokens.candidates_token_count.saturating_add(tokens.thoughts_token_count);
        Usage::new(tokens.prompt_token_count, written)
    });
    Ok(reply)
}

fn answer(candidate: Candidate) -> Reply {
    let spoken = candidate.content.parts.into_iter().filter(|piece| !piece.thought);
    let mut reply = Reply::new(spoken.map(|piece| piece.text).collect::<String>());
    match candidate.finish_reason.as_deref() {
        None | Some("STOP") => {}
        Some("MAX_TOKENS" | "CONTINUATION") => reply.finish = Finish::Truncated,
        // An empty reply keeps the usage, which an error would lose, and the host asks again.
        Some("MALFORMED_RESPONSE") => reply.text.clear(),
        // The set is open, and nearly all of the rest are filters.
        Some(reason) => return refusal(reason, candidate.finish_message),
    }
    reply
}

fn refusal(reason: &str, detail: Option<String>) -> Reply {
    let mut reply =
        Reply::new(detail.map_or(reason.into(), |detail| format!("{reason}: {detail}")));
    reply.finish = Finish::Refused;
    reply
}

fn error(response: &HttpResponse) -> Error {
    let mut error = response.error();
    let body: Value = response.json().unwrap_or_default();
    for detail in list(&body["error"]["details"]) {
        // A bad key comes as a 400.
        if detail["reason"].as_str().is_some_and(|reason| reason.starts_with("API_KEY_")) {
            error.kind = ErrorKind::Auth;
        }
        // A spent daily allowance comes as a 429, with a wait of seconds that does not help.
        let is_daily =
            |limit: &Value| limit["quotaId"].as_str().is_some_and(|id| id.contains("PerDay"));
        if list(&detail["violations"]).iter().any(is_daily) {
            error.kind = ErrorKind::Quota;
        }
        if let Some(wait) = duration(&detail["retryDelay"]) {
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

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Reads a protobuf duration, such as `"1.5s"`.
fn duration(value: &Value) -> Option<Duration> {
    Duration::try_from_secs_f64(value.as_str()?.strip_suffix('s')?.parse().ok()?).ok()
}
