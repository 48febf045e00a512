//! The error for what goes wrong inside a model.

use std::fmt::Display;

use medialens_plugin_api::{Error, ErrorKind};

pub fn failed(cause: impl Display) -> Error {
    Error::new(ErrorKind::PluginFailed, cause)
}
