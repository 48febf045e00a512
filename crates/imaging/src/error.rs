//! Shorthands for errors.

use std::fmt::Display;

use medialens_plugin_api::{Error, ErrorKind};

pub fn corrupt(cause: impl Display) -> Error {
    Error::new(ErrorKind::Corrupt, format!("the image is damaged: {}", cause.to_string().trim()))
}

pub fn cut_short() -> Error {
    Error::new(ErrorKind::Corrupt, "the image is truncated: the file ends before the picture does")
}

pub fn unsupported(message: impl Display) -> Error {
    Error::new(ErrorKind::Unsupported, message)
}

pub fn too_large(message: impl Display) -> Error {
    Error::new(ErrorKind::TooLarge, message)
}
