//! One model of one provider, for one task: what media must be fitted to.

use std::sync::{Arc, PoisonError};

use medialens_plugin_api::{
    Limits, MediaKind, Task,
    abi::wire::{Subject, method},
};
use serde_json::{Map, Value, json};

use super::Provider;
use crate::{
    Job,
    error::{self, Error, ErrorKind, Result},
    normalize::{Preparation, Target},
    run::program,
    text,
};

pub(crate) struct Model {
    pub provider: Arc<Provider>,
    pub task: Task,
    pub name: Option<String>,
    profile: Arc<Profile>,
}

/// What a plugin says of a model, asked once.
pub(super) struct Profile {
    limits: Limits,
    takes_text: bool,
    identity: String,
}

impl Model {
    /// The job's model, else the configured one, else the plugin's default.
    pub fn of(provider: &Arc<Provider>, job: &Job) -> Result<Arc<Self>> {
        let (task, settings) = (job.task, &provider.settings);
        let for_speech = settings.transcribe_model.as_ref().filter(|_| task == Task::Transcribe);
        let default =
            provider.manifest.capability(task).and_then(|offer| offer.default_model.as_ref());
        let named = |name: Option<&String>| {
            let profile = profile(provider, task, name.cloned())?;
            Ok(Arc::new(Self { provider: provider.clone(), task, name: name.cloned(), profile }))
        };
        let chosen = job.model.as_ref().filter(|_| !job.model_is_shared);
        if let Some(name) = chosen.or(for_speech) {
            return named(Some(name));
        }
        // One name cannot be right for both pictures and speech.
        let mut shared = job.model.iter().chain(&settings.model).map(|name| named(Some(name)));
        shared
            .find(|model| !matches!(model, Err(Error { kind: ErrorKind::Unsupported, .. })))
            .unwrap_or_else(|| named(default))
    }

    pub fn limits(&self) -> &Limits {
        &self.profile.limits
    }

    pub fn takes_text(&self) -> bool {
        self.profile.takes_text
    }

    pub fn target(&self, preparation: Preparation) -> Target {
        Target {
            limits: self.limits().clone(),
            takes_text: self.takes_text(),
            threads: 1,
            preparation,
        }
    }

    /// Everything about this model that shapes its answers.
    pub fn identity(&self) -> &str {
        &self.profile.identity
    }
}

/// A failure is remembered too, or a plugin that hangs here would do so for every input.
fn profile(provider: &Provider, task: Task, model: Option<String>) -> Result<Arc<Profile>> {
    let mut known = provider.models.lock().unwrap_or_else(PoisonError::into_inner);
    let ask = || ask_for_profile(provider, task, model.clone()).map(Arc::new);
    known.entry((task, model.clone())).or_insert_with(ask).clone()
}

fn ask_for_profile(provider: &Provider, task: Task, model: Option<String>) -> Result<Profile> {
    let subject = Subject { task, model: model.clone() };
    let mut declared: Map<String, Value> = provider.query(method::LIMITS, &subject)?;
    declared.extend(provider.settings.limits.clone());
    let mut limits: Limits =
        serde_json::from_value(declared.into()).map_err(error::plugin_failed)?;
    if limits.max_side == 0 {
        return Err(error::plugin_failed("its limits allow no image at all"));
    }

    // The manifest has the last word on kinds.
    let kinds = provider.manifest.capability(task).map_or(&[][..], |offer| &offer.kinds);
    limits.accepts.retain(|mime| kinds.contains(&kind_of(mime)));
    let fingerprint: String = provider.query(method::FINGERPRINT, &subject)?;
    let (manifest, library) =
        (&provider.manifest, provider.origin.path.as_deref().map(program::stamp));
    let identity = json!([
        provider.name,
        manifest.id,
        manifest.version,
        library,
        provider.settings.options,
        model,
        limits,
        fingerprint
    ]);
    let takes_text = kinds.contains(&MediaKind::Text) && limits.max_text_chars != Some(0);
    Ok(Profile { limits, takes_text, identity: identity.to_string() })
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
