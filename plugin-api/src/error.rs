//! The one error type, shared by plugins and the host.

use std::{fmt, time::Duration};

use serde::{Deserialize, Serialize};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Retry, fallback and exit status follow from this, never from message text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input does not exist.
    NotFound,
    /// The sandbox, the address guard or the operating system forbids it.
    Denied,
    /// A limit was exceeded.
    TooLarge,
    /// The type, task or setting is not one that can be handled.
    Unsupported,
    /// The input is damaged or cut short.
    Corrupt,
    /// The document needs a password, or another one.
    PasswordRequired,
    /// Reading or downloading the input failed.
    FetchFailed,
    /// The provider has no valid credentials. It is left out for the rest of the run.
    Auth,
    /// The account is out of credit. The provider is left out for the rest of the run.
    Quota,
    /// The provider asks for a slower pace. Retried.
    RateLimited,
    /// The provider is down or overloaded. Retried.
    Unavailable,
    /// The deadline passed.
    Timeout,
    /// The model declined to answer.
    Refused,
    /// The reply was cut off at a token limit.
    Truncated,
    /// The reply is empty, or is not JSON when JSON was asked for.
    InvalidReply,
    /// The reply is JSON that does not match the schema.
    SchemaMismatch,
    /// The input is a document of another type than the schema is for.
    OtherDocument,
    /// A flag, the configuration or the schema is wrong.
    Config,
    /// The run was interrupted.
    Cancelled,
    /// The plugin broke, or reported a kind that this version does not know.
    #[serde(other)]
    PluginFailed,
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A failure: its kind, its cause in words, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Error {
    /// What went wrong.
    pub kind: ErrorKind,
    /// The cause, in lower case and without a full stop.
    pub message: String,
    /// What the user can do about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// How long the service asked its caller to wait.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_after_ms: Option<u64>,
    /// Set when trying again is known to be useless, although the kind is normally retried.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub permanent: bool,
}

impl Error {
    /// An error with no hint.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self { kind, message, hint: None, retry_after_ms: None, permanent: false }
    }

    /// Adds what the user can do about it.
    #[must_use]
    pub fn with_hint(mut self, hint: impl fmt::Display) -> Self {
        self.hint = Some(hint.to_string());
        self
    }

    /// Asks the host to wait this long before it tries again.
    #[must_use]
    pub fn with_retry_after(mut self, wait: Duration) -> Self {
        self.retry_after_ms = Some(u64::try_from(wait.as_millis()).unwrap_or(u64::MAX));
        self
    }

    /// Tells the host not to try this provider again for this input.
    #[must_use]
    pub fn permanent(mut self) -> Self {
        self.permanent = true;
        self
    }

    /// Puts `what` in front of the message.
    #[must_use]
    pub fn context(mut self, what: impl fmt::Display) -> Self {
        self.message = format!("{what}: {}", self.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
