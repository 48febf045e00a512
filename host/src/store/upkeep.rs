//! Looking at the cache, and emptying it.

use std::path::PathBuf;

use serde::Serialize;

use super::database::Database;
use crate::{config::Config, error::Result};

/// The state of the user's cache of answers.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AnswerCache {
    /// Its file.
    pub path: PathBuf,
    /// How many answers it holds.
    pub answers: u64,
    /// The bytes in use, with what OCR has read and the replies that answers were made from.
    pub bytes: u64,
    /// Beyond this, what was used least recently goes.
    pub max_bytes: u64,
}

impl AnswerCache {
    /// Looks at it.
    pub fn stats(config: &Config) -> Result<Self> {
        let (answers, bytes) = Database::with(|it| Ok((it.answers()?, it.bytes()?)))?;
        Ok(Self {
            path: Database::path()?,
            answers,
            bytes,
            max_bytes: config.settings.cache.max_bytes,
        })
    }

    /// Forgets everything but downloaded models. Gives its file, and how many answers it held.
    pub fn clear() -> Result<(PathBuf, u64)> {
        Ok((Database::path()?, Database::clear()?))
    }
}
