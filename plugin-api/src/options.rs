//! An instance's options.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Error, ErrorKind, Result};

/// `[providers.NAME.options]`, already checked against the manifest's schema.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    values: Value,
    #[serde(default)]
    base_dir: String,
    /// Set by the test harness, so that a developer's variables change no test.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) ignores_environment: bool,
}

impl Options {
    /// Options whose relative paths start from `base_dir`.
    pub fn new(values: Value, base_dir: &Path) -> Self {
        let base_dir = base_dir.to_string_lossy().into_owned();
        Self { values, base_dir, ignores_environment: false }
    }

    /// An environment variable that is no secret. A blank one counts as unset.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        let value = std::env::var(name).ok().filter(|_| !self.ignores_environment)?;
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// Reads the options into a type of the plugin's own.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.values).map_err(|cause| Error::new(ErrorKind::Config, cause))
    }

    /// Resolves a path from an option: `~` is the home folder, and a relative path starts beside
    /// the configuration file.
    pub fn path(&self, path: &str) -> PathBuf {
        match (Path::new(path).strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => Path::new(&self.base_dir).join(path),
        }
    }

    /// Resolves a program from an option: a bare name is left for `PATH`, and anything else is a
    /// [`path`](Self::path).
    pub fn program(&self, program: &str) -> PathBuf {
        if program.contains(std::path::is_separator) { self.path(program) } else { program.into() }
    }
}
