//! A provider that asks the Codex CLI, through `codex app-server`.
//!
//! Codex is a coding agent and a picture may carry hostile text, so most of this crate is about
//! leaving the model nothing to do but answer: see `isolation`. One `server` stays warm for a
//! whole run, and each request is one `turn` on it.

mod failure;
mod isolation;
mod models;
mod process;
mod rpc;
mod server;
mod settings;
mod turn;

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, TryLockError},
    thread,
    time::Duration,
};

use medialens_plugin_api::{
    Error, ErrorKind, Host, ImageTokens, Limits, Manifest, MediaKind, Options, Provider, Reply,
    Request, Result, SchemaDialect, Task,
};

use crate::{server::Server, settings::Settings};

medialens_plugin_api::export!("codex", Codex);

/// How often a wait looks at the deadline.
const POLL: Duration = Duration::from_millis(20);

/// The Codex provider.
pub struct Codex {
    settings: Settings,
    warm: Mutex<Option<Arc<Server>>>,
}

impl Provider for Codex {
    fn manifest() -> Manifest {
        let kinds = &[MediaKind::Image, MediaKind::Text];
        Manifest::new("codex", env!("CARGO_PKG_VERSION"))
            .answers_as("0.1.0")
            .description("OpenAI's models through the Codex CLI and its login, with no tools")
            .task(Task::Describe, kinds, None)
            .task(Task::Extract, kinds, None)
            .max_concurrency(8)
            .timeout_s(120)
            .options_schema(Settings::schema())
    }

    fn open(options: &Options) -> Result<Self> {
        Ok(Self { settings: Settings::read(options)?, warm: Mutex::default() })
    }

    fn limits(&self, _: Task, _: Option<&str>) -> Result<Limits> {
        let mut limits = Limits::default();
        // What Codex passes on to any model untouched. Its own scaling takes seconds.
        limits.max_side = 2048;
        limits.patch_side = Some(32);
        limits.max_patches = Some(2500);
        limits.whole_patches = true;
        limits.image_tokens = Some(ImageTokens::Patches { each: 1.2 });
        // Codex sets no limit, but needs ten times a request's size in memory.
        limits.base64 = true;
        limits.max_request_bytes = Some(64 << 20);
        // Codex takes 2^20 characters, the prompt among them.
        limits.max_text_chars = Some(1_000_000);
        limits.schema_dialect = SchemaDialect::OpenaiStrict;
        Ok(limits)
    }

    fn files(&self, _: Task, _: Option<&str>) -> Vec<PathBuf> {
        self.settings.files()
    }

    fn ready(&self, model: Option<&str>, host: &Host) -> Result<String> {
        let server = self.server(host)?;
        let model = server.models.choose(model)?;
        Ok(format!("Codex {}, {}, model {model}", server.version, server.account))
    }

    fn run(&self, request: &Request, host: &Host) -> Result<Reply> {
        if request.parts.is_empty() {
            let message = "the request has neither an image nor text";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let server = self.server(host)?;
        let reply = turn::run(&server, &self.settings, request, host);
        let cancelled = reply.as_ref().is_err_and(|error| error.kind == ErrorKind::Cancelled);
        if cancelled || !server.is_alive() {
            self.release(&server);
        }
        reply
    }
}

impl Codex {
    /// The warm server, started first if there is none or it has died.
    fn server(&self, host: &Host) -> Result<Arc<Server>> {
        let key = self.settings.api_key(host)?;
        let mut warm = loop {
            // Another call may be starting it, and that call's deadline is not ours.
            host.check()?;
            match self.try_warm() {
                Some(warm) => break warm,
                None => thread::sleep(POLL),
            }
        };
        let server = match warm.take().filter(|server| server.is_alive()) {
            Some(server) => server,
            None => Arc::new(Server::start(&self.settings, key.as_deref(), host)?),
        };
        Ok(Arc::clone(warm.insert(server)))
    }

    /// Stops keeping `server` warm, so that it ends with the last call that uses it.
    fn release(&self, server: &Arc<Server>) {
        if let Some(mut warm) = self.try_warm() {
            warm.take_if(|warm| Arc::ptr_eq(warm, server));
        }
    }

    fn try_warm(&self) -> Option<MutexGuard<'_, Option<Arc<Server>>>> {
        match self.warm.try_lock() {
            Ok(warm) => Some(warm),
            Err(TryLockError::Poisoned(warm)) => Some(warm.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }
}
