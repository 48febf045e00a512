//! The worker process, which runs risky decoders and isolated plugins.
//!
//! A worker fills one order at a time, so a crash, a hang or runaway memory costs that order alone.

mod frame;
mod pool;
mod serve;

use medialens_plugin_api::Options;
pub(crate) use pool::Pool;
use serde::{Deserialize, Serialize};
pub(crate) use serve::serve;

use crate::{
    error::Result,
    normalize,
    plugin::{
        Origin,
        conformance::{Check, Trial},
    },
};

/// The first argument of a worker. The second is its memory limit in bytes.
pub(crate) const COMMAND: &str = "__worker";

/// What the host asks of a worker.
#[derive(Serialize, Deserialize)]
pub(crate) enum Order {
    /// Load a plugin and return its manifest.
    Manifest(Origin),
    /// Open a provider, which stays open for the next order.
    Open { origin: Origin, options: Options },
    /// Call a provider, opening it first if this worker is new.
    Call { origin: Origin, options: Options, method: String, json: String },
    /// Hold a plugin to one part of its contract.
    Check(Check, Trial),
    /// Decode the media in the frame's bytes.
    Decode(Box<normalize::Decoding>),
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
