//! The commands and their flags.

use std::{
    ffi::OsString,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{ArgAction, Args, Parser, Subcommand};

use super::{answer, cache, doctor, inspect, parse, plugin, prepare, understand};
use crate::{Job, Pages};

/// Turns photos, screenshots, PDFs, voice notes and video into text or schema-valid JSON
#[derive(Parser)]
#[command(name = "medialens", version, max_term_width = 100)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Put media into words
    Describe(answer::Describe),
    /// Read data out of media, as JSON that is valid under your schema
    Extract(answer::Extract),
    /// Write down the speech in recordings and videos
    Transcribe(answer::Transcribe),
    /// Give back a chat message with the media of its MEDIA: tokens put into words
    Understand(understand::Understand),
    /// Split a chat message into its text and the references of its MEDIA: tokens
    Parse(parse::Parse),
    /// Write exactly what a provider would be sent
    Prepare(prepare::Prepare),
    /// Show the true type, size and length of media
    Inspect(inspect::Inspect),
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

#[derive(Args)]
#[command(next_help_heading = "General")]
pub(super) struct Global {
    /// The configuration [default: $MEDIALENS_CONFIG, else ~/.config/medialens/plugins.toml]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Print JSON Lines: one record for every input, in order, failures included
    #[arg(long, global = true)]
    pub json: bool,
    /// Say more on stderr; twice for still more
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,
    /// Say only errors on stderr
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
}

/// What to read.
#[derive(Args)]
#[command(next_help_heading = "Inputs")]
pub(super) struct Sources {
    /// Files, folders, URLs, or - for stdin
    #[arg(value_name = "INPUT", required_unless_present = "from")]
    pub inputs: Vec<OsString>,
    /// Also read a path or URL from each line of this file, or of stdin for -
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// In folders, take only the files that match, such as '*.pdf'
    #[arg(long, value_name = "GLOB")]
    pub include: Vec<String>,
    /// In folders, leave out the files and folders that match
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
}

/// How to read it.
#[derive(Args)]
#[command(next_help_heading = "Inputs")]
pub(super) struct Reading {
    /// The pages to read, such as 1-3,7 or 10- or all [default: the first 50]
    #[arg(long)]
    pub pages: Option<Pages>,
    /// The password of encrypted PDFs
    #[arg(long, env = "MEDIALENS_PASSWORD", hide_env_values = true)]
    pub password: Option<String>,
    /// Shrink a very long image whole, instead of cutting it into legible tiles
    #[arg(long)]
    pub no_tiles: bool,
}

/// Whom to ask.
#[derive(Args)]
#[command(next_help_heading = "Provider")]
pub(super) struct Asking {
    /// Use this provider, in place of the configured routes. A transcript that it needs still
    /// comes from the audio route [default: local]
    #[arg(short, long, value_name = "NAME")]
    pub provider: Option<String>,
    /// Use this model, in place of the provider's
    #[arg(short, long, value_name = "NAME")]
    pub model: Option<String>,
    /// The time for one request, retries included [default: 60, or what the plugin declares]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// The most tokens that the model may write
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<u32>,
    /// How many calls may be in flight [default: 8]
    #[arg(short, long, value_name = "N", value_parser = jobs)]
    pub jobs: Option<NonZeroUsize>,
    /// Neither use nor keep cached answers
    #[arg(long)]
    pub no_cache: bool,
}

impl Sources {
    /// The arguments and the list.
    pub fn named(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().map(Path::new).chain(self.from.as_deref())
    }
}

impl Reading {
    pub fn apply(&self, mut job: Job) -> Job {
        job.preparation.pages = self.pages.clone().unwrap_or_default();
        job.preparation.password = self.password.clone().filter(|password| !password.is_empty());
        job.preparation.no_tiles = self.no_tiles;
        job
    }
}

impl Asking {
    pub fn apply(&self, mut job: Job) -> Job {
        job.provider.clone_from(&self.provider);
        job.model = self.model.as_deref().map(|model| model.trim().into());
        job.timeout = self.timeout;
        job.max_tokens = self.max_tokens;
        job
    }
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|seconds| *seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected seconds, above zero")
}

pub(super) fn jobs(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse()
        .ok()
        .filter(|jobs: &NonZeroUsize| jobs.get() <= 1024)
        .ok_or("expected a number from 1 to 1024")
}
