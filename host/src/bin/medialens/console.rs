//! Stdout and stderr. Whatever came from a file or a model is shown, never obeyed.

use std::{
    fmt::Write as _,
    fs::{File, Metadata},
    io::{self, IsTerminal, Write},
    os::fd::AsFd,
    sync::{Arc, OnceLock},
};

use indicatif::{MultiProgress, ProgressDrawTarget};
use medialens::{Error, text};
use serde::Serialize;
use tracing::{Event, Level, Subscriber, field::Field, level_filters::LevelFilter};
use tracing_subscriber::{
    Layer,
    filter::Targets,
    layer::{Context, SubscriberExt},
    util::SubscriberInitExt,
};

use crate::exit::{self, Halt, Result};

#[derive(Clone)]
pub struct Console {
    /// Drawn only on a terminal.
    pub screen: MultiProgress,
    /// The real stdout, once it has been reserved.
    reserved: Arc<OnceLock<File>>,
}

impl Console {
    /// Also becomes the destination of the log.
    pub fn install(verbose: u8, quiet: bool) -> Self {
        let target =
            if quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        let console =
            Self { screen: MultiProgress::with_draw_target(target), reserved: Arc::default() };
        let level = match (quiet, verbose) {
            (true, _) => LevelFilter::ERROR,
            (_, 0) => LevelFilter::INFO,
            (_, 1) => LevelFilter::DEBUG,
            _ => LevelFilter::TRACE,
        };
        // Libraries log URLs and headers, so only the host's own lines are shown.
        let ours = Targets::new().with_target("medialens", level);
        tracing_subscriber::registry().with(console.clone()).with(ours).init();
        console
    }

    /// Keeps stdout for results: what a plugin prints there from now on goes to stderr.
    pub fn reserve_stdout(&self) {
        if self.reserved.get().is_none()
            && let Ok(real) = io::stdout().as_fd().try_clone_to_owned()
            && rustix::stdio::dup2_stdout(io::stderr()).is_ok()
        {
            self.reserved.get_or_init(|| real.into());
        }
    }

    /// The files that stdout and stderr are redirected to.
    pub fn files(&self) -> impl Iterator<Item = Metadata> {
        let stderr = io::stderr().as_fd().try_clone_to_owned().map(File::from).ok();
        let files = [self.reserved.get(), stderr.as_ref()].map(|file| file?.metadata().ok());
        files.into_iter().flatten().filter(Metadata::is_file)
    }

    /// Prints text for a person on stdout, and ends its line.
    pub fn print(&self, text: &str) -> Result<()> {
        self.write(&format!("{}\n", text::printable(text).trim_end_matches('\n')))
    }

    /// Prints text that may go on.
    pub fn print_more(&self, text: &str) -> Result<()> {
        self.write(&text::printable(text))
    }

    /// Prints one line of JSON on stdout.
    pub fn print_json(&self, value: &impl Serialize) -> Result<()> {
        self.write_json(serde_json::to_string(value))
    }

    pub fn print_pretty_json(&self, value: &impl Serialize) -> Result<()> {
        self.write_json(serde_json::to_string_pretty(value))
    }

    pub fn error(&self, error: &Error) {
        match &error.hint {
            Some(hint) => tracing::error!("{error}\n  hint: {hint}"),
            None => tracing::error!("{error}"),
        }
    }

    fn write_json(&self, json: serde_json::Result<String>) -> Result<()> {
        self.write(&(inert_json(&json.map_err(exit::io)?) + "\n"))
    }

    fn write(&self, text: &str) -> Result<()> {
        let reserved = self.reserved.get();
        let write = || match reserved {
            Some(mut stdout) => stdout.write_all(text.as_bytes()),
            None => io::stdout().write_all(text.as_bytes()),
        };
        let shares_the_screen =
            !self.screen.is_hidden() && reserved.is_none_or(IsTerminal::is_terminal);
        if shares_the_screen { self.screen.suspend(write) } else { write() }.map_err(|cause| {
            match cause.kind() {
                io::ErrorKind::BrokenPipe => Halt::ClosedPipe,
                _ => exit::io(cause).context("cannot write to stdout").into(),
            }
        })
    }
}

/// Escapes what JSON may hold as it is, but terminals and line readers act on.
pub fn inert_json(json: &str) -> String {
    let is_active =
        |c| matches!(c, '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        let _ = if is_active(c) {
            write!(escaped, "\\u{:04x}", u32::from(c))
        } else {
            escaped.write_char(c)
        };
    }
    escaped
}

impl<S: Subscriber> Layer<S> for Console {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut line = String::from(match *event.metadata().level() {
            Level::ERROR => "error: ",
            Level::WARN => "warning: ",
            Level::INFO => "",
            _ => "debug: ",
        });
        event.record(&mut |_: &Field, value: &dyn std::fmt::Debug| {
            line.push_str(&format!("{value:?}"))
        });
        line.push('\n');
        // With stderr gone, there is nowhere to say so.
        let _ = self.screen.suspend(|| io::stderr().write_all(text::printable(&line).as_bytes()));
    }
}
