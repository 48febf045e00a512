//! The flags that commands share.

use std::{
    ffi::OsString,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{ArgAction, Args, builder::ArgPredicate};
use medialens::{Config, Job, Pages};

#[derive(Args)]
#[command(next_help_heading = "General")]
pub struct Global {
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
pub struct Sources {
    /// Files, folders, archives, URLs, or - for stdin
    #[arg(value_name = "INPUT", required_unless_present = "from")]
    pub inputs: Vec<OsString>,
    /// Also read a path or URL from each line of this file, or of stdin for -
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// In folders and archives, take only the files that match, such as '*.pdf'
    #[arg(long, value_name = "GLOB")]
    pub include: Vec<String>,
    /// In folders and archives, leave out the files and folders that match
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Take each attachment of a mail or a PDF as an input of its own
    #[arg(long)]
    pub per_attachment: bool,
}

/// How to read it.
#[derive(Args)]
#[command(next_help_heading = "Inputs")]
pub struct Reading {
    /// The pages to read, such as 1-3,7 or 10- or all [default: the first 50; all for extraction by local]
    #[arg(long)]
    pub pages: Option<Pages>,
    /// The password of encrypted PDFs and zip files
    #[arg(long, env = "MEDIALENS_PASSWORD", hide_env_values = true)]
    pub password: Option<String>,
    /// Shrink a very long image whole, instead of cutting it into legible tiles
    #[arg(long)]
    pub no_tiles: bool,
}

/// Whom to ask.
#[derive(Args, Clone)]
#[command(next_help_heading = "Provider")]
pub struct Asking {
    /// Use this provider, in place of the configured routes. A transcript that it needs still
    /// comes from the audio route [default: local]
    #[arg(short, long, value_name = "NAME")]
    pub provider: Option<String>,
    #[command(flatten)]
    pub address: Address,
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

/// Where the provider is. The command that has this must have `provider` too.
#[derive(Args, Clone)]
#[command(mut_arg("provider", |it| it.default_value_if("base_url", ArgPredicate::IsPresent, "openai")))]
pub struct Address {
    /// Call the provider at this URL. Without --provider, it is a server that speaks OpenAI's API
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
}

impl Address {
    pub fn apply(&self, config: Config, provider: Option<&str>) -> Config {
        match provider.zip(self.base_url.as_deref()) {
            Some((provider, url)) => config.with_base_url(provider, url),
            None => config,
        }
    }
}

impl Sources {
    pub fn apply(&self, job: Job) -> Job {
        if self.per_attachment { job.per_attachment() } else { job }
    }

    /// The arguments and the list.
    pub fn named(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().map(Path::new).chain(self.from.as_deref())
    }
}

impl Reading {
    pub fn apply(&self, job: Job) -> Job {
        let job = job.pages(self.pages.clone().unwrap_or_default());
        let job = self.password.iter().filter(|it| !it.is_empty()).fold(job, Job::password);
        if self.no_tiles { job.no_tiles() } else { job }
    }
}

impl Asking {
    pub fn apply(&self, job: Job) -> Job {
        let job = self.model.iter().fold(self.provider.iter().fold(job, Job::provider), Job::model);
        let job = self.timeout.into_iter().fold(job, Job::timeout);
        self.max_tokens.into_iter().fold(job, Job::max_tokens)
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|seconds| *seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected seconds, above zero")
}

pub fn jobs(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse()
        .ok()
        .filter(|jobs: &NonZeroUsize| jobs.get() <= 1024)
        .ok_or("expected a number from 1 to 1024")
}
