//! One answer from a chat, asked again without whatever the server cannot do.

use medialens_plugin_api::{ErrorKind, Finish, HttpResponse, Reply, Result, Usage, Value};
use serde::de::IgnoredAny;

use crate::{
    failure,
    reply::{self, ChatReply},
};

/// The fields that hold a schema: OpenAI's and Ollama's. A request can do without, because the
/// prompt spells out the form of the answer too, and the host validates either way.
const SCHEMA_FIELDS: [&str; 2] = ["response_format", "format"];
const SCHEMA_WORDS: [&str; 4] = ["response_format", "schema", "grammar", "structured output"];

/// OpenAI's and Ollama's. Which levels there are, if any, depends on the model.
const EFFORT_FIELDS: [&str; 2] = ["reasoning_effort", "think"];

/// Every further request lacks a field of the one before, so there are only a few.
pub(crate) fn ask(
    mut body: Value,
    send: impl Fn(&Value) -> Result<HttpResponse>,
    read: impl Fn(&HttpResponse) -> Result<ChatReply>,
) -> Result<Reply> {
    let (mut notes, mut wasted) = (Vec::new(), None::<Usage>);
    loop {
        let response = send(&body)?;
        if drop_refused_field(&mut body, &response, &mut notes) {
            continue;
        }
        let ChatReply { mut reply, reasoning } = read(&response)?;
        if let Some(usage) = wasted {
            *reply.usage.get_or_insert_default() += usage;
        }
        // Some servers hold the thoughts to the schema, so that the model can never end them.
        let only_thought = reply.finish == Finish::Complete
            && reply.text.trim().is_empty()
            && !reasoning.trim().is_empty();
        if only_thought && let Some(field) = take_schema(&mut body) {
            if serde_json::from_str::<IgnoredAny>(&reasoning).is_err() {
                notes.push(format!(
                    "the model gave only its reasoning, so it was asked again without `{field}`"
                ));
                wasted = reply.usage;
                continue;
            }
            notes.push("the server gave the JSON as the model's reasoning".into());
            reply.text = reasoning;
        }
        reply.notes.append(&mut notes);
        return Ok(reply);
    }
}

/// Changes what the server objects to, if it can. Servers share no code for that, only words.
fn drop_refused_field(body: &mut Value, response: &HttpResponse, notes: &mut Vec<String>) -> bool {
    let is_objection = matches!(response.status, 400 | 422 | 500 | 501);
    let Some(error) = failure::check(response).err().filter(|_| is_objection) else { return false };
    if error.kind == ErrorKind::TooLarge || reply::rejected(response).is_some() {
        return false;
    }
    let words = String::from_utf8_lossy(&response.body).to_lowercase();
    if words.contains("max_completion_tokens")
        && let Some(limit) = take(body, "max_tokens")
    {
        body["max_completion_tokens"] = limit;
    } else if SCHEMA_WORDS.iter().any(|word| words.contains(word))
        && let Some(field) = take_schema(body)
    {
        notes.push(format!(
            "the server refused `{field}`, so only the prompt asked for JSON ({error})"
        ));
    } else if words.contains("temperature") && take(body, "temperature").is_some() {
        notes.push(format!("the server refused `temperature`, so it used its own ({error})"));
    } else if let Some(field) =
        EFFORT_FIELDS.into_iter().find(|field| words.contains(field) && take(body, field).is_some())
    {
        notes.push(format!("the server refused `{field}`, so `effort` was ignored ({error})"));
    } else {
        return false;
    }
    true
}

pub(crate) fn take_schema(body: &mut Value) -> Option<&'static str> {
    SCHEMA_FIELDS.into_iter().find(|field| take(body, field).is_some())
}

fn take(body: &mut Value, field: &str) -> Option<Value> {
    body.as_object_mut()?.remove(field)
}
