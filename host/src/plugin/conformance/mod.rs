//! The checks of `plugin check`. Each runs in a worker of its own, so that a crash is a result.

mod calls;
mod declarations;
mod sample;
mod stub;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use medialens_plugin_api::{Manifest, Options, Task, abi::Services};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::calls::PluginUnderTest;
use super::{Origin, origin};
use crate::error::{Error, ErrorKind, Result};

/// One part of the contract.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum ConformanceCheck {
    Abi,
    Manifest,
    Options,
    Limits,
    Ready,
    Task(Task),
    UnknownFields,
    Cancellation,
    Overlap,
}

impl ConformanceCheck {
    /// The checks that all others rely on, in order.
    pub const BASIC: [Self; 3] = [Self::Abi, Self::Manifest, Self::Options];

    /// The checks of an open instance.
    pub fn of(manifest: &Manifest) -> impl Iterator<Item = Self> {
        [Self::Limits, Self::Ready]
            .into_iter()
            .chain(known_tasks(manifest).map(Self::Task))
            .chain([Self::UnknownFields, Self::Cancellation, Self::Overlap])
    }
}

impl fmt::Display for ConformanceCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Abi => "abi",
            Self::Manifest => "manifest",
            Self::Options => "options",
            Self::Limits => "limits",
            Self::Ready => "ready",
            Self::Task(task) => return task.fmt(f),
            Self::UnknownFields => "unknown-fields",
            Self::Cancellation => "cancellation",
            Self::Overlap => "overlap",
        })
    }
}

/// How a check that did not fail ended, and what it saw.
#[derive(Serialize, Deserialize)]
pub(crate) enum CheckOutcome {
    Passed(String),
    Skipped(String),
}

/// A library, and how to try it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CheckSetup {
    pub id: String,
    pub path: PathBuf,
    /// `None` if the user gave none.
    pub options: Option<Value>,
    pub model: Option<String>,
    /// Whether the plugin may reach real services.
    pub live: bool,
}

impl CheckSetup {
    pub fn origin(&self) -> Origin {
        Origin { id: self.id.clone(), path: Some(self.path.clone()) }
    }

    /// Runs the plugin's code in this process. Only a live check uses `host`.
    pub fn run(&self, check: ConformanceCheck, host: &dyn Services) -> Result<CheckOutcome> {
        let open = || PluginUnderTest::open(self, host);
        let outcome = match check {
            ConformanceCheck::Abi => origin::open_library(&self.path, &self.id)
                .map(|_| CheckOutcome::Passed("its version and layout match this host's".into())),
            ConformanceCheck::Manifest => declarations::manifest(self),
            ConformanceCheck::Options => declarations::options(self),
            ConformanceCheck::Limits => open()?.limits(),
            ConformanceCheck::Ready => open()?.ready(),
            ConformanceCheck::Task(task) => open()?.task(task),
            ConformanceCheck::UnknownFields => open()?.unknown_fields(),
            ConformanceCheck::Cancellation => open()?.cancellation(),
            ConformanceCheck::Overlap => open()?.overlap(),
        };
        match outcome {
            // Nobody can say that a plugin is broken for wanting to be configured.
            Err(Error { kind: ErrorKind::Config, message, .. }) if self.options.is_none() => {
                Ok(CheckOutcome::Skipped(format!("it needs --options or --model: {message}")))
            }
            outcome => outcome,
        }
    }

    fn options(&self) -> Value {
        self.options.clone().unwrap_or_else(|| Value::Object(Default::default()))
    }

    fn open_options(&self) -> Options {
        Options::new(self.options(), Path::new(""))
    }
}

/// A task from a later version cannot be checked by this host.
fn known_tasks(manifest: &Manifest) -> impl Iterator<Item = Task> {
    manifest.tasks.iter().map(|offer| offer.task).filter(|task| *task != Task::Unknown)
}
