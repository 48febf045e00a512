//! One configured instance of a plugin, and calls into it that the host can abandon.

use std::{num::NonZeroU32, sync::Arc, time::Duration};

use bytes::Bytes;
use medialens_plugin_api::{
    Manifest, Options, Task,
    abi::{
        Plugin,
        wire::{self, Subject},
    },
};
use serde::de::DeserializeOwned;
use tokio::{
    runtime::Handle,
    sync::{Mutex, OwnedSemaphorePermit, Semaphore, oneshot},
    time::timeout,
};

use super::{
    Environment, Question,
    outage::Outage,
    pace::Pace,
    profile::{self, Profile},
    quick,
    remembered::Remembered,
};
use crate::{
    config::ProviderSettings,
    error::{self, ErrorKind, Result},
    plugin::{CallServices, Connection, Origin, SharedServices},
    run::{
        Deadline, Scope,
        worker::{Pool, Role},
    },
    schema,
    store::{Memo, Store},
};

/// How long a call that is overdue gets to notice, and to clean up.
const GRACE: Duration = Duration::from_secs(3);

/// How many models' limits are remembered. Callers can name any number.
const KNOWN_MODELS: usize = 256;

pub(crate) struct Provider {
    pub name: String,
    pub origin: Origin,
    pub manifest: Manifest,
    pub settings: ProviderSettings,
    /// `None` if its answers are not cached.
    pub(super) store: Option<Store>,
    pub(super) shared: Arc<SharedServices>,
    /// The text of the user's own.
    pub(super) language_files: Vec<String>,
    pub(super) models: Remembered<(Task, Option<String>), Arc<Profile>>,
    pub(super) pace: Pace,
    pub(super) outage: Outage,
    /// The calls that may overlap on this provider, and on all of them.
    slots: [Arc<Semaphore>; 2],
    /// The same for calls that have a document and no media.
    layout_slots: [Arc<Semaphore>; 2],
    options: Options,
    runner: Runner,
    connection: Arc<Mutex<Option<Arc<Connection>>>>,
}

/// Leave to call a provider. It is free again when its last clone is dropped.
#[derive(Clone)]
pub(crate) struct Slot {
    _permits: Arc<Vec<OwnedSemaphorePermit>>,
}

impl Slot {
    /// The provider's own comes first, so that a queue for a busy provider holds up no other.
    async fn among(all: &[Arc<Semaphore>; 2], scope: &Scope) -> Result<Self> {
        let mut permits = Vec::new();
        for slots in all.clone() {
            let permit = async { slots.acquire_owned().await.map_err(error::plugin_failed) };
            permits.push(scope.within(permit).await?);
        }
        Ok(Self { _permits: Arc::new(permits) })
    }
}

#[derive(Clone)]
enum Runner {
    InProcess(Plugin),
    Isolated(Arc<Pool>),
}

