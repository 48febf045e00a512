//! Stdout and stderr. Whatever came from a file or a model is shown, never obeyed.

use std::{
    fs::{File, Metadata},
    io::{self, BufWriter, IsTerminal, Write},
    os::fd::AsFd,
    sync::{Arc, OnceLock},
};

use indicatif::{MultiProgress, ProgressDrawTarget};
use medialens::Error;
use medialens_text as text;
use serde::Serialize;
use tracing::{
    Event, Level, Subscriber,
    field::{Field, Visit},
    level_filters::LevelFilter,
};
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

/// Escapes what a terminal would act on. Each piece that is written to it is whole characters.
struct InertJson<'a>(&'a mut dyn Write);

impl Write for InertJson<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let json = text::inert_json(str::from_utf8(bytes).map_err(io::Error::other)?);
        self.0.write_all(json.as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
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
        self.write_json(|to| serde_json::to_writer(to, value))
    }

    pub fn print_pretty_json(&self, value: &impl Serialize) -> Result<()> {
        self.write_json(|to| serde_json::to_writer_pretty(to, value))
    }

    pub fn error(&self, error: &Error) {
        tracing::error!(hint = error.hint, "{error}");
    }

    /// It is not made in memory first, since a record may hold the text of a million rows.
    fn write_json(
        &self,
        json: impl FnOnce(&mut dyn Write) -> serde_json::Result<()>,
    ) -> Result<()> {
        self.write_with(|stdout| {
            let mut to = BufWriter::new(InertJson(stdout));
            json(&mut to)?;
            to.write_all(b"\n").and_then(|()| to.flush())
        })
    }

    fn write(&self, text: &str) -> Result<()> {
        self.write_with(|stdout| stdout.write_all(text.as_bytes()))
    }

    fn write_with(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let reserved = self.reserved.get();
        let write = || match reserved {
            Some(mut stdout) => write(&mut stdout),
            None => write(&mut io::stdout().lock()),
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

impl<S: Subscriber> Layer<S> for Console {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut line = String::from(match *event.metadata().level() {
            Level::ERROR => "error: ",
            Level::WARN => "warning: ",
            Level::INFO => "",
            _ => "debug: ",
        });
        event.record(&mut Line(&mut line));
        line.push('\n');
        // With stderr gone, there is nowhere to say so.
        let _ = self.screen.suspend(|| io::stderr().write_all(line.as_bytes()));
    }
}

/// A message and its hint, each on one line whatever names it holds.
struct Line<'a>(&'a mut String);

impl Visit for Line<'_> {
    fn record_debug(&mut self, _: &Field, message: &dyn std::fmt::Debug) {
        self.0.push_str(&text::one_line(&format!("{message:?}")));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.push_str(&format!("\n  {field}: {}", text::one_line(value)));
    }
}
