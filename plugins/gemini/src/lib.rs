//! Google's Gemini API, through `generateContent`.

mod files;
mod limits;
mod protobuf;
mod reply;
mod request;
mod speech;
#[cfg(test)]
mod tests;

use medialens_plugin_api::{
    Conventions, Endpoint, Host, HttpRequest, Limits, Manifest, MediaKind, Options, Provider,
    Reply, Request, Result, Service, Task, Tuning, Value, json,
};
use serde::Deserialize;

use self::{
    files::Uploads,
    reply::{Ending, ModelOutput},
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
const EFFORTS: &[&str] = &["minimal", "low", "medium", "high", "xhigh"];

/// An answer that is still not whole after so many requests counts as cut off.
const MAX_REQUESTS: usize = 16;

/// The filter for recited text often passes the same answer at another try.
const RECITATION_TRIES: usize = 3;

struct Gemini {
    endpoint: Endpoint,
    tuning: Tuning,
    may_upload: bool,
}

#[derive(Deserialize)]
struct Settings {
    upload: Option<bool>,
}

impl Provider for Gemini {
    fn manifest() -> Manifest {
        let mut options = Tuning::add_to(Endpoint::options_schema(SERVICE), EFFORTS);
        options["properties"]["upload"] = json!({
            "description": "whether a large video goes through the Files API, or as frames",
            "type": "boolean",
            "default": true,
        });
        Manifest::new("gemini", env!("CARGO_PKG_VERSION"))
            .answers_as("0.1.0")
            .description("Google's Gemini, for images, PDFs, audio and video")
            .hermetic()
            .task(Task::Describe, KINDS, Some(MODEL))
            .task(Task::Extract, KINDS, Some(MODEL))
            .task(Task::Transcribe, &[MediaKind::Audio], Some(MODEL))
            .max_concurrency(64)
            .timeout_s(180)
            .options_schema(options)
    }

    fn open(options: &Options) -> Result<Self> {
        let mut usual = Conventions::default();
        usual.url_env = Some("GOOGLE_GEMINI_BASE_URL");
        usual.other_key = Some((SERVICE.key_header, "GOOGLE_API_KEY"));
        usual.prefers_other_key = true;
        Ok(Self {
            endpoint: Endpoint::open_with(SERVICE, usual, options)?,
            tuning: options.parse()?,
            may_upload: options.parse::<Settings>()?.upload.unwrap_or(true),
        })
    }

    fn limits(&self, task: Task, model: Option<&str>) -> Result<Limits> {
        limits::of(task, request::model_name(model)?, self.may_upload)
    }

    fn fingerprint(&self, _: Task, _: Option<&str>) -> String {
        self.endpoint.fingerprint()
    }

    fn ready(&self, _: Option<&str>, host: &Host) -> Result<String> {
        self.endpoint.ready(HttpRequest::get(self.endpoint.url("/v1/models")), host)
    }

    fn run(&self, request: &Request, host: &Host) -> Result<Reply> {
        self.answer(request, host).map_err(|error| self.endpoint.explain(error))
    }
}

impl Gemini {
    fn answer(&self, request: &Request, host: &Host) -> Result<Reply> {
        let model = request::model_name(request.model.as_deref())?;
        let mut uploads = Uploads::new(&self.endpoint, host);
        if self.may_upload {
            uploads.make_room_in(request)?;
        }
        let body = request::generation(request, model, &self.tuning, &uploads);
        let answer = self.generate(model, body, host)?;
        Ok(match request.task {
            Task::Transcribe => answer.into_transcript(model),
            _ => answer.into_reply(),
        })
    }

    fn generate(&self, model: &str, mut body: Value, host: &Host) -> Result<ModelOutput> {
        let url = self.endpoint.url(&format!("/v1/models/{model}:generateContent"));
        let (mut answer, mut recitations) = (ModelOutput::default(), 0);
        for _ in 0..MAX_REQUESTS {
            let response = self.endpoint.send(HttpRequest::post_json(&url, &body), host)?;
            answer.append(reply::generation(&response)?);
            match &answer.ending {
                Ending::Unfinished(token) => body["continuationToken"] = token.as_str().into(),
                Ending::Recited(_) if recitations + 1 < RECITATION_TRIES => {
                    recitations += 1;
                    answer.parts.clear();
                    body.as_object_mut().map(|body| body.remove("continuationToken"));
                }
                _ => break,
            }
        }
        Ok(answer)
    }
}
