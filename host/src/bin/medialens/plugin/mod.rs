//! `plugin`.

mod check;
mod list;
mod new;

use clap::Subcommand;

use crate::{
    exit::{Exit, Result},
    session::Session,
};

#[derive(Subcommand)]
pub enum Command {
    /// Show the folders searched, the plugins found, and why a file failed
    #[command(after_help = examples!["medialens plugin list"])]
    List,
    /// Show a plugin's tasks, limits and options
    #[command(after_help = examples!["medialens plugin inspect openai"])]
    Inspect {
        /// A plugin's id, a provider's name or a library file
        #[arg(value_name = "ID|FILE")]
        plugin: String,
    },
    /// Test a library against the plugin contract. Without --live it reaches no service
    #[command(after_help = examples!["medialens plugin check libmedialens_plugin_acme.so"])]
    Check(check::CheckArgs),
    /// Write a crate that holds a working plugin and its test
    #[command(after_help = examples!["medialens plugin new acme"])]
    New(new::New),
    /// Check a library, and put it into your plugin folder
    #[command(after_help = examples!["medialens plugin install libmedialens_plugin_acme.so"])]
    Install(check::CheckArgs),
}

impl Command {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        match self {
            Self::List => list::list(session).await,
            Self::Inspect { plugin } => list::inspect(&plugin, session).await,
            Self::Check(args) => args.check(session).await,
            Self::New(new) => new.run(session),
            Self::Install(args) => args.install(session).await,
        }
    }
}
