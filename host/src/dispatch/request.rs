//! From prepared parts to the requests that a plugin sees.

use std::sync::Arc;

use bytes::Bytes;
use medialens_plugin_api::{self as api, MediaKind, Request, abi::wire};
use serde_json::{
    Value,
    value::{RawValue, to_raw_value},
};

use super::{Model, prompt};
use crate::{
    error::{self, Result},
    fetch,
    job::Job,
    normalize::Part,
    schema::{Schema, Wire},
    store::Memo,
};

/// What is asked in one request.
pub(crate) struct Question<'a> {
    pub job: &'a Job,
    pub parts: &'a [Part],
    pub prompt: String,
    /// The whole input as the host has read it, for a provider that wants that.
    pub document: Option<&'a RawValue>,
    /// Where the plugin may keep steps of its work.
    pub memo: Option<Arc<Memo>>,
    pub(super) wire: Option<Wire>,
    labels_are_parts: bool,
}

impl<'a> Question<'a> {
    /// `kinds` has the kind of each input that the parts came from.
    pub fn new(
        job: &'a Job,
        model: &Model,
        kinds: &[MediaKind],
        parts: &'a [Part],
        guidance: &[String],
    ) -> Self {
        let wire = job.schema.as_ref().map(|schema| schema.wire(model.limits().schema_dialect));
        let labels_are_parts = model.takes_text();
        let labels: Vec<&str> = parts.iter().filter_map(|part| part.label.as_deref()).collect();
        let mut guidance = guidance.to_vec();
        if !labels_are_parts && !labels.is_empty() {
            guidance.push(format!("In order, the parts are: {}.", labels.join("; ")));
        }
        let prompt = prompt::compose(job, kinds, &guidance, wire.as_ref());
        Self { job, parts, prompt, document: None, memo: None, wire, labels_are_parts }
    }

    /// The same again, with the answer that broke some checks, and how it broke them.
    #[must_use]
    pub fn after_failed_checks(self, answer: &Value, explanations: &[String]) -> Self {
        Self { prompt: prompt::recheck(&self.prompt, answer, explanations), ..self }
    }

    /// The hash of the prompt and the parts.
    pub fn digest(&self) -> blake3::Hash {
        let mut all = blake3::Hasher::new();
        all.update(self.prompt.as_bytes());
        for part in self.parts {
            let label = part.label.as_deref().unwrap_or("");
            all.update(blake3::hash(label.as_bytes()).as_bytes());
            all.update(&part.original.unwrap_or_else(|| blake3::hash(&part.bytes).into()));
        }
        all.finalize()
    }

    /// The request as JSON, and the bytes of its media.
    pub(super) fn encode(&self, model: &Model, prompt: &str) -> Result<(String, Vec<Bytes>)> {
        let (mut parts, mut media) = (Vec::new(), Vec::new());
        for part in self.parts {
            let label = part.label.as_ref().filter(|_| self.labels_are_parts);
            let label = label.map(|label| format!("[{label}]"));
            if let Some(text) = part.as_text() {
                let text = label.map_or(text.into(), |label| format!("{label}\n{text}"));
                parts.push(api::Part::Text(text));
                continue;
            }
            media.push(part.bytes.clone());
            let file_name = format!("part-{}.{}", media.len(), fetch::extension(&part.mime));
            parts.extend(label.map(api::Part::Text));
            parts.push(api::Part::Media(api::Media::new(part.kind, &part.mime, &file_name, &[])));
        }
        let job = self.job;
        let ocr_text = Vec::from_iter(self.parts.iter().filter_map(|it| it.ocr_text.as_deref()));
        let mut request = Request::new(job.task(), prompt, parts);
        request.model.clone_from(&model.name);
        request.instructions = job.prompt.clone().unwrap_or_default();
        request.output = job.output;
        request.schema = self.wire.as_ref().and_then(Wire::request_schema);
        request.checks =
            self.document.and(job.schema.as_ref()).map(Schema::rules).unwrap_or_default();
        if self.document.is_some() {
            request.language_files = model.provider.language_files.clone();
            let lessons = Some(&*job.precedents).filter(|all| !all.is_empty());
            request.lessons =
                lessons.map(to_raw_value).transpose().map_err(error::plugin_failed)?;
        }
        request.max_tokens = job.max_tokens;
        request.language.clone_from(&job.language);
        request.date_order = job.date_order.map(|order| order.to_string());
        request.ocr_text = (!ocr_text.is_empty()).then(|| ocr_text.join("\n"));
        request.document = self.document.map(RawValue::to_owned);
        Ok((wire::encode(&request)?, media))
    }
}
