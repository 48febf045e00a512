//! What every command needs: the console, the configuration, a host, and Ctrl-C.

use std::{
    env, fs, io,
    ops::ControlFlow,
    path::{Path, PathBuf},
    process,
    sync::Arc,
    thread,
    time::Duration,
};

use futures_util::FutureExt;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use medialens_plugin_api::abi;
use tokio::{
    runtime,
    signal::unix::{SignalKind, signal},
    sync::watch,
};

use super::{
    Exit,
    args::{Asking, Global, Sources},
    console::Console,
};
use crate::{
    Builder, Config, Job, Medialens,
    batch::{self, Entry, Filter, Inputs},
    error::{self, Error, ErrorKind, Result},
};

/// How long after Ctrl-C the process ends at the latest. Overdue calls are given up before that.
const WIND_DOWN: Duration = Duration::from_secs(5);

pub(super) struct Session {
    pub console: Console,
    pub json: bool,
    config: Option<PathBuf>,
    linked: Vec<&'static abi::Entry>,
    interrupted: watch::Sender<bool>,
}

impl Session {
    pub fn start(global: Global, linked: &[&'static abi::Entry]) -> Self {
        let console = Console::install(global.verbose, global.quiet);
        Self {
            console,
            json: global.json,
            config: global.config,
            linked: linked.into(),
            interrupted: watch::Sender::new(false),
        }
    }

    pub fn config(&self) -> Result<Config> {
        let config = self.config.as_ref().map_or_else(Config::load, Config::from_file)?;
        if config.path().is_none() && Path::new("plugins.toml").is_file() {
            tracing::info!(
                "hint: ./plugins.toml is not read by itself; to use it, pass --config plugins.toml"
            );
        }
        Ok(config)
    }

    pub fn builder(&self) -> Result<Builder> {
        self.console.reserve_stdout();
        let mut builder =
            self.linked.iter().fold(Medialens::builder(), |builder, entry| builder.plugin(entry));
        builder.progress = Some(self.console.progress.clone());
        Ok(builder.config(self.config()?).worker(env::current_exe().map_err(error::io)?))
    }

    /// A host that Ctrl-C cancels, once the job and the configuration have been found sound.
    pub fn host(&self, builder: Builder, job: &Job) -> Result<Medialens> {
        job.check()?;
        let host = builder.build()?;
        for (path, cause) in &host.0.providers.registry.rejected {
            tracing::warn!("{}: {cause}", path.display());
        }
        self.cancel_on_interrupt(&host).map_err(error::io)?;
        host.0.providers.check(job)?;
        Ok(host)
    }

    /// The builder for a command that calls providers.
    pub fn asking_builder(&self, asking: &Asking) -> Result<Builder> {
        let builder = self.builder()?.cache(!asking.no_cache);
        Ok(asking.jobs.into_iter().fold(builder, Builder::jobs))
    }

    /// Waits for Ctrl-C.
    pub async fn interrupted(&self) {
        let _ = self.interrupted.subscribe().wait_for(|interrupted| *interrupted).await;
    }

    /// Fails with `cancelled` after Ctrl-C.
    pub fn check_not_interrupted(&self) -> Result<()> {
        if *self.interrupted.borrow() {
            Err(Error::new(ErrorKind::Cancelled, "interrupted"))
        } else {
            Ok(())
        }
    }

    /// `output` is what the command writes, which is never one of its inputs.
    pub fn inputs(&self, sources: &Sources, output: Option<&Path>) -> Result<Inputs> {
        if sources.named().filter(|name| *name == "-").count() > 1 {
            return Err(error::config("stdin can be read only once, but - is given twice"));
        }
        // With `> results.jsonl`, the shell has made that file before the folder is listed.
        let outputs = output.and_then(|path| fs::metadata(path).ok()).into_iter();
        let outputs = outputs.chain(self.console.files());
        let filter = Arc::new(Filter::new(&sources.include, &sources.exclude, outputs)?);
        Ok(Inputs { arguments: sources.inputs.clone(), list: sources.from.clone(), filter })
    }

    /// Works through the inputs, under a progress bar. Finding none is bad usage.
    pub async fn each<T, F>(
        &self,
        host: &Medialens,
        inputs: &Inputs,
        work: impl Fn(Medialens, Entry) -> F,
        mut sink: impl FnMut(T) -> Result<ControlFlow<()>>,
    ) -> Result<()>
    where
        T: Send + 'static,
        F: Future<Output = T> + Send + 'static,
    {
        let (bar, mut seen) = (self.progress_bar(inputs), 0_u64);
        let sink = |result| {
            self.check_not_interrupted()?;
            seen += 1;
            sink(result)
        };
        // Enough to have the next inputs ready when a call returns.
        let window = host.0.jobs + 2 * host.0.normalizer.threads;
        // Counted when it is done, and not when its turn in the output comes.
        let work = |entry| {
            let bar = bar.clone();
            work(host.clone(), entry).inspect(move |_| bar.inc(1))
        };
        let outcome =
            batch::run(inputs.entries()?, window, work, sink, || host.cancel(), self.interrupted())
                .await;
        bar.finish_and_clear();
        outcome.and(self.check_not_interrupted())?;
        if seen == 0 { Err(no_inputs()) } else { Ok(()) }
    }

    fn progress_bar(&self, inputs: &Inputs) -> ProgressBar {
        if inputs.is_single() || self.console.progress.is_hidden() {
            return ProgressBar::hidden();
        }
        let style = |template| {
            ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar())
        };
        let bar = ProgressBar::no_length().with_style(style("{spinner} {pos} done, {per_sec:1}"));
        let bar = self.console.progress.add(bar.with_finish(ProgressFinish::AndClear));
        bar.enable_steady_tick(Duration::from_millis(200));
        if let Some(Ok(entries)) = inputs.can_be_counted().then(|| inputs.entries()) {
            let (bar, style) =
                (bar.clone(), style("{bar:30} {pos}/{len}, {per_sec:1}, {eta} left"));
            thread::spawn(move || {
                bar.set_length(entries.count() as u64);
                bar.set_style(style);
            });
        }
        bar
    }

    /// The first signal winds the work down. A second one ends the process, and so does work that
    /// will not stop. This has a thread of its own, because a plugin can block all the others.
    fn cancel_on_interrupt(&self, host: &Medialens) -> io::Result<()> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let (mut interrupt, mut terminate) = {
            let _inside = runtime.enter();
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
        };
        let (cancelled, interrupted) =
            (host.0.providers.cancelled.clone(), self.interrupted.clone());
        let watch = async move {
            let mut next_signal = async || {
                tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
            };
            next_signal().await;
            interrupted.send_replace(true);
            cancelled.cancellation.cancel();
            let _ = tokio::time::timeout(WIND_DOWN, next_signal()).await;
            process::exit(Exit::Interrupted as i32)
        };
        thread::Builder::new().spawn(move || runtime.block_on(watch)).map(drop)
    }
}

pub(super) fn no_inputs() -> Error {
    error::config("there is no input: nothing was found, or everything was left out").with_hint(
        "hidden files, the output itself and what --include or --exclude rule out are skipped",
    )
}
