//! What every command needs: the console, the configuration, a host, and Ctrl-C.

use std::{
    env, fs,
    num::NonZeroU32,
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use medialens::{
    Batch, Builder, Call, Config, Error, ErrorKind, Input, Inputs, Job, Medialens, ServerSettings,
    service::Service,
};
use medialens_plugin_api::abi::Entry;
use tokio_util::sync::CancellationToken;

use crate::{
    args::{Asking, Calls, Global, Sources},
    console::Console,
    exit::{self, Result},
    forecast::Forecast,
    progress::{self, StepBars},
    signals,
};

pub struct Session {
    pub console: Console,
    pub json: bool,
    config: Option<PathBuf>,
    linked: &'static [&'static Entry],
    /// What a signal cancels.
    host: Arc<Mutex<Option<Medialens>>>,
    interrupted: CancellationToken,
}

impl Session {
    pub fn start(global: Global, linked: &'static [&'static Entry]) -> Self {
        let Global { config, json, verbose, quiet } = global;
        let (console, interrupted) = (Console::install(verbose, quiet), CancellationToken::new());
        Self { console, json, config, linked, host: Arc::default(), interrupted }
    }

    /// Closes the providers.
    pub fn close(&self) {
        let host = self.host.lock().unwrap_or_else(PoisonError::into_inner).take();
        drop(host);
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
        self.builder_with(self.config()?)
    }

    pub fn builder_with(&self, config: Config) -> Result<Builder> {
        self.console.reserve_stdout();
        let builder = self.linked.iter().fold(Medialens::builder(), |it, entry| it.plugin(entry));
        Ok(builder.config(config).worker(env::current_exe().map_err(exit::io)?))
    }

    /// The builder for a command that calls providers.
    pub fn asking_builder(&self, asking: &Asking) -> Result<Builder> {
        let config = asking.address.apply(self.config()?, asking.provider.as_deref());
        self.calling_builder(config, &asking.calls)
    }

    pub fn calling_builder(&self, config: Config, calls: &Calls) -> Result<Builder> {
        let builder = self.builder_with(config)?.cache(!calls.no_cache);
        Ok(match calls.jobs {
            Some(jobs) => builder.jobs(jobs),
            None => builder,
        })
    }

    /// A service whose defaults are these flags. A `private` one has those settings, and is one of
    /// so many that call the same providers.
    pub async fn service(
        &self,
        asking: &Asking,
        private: Option<(ServerSettings, NonZeroU32)>,
    ) -> Result<Arc<Service>> {
        let (settings, sharers) = private.unzip();
        let builder = self.asking_builder(asking)?.shared_among(sharers.unwrap_or(NonZeroU32::MIN));
        // A stranger names paths only through MCP, whose agent is there to read such documents.
        let builder = builder.allow_mail_and_csv(settings.is_none());
        let defaults = serde_json::json!(asking).as_object().cloned().unwrap_or_default();
        Ok(Service::start(build(builder)?, defaults, settings).await?)
    }

    /// A call that Ctrl-C cancels and whose progress shows, once the job and the configuration have
    /// been found sound.
    pub async fn call(
        &self,
        builder: Builder,
        job: &Job,
        forecast: Option<Arc<Forecast>>,
    ) -> Result<Call> {
        let host = build(builder)?;
        let (screen, bars) =
            (self.console.screen.clone(), StepBars::new(self.console.screen.clone()));
        let call = host.call().on_progress(move |progress| {
            forecast.iter().for_each(|forecast| forecast.on_progress(progress));
            if !screen.is_hidden() {
                bars.show(progress);
            }
        });
        *self.host.lock().unwrap_or_else(PoisonError::into_inner) = Some(host);
        let (host, interrupted) = (self.host.clone(), self.interrupted.clone());
        let wind_down = move || {
            interrupted.cancel();
            host.lock().unwrap_or_else(PoisonError::into_inner).iter().for_each(Medialens::cancel);
        };
        signals::watch(wind_down).map_err(exit::io)?;
        call.check(job).await?;
        Ok(call)
    }

    /// Prints the record under `--json`, and else the text.
    pub fn show(&self, record: &impl serde::Serialize, text: &str) -> Result<()> {
        if self.json { self.console.print_json(record) } else { self.console.print(text) }
    }

    /// Waits for Ctrl-C.
    pub async fn interrupted(&self) {
        self.interrupted.cancelled().await;
    }

    /// Fails with `cancelled` after Ctrl-C.
    pub fn check_not_interrupted(&self) -> Result<()> {
        match self.interrupted.is_cancelled() {
            true => Err(Error::new(ErrorKind::Cancelled, "interrupted").into()),
            false => Ok(()),
        }
    }

    /// `output` is what the command writes, which is never one of its inputs.
    pub fn inputs(&self, sources: &Sources, output: Option<&Path>) -> Result<Inputs> {
        if sources.named().filter(|name| *name == "-").count() > 1 {
            return Err(exit::usage("stdin can be read only once, but - is given twice").into());
        }
        self.console.reserve_stdout();
        let inputs =
            Inputs::new(&sources.inputs).include(&sources.include)?.exclude(&sources.exclude)?;
        // With `> results.jsonl`, the shell has made that file before the folder is listed.
        let outputs = output.and_then(|path| fs::metadata(path).ok()).into_iter();
        let inputs = outputs.chain(self.console.files()).fold(inputs, |it, file| it.without(&file));
        Ok(match &sources.from {
            Some(list) => inputs.and_list(list),
            None => inputs,
        })
    }

    /// Hands each result to `sink`, under a progress bar. When that breaks or fails, the work under
    /// way is cancelled and waited for, so that replies that arrive are kept.
    pub async fn drain<T>(
        &self,
        call: &Call,
        inputs: &Inputs,
        batch: &mut Batch<T>,
        mut sink: impl FnMut(T, &Batch<T>) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let (bar, mut outcome) = (progress::batch_bar(&self.console.screen, inputs), None);
        while let Some(result) = batch.next().await {
            bar.inc(1);
            if matches!(outcome, None | Some(Ok(ControlFlow::Continue(())))) {
                outcome = Some(self.check_not_interrupted().and_then(|()| sink(result, batch)));
            }
            if !matches!(outcome, Some(Ok(ControlFlow::Continue(())))) {
                call.cancel();
            }
        }
        bar.finish_and_clear();
        self.check_not_interrupted()?;
        outcome.ok_or_else(no_inputs)?.map(drop)
    }
}

/// The host, with a warning for each plugin file that it cannot use.
fn build(builder: Builder) -> Result<Medialens> {
    let host = builder.build()?;
    for (path, cause) in host.plugins().rejected() {
        tracing::warn!("{}: {cause}", path.display());
    }
    Ok(host)
}

/// The inputs, one by one. Only the list of `--from` can fail to open.
pub fn list(inputs: &Inputs) -> medialens::Result<impl Iterator<Item = Input> + Send + use<>> {
    inputs.list().map_err(|mut cause| {
        cause.message.insert_str(0, "--from ");
        cause
    })
}

pub fn no_inputs() -> Error {
    exit::usage("there is no input: nothing was found, or everything was left out").with_hint(
        "hidden files, the output itself and what --include or --exclude rule out are skipped",
    )
}
