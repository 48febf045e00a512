//! Putting a host together.

use std::{num::NonZeroUsize, path::PathBuf, sync::Arc, thread, time::Duration};

use indicatif::{MultiProgress, ProgressDrawTarget};
use medialens_plugin_api::abi::Entry;
use tokio::sync::Semaphore;

use super::{Medialens, Stages};
use crate::{
    Config,
    cache::Cache,
    dispatch::Providers,
    error::Result,
    fetch::Fetcher,
    normalize::Normalizer,
    plugin::{Registry, SharedServices},
};

/// Gentle on the lowest rate limits, and enough to hide a model's latency.
const DEFAULT_JOBS: usize = 8;

/// How long a host that lives on leaves out a provider that has no valid key or no credit.
const OUTAGE: Duration = Duration::from_secs(60);

/// Makes a [`Medialens`].
#[derive(Default)]
#[must_use]
pub struct Builder {
    config: Config,
    linked: Vec<&'static Entry>,
    worker: Option<PathBuf>,
    jobs: Option<NonZeroUsize>,
    cache: bool,
    /// The host serves one batch, for all of which such a provider stays out.
    pub(crate) is_for_one_run: bool,
    pub(crate) decoder_threads: Option<NonZeroUsize>,
    pub(crate) progress: Option<MultiProgress>,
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

    /// Finds the plugins. None is loaded until a job needs it.
    pub fn build(self) -> Result<Medialens> {
        let Self { config, linked, worker, jobs, cache, is_for_one_run, decoder_threads, progress } =
            self;
        let outage = if is_for_one_run { Duration::MAX } else { OUTAGE };
        let settings = config.settings.clone();
        let cancelled = crate::run::Scope::default();
        let jobs = jobs.map_or(DEFAULT_JOBS, usize::from).min(Semaphore::MAX_PERMITS);
        let threads =
            decoder_threads.or(thread::available_parallelism().ok()).map_or(1, usize::from);
        let registry = Registry::discover(config.plugin_dirs()?, linked);
        let progress = progress
            .unwrap_or_else(|| MultiProgress::with_draw_target(ProgressDrawTarget::hidden()));
        Ok(Medialens(Arc::new(Stages {
            fetcher: Fetcher::new(
                settings.fetch,
                settings.sandbox,
                settings.limits,
                config.base_dir(),
            )?,
            normalizer: Normalizer::new(
                threads,
                settings.image.backend.or_from_environment()?,
                worker.clone(),
            ),
            cache: cache.then(|| Arc::new(Cache::new(settings.cache.max_bytes))),
            providers: Providers::new(
                config,
                registry,
                SharedServices::new(progress),
                worker,
                cancelled,
                outage,
            ),
            first_slow_call: Arc::default(),
            calls: Semaphore::new(jobs),
            jobs,
        })))
    }
}
