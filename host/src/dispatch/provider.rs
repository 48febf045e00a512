//! One configured instance of a plugin, and calls into it that the host can abandon.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::Duration,
};

use bytes::Bytes;
use medialens_plugin_api::{
    Manifest, Options, Task,
    abi::{
        Plugin,
        wire::{self, Subject, method},
    },
};
use serde::de::DeserializeOwned;
use tokio::{
    runtime::Handle,
    sync::{Semaphore, oneshot},
};

use super::{Model, Providers, model, outage::Outage, pace::Pace, quick};
use crate::{
    config::ProviderSettings,
    error::{self, ErrorKind, Result},
    plugin::{CallServices, Connection, Origin, SharedServices},
    run::Deadline,
    run::worker::Pool,
    schema,
};

/// How long a call that is overdue gets to notice, and to clean up.
const GRACE: Duration = Duration::from_secs(3);

/// The models that have been asked about, by task and name.
type Models = HashMap<(Task, Option<String>), Result<Arc<model::Profile>>>;

pub(crate) struct Provider {
    pub name: String,
    pub origin: Origin,
    pub manifest: Manifest,
    pub settings: ProviderSettings,
    pub(super) shared: Arc<SharedServices>,
    pub(super) cancelled: crate::run::Scope,
    pub(super) models: Mutex<Models>,
    pub(super) slots: Semaphore,
    pub(super) pace: Pace,
    pub(super) outage: Outage,
    options: Options,
    runner: Runner,
    connection: Mutex<Option<Arc<Connection>>>,
}

#[derive(Clone)]
enum Runner {
    InProcess(Plugin),
    Isolated(Arc<Pool>),
}

impl Provider {
    pub(super) fn open(
        name: &str,
        origin: &Origin,
        settings: ProviderSettings,
        all: &Providers,
    ) -> Result<Self> {
        let locate =
            |keys: &[&str], error| all.config.locate(&[&["providers", name], keys].concat(), error);
        let loaded = match (settings.isolate, &all.worker) {
            (false, _) => origin
                .load(&all.registry.linked)
                .map(|(plugin, manifest)| (Runner::InProcess(plugin), manifest)),
            (true, Some(program)) => {
                let pool = Arc::new(Pool::new(
                    program.clone(),
                    crate::run::worker::Role::Plugin,
                    settings.max_memory_bytes,
                ));
                all.manifest_from(pool.clone(), origin)
                    .map(|manifest| (Runner::Isolated(pool), manifest))
            }
            (true, None) => {
                return Err(locate(
                    &["isolate"],
                    error::config("`isolate` needs a worker program"),
                ));
            }
        };
        let (runner, manifest) = loaded.map_err(|cause| cause.context(origin.place()))?;

        let options = serde_json::Value::Object(settings.options.clone());
        schema::check_options(&manifest.options_schema, &options).map_err(|mistake| {
            let keys: Vec<&str> =
                ["options"].into_iter().chain(mistake.path.iter().map(String::as_str)).collect();
            let mut error = error::config(&mistake.message).context(format!("provider `{name}`"));
            error.hint.clone_from(&mistake.hint);
            locate(&keys, error)
        })?;
        model::check_overrides(&settings.limits)
            .map_err(|(key, error)| locate(&["limits", key], error))?;

        let slots = settings
            .max_concurrency
            .map_or(u32::MAX, u32::from)
            .min(manifest.max_concurrency.max(1));
        let provider = Self {
            name: name.into(),
            origin: origin.clone(),
            manifest,
            shared: all.shared.clone(),
            cancelled: all.cancelled.clone(),
            models: Mutex::default(),
            slots: Semaphore::new(slots as usize),
            pace: Pace::new(settings.requests_per_minute),
            outage: Outage::lasting(all.outage),
            options: Options::new(options, all.config.base_dir()),
            runner,
            connection: Mutex::default(),
            settings,
        };
        match provider.connection() {
            Ok(_) => Ok(provider),
            Err(cause) if cause.kind == ErrorKind::Config => {
                Err(locate(&["options"], cause.context(format!("provider `{name}`"))))
            }
            Err(cause) => Err(cause),
        }
    }

