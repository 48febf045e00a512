//! One model of one provider, for one task: what media must be fitted to.

use std::{fs::File, path::PathBuf, sync::Arc};

use medialens_plugin_api::{
    Limits, MediaKind, Task,
    abi::wire::{self, Subject, method},
};
use serde_json::{Map, Value, json};

use super::{provider::Provider, quick};
use crate::{
    error::{self, Error, ErrorKind, Result},
    job::Job,
    normalize::{Preparation, Target},
    run::Scope,
    text,
};

/// The limits that serve estimates, and shape no request.
const ESTIMATES: [&str; 3] = ["image_tokens", "audio_tokens_per_s", "typical_call_s"];

/// The limits that only let more through for some inputs. No earlier answer is wrong for them.
const ALLOWANCES: [&str; 3] = ["max_upload_bytes", "max_small_images", "max_small_side"];

#[derive(Clone)]
pub(crate) struct Model {
    pub provider: Arc<Provider>,
    pub task: Task,
    pub name: Option<String>,
    profile: Arc<Profile>,
    /// The profile's, with the allowances that the inputs call for.
    limits: Arc<Limits>,
}

/// What a plugin says of a model, asked once.
pub(super) struct Profile {
    limits: Arc<Limits>,
    takes_text: bool,
    identity: String,
    former_fingerprint: String,
}

impl Model {
    /// The job's model, else the configured one, else the plugin's default.
    pub async fn of(provider: Arc<Provider>, job: &Job) -> Result<Self> {
        let (task, settings) = (job.task, &provider.settings);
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
        let ask = Box::pin(Profile::ask(provider, Subject { task, model: name.cloned() }));
        let profile = provider.models.get((task, name.cloned()), ask).await?;
        let limits = profile.limits.clone();
        Ok(Self { provider: provider.clone(), task, name: name.cloned(), profile, limits })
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

    /// The limits as version 0.1.0 knew them.
    pub fn former_limits(&self) -> Limits {
        let mut limits = Limits::clone(&self.profile.limits);
        (limits.max_upload_bytes, limits.max_small_images, limits.max_small_side) =
            (None, None, None);
        limits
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

    /// Everything about this model that shapes its answers. It is the same on any machine.
    pub fn identity(&self) -> &str {
        &self.profile.identity
    }

    /// The plugin's fingerprint, as it was in the version whose answers it still gives.
    pub fn former_fingerprint(&self) -> &str {
        &self.profile.former_fingerprint
    }

    /// Asks the plugin whether a call could succeed.
    pub async fn ready(&self, scope: &Scope) -> Result<String> {
        let subject = wire::encode(&Subject { task: self.task, model: self.name.clone() })?;
        let slot = self.provider.slot(scope).await?;
        let deadline = Arc::new(self.provider.deadline(scope));
        self.provider.call(method::READY, subject, Vec::new(), &slot, &deadline).await
    }

    /// Asks the same with the network denied, so that no server is called.
    pub async fn ready_offline(&self) -> Result<String> {
        let subject = Subject { task: self.task, model: self.name.clone() };
        self.provider.query(method::READY, &subject).await
    }
}

impl Profile {
    async fn ask(provider: &Provider, subject: Subject) -> Result<Arc<Self>> {
        let mut declared: Map<String, Value> = provider.query(method::LIMITS, &subject).await?;
        declared.extend(provider.settings.limits.clone());
        let mut limits: Limits =
            serde_json::from_value(declared.into()).map_err(error::plugin_failed)?;
        if limits.max_side == 0 {
            return Err(error::plugin_failed("its limits allow no image at all"));
        }

        // The manifest has the last word on kinds.
        let manifest = &provider.manifest;
        let kinds = manifest.capability(subject.task).map_or(&[][..], |offer| &offer.kinds);
        limits.accepts.retain(|mime| kinds.contains(&kind_of(mime)));
        let takes_text = kinds.contains(&MediaKind::Text) && limits.max_text_chars != Some(0);

        let fingerprint: String = provider.query(method::FINGERPRINT, &subject).await?;
        let (version, former) = match &manifest.answers_as {
            Some(version) => {
                (json!(version), provider.query(method::FORMER_FINGERPRINT, &subject).await?)
            }
            // An author who rebuilds a plugin seldom raises its version.
            None if manifest.cacheable => {
                (json!([manifest.version, digest(provider.origin.path.clone()).await?]), None)
            }
            None => (Value::Null, None),
        };
        let mut identity = json!({
            "provider": provider.name,
            "plugin": manifest.id,
            "version": version,
            "options": provider.settings.options,
            "model": subject.model,
            "limits": shaping(&limits),
            "fingerprint": fingerprint,
        });
        identity.sort_all_objects();
        let (identity, former_fingerprint) = (identity.to_string(), former.unwrap_or(fingerprint));
        Ok(Arc::new(Self { limits: Arc::new(limits), takes_text, identity, former_fingerprint }))
    }
}

/// The limits that shape a request and are set, so that a limit added later changes no key.
fn shaping(limits: &Limits) -> Value {
    let Value::Object(mut set) = json!(limits) else { return Value::Null };
    let shapes = |name: &str| !ESTIMATES.contains(&name) && !ALLOWANCES.contains(&name);
    set.retain(|name, value| !value.is_null() && *value != false && shapes(name));
    set.into()
}

async fn digest(library: Option<PathBuf>) -> Result<Option<String>> {
    let Some(path) = library else { return Ok(None) };
    let hash = move |_| {
        let hash =
            File::open(path).and_then(|it| Ok(blake3::Hasher::new().update_reader(it)?.finalize()));
        Ok(Some(hash.map_err(error::io)?.to_string()))
    };
    quick::call("load", hash).await
}

fn kind_of(mime: &str) -> MediaKind {
    match mime.split('/').next() {
        Some("image") => MediaKind::Image,
        Some("audio") => MediaKind::Audio,
        Some("video") => MediaKind::Video,
        _ => MediaKind::Document,
    }
}

/// Checks `[providers.NAME.limits]`. `Limits` itself ignores unknown names, as the ABI requires.
pub(super) fn check_overrides(overrides: &Map<String, Value>) -> Result<(), (&str, Error)> {
    let Value::Object(known) = json!(Limits::default()) else { return Ok(()) };
    for (key, value) in overrides {
        let mistake = |message: String| (key.as_str(), error::config(message));
        if !known.contains_key(key) {
            let (key, error) = mistake(format!("unknown limit `{key}`"));
            return Err((
                key,
                error.with_hint(text::suggest(key, known.keys().map(String::as_str))),
            ));
        }
        let read = serde_json::from_value::<Limits>(json!({key: value}))
            .map_err(|cause| mistake(format!("`{key}`: {cause}")))?;
        let read = &json!(read)[key];
        // An unknown name reads as a fallback, which a plugin from the future needs and a typo does not.
        if (value.is_string() && read != value)
            || read.get("rule") != value.get("rule")
            || value == 0
        {
            return Err(mistake(format!("`{key}` cannot be {value}")));
        }
    }
    Ok(())
}
