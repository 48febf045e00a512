//! Lets `?` carry both the libraries' errors and the host's, whose kinds must survive.

use std::fmt::Display;

use medialens_plugin_api::{Error, ErrorKind};

pub type Outcome<T> = Result<T, Failure>;

#[derive(Debug)]
pub struct Failure(pub Error);

impl Failure {
    pub fn new(cause: impl Display) -> Self {
        Self(Error::new(ErrorKind::PluginFailed, cause))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<candle_core::Error> for Failure {
    fn from(cause: candle_core::Error) -> Self {
        Self::new(cause)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}
