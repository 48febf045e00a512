//! The keys that plugins have asked for, so that they can be kept out of all output.

use std::{
    env,
    sync::{PoisonError, RwLock},
};

use medialens_plugin_api::Reply;

use crate::error::Error;

const MASK: &str = "[redacted]";

/// Local servers take placeholder keys such as `x` or `ollama`, which also occur in honest text.
const SHORTEST_IN_DIAGNOSTICS: usize = 4;
const SHORTEST_IN_ANSWERS: usize = 8;

#[derive(Default)]
pub(crate) struct Secrets(RwLock<Vec<String>>);

impl Secrets {
    /// Reads a variable, without the line end that a file or a paste leaves on it.
    pub fn read(&self, variable: &str) -> Option<String> {
        let value = env::var(variable).ok()?.trim().to_owned();
        if value.is_empty() {
            return None;
        }
        self.learn(&value);
        // A server echoes the key of `Bearer KEY` alone.
        if let Some((_, key)) = value.split_once(' ') {
            self.learn(key);
        }
        Some(value)
    }

    fn learn(&self, secret: &str) {
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if known.iter().all(|other| other != secret) {
            let in_json = serde_json::Value::from(secret).to_string();
            let in_json = &in_json[1..in_json.len() - 1];
            let in_url = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            known.extend([secret.into(), in_json.into(), in_json.replace('/', "\\/"), in_url]);
            // One key may hold another.
            known.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        }
    }

    pub fn redact(&self, text: &str) -> String {
        self.mask(text, SHORTEST_IN_DIAGNOSTICS)
    }

    pub fn redact_error(&self, mut error: Error) -> Error {
        error.message = self.redact(&error.message);
        error.hint = error.hint.map(|hint| self.redact(&hint));
        error
    }

    pub fn redact_reply(&self, mut reply: Reply) -> Reply {
        reply.text = self.mask(&reply.text, SHORTEST_IN_ANSWERS);
        reply.model = reply.model.map(|model| self.mask(&model, SHORTEST_IN_ANSWERS));
        for segment in &mut reply.segments {
            segment.text = self.mask(&segment.text, SHORTEST_IN_ANSWERS);
        }
        reply.notes = reply.notes.iter().map(|note| self.redact(note)).collect();
        reply
    }

    fn mask(&self, text: &str, shortest: usize) -> String {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let secrets = known.iter().filter(|secret| secret.len() >= shortest);
        secrets.fold(text.into(), |text, secret| text.replace(secret, MASK))
    }
}
