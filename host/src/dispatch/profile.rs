//! What a plugin says of a model, and the identity under which that model's answers are cached.

use std::{fs::File, path::PathBuf, sync::Arc};

use medialens_plugin_api::{Limits, Manifest, MediaKind, Task};
use serde_json::{Map, Value, json};
use tokio::sync::Mutex;

use super::quick;
use crate::{
    error::{self, Error, Result},
    store::{FileStamp, Store},
    text,
};

/// The limits that serve estimates or spare a request, and shape none.
const ADVICE: [&str; 5] =
    ["only_quotes", "takes_excerpt", "image_tokens", "audio_tokens_per_s", "typical_call_s"];

/// The limits that only let more inputs succeed. No earlier answer is wrong for them.
const ALLOWANCES: [&str; 4] =
    ["max_upload_bytes", "max_media_bytes", "max_small_images", "max_small_side"];

pub(super) struct Profile {
    pub limits: Arc<Limits>,
    pub takes_text: bool,
    pub has_files: bool,
    pub identity: Mutex<Arc<Identity>>,
}

/// Everything about a model that shapes its answers. Its text is the same on any machine.
#[derive(Clone, Default)]
pub(crate) struct Identity {
    pub text: Arc<str>,
    /// The plugin's own, without its files.
    pub fingerprint: String,
    /// The plugin's files, each with its hash.
    pub files: Vec<(FileStamp, String)>,
    /// Whether any later edit of those will show in their stamps.
    is_settled: bool,
    rest: Value,
}

impl Profile {
    /// The declared limits under the user's own, and whether the model takes text.
    pub fn limits(
        mut declared: Map<String, Value>,
        overrides: &Map<String, Value>,
        manifest: &Manifest,
        task: Task,
    ) -> Result<(Limits, bool)> {
        declared.extend(overrides.clone());
        let mut limits: Limits =
            serde_json::from_value(declared.into()).map_err(error::plugin_failed)?;
        if limits.max_side == 0 {
            return Err(error::plugin_failed("its limits allow no image at all"));
        }
        // The manifest has the last word on kinds.
        let kinds = manifest.capability(task).map_or(&[][..], |offer| &offer.kinds);
        limits.accepts.retain(|mime| kinds.contains(&kind_of(mime)));
        let takes_text = kinds.contains(&MediaKind::Text) && limits.max_text_chars != Some(0);
        Ok((limits, takes_text))
    }
}

impl Identity {
    /// `rest` is an object of all that counts besides the limits, the fingerprint and the files.
    pub(super) fn new(mut rest: Value, limits: &Limits, fingerprint: String) -> Self {
        rest["limits"] = shaping(limits);
        let identity = Self { rest, fingerprint, ..Self::default() };
        Self { text: identity.text_with("").into(), ..identity }
    }

    /// Its text, if its files had these hashes.
    pub fn text_with(&self, hashes: &str) -> String {
        let mut all = self.rest.clone();
        all["fingerprint"] = [&self.fingerprint, hashes].concat().into();
        all.sort_all_objects();
        all.to_string()
    }

    /// Whether none of its files has changed since it was hashed.
    pub fn is_current(&self) -> bool {
        self.files.iter().all(|(stamp, _)| stamp.is_current())
    }

    /// The identity with these files as they are now, unless it is this one.
    pub(super) async fn renewed(&self, paths: &[PathBuf], store: &Store) -> Option<Self> {
        let stamps = Vec::from_iter(paths.iter().filter_map(|path| FileStamp::of(path)));
        if self.is_settled && stamps.iter().eq(self.files.iter().map(|(stamp, _)| stamp)) {
            return None;
        }
        let (is_settled, mut files) = (stamps.iter().all(FileStamp::is_settled), Vec::new());
        for stamp in stamps {
            let hash = store.hash_of(&stamp).await;
            files.push((stamp, hash));
        }
        let text = self.text_with(&String::from_iter(files.iter().map(|(_, hash)| &**hash)));
        Some(Self { text: text.into(), files, is_settled, ..self.clone() })
    }
}

/// The limits that shape a request and are set, so that a limit added later changes no key.
fn shaping(limits: &Limits) -> Value {
    let Value::Object(mut set) = json!(limits) else { return Value::Null };
    let shapes = |name: &str| !ADVICE.contains(&name) && !ALLOWANCES.contains(&name);
    set.retain(|name, value| !value.is_null() && *value != false && shapes(name));
    set.into()
}

pub(super) async fn library_hash(library: Option<PathBuf>) -> Result<Option<String>> {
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
        if !known.contains_key(key) && !ALLOWANCES.contains(&key.as_str()) {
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
