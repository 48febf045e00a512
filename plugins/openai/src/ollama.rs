//! Ollama's own API. Its `/v1` cannot size the context, and drops what does not fit in silence.

use medialens_plugin_api::{
    Error, ErrorKind, Finish, Host, HttpRequest, HttpResponse, Output, Part, Reply, Request,
    Result, Tuning, Usage, Value, json,
};
use serde::Deserialize;

use crate::{OpenAi, ServerKind, chat, failure, reply::ChatReply, request};

/// The context that `/v1` has on most machines.
pub(crate) const USUAL_CONTEXT: u64 = 4096;

/// A photo of 2048 by 1536 pixels, for the models that cut it finest.
const IMAGE_TOKENS: u64 = 3072;

/// The least room for the reasoning and the answer.
const REPLY_TOKENS: u64 = 4096;

/// The bytes to a token in most documents.
pub(crate) const USUAL_DENSITY: u64 = 3;

#[derive(Deserialize)]
struct Chat {
    message: Message,
    done: bool,
    done_reason: Option<String>,
    model: Option<String>,
    #[serde(default)]
    prompt_eval_count: u64,
    #[serde(default)]
    eval_count: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    content: String,
    thinking: String,
}

impl OpenAi {
    pub(crate) fn ask_ollama(&self, request: &Request, host: &Host) -> Result<Reply> {
        let model = request::model(request);
        // A model that cannot see is not given the images, and answers all the same.
        if request.media().next().is_some() && !self.ollama_model_sees(model, host)? {
            return Err(Error::new(ErrorKind::Unsupported, format!("`{model}` takes no images"))
                .with_hint("name a vision model with --model"));
        }
        let ask = |context| {
            let send = |body: &Value| self.post("/api/chat", body, model, host);
            chat::ask(body(request, context, &self.tuning), send, |response| {
                self.check_model_is_there(response, model, host)?;
                read(response, request.max_tokens)
            })
        };
        let usual = context(request, USUAL_DENSITY);
        // Digits and rare scripts can take a token for every byte, and a model can think at length.
        let larger = context(request, 1).max(2 * usual);
        match ask(usual) {
            Err(error) if error.kind == ErrorKind::TooLarge => ask(larger),
            Ok(Reply { finish: Finish::ContextFull, usage: Some(spent), .. })
                if spent.input_tokens.saturating_add(spent.output_tokens) >= usual =>
            {
                let mut reply = ask(larger)?;
                *reply.usage.get_or_insert_default() += spent;
                Ok(reply)
            }
            answered => answered,
        }
    }

    /// Fails for a model that has not been pulled.
    pub(crate) fn ollama_model_sees(&self, model: &str, host: &Host) -> Result<bool> {
        let response = self.post("/api/show", &json!({"model": model}), model, host)?;
        self.check_model_is_there(&response, model, host)?;
        failure::check(&response)?;
        let shown: Value = response.json()?;
        // Older versions do not say.
        Ok(shown["capabilities"].as_array().is_none_or(|all| all.iter().any(|it| it == "vision")))
    }

    fn check_model_is_there(
        &self,
        response: &HttpResponse,
        model: &str,
        host: &Host,
    ) -> Result<()> {
        // A 404 that is not JSON comes from something other than Ollama's API.
        if response.status != 404 || response.json::<Value>().is_err() {
            return Ok(());
        }
        let tags = self.endpoint.send(HttpRequest::get(self.endpoint.url("/api/tags")), host);
        let tags: Value = tags.and_then(|tags| tags.json()).unwrap_or_default();
        let models = tags["models"].as_array().into_iter().flatten();
        let others = match Vec::from_iter(models.filter_map(|it| it["name"].as_str()).take(10)) {
            names if names.is_empty() => String::new(),
            names => format!(", or give --model one that it has: {}", names.join(", ")),
        };
        Err(response.error().with_hint(format!("run `ollama pull {model}`{others}")))
    }
}

/// The tokens that the parts and the prompt take, at so many bytes of text to a token.
pub(crate) fn input_tokens(request: &Request, density: u64) -> u64 {
    text_tokens(request, density) + request.media().count() as u64 * IMAGE_TOKENS
}

fn text_tokens(request: &Request, density: u64) -> u64 {
    let length = |part: &Part| if let Part::Text(text) = part { text.len() } else { 0 };
    let bytes = request.prompt.len() + request.parts.iter().map(length).sum::<usize>();
    (bytes as u64).div_ceil(density)
}

/// The room that a reply is first given.
pub(crate) fn reply_tokens(request: &Request) -> u64 {
    // A table comes back as JSON that is at least as long.
    let data = if request.output == Output::Json { text_tokens(request, USUAL_DENSITY) } else { 0 };
    data.max(REPLY_TOKENS)
}

/// A power of two, because Ollama loads the model anew for each size. It lowers one that is more
/// than the model has.
fn context(request: &Request, density: u64) -> u64 {
    let reply = request.max_tokens.map_or(reply_tokens(request), u64::from);
    (input_tokens(request, density) + reply).max(2 * USUAL_CONTEXT).next_power_of_two()
}

fn body(request: &Request, context: u64, tuning: &Tuning) -> Value {
    let mut body = json!({
        "model": request::model(request),
        "stream": false,
        // With these, it would drop the start of the input to make room.
        "truncate": false,
        "shift": false,
        "options": {"num_ctx": context},
    });
    body["messages"] = vec![message(request)].into();
    if let Some(max_tokens) = request.max_tokens {
        body["options"]["num_predict"] = max_tokens.into();
    }
    if let Some(temperature) = request::temperature(request, ServerKind::Ollama, tuning) {
        body["options"]["temperature"] = temperature.into();
    }
    if let Some(effort) = tuning.effort().map(|effort| ServerKind::Ollama.nearest_effort(effort)) {
        body["think"] = if effort == "none" { false.into() } else { effort.into() };
    }
    if let (Output::Json, Some(schema)) = (request.output, &request.schema) {
        body["format"] = schema.value.clone();
    }
    tuning.merge_into(&mut body);
    body
}

/// A message has its images apart from its text, so the text says where each belongs.
fn message(request: &Request) -> Value {
    let (mut paragraphs, mut images) = (Vec::new(), Vec::new());
    for part in &request.parts {
        match part {
            Part::Text(text) => paragraphs.push(text.clone()),
            Part::Media(image) => {
                images.push(image.base64());
                if request.parts.len() > 1 {
                    paragraphs.push(format!("(attached image {})", images.len()));
                }
            }
        }
    }
    paragraphs.push(request.prompt.clone());
    let mut message = json!({"role": "user", "content": paragraphs.join("\n\n")});
    if !images.is_empty() {
        message["images"] = images.into();
    }
    message
}

fn read(response: &HttpResponse, max_tokens: Option<u32>) -> Result<ChatReply> {
    failure::check(response)?;
    let chat: Chat = response.json()?;
    let mut reply = Reply::new(chat.message.content);
    let is_at_limit = max_tokens.is_some_and(|limit| chat.eval_count >= limit.into());
    reply.finish = match chat.done_reason.as_deref() {
        None | Some("stop") if chat.done => Finish::Complete,
        Some("length") if is_at_limit => Finish::Truncated,
        Some("length") => Finish::ContextFull,
        // It gives up like this on a model that keeps writing the same token.
        _ => {
            reply.text = "Ollama broke off in mid-answer".into();
            Finish::Failed
        }
    };
    reply.model = chat.model;
    reply.usage = Some(Usage::new(chat.prompt_eval_count, chat.eval_count));
    Ok(ChatReply { reply, reasoning: chat.message.thinking })
}
