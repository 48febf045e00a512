//! The cache of answers, as one job on one input sees it. Resuming a run is running it again over
//! these.

mod keys;
mod migration;

use blake3::Hash;
use medialens_plugin_api::{MediaKind, Task};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use tokio::sync::OwnedMutexGuard;

use self::{keys::Keys, migration::SampledKeys};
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
        let store = cx.stages.store().filter(|_| models(route).any(is_cacheable));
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

    /// The answer of the first provider that has one and needs no reading to say so.
    pub async fn recall_any(&self, route: &[Candidate]) -> Option<Answer> {
        for model in models(route).filter(|model| !model.is_shown_reading()) {
            if let Some(answer) = self.recall(model, None).await {
                return Some(answer);
            }
        }
        None
    }

    /// `shown` is what the model is given beside the input itself.
    pub async fn recall(&self, model: &Model, shown: Option<&RawValue>) -> Option<Answer> {
        let (claimed, keys) = self.keys(model, shown)?;
        let key = Key::Answer(keys.answer);
        let answer = match claimed.store.get(vec![key]).await {
            Some(answer) => answer,
            None => {
                let answer = migration::recall(claimed, model, shown).await?;
                claimed.store.put(key, &answer).await;
                answer
            }
        };
        model.provider.has_answered();
        Some(Answer { is_cached: true, ..answer })
    }

    /// Where the model's work goes, if it may be kept.
    pub async fn for_model(
        &self,
        model: &Model,
        shown: Option<&RawValue>,
    ) -> Option<ModelCache<'a>> {
        let (claimed, keys) = self.keys(model, shown)?;
        let sampled = SampledKeys::of(claimed, model, shown).await;
        Some(ModelCache { store: claimed.store, keys, sampled })
    }

    fn keys(&self, model: &Model, shown: Option<&RawValue>) -> Option<(&Claimed<'a>, Keys)> {
        let claimed = self.0.as_ref().filter(|_| model.provider.manifest.cacheable)?;
        Some((claimed, Keys::of(claimed.cx.job, claimed.question, &model.identity.text, shown)))
    }
}

/// One model's part of an entry: its answer, and its replies by the digests of their requests.
#[derive(Clone, Copy)]
pub(crate) struct ModelCache<'a> {
    pub store: &'a Store,
    keys: Keys,
    sampled: Option<SampledKeys>,
}

impl ModelCache<'_> {
    pub async fn keep(self, answer: &Answer) {
        if !answer.is_provisional {
            self.store.put(Key::Answer(self.keys.answer), answer).await;
        }
    }

    pub async fn recall_reply<T: DeserializeOwned>(self, question: Hash) -> Option<T> {
        match self.store.get(vec![self.keys.reply(question)]).await {
            None => self.sampled?.reply(self.store, question).await,
            found => found,
        }
    }

    pub async fn keep_reply(self, question: Hash, reply: &impl Serialize) {
        self.store.put(self.keys.reply(question), reply).await;
    }
}

fn models(route: &[Candidate]) -> impl Iterator<Item = &Model> {
    route.iter().filter_map(|candidate| candidate.model.as_ref().ok())
}

async fn transcribers(cx: Context<'_>, media: &[Media]) -> Vec<Model> {
    if cx.job.task() == Task::Transcribe || !media.iter().any(Media::has_sound) {
        return Vec::new();
    }
    let route = cx.stages.providers.route(&cx.job.transcription(), &[MediaKind::Audio]).await;
    models(&route.unwrap_or_default()).cloned().collect()
}
