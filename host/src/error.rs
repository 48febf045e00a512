//! Shorthands for the error type that the host shares with its plugins.

use std::{fmt::Display, io};

pub use medialens_plugin_api::{Error, ErrorKind, Result};

pub(crate) fn config(message: impl Display) -> Error {
    Error::new(ErrorKind::Config, message)
}

pub(crate) fn corrupt(message: impl Display) -> Error {
    Error::new(ErrorKind::Corrupt, message)
}

pub(crate) fn unsupported(message: impl Display) -> Error {
    Error::new(ErrorKind::Unsupported, message)
}

pub(crate) fn too_large(message: impl Display) -> Error {
    Error::new(ErrorKind::TooLarge, message)
}

pub(crate) fn plugin_failed(message: impl Display) -> Error {
    Error::new(ErrorKind::PluginFailed, message)
}

/// The error for the host's own output that cannot be written. The caller adds which.
pub(crate) fn unwritten(cause: impl Into<io::Error>) -> Error {
    Error::new(ErrorKind::Unavailable, cause.into())
}

/// The error with a name in front, if there is one.
pub(crate) fn about(name: Option<impl Display>, error: Error) -> Error {
    match name {
        Some(name) => error.context(name),
        None => error,
    }
}

/// The error with a hint, if there is one.
pub(crate) fn hinting(hint: Option<impl Display>, mut error: Error) -> Error {
    error.hint = hint.map(|hint| hint.to_string()).or(error.hint);
    error
}

/// The error without what steers retries, once those are over.
pub(crate) fn settled(mut error: Error) -> Error {
    (error.retry_after_ms, error.permanent) = (None, false);
    error
}

/// The error for a failed read or write. The caller adds what was being read or written.
pub(crate) fn io(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
            Error::new(ErrorKind::NotFound, "no such file")
        }
        io::ErrorKind::PermissionDenied => Error::new(ErrorKind::Denied, "permission denied"),
        _ => Error::new(ErrorKind::FetchFailed, cause),
    }
}
