//! Google's Gemini API, through `generateContent`.

mod limits;
mod reply;
mod request;
#[cfg(test)]
mod tests;

use medialens_plugin_api::{
    Endpoint, Host, HttpRequest, Limits, Manifest, MediaKind, Options, Provider, Reply, Request,
    Result, Service, Task,
};

medialens_plugin_api::export!("gemini", Gemini);

const SERVICE: Service = Service {
    base_url: "https://generativelanguage.googleapis.com",
    api_key_env: "GEMINI_API_KEY",
    key_header: "x-goog-api-key",
};
const MODEL: &str = "gemini-4-hydrogen";
const KINDS: &[MediaKind] =
    &[MediaKind::Image, MediaKind::Document, MediaKind::Audio, MediaKind::Video, MediaKind::Text];

struct Gemini {
    endpoint: Endpoint,
}

impl Provider for Gemini {
    fn manifest() -> Manifest {
        Manifest::new("gemini", env!("CARGO_PKG_VERSION"))
            .answers_as("0.1.0")
            .description("Google's Gemini, for images, PDFs, audio and video")
            .hermetic()
            .task(Task::Describe, KINDS, Some(MODEL))
            .task(Task::Extract, KINDS, Some(MODEL))
            .task(Task::Transcribe, &[MediaKind::Audio], Some(MODEL))
            .max_concurrency(64)
            .timeout_s(180)
            .options_schema(Endpoint::options_schema(SERVICE))
    }

    fn open(options: &Options) -> Result<Self> {
        Ok(Self { endpoint: Endpoint::open(SERVICE, options)? })
    }

    fn limits(&self, task: Task, model: Option<&str>) -> Result<Limits> {
        Ok(limits::of(task, request::model_name(model)?))
    }

    fn ready(&self, _: Option<&str>, host: &Host) -> Result<String> {
        self.endpoint.ready(HttpRequest::get(self.endpoint.url("/v1/models")), host)
    }

    fn run(&self, request: &Request, host: &Host) -> Result<Reply> {
        let model = request::model_name(request.model.as_deref())?;
        let url = self.endpoint.url(&format!("/v1/models/{model}:generateContent"));
        let post = HttpRequest::post_json(url, &request::generation(request));
        let response = self.endpoint.send(post, host)?;
        reply::generation(&response).map_err(|error| self.endpoint.explain(error))
    }
}
