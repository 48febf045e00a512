//! `plugin`.

mod list;

use clap::Subcommand;

use super::{Exit, Session};
use crate::error::Result;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Show the folders searched, the plugins found, and why a file failed
    List,
    /// Show a plugin's tasks, limits and options
    Inspect {
        /// A plugin's id, a provider's name or a library file
        #[arg(value_name = "ID|FILE")]
        plugin: String,
    },
}

impl Command {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        match self {
            Self::List => list::list(session),
            Self::Inspect { plugin } => list::inspect(&plugin, session),
        }
    }
}
