//! The host, and putting it together.

use std::{
    num::{NonZeroU32, NonZeroUsize},
    path::PathBuf,
    sync::Arc,
    thread,
    time::Duration,
};

use medialens_plugin_api::abi::Entry;
use tokio::sync::Semaphore;

use crate::{
    call::{Call, UnderstandOptions, Understanding},
    config::Config,
    dispatch::{Environment, Providers},
    error::Result,
    fetch::{Fetcher, Input},
    job::Job,
    normalize::Normalizer,
    plugin::Registry,
    plugin_admin::Plugins,
    record::Record,
    run::Scope,
    stages::Stages,
    store::Store,
};

/// Gentle on the lowest rate limits, and enough to hide a model's latency.
const DEFAULT_JOBS: usize = 8;

const DEFAULT_FAILURE_MEMORY: Duration = Duration::from_secs(60);

/// The plugin host. Clones share their providers, which stay open until the last is dropped.
///
/// Its methods need a multi-threaded Tokio runtime. All work is done through a [`Call`];
/// [`run`](Self::run) and its like are short for making one.
#[derive(Clone)]
pub struct Medialens {
    stages: Arc<Stages>,
    /// That of every call lies within this.
    scope: Scope,
}

impl Medialens {
    /// Starts with the default configuration, no linked plugin, no worker and no cache.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Starts work that has its own cancellation, deadline, progress and trust.
    pub fn call(&self) -> Call {
        Call::new(self.stages.clone(), self.scope.child())
    }

    /// Does a job on one input. A failure is a record too.
    pub async fn run(&self, job: &Job, input: &Input) -> Record {
        self.call().run(job, input).await
    }

    /// Does a job on several inputs in one request, in their order.
    pub async fn run_together(&self, job: &Job, inputs: &[Input]) -> Record {
        self.call().run_together(job, inputs).await
    }

    /// Describes or transcribes the media that a message names: see [`Call::understand`].
    pub async fn understand(
        &self,
        message: &str,
        options: &UnderstandOptions,
    ) -> Result<Understanding> {
        self.call().understand(message, options).await
    }

    /// Ends the work of every call with `cancelled`, and all later work.
    pub fn cancel(&self) {
        self.scope.cancellation.cancel();
    }

    /// The configuration that it was built with.
    pub fn config(&self) -> &Config {
        &self.stages.providers.env.config
    }

    /// The plugins that it has found.
    pub fn plugins(&self) -> Plugins<'_> {
        Plugins::new(&self.stages.providers)
    }
}

/// Makes a [`Medialens`].
#[derive(Default)]
#[must_use]
pub struct Builder {
    config: Config,
    linked: Vec<&'static Entry>,
    worker: Option<PathBuf>,
    jobs: Option<NonZeroUsize>,
    decoders: Option<NonZeroUsize>,
    failure_memory: Option<Duration>,
    sharers: Option<NonZeroU32>,
    cache: bool,
    allows_mail_and_csv: bool,
}

impl Builder {
    /// The providers, routes and limits to use.
    pub fn config(mut self, config: Config) -> Self {
        self.config = config;
        self
    }

    /// Links a plugin in, by its crate's `ENTRY`. A file of the same id in a plugin folder wins.
    pub fn plugin(mut self, entry: &'static Entry) -> Self {
        self.linked.push(entry);
        self
    }

    /// A `medialens` program of the same version, to run risky decoders and isolated plugins in.
    /// Without one, decoders run in this process and `isolate` is an error.
    pub fn worker(mut self, program: impl Into<PathBuf>) -> Self {
        self.worker = Some(program.into());
        self
    }

    /// How many provider calls may be in flight. The default is 8.
    pub fn jobs(mut self, jobs: NonZeroUsize) -> Self {
        self.jobs = Some(jobs);
        self
    }

    /// Whether answers are kept in the user's cache folder and reused.
    pub fn cache(mut self, enabled: bool) -> Self {
        self.cache = enabled;
        self
    }

    /// How many inputs are decoded at once. The default is one for each core.
    pub fn decoders(mut self, decoders: NonZeroUsize) -> Self {
        self.decoders = Some(decoders);
        self
    }

    /// How long a provider is left out that cannot be opened, or has no valid key or no credit. The
    /// default is a minute.
    pub fn failure_memory(mut self, time: Duration) -> Self {
        self.failure_memory = Some(time);
        self
    }

    /// Keeps to an equal share of each provider's `requests_per_minute`, as one of this many hosts.
    pub fn shared_among(mut self, hosts: NonZeroU32) -> Self {
        self.sharers = Some(hosts);
        self
    }

    /// Whether the sandbox admits the text of mail and CSV files, as it does a PDF, also without
    /// `sandbox.allow_text`.
    pub fn allow_mail_and_csv(mut self, allowed: bool) -> Self {
        self.allows_mail_and_csv = allowed;
        self
    }

    /// Finds the plugins. None is loaded until a job needs it.
    pub fn build(self) -> Result<Medialens> {
        let Self { config, linked, worker, jobs, decoders, failure_memory, sharers, cache, .. } =
            self;
        let mut settings = config.settings.clone();
        settings.sandbox.allows_mail_and_csv = self.allows_mail_and_csv;
        let jobs = jobs.map_or(DEFAULT_JOBS, usize::from).min(Semaphore::MAX_PERMITS);
        let threads = decoders.or(thread::available_parallelism().ok()).map_or(1, usize::from);
        let store = cache.then(|| Store::new(settings.cache.max_bytes));
        let backend = settings.image.backend.or_from_environment()?;
        let stages = Stages {
            max_words: settings.limits.max_words.get(),
            fetcher: Fetcher::new(
                settings.fetch,
                settings.sandbox,
                settings.limits,
                config.base_dir(),
            )?,
            normalizer: Normalizer::new(threads, backend, worker.clone()),
            providers: Providers::new(Environment {
                registry: Registry::discover(config.plugin_dirs()?, linked),
                config,
                shared: Arc::default(),
                worker,
                store,
                failure_memory: failure_memory.unwrap_or(DEFAULT_FAILURE_MEMORY),
                sharers: sharers.unwrap_or(NonZeroU32::MIN),
                slots: Arc::new(Semaphore::new(jobs)),
            }),
            ocr_fallback: Default::default(),
            corrections: Default::default(),
            lessons: Default::default(),
            jobs,
        };
        Ok(Medialens { stages: Arc::new(stages), scope: Scope::default() })
    }
}
