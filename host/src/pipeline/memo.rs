//! The cache's view of one job on one input: its keys, and its claim on them.

use std::{io::BufReader, sync::Arc};

use medialens_plugin_api::MediaKind;
use serde_json::json;
use tokio::{sync::OwnedMutexGuard, task::spawn_blocking};

use super::Medialens;
use crate::{
    Job, Record,
    cache::{Cache, Key},
    dispatch::{Candidate, Model},
    error::{self, Result},
    fetch::{Content, Media},
    ocr::Tesseract,
    run::program,
};

/// While one exists, the same job on the same content waits for it, and so is asked only once.
#[derive(Default)]
pub(super) struct Memo {
    cache: Option<Arc<Cache>>,
    /// For each provider on the route whose answers may be kept.
    keys: Vec<Keys>,
    _claim: Option<OwnedMutexGuard<()>>,
}

struct Keys {
    provider: String,
    exact: Key,
    /// Of the same answer without evidence, where looking for that changes nothing else.
    unchecked: Option<Key>,
}

impl Medialens {
    pub(super) async fn memo(
        &self,
        job: &Job,
        media: &[Media],
        route: &[Candidate],
    ) -> Result<Memo> {
        let models = route.iter().filter_map(|candidate| candidate.model.as_ref().ok());
        let models: Vec<_> = models.filter(|model| model.provider.manifest.cacheable).collect();
        let Some(cache) = self.0.cache.clone().filter(|_| !models.is_empty()) else {
            return Ok(Memo::default());
        };
        let Some(transcribers) = self.transcriber_identity(job, media) else {
            return Ok(Memo::default());
        };
        let (contents, settings) = (media.to_vec(), self.settings(job) + &transcribers);
        let question = spawn_blocking(move || digest(&contents, &settings))
            .await
            .map_err(error::plugin_failed)??;
        let keys = models.into_iter().map(|model| Keys::of(&question, job, model)).collect();
        Ok(Memo { keys, _claim: Some(cache.claim(question).await), cache: Some(cache) })
    }

    /// What shapes the answer on the host's side.
    fn settings(&self, job: &Job) -> String {
        // Spelled out, so that a new setting cannot be forgotten here or in `Keys`.
        let Job {
            task,
            prompt,
            schema,
            output,
            max_tokens,
            language,
            preparation,
            date_order,
            evidence: _,
            ocr: _,
            ocr_language: _,
            provider: _,
            model: _,
            model_is_shared: _,
            timeout: _,
        } = job;
        let schema = schema.as_ref().map(|schema| (schema.name(), schema.value()));
        let preparation = format!("{preparation:?} {:?} {date_order:?}", self.0.normalizer.backend);
        json!([
            env!("CARGO_PKG_VERSION"),
            task,
            prompt,
            schema,
            output,
            max_tokens,
            language,
            preparation
        ])
        .to_string()
    }
}

impl Keys {
    fn of(question: &Key, job: &Job, model: &Model) -> Self {
        let key = |more: &str| {
            blake3::keyed_hash(question.as_bytes(), [model.identity(), more].concat().as_bytes())
        };
        let (provider, wants_ocr) = (model.provider.name.clone(), model.limits().wants_ocr);
        if !job.evidence && !wants_ocr {
            return Self { provider, exact: key(""), unchecked: None };
        }
        let tesseract = program::find(Tesseract::PROGRAM).as_deref().map(program::stamp);
        let exact = key(&format!("{:?} {:?} {tesseract:?}", job.ocr, job.ocr_language));
        Self { provider, exact, unchecked: (!wants_ocr).then(|| key("")) }
    }
}

impl Memo {
    /// Fills in the record from the first provider that has answered before.
    pub async fn recall(&self, record: &mut Record) -> bool {
        self.recall_first(self.keys.iter().map(|keys| keys.exact).collect(), record).await
    }

    /// Fills in the record from what this provider answered when no evidence was wanted.
    pub async fn recall_unchecked(&self, provider: &str, record: &mut Record) -> bool {
        let keys = self.keys.iter().filter(|keys| keys.provider == provider);
        self.recall_first(keys.filter_map(|keys| keys.unchecked).collect(), record).await
    }

    async fn recall_first(&self, keys: Vec<Key>, record: &mut Record) -> bool {
        let Some(cache) = self.cache.clone().filter(|_| !keys.is_empty()) else { return false };
        let Ok(Some(kept)) =
            spawn_blocking(move || keys.iter().find_map(|key| cache.get(key))).await
        else {
            return false;
        };
        let Record { source, sources, page, kind, .. } = std::mem::take(record);
        *record = Record { source, sources, page, kind, cached: true, ..kept };
        true
    }

    /// Commits a successful record, without the names of its inputs.
    pub async fn keep(&self, record: &Record) {
        let keys = self.keys.iter().find(|keys| Some(&keys.provider) == record.provider.as_ref());
        let Some((cache, key)) = self.cache.clone().zip(keys.map(|keys| keys.exact)) else {
            return;
        };
        let kept = Record { source: String::new(), sources: Vec::new(), ..record.clone() };
        let _ = spawn_blocking(move || cache.put(&key, &kept)).await;
    }
}

fn digest(media: &[Media], settings: &str) -> Result<Key> {
    let mut all = blake3::Hasher::new();
    all.update(settings.as_bytes());
    // Inputs that go together are labelled with their names, which the answer may repeat.
    if let [_, _, ..] = media {
        let names = Vec::from_iter(media.iter().map(|media| &media.file_name));
        all.update(json!(names).to_string().as_bytes());
    }
    for media in media {
        let content = match &media.content {
            Content::Memory(bytes) => blake3::hash(bytes),
            file => blake3::Hasher::new()
                .update_reader(BufReader::new(file.reader()))
                .map_err(error::io)?
                .finalize(),
        };
        all.update(content.as_bytes())
            .update(media.mime.as_bytes())
            .update(outside_programs(media.kind).as_bytes());
    }
    Ok(all.finalize())
}

/// The versions of the programs that may take part in reading this kind.
fn outside_programs(kind: MediaKind) -> String {
    let names: &[&str] = match kind {
        MediaKind::Image => &["vips", "sips"],
        MediaKind::Audio | MediaKind::Video => &["ffmpeg"],
        _ => &[],
    };
    names.iter().filter_map(|name| program::find(name)).map(|path| program::stamp(&path)).collect()
}
