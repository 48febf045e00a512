//! The cache of answers, as one job on one input sees it. Resuming a run is running it again over
//! these.

mod keys;
mod migration;

use blake3::Hash;
use medialens_plugin_api::{MediaKind, Task};
use serde_json::value::RawValue;
use tokio::sync::OwnedMutexGuard;

use self::keys::Keys;
use crate::{
    dispatch::{Answer, Candidate, Model},
    error::Result,
    fetch::Media,
    stages::Context,
    store::{Key, Store},
};

/// While one exists, the same job on the same content waits for it, and so is asked only once. It
/// is empty if nothing may be kept.
pub(crate) struct CacheEntry<'a>(Option<Claimed<'a>>);

struct Claimed<'a> {
    cx: Context<'a>,
    store: &'a Store,
    contents: Vec<(&'a Media, Hash)>,
    /// Who would make a transcript, if the job may need one.
    transcribers: Vec<Model>,
    question: Hash,
    _claim: OwnedMutexGuard<()>,
}

impl<'a> CacheEntry<'a> {
    pub async fn claim(cx: Context<'a>, media: &'a [Media], route: &[Candidate]) -> Result<Self> {
        let is_cacheable = |model: &Model| model.provider.manifest.cacheable;
        let store = cx.stages.store.as_ref().filter(|_| models(route).any(is_cacheable));
        let store = store.filter(|_| media.iter().all(|one| !one.nesting.is_protected));
        let Some(store) = store else { return Ok(Self(None)) };
        let claim = async {
            let transcribers = transcribers(cx, media).await;
            if !transcribers.iter().all(is_cacheable) {
                return Ok(None);
            }
            let mut contents = Vec::new();
            for one in media {
                contents.push((one, one.digest().await?));
            }
            let identities = Vec::from_iter(transcribers.iter().map(|it| &*it.identity.text));
            let question = keys::question(cx, &contents, &identities);
            let _claim = store.claim(question).await;
            Ok(Some(Claimed { cx, store, contents, transcribers, question, _claim }))
        };
        cx.scope.within(claim).await.map(Self)
    }

    /// `shown` is what the model is given beside the input itself.
    pub fn keys(&self, model: &Model, shown: Option<&RawValue>) -> Option<Keys> {
        let claimed = self.0.as_ref().filter(|_| model.provider.manifest.cacheable)?;
        Some(Keys::of(claimed.cx.job, claimed.question, &model.identity.text, shown))
    }

    /// The answer of the first provider that has one and needs no reading to say so.
    pub async fn recall_any(&self, route: &[Candidate]) -> Option<Answer> {
        for model in models(route).filter(|model| !model.is_shown_reading()) {
            let key = self.keys(model, None).map(|keys| keys.answer);
            if let Some(answer) = self.recall(model, key).await {
                return Some(answer);
            }
            if let Some(claimed) = self.0.as_ref().filter(|_| key.is_some())
                && let Some(answer) = migration::recall(claimed, model).await
            {
                self.keep(key, &answer).await;
                return Some(served(model, answer));
            }
        }
        None
    }

    pub async fn recall(&self, model: &Model, key: Option<Hash>) -> Option<Answer> {
        let kept = self.0.as_ref()?.store.get(vec![Key::Answer(key?)]).await?;
        Some(served(model, kept))
    }

    pub async fn keep(&self, key: Option<Hash>, answer: &Answer) {
        if let Some((claimed, key)) = self.0.as_ref().zip(key).filter(|_| !answer.is_provisional) {
            claimed.store.put(Key::Answer(key), answer).await;
        }
    }
}

fn served(model: &Model, answer: Answer) -> Answer {
    model.provider.has_answered();
    Answer { is_cached: true, ..answer }
}

fn models(route: &[Candidate]) -> impl Iterator<Item = &Model> {
    route.iter().filter_map(|candidate| candidate.model.as_ref().ok())
}

async fn transcribers(cx: Context<'_>, media: &[Media]) -> Vec<Model> {
    let has_sound = |media: &Media| matches!(media.kind, MediaKind::Audio | MediaKind::Video);
    if cx.job.task() == Task::Transcribe || !media.iter().any(has_sound) {
        return Vec::new();
    }
    let route = cx.stages.providers.route(&cx.job.transcription(), &[MediaKind::Audio]).await;
    models(&route.unwrap_or_default()).cloned().collect()
}
