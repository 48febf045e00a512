//! The `medialens` program: flags in, results on stdout, everything else on stderr.
//!
//! It sees only the library's public API, as any other program would.

mod answer;
mod args;
mod cache;
mod console;
mod doctor;
mod dry_run;
mod exit;
mod forecast;
mod guard;
mod inspect;
mod mcp;
mod memory;
mod out_dir;
mod parse;
mod plugin;
mod prepare;
mod progress;
mod read;
mod report;
mod results;
mod review;
mod score;
mod search;
mod serve;
mod session;
mod signals;
mod tally;
#[cfg(test)]
mod tests;
mod text_files;
mod understand;
mod wanted;

use std::{path::PathBuf, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};
use exit::{Exit, Halt, Result};
use medialens::ErrorKind;
use medialens_plugin_api::abi::Entry;
use session::Session;

/// `cargo install` delivers only a program, so the plugins are linked into it.
static LINKED: &[&Entry] = &[
    #[cfg(feature = "anthropic")]
    &medialens_plugin_anthropic::ENTRY,
    #[cfg(feature = "codex")]
    &medialens_plugin_codex::ENTRY,
    #[cfg(feature = "command")]
    &medialens_plugin_command::ENTRY,
    #[cfg(feature = "echo")]
    &medialens_plugin_echo::ENTRY,
    #[cfg(feature = "gemini")]
    &medialens_plugin_gemini::ENTRY,
    #[cfg(feature = "local")]
    &medialens_plugin_local::ENTRY,
    #[cfg(feature = "openai")]
    &medialens_plugin_openai::ENTRY,
    #[cfg(feature = "ppocr")]
    &medialens_plugin_ppocr::ENTRY,
];

/// Turns photos, scans, PDFs, Office files, mail, voice notes and video into text or schema-valid JSON
#[derive(Parser)]
#[command(name = "medialens", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: args::Global,
}

#[derive(Subcommand)]
enum Command {
    /// Give the text of PDFs, Office files, mail, scans, photos and recordings, as Markdown
    Read(read::Read),
    /// Find the passages of documents that have the words of a query, with their pages
    Search(search::Search),
    /// Put media into words
    Describe(answer::Describe),
    /// Read data out of media, as JSON that is valid under your schema
    Extract(Box<answer::Extract>),
    /// Say how well `extract` does on inputs whose right values you know
    Score(Box<score::Score>),
    /// Write down the speech in recordings and videos
    Transcribe(answer::Transcribe),
    /// Give back a chat message with the media of its MEDIA: tokens put into words
    Understand(understand::Understand),
    /// Answer HTTP requests, and MCP at /mcp
    Serve(serve::Serve),
    /// Be an MCP server on stdin and stdout, for an agent
    Mcp(mcp::Mcp),
    /// Split a chat message into its text and the references of its MEDIA: tokens
    Parse(parse::Parse),
    /// Write exactly what a provider would be sent
    Prepare(prepare::Prepare),
    /// Show the true type, size and length of media
    Inspect(inspect::Inspect),
    /// Print the schema of a preset, to start your own from
    Preset {
        /// invoice or receipt
        name: String,
    },
    /// List, inspect, check, write and install plugins
    #[command(subcommand)]
    Plugin(plugin::Command),
    /// Say which providers are ready, without spending a token
    Doctor(doctor::Doctor),
    /// Show or clear the cache of answers
    #[command(subcommand)]
    Cache(cache::Command),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages into a folder
    #[command(hide = true)]
    Man { folder: PathBuf },
}

fn main() -> ExitCode {
    if let Some(exit) = medialens::serve_as_worker(LINKED) {
        return exit;
    }
    let Cli { command, global } = Cli::parse();
    let session = Session::start(global, LINKED);
    let runtime = tokio::runtime::Runtime::new().map_err(exit::io);
    let outcome = runtime.map_err(Halt::from).and_then(|runtime| {
        runtime.spawn(memory::give_back());
        let outcome = runtime.block_on(run(command, &session));
        session.close();
        // A read of stdin, or a decoder in process, cannot be interrupted and is not waited for.
        runtime.shutdown_background();
        outcome
    });
    let exit = outcome.unwrap_or_else(|halt| match halt {
        Halt::ClosedPipe => Exit::Success,
        Halt::Failed(error) if error.kind == ErrorKind::Cancelled => Exit::Interrupted,
        Halt::Failed(error) => {
            session.console.error(&error);
            if error.kind == ErrorKind::Config { Exit::BadUsage } else { Exit::SomeFailed }
        }
    });
    ExitCode::from(exit as u8)
}

async fn run(command: Command, session: &Session) -> Result<Exit> {
    match command {
        Command::Read(read) => read.run(session).await,
        Command::Search(search) => search.run(session).await,
        Command::Describe(describe) => describe.run(session).await,
        Command::Extract(extract) => extract.run(session).await,
        Command::Score(score) => score.run(session).await,
        Command::Transcribe(transcribe) => transcribe.run(session).await,
        Command::Understand(understand) => understand.run(session).await,
        Command::Serve(serve) => serve.run(session).await,
        Command::Mcp(mcp) => mcp.run(session).await,
        Command::Parse(parse) => parse.run(session),
        Command::Prepare(prepare) => prepare.run(session).await,
        Command::Inspect(inspect) => inspect.run(session).await,
        Command::Preset { name } => {
            session.console.print(medialens::Schema::preset_text(&name)?).map(|()| Exit::Success)
        }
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
            written.map_err(|cause| exit::io(cause).context(folder.display()))?;
            Ok(Exit::Success)
        }
    }
}
