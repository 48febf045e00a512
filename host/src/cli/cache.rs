//! `cache stats` and `cache clear`.

use clap::Subcommand;
use serde_json::json;

use super::{Exit, Session};
use crate::{cache::Store, error::Result, text};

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
        let path = Store::path()?.display().to_string();
        let count = |answers: u64| text::count(answers as usize, "answer");
        let (record, line) = match self {
            Self::Stats => {
                let (answers, bytes) = Store::with(|store| Ok((store.answers()?, store.bytes()?)))?;
                let (used, cap) = (text::size(bytes), text::size(max_bytes));
                (
                    json!({"path": path, "answers": answers, "bytes": bytes, "max_bytes": max_bytes}),
                    format!("{path}: {}, {used} of {cap}", count(answers)),
                )
            }
            Self::Clear => {
                let answers = Store::with(Store::clear)?;
                let line = format!("{path}: removed {}", count(answers));
                (json!({"path": path, "removed": answers}), line)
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