impl Provider {
    pub(super) async fn open(
        name: &str,
        origin: &Origin,
        settings: ProviderSettings,
        all: &Environment,
    ) -> Result<Self> {
        let locate = |keys: &[&str], error| match all.config.settings.providers.contains_key(name) {
            true => all.config.locate(&[&["providers", name], keys].concat(), error),
            false => error,
        };
        let loaded = match (settings.isolate, &all.worker) {
            (false, _) => {
                let loaded = all.load(origin).await;
                loaded.map(|(plugin, manifest)| (Runner::InProcess(plugin), manifest))
            }
            (true, Some(program)) => {
                let pool = Pool::new(program.clone(), Role::Plugin, settings.max_memory_bytes);
                let pool = Arc::new(pool);
                let manifest = Environment::manifest_from(pool.clone(), origin).await;
                manifest.map(|manifest| (Runner::Isolated(pool), manifest))
            }
            (true, None) => {
                let error = error::config("`isolate` needs a worker program");
                return Err(locate(&["isolate"], error));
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
        profile::check_overrides(&settings.limits)
            .map_err(|(key, error)| locate(&["limits", key], error))?;

        let slots_for = |declared: u32| {
            let most = settings.max_concurrency.map_or(u32::MAX, NonZeroU32::get);
            [Arc::new(Semaphore::new(declared.clamp(1, most) as usize)), all.slots.clone()]
        };
        let slots = slots_for(manifest.max_concurrency);
        let layout_slots = manifest.max_layout_concurrency.map_or(slots.clone(), slots_for);
        let provider = Self {
            name: name.into(),
            origin: origin.clone(),
            store: all.store.clone().filter(|_| manifest.cacheable),
            manifest,
            shared: all.shared.clone(),
            language_files: all.config.language_files.clone(),
            models: Remembered::new(KNOWN_MODELS, all.failure_memory),
            pace: Pace::new(settings.requests_per_minute, all.sharers),
            outage: Outage::lasting(all.failure_memory),
            slots,
            layout_slots,
            options: Options::new(options, all.config.base_dir()),
            runner,
            connection: Arc::default(),
            settings,
        };
        match provider.connection().await {
            Ok(_) => Ok(provider),
            Err(cause) if cause.kind == ErrorKind::Config => {
                Err(locate(&["options"], cause.context(format!("provider `{name}`"))))
            }
            Err(cause) => Err(cause),
        }
    }

    /// Waits for leave to call.
    pub(crate) async fn slot(&self, scope: &Scope) -> Result<Slot> {
        Slot::among(&self.slots, scope).await
    }

    /// The same for a question that may need no more than its document.
    pub(crate) async fn slot_for(&self, question: &Question<'_>, scope: &Scope) -> Result<Slot> {
        let is_text = question.parts.iter().all(|part| part.as_text().is_some());
        let is_layout = is_text && question.document.is_some();
        Slot::among(if is_layout { &self.layout_slots } else { &self.slots }, scope).await
    }

    /// Counts an answer from the cache as a sign that the provider takes this user's requests.
    pub(crate) fn has_answered(&self) {
        self.outage.answered();
    }

    pub(super) fn deadline(&self, scope: &Scope) -> Deadline {
        let declared = Duration::from_secs(self.manifest.timeout_s.into());
        Deadline::start(scope.step_timeout.or(self.settings.timeout).unwrap_or(declared), scope)
    }

    /// Calls a method that must start nothing.
    pub(super) async fn query<T: DeserializeOwned>(
        &self,
        method: &'static str,
        subject: &Subject,
    ) -> Result<T> {
        let (connection, json) = (self.connection().await?, wire::encode(subject)?);
        let (shared, name) = (self.shared.clone(), self.name.clone());
        let ask = move |deadline| {
            connection.call(method, &json, &[], &CallServices::new(shared, &name, deadline, None))
        };
        wire::decode(&quick::call(method, ask).await?)
    }

    /// Calls a method on a thread that owns all it needs, and so can be left behind.
    pub(super) async fn call<T: DeserializeOwned>(
        &self,
        method: &'static str,
        json: String,
        media: Vec<Bytes>,
        memo: Option<Arc<Memo>>,
        slot: &Slot,
        deadline: &Arc<Deadline>,
    ) -> Result<T> {
        let connection = deadline.within(self.connection()).await?;
        let (shared, runtime) = (self.shared.clone(), Some(Handle::current()));
        let mut services = CallServices::new(shared, &self.name, deadline.clone(), runtime);
        services.memo = memo;
        let (sender, mut returned) = oneshot::channel();
        quick::spawn(&self.origin.id, move || {
            let media: Vec<&[u8]> = media.iter().map(AsRef::as_ref).collect();
            let result = connection.call(method, &json, &media, &services);
            let was_forbidden = services.was_forbidden();
            // Whoever takes the answer may exit at once, and must be the one to close the provider.
            drop((connection, services));
            drop(sender.send((result, was_forbidden)));
        })?;

        let overdue = tokio::select! {
            biased;
            result = &mut returned => {
                let (result, was_forbidden) = result.map_err(error::plugin_failed)?;
                let json = result.map_err(|error| self.outage.failed(error, was_forbidden))?;
                self.outage.answered();
                return wire::decode(&json);
            }
            overdue = deadline.expired() => overdue,
        };
        let is_callers_choice = deadline.scope().check().is_err();
        let Ok(result) = timeout(GRACE, &mut returned).await else {
            let (name, instance) = (self.name.clone(), Arc::downgrade(&self.connection));
            let abandon = async move {
                tracing::warn!("{name}: abandoning a call that ignores its deadline");
                // That instance is still busy, so later calls get a fresh one.
                if let Some(instance) = instance.upgrade() {
                    instance.lock().await.take();
                }
            };
            if !is_callers_choice {
                abandon.await;
                return Err(overdue);
            }
            // The caller may go, but the plugin is still at work, and keeps its slot meanwhile.
            let (slot, deadline) = (slot.clone(), deadline.clone());
            tokio::spawn(async move {
                tokio::select! { _ = returned => {}, _ = deadline.spent() => abandon.await }
                drop(slot);
            });
            return Err(overdue);
        };
        match result {
            // An answer that arrives as the caller gives up has been paid for.
            Ok((Ok(json), _)) if is_callers_choice => wire::decode(&json),
            _ => Err(overdue),
        }
    }

    /// Has later calls go to a new instance.
    pub(super) async fn reopen(&self) {
        let old = self.connection.lock().await.take();
        // Closing may take a while.
        drop(quick::spawn("plugin", move || drop(old)));
    }

    async fn connection(&self) -> Result<Arc<Connection>> {
        let mut current = self.connection.lock().await;
        if let Some(connection) = &*current {
            return Ok(connection.clone());
        }
        let (runner, origin, options) =
            (self.runner.clone(), self.origin.clone(), self.options.clone());
        let open = move |deadline: Arc<Deadline>| match runner {
            Runner::InProcess(plugin) => plugin.open(&options).map(Connection::InProcess),
            Runner::Isolated(pool) => Connection::isolated(pool, origin, options, &deadline),
        };
        Ok(current.insert(Arc::new(quick::call("open", open).await?)).clone())
    }
}

impl Drop for Provider {
    /// Closing is waited for even after Ctrl-C, but not for ever.
    fn drop(&mut self) {
        if let Err(cause) = quick::close(std::mem::take(&mut self.connection)) {
            tracing::warn!("{}: {cause}", self.name);
        }
    }
}
