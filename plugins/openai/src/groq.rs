//! Groq's token limit. Without one it stops after about 2,048 tokens, reasoning included, and it
//! counts the whole of one against the plan's tokens for a minute before it begins.

use std::cell::Cell;

use medialens_plugin_api::{Finish, Host, HttpResponse, Reply, Request, Result, Value};

use crate::{
    OpenAi, chat,
    failure::{self, Overdraft},
    ollama, reply, request,
};

/// The most that its default model writes.
const MOST_TOKENS: u64 = 16_384;

/// With less room than this for the reply, the input had better be split.
const LEAST_TOKENS: u64 = 512;

const WITHHELD: &str =
    "the server withheld a reply that was cut off, so it was asked again without `response_format`";

impl OpenAi {
    pub(crate) fn ask_groq(&self, request: &Request, host: &Host) -> Result<Reply> {
        let mut body = request::chat(request, self.server, &self.tuning)?;
        let is_users = ["max_tokens", "max_completion_tokens"].iter().any(|it| !body[it].is_null());
        let post =
            |body: &Value| self.post("/chat/completions", body, request::model(request), host);
        let limit = Cell::new(ollama::reply_tokens(request).min(MOST_TOKENS));
        let was_lowered = Cell::new(false);
        let send = |body: &Value| {
            if is_users {
                return post(body);
            }
            let mut body = body.clone();
            // The model's limit, and the plan's two.
            for _ in 0..3 {
                body["max_tokens"] = limit.get().into();
                let response = post(&body)?;
                let Some(lower) = allowed(&response, limit.get()) else { return Ok(response) };
                limit.set(lower);
                was_lowered.set(true);
            }
            body["max_tokens"] = limit.get().into();
            post(&body)
        };

        let first = chat::ask(body.clone(), send, reply::chat)?;
        if first.finish != Finish::Truncated {
            return Ok(first);
        }
        // The host needs the text to tell a long list, which it splits, from a loop.
        let was_withheld = first.usage.is_none() && chat::take_schema(&mut body).is_some();
        if !(is_users || was_lowered.get()) && limit.get() < MOST_TOKENS {
            limit.set(MOST_TOKENS);
        } else if !was_withheld {
            return Ok(first);
        }
        let mut second = chat::ask(body, send, reply::chat)?;
        if let Some(spent) = first.usage {
            *second.usage.get_or_insert_default() += spent;
        }
        second.notes.extend(was_withheld.then(|| WITHHELD.into()));
        Ok(second)
    }
}

/// The lower limit that the model or the plan takes, if this one was refused.
fn allowed(response: &HttpResponse, limit: u64) -> Option<u64> {
    let words = failure::check(response).err()?.message.to_lowercase();
    let allowed = match Overdraft::of(&words) {
        Some(_) if words.contains("input tokens per") => return None,
        Some(plan) if words.contains("output tokens per") => plan.limit,
        Some(plan) => limit.checked_sub(plan.requested - plan.limit)?,
        None if words.contains("max_completion_tokens") || words.contains("max_tokens") => {
            failure::number_after(&words, "less than or equal to ")?
        }
        None => return None,
    };
    (LEAST_TOKENS..limit).contains(&allowed).then_some(allowed)
}
