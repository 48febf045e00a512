//! The `medialens` program: flags in, results on stdout, everything else on stderr.
//!
//! It sees only the library's public API, as any other program would.

/// The end of a command's help.
macro_rules! examples {
    ($($line:literal),+ $(,)?) => {
        concat!("Examples:" $(, "\n  ", $line)+)
    };
}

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
mod preset;
mod progress;
mod read;
mod report;
mod results;
mod review;
mod schema;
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
    #[command(after_help = examples!["medialens read report.pdf > report.md", "medialens read reports/ --chunks --json > chunks.jsonl"])]
    Read(read::Read),
    /// Find the passages of documents that have the words of a query, with their pages
    #[command(after_help = examples!["medialens search 'notice period' contracts/"])]
    Search(search::Search),
    /// Put media into words
    #[command(after_help = examples!["medialens describe photo.heic --prompt 'What is broken?'"])]
    Describe(answer::Describe),
    /// Read data out of media, as JSON that is valid under your schema
    #[command(after_help = examples!["medialens extract invoices/ --preset invoice --output invoices.xlsx --review", "medialens extract form.pdf --schema 'Patient name, Date of birth date'", "medialens schema forms/ > form.schema", "medialens extract forms/ --schema form.schema --output forms.csv"])]
    #[command(arg_required_else_help = true)]
    Extract(Box<answer::Extract>),
    /// Propose a schema from a few samples of one kind of document
    #[command(after_help = examples!["medialens schema first.pdf second.pdf > form.schema", "medialens schema samples/ --provider anthropic"])]
    Schema(schema::Propose),
    /// Say how well `extract` does on inputs whose right values you know
    #[command(after_help = examples!["medialens score labelled/ --preset invoice -p local -p anthropic"])]
    Score(Box<score::Score>),
    /// Write down the speech in recordings and videos
    #[command(after_help = examples!["medialens transcribe talk.mp4 --format srt > talk.srt"])]
    Transcribe(answer::Transcribe),
    /// Give back a chat message with the media of its MEDIA: tokens put into words
    #[command(after_help = examples!["medialens understand 'What is this? MEDIA:photo.jpg'"])]
    Understand(understand::Understand),
    /// Answer HTTP requests, and MCP at /mcp
    #[command(after_help = examples!["medialens serve --listen 127.0.0.1:8080"])]
    Serve(serve::Serve),
    /// Be an MCP server on stdin and stdout, for an agent
    #[command(after_help = examples!["codex mcp add medialens -- medialens mcp"])]
    Mcp(mcp::Mcp),
    /// Split a chat message into its text and the references of its MEDIA: tokens
    #[command(after_help = examples!["medialens parse 'Here it is: MEDIA:photo.jpg'"])]
    Parse(parse::Parse),
    /// Write exactly what a provider would be sent
    #[command(after_help = examples!["medialens prepare scan.pdf --provider anthropic --out-dir sent/"])]
    Prepare(prepare::Prepare),
    /// Show the true type, size and length of media
    #[command(after_help = examples!["medialens inspect downloads/"])]
    Inspect(inspect::Inspect),
    /// List the presets, or print the schema of one to start your own from
    #[command(after_help = examples!["medialens preset", "medialens preset invoice > invoice.json"])]
    Preset(preset::Preset),
    /// List, inspect, check, write and install plugins
    #[command(subcommand)]
    #[command(after_help = examples!["medialens plugin list"])]
    Plugin(plugin::Command),
    /// Say which providers are ready, without spending a token
    #[command(after_help = examples!["medialens doctor --provider ollama"])]
    Doctor(doctor::Doctor),
    /// Show or clear the cache of answers
    #[command(subcommand)]
    #[command(after_help = examples!["medialens cache stats"])]
    Cache(cache::Command),
    /// Print a completion script for a shell
    #[command(after_help = examples!["medialens completions bash > ~/.local/share/bash-completion/completions/medialens"])]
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
        Command::Schema(propose) => propose.run(session).await,
        Command::Score(score) => score.run(session).await,
        Command::Transcribe(transcribe) => transcribe.run(session).await,
        Command::Understand(understand) => understand.run(session).await,
        Command::Serve(serve) => serve.run(session).await,
        Command::Mcp(mcp) => mcp.run(session).await,
        Command::Parse(parse) => parse.run(session),
        Command::Prepare(prepare) => prepare.run(session).await,
        Command::Inspect(inspect) => inspect.run(session).await,
        Command::Preset(preset) => preset.run(session),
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
