//! OpenAI's Chat Completions and transcription, the many servers that speak the same API, and Ollama.

mod chat;
mod failure;
mod groq;
mod limits;
mod ollama;
mod reply;
mod request;
mod servers;
#[cfg(test)]
mod tests;

use std::sync::Once;

use medialens_plugin_api::{
    Endpoint, Error, ErrorKind, Host, HttpRequest, HttpResponse, Limits, LogLevel, Manifest,
    MediaKind, Options, Provider, Reply, Request, Result, Task, Tuning, Value, json,
};
use serde::Deserialize;
use servers::ServerKind;

medialens_plugin_api::export!("openai", OpenAi);

const CHAT_MODEL: &str = "gpt-6.2-sol";
const SPEECH_MODEL: &str = "gpt-transcribe";
const KINDS: &[MediaKind] = &[MediaKind::Image, MediaKind::Document, MediaKind::Text];
const EFFORTS: &[&str] = &["none", "minimal", "low", "medium", "high", "xhigh", "max"];

const MAY_BE_DROPPED: &str = "this server is Ollama, whose /v1 drops the input that its context \
    cannot hold; `options.server = \"ollama\"` makes the context fit";

struct OpenAi {
    endpoint: Endpoint,
    server: ServerKind,
    tuning: Tuning,
    warning: Once,
}

#[derive(Deserialize)]
struct Settings {
    server: Option<ServerKind>,
}

impl Provider for OpenAi {
    fn manifest() -> Manifest {
        let mut options = Endpoint::options_schema(ServerKind::Openai.service());
        options["properties"]["server"] = json!({
            "description": "whose API is there; `openai` also for a proxy in front of OpenAI",
            "enum": servers::names(),
        });
        Manifest::new("openai", env!("CARGO_PKG_VERSION"))
            .answers_as("0.1.0")
            .description("OpenAI, and servers that speak its API: Ollama, llama.cpp, vLLM and more")
            .hermetic()
            .task(Task::Describe, KINDS, Some(CHAT_MODEL))
            .task(Task::Extract, KINDS, Some(CHAT_MODEL))
            .task(Task::Transcribe, &[MediaKind::Audio], Some(SPEECH_MODEL))
            .max_concurrency(64)
            .timeout_s(180)
            .options_schema(Tuning::add_to(options, EFFORTS))
            .aliases(servers::aliases())
    }

    fn open(options: &Options) -> Result<Self> {
        let Settings { server } = options.parse()?;
        let endpoint = server.unwrap_or(ServerKind::Openai).endpoint(options)?;
        let usual = if endpoint.is_default() { ServerKind::Openai } else { ServerKind::Compatible };
        let server = server.unwrap_or(usual);
        Ok(Self { endpoint, server, tuning: options.parse()?, warning: Once::new() })
    }

    fn limits(&self, task: Task, model: Option<&str>) -> Result<Limits> {
        match task {
            Task::Transcribe => limits::transcription(model.unwrap_or(SPEECH_MODEL), self.server),
            _ => Ok(limits::chat(model.unwrap_or(CHAT_MODEL), self.server)),
        }
    }

    fn fingerprint(&self, _: Task, _: Option<&str>) -> String {
        self.endpoint.fingerprint()
    }

    fn ready(&self, model: Option<&str>, host: &Host) -> Result<String> {
        let model = model.unwrap_or(CHAT_MODEL);
        if self.server == ServerKind::Ollama {
            let sees =
                self.ollama_model_sees(model, host).map_err(|it| self.endpoint.explain(it))?;
            return Ok(format!(
                "it has {model}{}",
                if sees { "" } else { ", which takes no images" }
            ));
        }
        let probe = HttpRequest::get(self.endpoint.url("/models"));
        self.endpoint.ready(probe, host).map_err(|error| self.say_how_to_start(error, model))
    }

    fn run(&self, request: &Request, host: &Host) -> Result<Reply> {
        let reply = match (request.task, self.server) {
            (Task::Transcribe, _) => self.transcribe(request, host),
            (_, ServerKind::Ollama) => self.ask_ollama(request, host),
            (_, ServerKind::Groq) => self.ask_groq(request, host),
            _ => self.chat(request, host),
        };
        reply.map_err(|error| self.endpoint.explain(error))
    }
}

impl OpenAi {
    fn chat(&self, request: &Request, host: &Host) -> Result<Reply> {
        let send =
            |body: &Value| self.post("/chat/completions", body, request::model(request), host);
        chat::ask(request::chat(request, self.server, &self.tuning)?, send, |response| {
            let mut said = reply::chat(response)?;
            // The host sees from the usage when most is dropped, but not when one image is.
            let is_long =
                ollama::input_tokens(request, ollama::USUAL_DENSITY) > ollama::USUAL_CONTEXT;
            if is_long && reply::is_from_ollama(response) {
                self.warning.call_once(|| host.log(LogLevel::Warn, MAY_BE_DROPPED));
                said.reply.notes.push(MAY_BE_DROPPED.into());
            }
            Ok(said)
        })
    }

    fn transcribe(&self, request: &Request, host: &Host) -> Result<Reply> {
        let send = |times| {
            let url = self.endpoint.url("/audio/transcriptions");
            self.endpoint.send(request::transcription(url, request, self.server, times)?, host)
        };
        let (mut times, mut notes) = (request::field_for_times(request, self.server), Vec::new());
        if request::language_rules_out_times(request, self.server) {
            times = None;
            notes.push("the model gives no times of its own with --language".into());
        }
        let mut response = send(times)?;
        // Not every server gives the times that its model has.
        if times.is_some() && matches!(response.status, 400 | 422 | 501) {
            notes.push("the server refused to give times, so it was asked without".into());
            response = send(None)?;
        }
        let mut reply = reply::transcription(&response)?;
        reply.notes = notes;
        if request.max_tokens.is_some() {
            reply.notes.push("transcription takes no --max-tokens, so it was ignored".into());
        }
        Ok(reply)
    }

    fn post(&self, path: &str, body: &Value, model: &str, host: &Host) -> Result<HttpResponse> {
        let post = HttpRequest::post_json(self.endpoint.url(path), body);
        self.endpoint.send(post, host).map_err(|error| self.say_how_to_start(error, model))
    }

    fn say_how_to_start(&self, error: Error, model: &str) -> Error {
        let is_unreached = matches!(error.kind, ErrorKind::Unavailable | ErrorKind::Denied);
        match self.server.how_to_start(model) {
            Some(how) if is_unreached => error.with_hint(how),
            _ => error,
        }
    }
}
