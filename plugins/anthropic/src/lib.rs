//! Anthropic's Messages API.

mod limits;
mod reply;
mod request;
#[cfg(test)]
mod tests;

use medialens_plugin_api::{
    Conventions, Endpoint, Host, HttpRequest, Limits, Manifest, MediaKind, Options, Provider,
    Reply, Request, Result, Service, Task, Tuning,
};

medialens_plugin_api::export!("anthropic", Anthropic);

const SERVICE: Service = Service {
    base_url: "https://api.anthropic.com",
    api_key_env: "ANTHROPIC_API_KEY",
    key_header: "x-api-key",
};
const API_VERSION: &str = "2026-10-21";
const MODEL: &str = "claude-sonnet-5-6";
const KINDS: &[MediaKind] = &[MediaKind::Image, MediaKind::Document, MediaKind::Text];
const EFFORTS: &[&str] = &["low", "medium", "high", "xhigh", "max"];

struct Anthropic {
    endpoint: Endpoint,
    tuning: Tuning,
}

impl Provider for Anthropic {
    fn manifest() -> Manifest {
        let mut options = Tuning::add_to(Endpoint::options_schema(SERVICE), EFFORTS);
        // This version of the API refuses any.
        if let Some(known) = options["properties"].as_object_mut() {
            known.shift_remove("temperature");
        }
        Manifest::new("anthropic", env!("CARGO_PKG_VERSION"))
            .answers_as("0.1.0")
            .description("Anthropic's Claude, for images and PDFs")
            .hermetic()
            .task(Task::Describe, KINDS, Some(MODEL))
            .task(Task::Extract, KINDS, Some(MODEL))
            .max_concurrency(64)
            .timeout_s(180)
            .options_schema(options)
    }

    fn open(options: &Options) -> Result<Self> {
        let mut usual = Conventions::default();
        usual.url_env = Some("ANTHROPIC_BASE_URL");
        usual.other_key = Some(("authorization", "ANTHROPIC_AUTH_TOKEN"));
        Ok(Self {
            endpoint: Endpoint::open_with(SERVICE, usual, options)?,
            tuning: options.parse()?,
        })
    }

    fn limits(&self, _: Task, model: Option<&str>) -> Result<Limits> {
        Ok(limits::of(model.unwrap_or(MODEL)))
    }

    fn fingerprint(&self, _: Task, _: Option<&str>) -> String {
        self.endpoint.fingerprint()
    }

    fn ready(&self, _: Option<&str>, host: &Host) -> Result<String> {
        self.endpoint.ready(versioned(HttpRequest::get(self.endpoint.url("/v1/models"))), host)
    }

    fn run(&self, request: &Request, host: &Host) -> Result<Reply> {
        let url = self.endpoint.url("/v1/messages");
        let post = HttpRequest::post_json(url, &request::message(request, &self.tuning)?);
        let response = self.endpoint.send(versioned(post), host)?;
        reply::message(&response).map_err(|error| self.endpoint.explain(error))
    }
}

fn versioned(request: HttpRequest) -> HttpRequest {
    request.header("anthropic-version", API_VERSION)
}
