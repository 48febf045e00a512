//! OpenAI's Chat Completions and transcription, and the many servers that speak the same API.

mod limits;
mod reply;
mod request;
#[cfg(test)]
mod tests;

use medialens_plugin_api::{
    Endpoint, Host, HttpRequest, HttpResponse, Limits, Manifest, MediaKind, Options, Provider,
    Reply, Request, Result, Service, Task, Value, json,
};
use serde::Deserialize;

medialens_plugin_api::export!("openai", OpenAi);

const SERVICE: Service = Service {
    base_url: "https://api.openai.com/v1",
    api_key_env: "OPENAI_API_KEY",
    key_header: "authorization",
};
const CHAT_MODEL: &str = "gpt-6.2-sol";
const SPEECH_MODEL: &str = "gpt-transcribe";
const KINDS: &[MediaKind] = &[MediaKind::Image, MediaKind::Document, MediaKind::Text];

struct OpenAi {
    endpoint: Endpoint,
    server: Server,
}

/// Whose reading of the API is at the other end.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Server {
    /// OpenAI, or a proxy in front of it.
    Openai,
    /// Ollama, llama.cpp, vLLM and the like, which take no PDFs and know only the older fields.
    Compatible,
}

#[derive(Deserialize)]
struct Settings {
    server: Option<Server>,
}

impl Provider for OpenAi {
    fn manifest() -> Manifest {
        let mut options = Endpoint::options_schema(SERVICE);
        options["properties"]["server"] = json!({
            "description": "`openai` if `base_url` leads to OpenAI's own models, as a proxy does",
            "enum": ["openai", "compatible"],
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
            .options_schema(options)
    }

    fn open(options: &Options) -> Result<Self> {
        let endpoint = Endpoint::open(SERVICE, options)?;
        let usual = if endpoint.is_default() { Server::Openai } else { Server::Compatible };
        Ok(Self { endpoint, server: options.parse::<Settings>()?.server.unwrap_or(usual) })
    }

    fn limits(&self, task: Task, model: Option<&str>) -> Result<Limits> {
        match task {
            Task::Transcribe => limits::transcription(model.unwrap_or(SPEECH_MODEL)),
            _ => Ok(limits::chat(model.unwrap_or(CHAT_MODEL), self.server)),
        }
    }

    fn ready(&self, _: Option<&str>, host: &Host) -> Result<String> {
        self.endpoint.ready(HttpRequest::get(self.endpoint.url("/models")), host)
    }

    fn run(&self, request: &Request, host: &Host) -> Result<Reply> {
        let reply = match request.task {
            Task::Transcribe => self.transcribe(request, host),
            _ => self.chat(request, host),
        };
        reply.map_err(|error| self.endpoint.explain(error))
    }
}

impl OpenAi {
    fn chat(&self, request: &Request, host: &Host) -> Result<Reply> {
        let mut body = request::chat(request, self.server)?;
        let response = self.complete(&body, host)?;
        // The prompt spells out the form of the answer too, and the host validates either way.
        let refused = reply::refuses_format(&response)
            && body.as_object_mut().and_then(|body| body.remove("response_format")).is_some();
        if !refused {
            return reply::chat(&response);
        }
        let mut reply = reply::chat(&self.complete(&body, host)?)?;
        reply.notes.push(format!(
            "the server refused `response_format`, so only the prompt asked for JSON ({})",
            response.error(),
        ));
        Ok(reply)
    }

    fn complete(&self, body: &Value, host: &Host) -> Result<HttpResponse> {
        let url = self.endpoint.url("/chat/completions");
        self.endpoint.send(HttpRequest::post_json(url, body), host)
    }

    fn transcribe(&self, request: &Request, host: &Host) -> Result<Reply> {
        let upload = request::transcription(self.endpoint.url("/audio/transcriptions"), request)?;
        let mut reply = reply::transcription(&self.endpoint.send(upload, host)?)?;
        if request.max_tokens.is_some() {
            reply.notes.push("transcription takes no --max-tokens, so it was ignored".into());
        }
        Ok(reply)
    }
}