    /// Asks the plugin whether a call could succeed.
    pub async fn ready(&self, model: &Model) -> Result<String> {
        let subject = wire::encode(&Subject { task: model.task, model: model.name.clone() })?;
        self.call(method::READY, subject, Vec::new(), &Arc::new(self.deadline(None))).await
    }

    pub(super) fn deadline(&self, timeout: Option<Duration>) -> Deadline {
        let declared = Duration::from_secs(self.manifest.timeout_s.into());
        Deadline::start(timeout.or(self.settings.timeout).unwrap_or(declared), &self.cancelled)
    }

    /// Calls a method that must start nothing, and blocks until it answers.
    pub(super) fn query<T: DeserializeOwned>(
        &self,
        method: &'static str,
        subject: &Subject,
    ) -> Result<T> {
        let (connection, json) = (self.connection()?, wire::encode(subject)?);
        let (shared, name) = (self.shared.clone(), self.name.clone());
        wire::decode(&quick::call(method, &self.cancelled, move |deadline| {
            connection.call(method, &json, &[], &CallServices::new(shared, &name, deadline, None))
        })?)
    }

    /// Calls a method on a thread that owns all it needs, and so can be left behind.
    pub(super) async fn call<T: DeserializeOwned>(
        &self,
        method: &'static str,
        json: String,
        media: Vec<Bytes>,
        deadline: &Arc<Deadline>,
    ) -> Result<T> {
        let connection = self.connection()?;
        let services = CallServices::new(
            self.shared.clone(),
            &self.name,
            deadline.clone(),
            Some(Handle::current()),
        );
        let (sender, mut answer) = oneshot::channel();
        let call = move || {
            let media: Vec<&[u8]> = media.iter().map(AsRef::as_ref).collect();
            let result = connection.call(method, &json, &media, &services);
            // Whoever takes the answer may exit at once, and must be the one to close the provider.
            drop((connection, services));
            drop(sender.send(result));
        };
        thread::Builder::new()
            .name(self.origin.id.clone())
            .stack_size(8 << 20)
            .spawn(call)
            .map_err(error::plugin_failed)?;

        let overdue = tokio::select! {
            biased;
            result = &mut answer => return wire::decode(&result.map_err(error::plugin_failed)??),
            overdue = deadline.expired() => overdue,
        };
        match tokio::time::timeout(GRACE, answer).await {
            // An answer that arrives as the run is interrupted has been paid for.
            Ok(Ok(Ok(json))) if overdue.kind == ErrorKind::Cancelled => return wire::decode(&json),
            Ok(_) => {}
            Err(_) => {
                tracing::warn!("{}: abandoning a call that ignores its deadline", self.name);
                // That instance is still busy, so later calls get a fresh one.
                self.connection.lock().unwrap_or_else(PoisonError::into_inner).take();
            }
        }
        Err(overdue)
    }

    fn connection(&self) -> Result<Arc<Connection>> {
        let mut current = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(connection) = &*current {
            return Ok(connection.clone());
        }
        let (runner, origin, options) =
            (self.runner.clone(), self.origin.clone(), self.options.clone());
        let connection = quick::call("open", &self.cancelled, move |deadline| match runner {
            Runner::InProcess(plugin) => plugin.open(&options).map(Connection::InProcess),
            Runner::Isolated(pool) => Connection::isolated(pool, origin, options, &deadline),
        })?;
        Ok(current.insert(Arc::new(connection)).clone())
    }
}

impl Drop for Provider {
    /// Closing is waited for even after Ctrl-C, but not for ever.
    fn drop(&mut self) {
        let connection = self.connection.get_mut().unwrap_or_else(PoisonError::into_inner).take();
        let close = move |_| {
            drop(connection);
            Ok(())
        };
        if let Err(cause) = quick::call("close", &Default::default(), close) {
            tracing::warn!("{}: {cause}", self.name);
        }
    }
}
