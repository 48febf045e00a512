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
