//! The command line: flags in, results on stdout, everything else on stderr.

mod answer;
mod args;
mod cache;
mod console;
mod doctor;
mod dry_run;
mod forecast;
mod inspect;
mod parse;
mod plugin;
mod prepare;
mod report;
mod results;
mod session;
mod spool;
mod tally;
mod understand;

use std::process::ExitCode;

use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use medialens_plugin_api::abi::Entry;
use session::Session;

use crate::error::{self, ErrorKind, Result};

/// How a command ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Success = 0,
    SomeFailed = 1,
    BadUsage = 2,
    Interrupted = 130,
}

impl Exit {
    fn after(failures: usize) -> Self {
        if failures == 0 { Self::Success } else { Self::SomeFailed }
    }
}

/// Runs the program, with these plugins linked in.
pub fn main(linked: &[&'static Entry]) -> ExitCode {
    if let Some(exit) = crate::serve_as_worker(linked) {
        return exit;
    }

    let Cli { command, global } = Cli::parse();
    let session = Session::start(global, linked);
    let outcome = tokio::runtime::Runtime::new().map_err(error::io).and_then(|runtime| {
        let outcome = runtime.block_on(run(command, &session));
        // A read of stdin, or a decoder in process, cannot be interrupted and is not waited for.
        runtime.shutdown_background();
        outcome
    });
    let exit = outcome.unwrap_or_else(|error| match error.kind {
        // The reader has what it wanted, as `head` does.
        _ if console::is_closed_pipe(&error) => Exit::Success,
        ErrorKind::Cancelled => Exit::Interrupted,
        kind => {
            session.console.error(&error);
            if kind == ErrorKind::Config { Exit::BadUsage } else { Exit::SomeFailed }
        }
    });
    ExitCode::from(exit as u8)
}

async fn run(command: Command, session: &Session) -> Result<Exit> {
    match command {
        Command::Describe(describe) => describe.run(session).await,
        Command::Extract(extract) => extract.run(session).await,
        Command::Transcribe(transcribe) => transcribe.run(session).await,
        Command::Understand(understand) => understand.run(session).await,
        Command::Parse(parse) => parse.run(session),
        Command::Prepare(prepare) => prepare.run(session).await,
        Command::Inspect(inspect) => inspect.run(session).await,
        Command::Plugin(command) => command.run(session).await,
        Command::Doctor(doctor) => doctor.run(session).await,
        Command::Cache(command) => command.run(session),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "medialens", &mut script);
            session.console.print(&String::from_utf8_lossy(&script)).map(|()| Exit::Success)
        }
        Command::Man { folder } => {
            let written = clap_mangen::generate_to(Cli::command(), &folder);
            written
                .map(|()| Exit::Success)
                .map_err(|cause| error::io(cause).context(folder.display()))
        }
    }
}
