//! How a command ends.

use std::{fmt::Display, io};

use medialens::{Error, ErrorKind};

pub type Result<T, E = Halt> = std::result::Result<T, E>;

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    SomeFailed = 1,
    BadUsage = 2,
    Interrupted = 130,
}

/// Why a command ended early.
pub enum Halt {
    /// The reader of stdout has what it wanted, as `head` does.
    ClosedPipe,
    Failed(Error),
}

impl Exit {
    pub fn after(failures: usize) -> Self {
        if failures == 0 { Self::Success } else { Self::SomeFailed }
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// A mistake in the flags or the arguments.
pub fn usage(message: impl Display) -> Error {
    Error::new(ErrorKind::Config, message)
}

/// A failure of the program's own reading or writing. The caller adds of what.
pub fn io(cause: impl Into<io::Error>) -> Error {
    Error::new(ErrorKind::Unavailable, cause.into())
}
