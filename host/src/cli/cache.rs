//! `cache stats` and `cache clear`.

use clap::Subcommand;
use serde_json::json;

use super::{Exit, Session};
use crate::{
    cache::Store,
    error::{Error, ErrorKind, Result},
    text,
};

#[derive(Subcommand)]
pub(super) enum Command {
    /// Show where the cache is and how much it holds
    Stats,
    /// Forget every answer. Downloaded models stay
    Clear,
}

impl Command {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let max_bytes = session.config()?.settings.cache.max_bytes;
        let (store, path) = (Store::open()?, Store::path()?.display().to_string());
        let failed = |cause| Error::new(ErrorKind::Unavailable, format!("{path}: {cause}"));
        let (answers, bytes) = (store.answers().map_err(failed)?, store.bytes().map_err(failed)?);
        let count = text::count(answers as usize, "answer");
        let (record, line) = match self {
            Self::Stats => (
                json!({"path": path, "answers": answers, "bytes": bytes, "max_bytes": max_bytes}),
                format!("{path}: {count}, {} of {}", text::size(bytes), text::size(max_bytes)),
            ),
            Self::Clear => {
                store.clear().map_err(failed)?;
                (json!({"path": path, "removed": answers}), format!("{path}: removed {count}"))
            }
        };
        if session.json {
            session.console.print_json(&record)
        } else {
            session.console.print(&line)
        }?;
        Ok(Exit::Success)
    }
}
