//! What HTTP and MCP have in common: the fields of a request, and one warm host that answers it.

mod form;
mod metrics;
mod order;
mod task;

use std::{num::NonZeroU32, sync::Arc};

pub use form::{Field, Form, Kind};
use medialens::{Call, Error, ErrorKind, Job, Medialens, Result, ServerSettings, text};
pub use metrics::Metrics;
pub use order::{Answer, Order};
use serde_json::{Map, Value};
pub use task::Task;
use tokio::{sync::Semaphore, task::spawn_blocking};

use crate::{
    args::Asking,
    exit,
    session::{self, Session},
};

/// The most text in one request: its JSON, or all its fields. That holds 24 MiB as a data URL.
pub const MAX_TEXT_BYTES: usize = 32 << 20;

pub struct Service {
    pub host: Medialens,
    pub metrics: Metrics,
    pub settings: ServerSettings,
    /// Whether only the user who started it can ask.
    pub is_private: bool,
    /// What a request gets that does not say otherwise.
    flags: Asking,
    /// One for each request that may be in work.
    seats: Arc<Semaphore>,
}

impl Service {
    /// Fails for a mistake in the flags or the configuration.
    pub async fn start(session: &Session, flags: Asking) -> exit::Result<Arc<Self>> {
        let host = session::build(session.asking_builder(&flags)?)?;
        host.call().untrusted().check(&flags.apply(Job::describe())).await?;
        let settings = host.config().server().clone();
        Ok(Arc::new(Self::new(host, flags, settings)))
    }

    /// One for the user alone, as one of `sharers` that call the same providers.
    pub async fn start_private(
        session: &Session,
        flags: Asking,
        settings: ServerSettings,
        sharers: NonZeroU32,
    ) -> exit::Result<Arc<Self>> {
        let host = session::build(session.asking_builder(&flags)?.shared_among(sharers))?;
        host.call().check(&flags.apply(Job::describe())).await?;
        Ok(Arc::new(Self { is_private: true, ..Self::new(host, flags, settings) }))
    }

    fn new(host: Medialens, flags: Asking, settings: ServerSettings) -> Self {
        let seats = Arc::new(Semaphore::new(settings.max_requests.get() as usize));
        Self { host, metrics: Metrics::default(), settings, is_private: false, flags, seats }
    }

    /// The providers that a request may name, each with the routes that it is on.
    pub fn providers(&self) -> Vec<(&str, Vec<&'static str>)> {
        let mut providers = self.host.config().providers();
        if let Some(name) = &self.flags.provider {
            providers.entry(name).or_default();
        }
        providers.into_iter().collect()
    }

    /// How many requests hold a seat.
    pub fn in_work(&self) -> usize {
        self.settings.max_requests.get() as usize - self.seats.available_permits()
    }

    /// Waits for a seat, and makes a sound job of the settings. `call` says how far the caller is
    /// trusted.
    pub async fn order(self: &Arc<Self>, call: Call, task: Task, form: Form) -> Result<Order> {
        form.check_not_both(task::AS_TEXT, task::EVIDENCE)?;
        let mut settings = form.into_values();
        let flags = self.flags_for(task, &settings)?;
        settings.insert("task".into(), task.job_name().into());

        let seat = self.seats.clone().acquire_owned().await.map_err(internal)?;
        // A large schema takes a while to compile, and keeps the seat even if its caller is gone.
        let has_schema = settings.contains_key("schema");
        let read = move || Job::from_json(settings.into()).map(|job| (job, seat));
        let (job, seat) =
            if has_schema { spawn_blocking(read).await.map_err(internal)? } else { read() }?;
        let job = flags.iter().fold(job, |job, flags| flags.apply(job));
        call.check(&job).await?;
        Ok(Order::new(self.clone(), call, task, job, seat))
    }

    /// The flags that the settings leave standing. A request for another provider gets none.
    fn flags_for(&self, task: Task, settings: &Map<String, Value>) -> Result<Option<Asking>> {
        let mut flags = self.flags.clone();
        if let Some(name) = settings.get("provider").and_then(Value::as_str)
            && flags.provider.as_deref() != Some(name)
        {
            return self.check_provider(name).map(|()| None);
        }
        flags.model.take_if(|_| settings.contains_key("model"));
        flags.timeout.take_if(|_| settings.contains_key("timeout"));
        flags.max_tokens.take_if(|_| settings.contains_key("max_tokens"));
        Ok(task.asks_a_model().then_some(flags))
    }

    /// Any plugin works by its name, so a stranger could otherwise spend a key that is lying about.
    fn check_provider(&self, name: &str) -> Result<()> {
        let names = Vec::from_iter(self.providers().into_iter().map(|(name, _)| name));
        if self.is_private || names.contains(&name) {
            return Ok(());
        }
        let name = form::excerpt(name);
        let message = format!("the provider `{name}` is on no route, and has no table");
        Err(Error::new(ErrorKind::Denied, message).with_hint(text::suggest(name, names)))
    }
}

/// The JSON Schema of a record. It allows further fields.
pub fn record_schema() -> Value {
    serde_json::from_str(include_str!("record.schema.json")).expect("the file is JSON")
}

fn internal(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unavailable, cause)
}
