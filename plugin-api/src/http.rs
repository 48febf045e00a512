//! The messages of the host's HTTP service.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Error, ErrorKind, Result};

/// How much of a body that is not JSON is quoted in an error.
const QUOTED_CHARS: usize = 200;

/// How much of a server's own message goes into an error.
const STATED_CHARS: usize = 1000;

/// A request for [`Host::http`](crate::Host::http).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HttpRequest {
    /// `GET`, `POST` and so on.
    pub method: String,
    /// An `http` or `https` URL.
    pub url: String,
    /// Names and values.
    #[serde(default)]
    pub headers: Vec<(String, String)>,
    /// The body.
    #[serde(skip)]
    pub body: Vec<u8>,
}

impl HttpRequest {
    /// A `GET`.
    pub fn get(url: impl Into<String>) -> Self {
        Self { method: "GET".into(), url: url.into(), headers: Vec::new(), body: Vec::new() }
    }

    /// A `POST` of these bytes.
    pub fn post(url: impl Into<String>, content_type: &str, body: Vec<u8>) -> Self {
        Self { method: "POST".into(), body, ..Self::get(url) }.header("content-type", content_type)
    }

    /// A `POST` of this JSON.
    pub fn post_json(url: impl Into<String>, body: &Value) -> Self {
        Self::post(url, "application/json", body.to_string().into_bytes())
    }

    /// Sets a header, replacing one of the same name.
    #[must_use]
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.retain(|(other, _)| !other.eq_ignore_ascii_case(name));
        self.headers.push((name.into(), value.into()));
        self
    }
}

/// What the server answered.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct HttpResponse {
    /// The status code.
    pub status: u16,
    /// Names and values.
    pub headers: Vec<(String, String)>,
    /// The wait that `retry-after-ms` or `retry-after` asks for.
    pub retry_after_ms: Option<u64>,
    /// The body, decompressed.
    #[serde(skip)]
    pub body: Vec<u8>,
}

impl HttpResponse {
    /// A response with no headers.
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, body: body.into(), ..Self::default() }
    }

    /// Whether the status is 2xx.
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// A header's value.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// Reads the body. One that does not fit is `unavailable`: a proxy's page, most often.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(|cause| {
            let message = format!("unexpected response ({cause}): {}", self.excerpt());
            Error::new(ErrorKind::Unavailable, message)
        })
    }

    /// The error that this status usually means, with the body's `error.message` as its cause.
    /// A plugin changes the kind where its service differs.
    pub fn error(&self) -> Error {
        let kind = match self.status {
            401 | 403 => ErrorKind::Auth,
            402 => ErrorKind::Quota,
            300..=399 | 404 | 405 => ErrorKind::Config,
            413 => ErrorKind::TooLarge,
            429 => ErrorKind::RateLimited,
            501 => ErrorKind::Unsupported,
            408 | 409 | 500.. => ErrorKind::Unavailable,
            _ => ErrorKind::Unsupported,
        };
        let body: Value = serde_json::from_slice(&self.body).unwrap_or_default();
        // A router passes on the words of the service behind it as `raw`.
        let stated = ["/error/metadata/raw", "/error/message", "/error", "/message", "/detail"]
            .into_iter()
            .find_map(|pointer| body.pointer(pointer)?.as_str());
        let moved = self.header("location").filter(|_| (300..400).contains(&self.status));
        let cause = match (moved, stated.and_then(|text| first_words(text, STATED_CHARS))) {
            (Some(url), _) => format!("it redirects to {}", url.split('?').next().unwrap_or(url)),
            (_, Some(stated)) => stated,
            _ => self.excerpt(),
        };
        let mut error = Error::new(kind, format!("HTTP {}: {cause}", self.status));
        error.retry_after_ms = self.retry_after_ms;
        match self.header("x-should-retry") {
            Some("false") => error.permanent = true,
            Some("true") if kind != ErrorKind::RateLimited => error.kind = ErrorKind::Unavailable,
            _ => {}
        }
        error
    }

    fn excerpt(&self) -> String {
        first_words(&String::from_utf8_lossy(&self.body), QUOTED_CHARS)
            .unwrap_or_else(|| format!("a body of {} bytes", self.body.len()))
    }
}

/// The start of `text` in whole words, since the host could not redact half of a secret.
fn first_words(text: &str, mut room: usize) -> Option<String> {
    let fits = |word: &&str| {
        room.checked_sub(word.chars().count() + 1).inspect(|left| room = *left).is_some()
    };
    let words: Vec<&str> = text.split_whitespace().take_while(fits).collect();
    (!words.is_empty()).then(|| words.join(" "))
}
