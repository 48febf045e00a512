//! One model of one provider, for one task: what media must be fitted to.

use std::{ffi::OsString, path::PathBuf, sync::Arc};

use medialens_plugin_api::{
    Limits, MediaKind, Task,
    abi::wire::{self, Subject, method},
};
use serde_json::{Value, json};

use super::{
    profile::{Identity, Profile, library_hash},
    provider::Provider,
};
use crate::{
    error::{Error, ErrorKind, Result},
    job::Job,
    normalize::{Preparation, Target},
    run::Scope,
};

#[derive(Clone)]
pub(crate) struct Model {
    pub provider: Arc<Provider>,
    pub task: Task,
    pub name: Option<String>,
    pub identity: Arc<Identity>,
    profile: Arc<Profile>,
    /// The profile's, with the allowances that the inputs call for.
    limits: Arc<Limits>,
}

impl Model {
    /// The job's model, else the configured one, else the plugin's default.
    pub async fn of(provider: Arc<Provider>, job: &Job) -> Result<Self> {
        let (task, settings) = (job.task(), &provider.settings);
        let for_speech = settings.transcribe_model.as_ref().filter(|_| task == Task::Transcribe);
        let chosen = job.model.as_ref().filter(|_| !job.model_is_shared);
        if let Some(name) = chosen.or(for_speech) {
            return Self::named(&provider, task, Some(name)).await;
        }
        // One name cannot be right for both pictures and speech.
        for name in job.model.iter().chain(&settings.model) {
            match Self::named(&provider, task, Some(name)).await {
                Err(Error { kind: ErrorKind::Unsupported, .. }) => {}
                model => return model,
            }
        }
        let offer = provider.manifest.capability(task);
        Self::named(&provider, task, offer.and_then(|offer| offer.default_model.as_ref())).await
    }

    async fn named(provider: &Arc<Provider>, task: Task, name: Option<&String>) -> Result<Self> {
        let (subject, name) = (Subject { task, model: name.cloned() }, name.cloned());
        let ask = Box::pin(ask_profile(provider, &subject));
        let profile = provider.models.get((task, name.clone()), ask).await?;
        let identity = Box::pin(identify(provider, &subject, &profile)).await?;
        let mut limits = profile.limits.clone();
        if let Some(bytes) = limits.max_media_bytes
            && !provider.settings.limits.contains_key("max_request_bytes")
        {
            let most = &mut Arc::make_mut(&mut limits).max_request_bytes;
            *most = Some(most.map_or(bytes, |stated| stated.min(bytes)));
        }
        Ok(Self { provider: provider.clone(), task, name, identity, profile, limits })
    }

    /// Whether the configuration or the plugin names it.
    pub(super) fn is_configured(&self) -> bool {
        let Provider { settings, manifest, .. } = &*self.provider;
        let default = manifest.capability(self.task).map_or(&None, |offer| &offer.default_model);
        [&settings.model, &settings.transcribe_model, default].contains(&&self.name)
    }

    /// The model for inputs of these kinds that go together. A limit that the user has set stands.
    #[must_use]
    pub(super) fn for_inputs(mut self, kinds: &[MediaKind]) -> Self {
        let is_set = |name| self.provider.settings.limits.contains_key(name);
        let images = kinds.iter().filter(|kind| **kind == MediaKind::Image).count();
        if let (Some(most), Some(side)) = (self.limits.max_small_images, self.limits.max_small_side)
            && images > self.limits.max_images as usize
            && !is_set("max_images")
        {
            let limits = Arc::make_mut(&mut self.limits);
            (limits.max_images, limits.max_side) = (most, side.clamp(1, limits.max_side));
        }
        if let Some(bytes) = self.limits.max_upload_bytes
            && kinds.contains(&MediaKind::Video)
            && !(is_set("max_file_bytes") || is_set("max_request_bytes"))
        {
            let limits = Arc::make_mut(&mut self.limits);
            (limits.max_file_bytes, limits.max_request_bytes) = (Some(bytes), Some(bytes));
        }
        self
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Its limits without the allowances for these inputs.
    pub fn declared_limits(&self) -> &Limits {
        &self.profile.limits
    }

    pub fn takes_text(&self) -> bool {
        self.profile.takes_text
    }

    /// Whether it is given what the host has read in the input, beside the input itself.
    pub fn is_shown_reading(&self) -> bool {
        self.task == Task::Extract && (self.limits().wants_ocr || self.limits().wants_document)
    }

    pub fn target(&self, preparation: Preparation) -> Target {
        let (limits, takes_text) = (self.limits().clone(), self.takes_text());
        Target { limits, takes_text, ..Target::general(preparation) }
    }

    /// Asks the plugin whether a call could succeed.
    pub async fn ready(&self, scope: &Scope) -> Result<String> {
        let subject = wire::encode(&Subject { task: self.task, model: self.name.clone() })?;
        let slot = self.provider.slot(scope).await?;
        let deadline = Arc::new(self.provider.deadline(scope));
        self.provider.call(method::READY, subject, Vec::new(), None, &slot, &deadline).await
    }

    /// Asks the same with the network denied, so that no server is called.
    pub async fn ready_offline(&self) -> Result<String> {
        let subject = Subject { task: self.task, model: self.name.clone() };
        self.provider.query(method::READY, &subject).await
    }
}

async fn ask_profile(provider: &Provider, subject: &Subject) -> Result<Arc<Profile>> {
    let Provider { name, manifest, settings, origin, .. } = provider;
    let declared = provider.query(method::LIMITS, subject).await?;
    let (limits, takes_text) = Profile::limits(declared, &settings.limits, manifest, subject.task)?;
    let version = match &manifest.answers_as {
        Some(version) => json!(version),
        // An author who rebuilds a plugin seldom raises its version.
        None if manifest.cacheable => {
            json!([manifest.version, library_hash(origin.path.clone()).await?])
        }
        None => Value::Null,
    };
    let rest = json!({
        "provider": name,
        "plugin": manifest.id,
        "version": version,
        "options": settings.options,
        "model": subject.model,
    });
    let identity =
        Identity::new(rest, &limits, provider.query(method::FINGERPRINT, subject).await?);
    let has_files = provider.store.is_some() && !files(provider, subject).await?.is_empty();
    let (limits, identity) = (Arc::new(limits), Arc::new(identity).into());
    Ok(Arc::new(Profile { limits, takes_text, has_files, identity }))
}

/// The identity as of now. An instance that may have loaded files which have changed is replaced.
async fn identify(
    provider: &Provider,
    subject: &Subject,
    profile: &Profile,
) -> Result<Arc<Identity>> {
    let mut known = profile.identity.lock().await;
    if let Some(store) = provider.store.as_ref().filter(|_| profile.has_files)
        && let Some(new) = known.renewed(&files(provider, subject).await?, store).await
    {
        if new.text != known.text && !known.files.is_empty() {
            provider.reopen().await;
        }
        *known = Arc::new(new);
    }
    Ok(known.clone())
}

async fn files(provider: &Provider, subject: &Subject) -> Result<Vec<PathBuf>> {
    match provider.query::<Vec<OsString>>(method::FILES, subject).await {
        Err(Error { kind: ErrorKind::Unsupported, .. }) => Ok(Vec::new()),
        names => Ok(names?.into_iter().map(PathBuf::from).collect()),
    }
}
