//! The names and JSON messages that cross the boundary. Readers ignore unknown fields.

use abi_stable::std_types::{RResult, RString};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Error, ErrorKind, Result, Task};

/// What the host can call.
pub mod method {
    /// [`Subject`](super::Subject) to [`Limits`](crate::Limits).
    pub const LIMITS: &str = "limits";
    /// [`Subject`](super::Subject) to a string.
    pub const FINGERPRINT: &str = "fingerprint";
    /// [`Subject`](super::Subject) to a list of [`OsString`](std::ffi::OsString)s.
    pub const FILES: &str = "files";
    /// [`Subject`](super::Subject) to a string.
    pub const READY: &str = "ready";
    /// [`Request`](crate::Request) to [`Reply`](crate::Reply).
    pub const RUN: &str = "run";
}

/// What a plugin can call.
pub mod service {
    /// [`Log`](super::Log) to null.
    pub const LOG: &str = "log";
    /// [`Progress`](super::Progress) to null.
    pub const PROGRESS: &str = "progress";
    /// Null to the milliseconds left.
    pub const CHECK: &str = "check";
    /// A variable's name to its value or null.
    pub const SECRET: &str = "secret";
    /// [`HttpRequest`](crate::HttpRequest) to [`HttpResponse`](crate::HttpResponse), with the
    /// bodies as bytes.
    pub const HTTP: &str = "http";
    /// [`Download`](crate::Download) to a path.
    pub const DOWNLOAD: &str = "download";
    /// [`Download`](crate::Download) to a path or null.
    pub const DOWNLOADED: &str = "downloaded";
    /// A key, which is any JSON, to the value that was kept under it or null.
    pub const RECALL: &str = "recall";
    /// A list of a key and a value, to null.
    pub const KEEP: &str = "keep";
}

/// The task and model that a question is about.
#[derive(Serialize, Deserialize)]
pub struct Subject {
    pub task: Task,
    #[serde(default)]
    pub model: Option<String>,
}

/// How much a log line matters. Users see `Warn` by default, and the others with `-v` and `-vv`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LogLevel {
    /// The user should know.
    Warn,
    /// A step of the work.
    Info,
    /// A detail for the plugin's author.
    #[serde(other)]
    Debug,
}

#[derive(Serialize, Deserialize)]
pub struct Log {
    pub level: LogLevel,
    pub message: String,
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub step: String,
    pub done: u64,
    pub total: u64,
}

/// The URL of the model hub, by which the host knows the downloads that come from there.
pub fn hub() -> String {
    let mirror = std::env::var("HF_ENDPOINT").unwrap_or_default();
    let mirror = Some(mirror.trim().trim_end_matches('/')).filter(|url| !url.is_empty());
    mirror.unwrap_or("https://huggingface.co").into()
}

pub fn encode(message: &impl Serialize) -> Result<String> {
    serde_json::to_string(message).map_err(malformed)
}

pub fn decode<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(malformed)
}

/// The error for a method or service that this side does not have.
pub fn unknown(name: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("unknown call `{name}`"))
}

pub(crate) fn send<T>(result: Result<T>) -> RResult<T, RString> {
    result.map_err(|error| encode(&error).unwrap_or_default().into()).into()
}

pub(crate) fn receive<T>(result: RResult<T, RString>) -> Result<T> {
    result.into_result().map_err(|json| decode(&json).unwrap_or_else(|malformed| malformed))
}

fn malformed(cause: serde_json::Error) -> Error {
    Error::new(
        ErrorKind::PluginFailed,
        format!("malformed message at the plugin boundary: {cause}"),
    )
}
