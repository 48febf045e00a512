//! The flags that commands share. One that serializes is the setting of that name.

use std::{
    ffi::OsString,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{ArgAction, Args, builder::ArgPredicate};
use medialens::{Command, Config, Job, Ocr, Pages};
use serde::Serialize;
use serde_json::json;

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
#[derive(Args, Serialize)]
#[command(next_help_heading = "Inputs")]
pub struct Sources {
    /// Files, folders, archives, URLs, or - for stdin
    #[arg(value_name = "INPUT", required_unless_present = "from")]
    #[serde(skip)]
    pub inputs: Vec<OsString>,
    /// Also read a path or URL from each line of this file, or of stdin for -
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    pub from: Option<PathBuf>,
    /// In folders and archives, take only the files that match, such as '*.pdf'
    #[arg(long, value_name = "GLOB")]
    #[serde(skip)]
    pub include: Vec<String>,
    /// In folders and archives, leave out the files and folders that match
    #[arg(long, value_name = "GLOB")]
    #[serde(skip)]
    pub exclude: Vec<String>,
    /// Take each attachment of a mail or a PDF as an input of its own
    #[arg(long)]
    pub per_attachment: bool,
}

/// How to read it.
#[derive(Args, Serialize)]
#[command(next_help_heading = "Inputs")]
pub struct InputFlags {
    /// The pages to read, such as 1-3,7 or 10- or all [default: the first 50; all for extraction by local]
    #[arg(long, value_parser = pages)]
    pub pages: Option<String>,
    /// The password of encrypted PDFs, zip and 7z files
    #[arg(long, env = "MEDIALENS_PASSWORD", hide_env_values = true)]
    pub password: Option<String>,
    /// Shrink a very long image whole, instead of cutting it into legible tiles
    #[arg(long)]
    pub no_tiles: bool,
}

#[derive(Args, Serialize)]
pub struct OcrFlags {
    /// When to read pictures with OCR
    #[arg(long, value_enum, ignore_case = true, default_value_t, value_name = "WHEN")]
    ocr: Ocr,
    /// Tesseract's names of the printed languages, such as rus+eng, for a script that ppocr lacks
    #[arg(long, value_name = "NAMES")]
    ocr_language: Option<String>,
}

/// Whom to ask.
#[derive(Args, Clone, Serialize)]
#[command(next_help_heading = "Provider")]
pub struct Asking {
    /// Use this provider, in place of the configured routes. A transcript that it needs still
    /// comes from the audio route [default: local]
    #[arg(short, long, value_name = "NAME")]
    pub provider: Option<String>,
    #[command(flatten)]
    #[serde(skip)]
    pub address: Address,
    #[command(flatten)]
    #[serde(flatten)]
    pub calls: Calls,
}

/// How to ask.
#[derive(Args, Clone, Serialize)]
#[command(next_help_heading = "Provider")]
pub struct Calls {
    /// Use this model, in place of the provider's
    #[arg(short, long, value_name = "NAME")]
    pub model: Option<String>,
    /// The time for one request, retries included [default: 60, or what the plugin declares]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<f64>,
    /// The most tokens that the model may write
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<u32>,
    /// How many calls may be in flight [default: 8]
    #[arg(short, long, value_name = "N", value_parser = jobs)]
    #[serde(skip)]
    pub jobs: Option<NonZeroUsize>,
    /// Neither use nor keep cached answers
    #[arg(long)]
    #[serde(skip)]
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
    /// The arguments and the list.
    pub fn named(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().map(Path::new).chain(self.from.as_deref())
    }
}

/// The job that a command's flags describe. They serialize as its settings.
pub fn job(command: Command, flags: &impl Serialize) -> medialens::Result<Job> {
    let mut settings = json!(flags);
    settings["task"] = json!(command);
    Job::from_json(settings)
}

pub fn pages(text: &str) -> medialens::Result<String> {
    text.parse::<Pages>().map(|_| text.into())
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.trim_end_matches('s').parse().ok();
    let is_time =
        |seconds: &f64| Duration::try_from_secs_f64(*seconds).is_ok_and(|it| !it.is_zero());
    seconds.filter(is_time).ok_or("expected seconds, above zero")
}

pub fn delimiter(typed: &str) -> Result<u8, &'static str> {
    match typed.as_bytes() {
        [mark] if mark.is_ascii_punctuation() && *mark != b'"' => Ok(*mark),
        _ if typed.eq_ignore_ascii_case("tab") || typed == "\t" || typed == r"\t" => Ok(b'\t'),
        _ => Err("expected one character such as ';' or '|', or tab"),
    }
}

pub fn jobs(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse()
        .ok()
        .filter(|jobs: &NonZeroUsize| jobs.get() <= 1024)
        .ok_or("expected a number from 1 to 1024")
}
