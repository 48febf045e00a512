//! `cache stats` and `cache clear`.

use clap::Subcommand;
use medialens::AnswerCache;
use medialens_text as text;
use serde_json::json;

use crate::{
    exit::{Exit, Result},
    session::Session,
};

#[derive(Subcommand)]
pub enum Command {
    /// Show where the cache is and how much it holds
    #[command(after_help = examples!["medialens cache stats"])]
    Stats,
    /// Forget every answer. Downloaded models stay
    #[command(after_help = examples!["medialens cache clear"])]
    Clear,
}

impl Command {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let config = session.config()?;
        let count = |answers: u64| text::count(answers as usize, "answer");
        match self {
            Self::Stats => {
                let stats = AnswerCache::stats(&config)?;
                let (used, cap) = (text::size(stats.bytes), text::size(stats.max_bytes));
                let (path, answers) = (stats.path.display(), count(stats.answers));
                session.show(&stats, &format!("{path}: {answers}, {used} of {cap}"))?;
            }
            Self::Clear => {
                let (path, answers) = AnswerCache::clear()?;
                let record = json!({"path": path.display().to_string(), "removed": answers});
                session
                    .show(&record, &format!("{}: removed {}", path.display(), count(answers)))?;
            }
        }
        Ok(Exit::Success)
    }
}
