//! What all providers share, and loading their plugins.

use std::{num::NonZeroU32, path::PathBuf, sync::Arc, time::Duration};

use medialens_plugin_api::{
    Manifest,
    abi::{Plugin, wire},
};
use tokio::sync::Semaphore;

use super::quick;
use crate::{
    config::{Config, ProviderSettings},
    error::Result,
    plugin::{Origin, PluginRequest, Registry, SharedServices},
    run::worker::{Pool, Role},
    store::Store,
};

pub(crate) struct Environment {
    pub config: Config,
    pub registry: Registry,
    pub shared: Arc<SharedServices>,
    pub worker: Option<PathBuf>,
    pub store: Option<Store>,
    /// How long a provider is left out that cannot be opened, or after `auth` or `quota`.
    pub failure_memory: Duration,
    /// How many hosts share each `requests_per_minute`.
    pub sharers: NonZeroU32,
    /// The calls that may be in flight.
    pub slots: Arc<Semaphore>,
}

impl Environment {
    /// A plugin's manifest, read in a worker if there is one, so that a crash is only an error.
    pub async fn survey(&self, origin: &Origin) -> Result<Manifest> {
        match (&self.worker, &origin.path) {
            (Some(program), Some(_)) => {
                let memory = ProviderSettings::default().max_memory_bytes;
                let pool = Arc::new(Pool::new(program.clone(), Role::Plugin, memory));
                Self::manifest_from(pool, origin).await
            }
            _ => self.load(origin).await.map(|(_, manifest)| manifest),
        }
    }

    pub(super) async fn load(&self, origin: &Origin) -> Result<(Plugin, Manifest)> {
        let (origin, linked) = (origin.clone(), self.registry.linked.clone());
        quick::call("load", move |_| origin.load(&linked)).await
    }

    pub(super) async fn manifest_from(pool: Arc<Pool>, origin: &Origin) -> Result<Manifest> {
        let order = PluginRequest::Manifest(origin.clone());
        quick::call("load", move |deadline| {
            wire::decode(&pool.call(&order, &[], &deadline, None)?.0)
        })
        .await
    }
}
