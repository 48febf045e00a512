//! Listing, inspecting, checking and installing a host's plugins.

mod check;
mod install;

use std::path::{Path, PathBuf};

pub use check::{CheckOptions, Finding};
pub use install::Installed;
use medialens_plugin_api::{Limits, Manifest, Task};

use crate::{
    dispatch::{Model, Providers},
    error::{Error, Result},
    job::Job,
    plugin::{Origin, exported_id},
};

/// The plugins that a host has found. With a [worker](crate::Builder::worker), their libraries are
/// opened there, so that none can crash the caller.
#[derive(Clone, Copy)]
pub struct Plugins<'a>(&'a Providers);

/// One plugin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PluginInfo {
    /// The id that it exports.
    pub id: String,
    /// Its library, unless it is linked in.
    pub path: Option<PathBuf>,
    /// What it says of itself, or why it cannot be loaded.
    pub manifest: Result<Manifest>,
    /// From [`Plugins::inspect`], the limits of each task that it offers as it is configured.
    pub limits: Vec<(Task, Limits)>,
}

impl<'a> Plugins<'a> {
    pub(crate) fn new(providers: &'a Providers) -> Self {
        Self(providers)
    }

    /// The folders that were searched, first to last.
    pub fn folders(self) -> &'a [PathBuf] {
        &self.0.env.registry.folders
    }

    /// The files in them that should have been plugins, and why they are not.
    pub fn rejected(self) -> &'a [(PathBuf, Error)] {
        &self.0.env.registry.rejected
    }

    /// Every plugin that is in use.
    pub async fn list(self) -> Vec<PluginInfo> {
        let mut all = Vec::new();
        for origin in &self.0.env.registry.plugins {
            all.push(self.info(origin.clone()).await);
        }
        all
    }

    /// The plugin behind an id, a provider's name or a library file.
    pub async fn inspect(self, name: &str) -> Result<PluginInfo> {
        if !self.0.has(name) && (name.contains('/') || Path::new(name).is_file()) {
            let id = exported_id(name.as_ref()).map_err(|cause| cause.context(name))?;
            return Ok(self.info(Origin { id, path: Some(name.into()) }).await);
        }
        let mut info = self.info(self.0.origin(name).await?.clone()).await;
        for offer in info.manifest.iter().flat_map(|manifest| &manifest.tasks) {
            let Some(job) = Job::for_task(offer.task) else { continue };
            let model = async { Model::of(self.0.get(name).await?, &job).await }.await;
            info.limits.extend(model.map(|model| (offer.task, model.limits().clone())));
        }
        Ok(info)
    }

    async fn info(self, origin: Origin) -> PluginInfo {
        let manifest = self.0.env.survey(&origin).await;
        PluginInfo { id: origin.id, path: origin.path, manifest, limits: Vec::new() }
    }
}
