//! From Anthropic's response to the host's reply or error.

use medialens_plugin_api::{Error, ErrorKind, Finish, HttpResponse, Reply, Result, Usage, Value};
use serde::Deserialize;

/// The values of `error.details.error_code` that say more than the status does.
const CODES: &[(&str, ErrorKind)] = &[
    ("enforced_spend_limit_reached", ErrorKind::Quota),
    ("contract_spend_limit_reached", ErrorKind::Quota),
    ("organization_on_hold", ErrorKind::Auth),
];

/// Causes that come as a plain 400, told apart by nothing but their words.
const PHRASES: &[(&str, ErrorKind)] = &[
    ("credit balance", ErrorKind::Quota),
    ("usage limits", ErrorKind::Quota),
    ("prompt is too long", ErrorKind::TooLarge),
];

#[derive(Deserialize)]
struct Message {
    content: Vec<Block>,
    model: Option<String>,
    stop_reason: Option<String>,
    stop_details: Option<StopDetails>,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        text: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct StopDetails {
    explanation: Option<String>,
    category: Option<String>,
}

#[derive(Deserialize)]
struct Tokens {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl Tokens {
    fn usage(self) -> Usage {
        let read =
            [self.input_tokens, self.cache_creation_input_tokens, self.cache_read_input_tokens];
        let input = read.into_iter().flatten().fold(0, u64::saturating_add);
        Usage::new(input, self.output_tokens.unwrap_or(0))
    }
}

pub(crate) fn message(response: &HttpResponse) -> Result<Reply> {
    if !response.is_success() {
        return Err(error(response));
    }
    let message: Message = response.json()?;
    let mut reply = Reply::default();
    for block in message.content {
        if let Block::Text { text } = block {
            reply.text += &text;
        }
    }
    match message.stop_reason.as_deref() {
        None | Some("end_turn" | "stop_sequence" | "tool_use") => {}
        Some("refusal") => {
            reply.finish = Finish::Refused;
            let reason = message.stop_details.and_then(|why| why.explanation.or(why.category));
            reply.text = reason.unwrap_or(reply.text);
        }
        Some(reason @ "schema_enforcement_failed") => {
            (reply.finish, reply.text) = (Finish::Failed, reason.into());
        }
        Some("model_context_window_exceeded") => reply.finish = Finish::ContextFull,
        // A token limit, or an ending that is not known to leave a whole answer.
        Some(_) => reply.finish = Finish::Truncated,
    }
    reply.model = message.model;
    reply.usage = message.usage.map(Tokens::usage);
    Ok(reply)
}

fn error(response: &HttpResponse) -> Error {
    let mut error = response.error();
    let body: Value = response.json().unwrap_or_default();
    let message = error.message.to_lowercase();
    let says = |phrase: &str| response.status == 400 && message.contains(phrase);
    let by_code = CODES.iter().find(|(code, _)| body["error"]["details"]["error_code"] == *code);
    match by_code.or_else(|| PHRASES.iter().find(|(phrase, _)| says(phrase))) {
        Some((_, kind)) => error.kind = *kind,
        None if says("schema") || says("output_config") => {
            return error.with_hint("`limits.schema_dialect = \"prompt_only\"` sends no schema");
        }
        None => {}
    }
    error
}
