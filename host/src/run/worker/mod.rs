//! The worker process, which runs risky decoders and isolated plugins.
//!
//! A worker handles one request at a time, so a crash, a hang or runaway memory costs only that one.

mod frame;
mod pool;
mod serve;

use std::ffi::OsString;

#[cfg(feature = "audio")]
pub(crate) use pool::Worker;
pub(crate) use pool::{Pool, is_same_file};
use serde::{Deserialize, Serialize};
pub(crate) use serve::serve;

use crate::error::Result;

/// The first argument of a worker. Then come its memory limit in bytes, and its role.
const COMMAND: &str = "__worker";

/// Which requests a worker takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Decoder,
    Plugin,
}

impl Role {
    /// The role and the memory limit, if these are a worker's arguments.
    pub fn from_arguments(mut arguments: impl Iterator<Item = OsString>) -> Option<(Self, u64)> {
        arguments.next().filter(|first| first == COMMAND)?;
        let (limit, role) = (arguments.next()?.to_str()?.parse().ok()?, arguments.next()?);
        Some(([Self::Decoder, Self::Plugin].into_iter().find(|it| role == it.name())?, limit))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Decoder => "decoder",
            Self::Plugin => "plugin",
        }
    }
}

/// What a worker sends back.
#[derive(Serialize, Deserialize)]
enum Report {
    /// The plugin calls a service, and waits for a `Result<String>`.
    Service {
        name: String,
        json: String,
    },
    Done(Result<String>),
}
