//! The cache's view of one job on one input: its keys, and its claim on them.

use blake3::Hash;
use medialens_plugin_api::{MediaKind, Task};
use serde_json::{json, value::RawValue};
use tokio::sync::OwnedMutexGuard;

use super::{Context, former_keys};
use crate::{
    cache::{Cache, Key},
    dispatch::{Answer, Candidate, Model},
    error::Result,
    fetch::Media,
    job::Job,
    normalize::Preparation,
    schema::Schema,
};

/// Raised when a correction to what providers are sent makes all earlier answers doubtful.
const REVISION: u32 = 2;

/// Raised when answers should be made anew from their replies, which costs no call.
const MERGE_REVISION: u32 = 1;

/// Where one model's work on a job is kept.
#[derive(Clone, Copy)]
pub(super) struct Keys {
    pub answer: Hash,
    /// Shared by jobs that differ only in their pages or checks, and so may make the same requests.
    pub replies: Hash,
}

/// While one exists, the same job on the same content waits for it, and so is asked only once. It
/// is empty if nothing may be kept.
pub(super) struct Entry<'a>(Option<Claimed<'a>>);

struct Claimed<'a> {
    cx: Context<'a>,
    cache: &'a Cache,
    contents: Vec<(&'a Media, Hash)>,
    /// Who would make a transcript, if the job may need one.
    transcribers: Vec<Model>,
    question: Hash,
    _claim: OwnedMutexGuard<()>,
}

impl<'a> Entry<'a> {
    pub async fn claim(cx: Context<'a>, media: &'a [Media], route: &[Candidate]) -> Result<Self> {
        let is_cacheable = |model: &Model| model.provider.manifest.cacheable;
        let cache = cx.stages.cache.as_ref().filter(|_| models(route).any(is_cacheable));
        let cache = cache.filter(|_| media.iter().all(|one| !one.nesting.is_protected));
        let Some(cache) = cache else { return Ok(Self(None)) };
        let claim = async {
            let transcribers = transcribers(cx, media).await;
            if !transcribers.iter().all(is_cacheable) {
                return Ok(None);
            }
            let mut contents = Vec::new();
            for one in media {
                contents.push((one, one.digest().await?));
            }
            let question = question(cx, &contents, &transcribers);
            let _claim = cache.claim(question).await;
            Ok(Some(Claimed { cx, cache, contents, transcribers, question, _claim }))
        };
        cx.scope.within(claim).await.map(Self)
    }

    /// `shown` is what the model is given beside the input itself.
    pub fn keys(&self, model: &Model, shown: Option<&RawValue>) -> Option<Keys> {
        let claimed = self.0.as_ref().filter(|_| model.provider.manifest.cacheable)?;
        let job = claimed.cx.job;
        let rules = json!(job.schema.as_ref().map(Schema::rules).unwrap_or_default()).to_string();
        let mut key = blake3::Hasher::new_keyed(claimed.question.as_bytes());
        key.update(model.identity().as_bytes());
        if let Some(document) = shown {
            key.update(document.get().as_bytes()).update(rules.as_bytes());
        }
        let replies = key.finalize();
        if job.format.is_subtitles() {
            key.update(b"subtitles");
        }
        let rest = json!([
            MERGE_REVISION,
            job.preparation.pages.spelled(),
            job.preparation.is_one_of_many,
            rules
        ]);
        Some(Keys { answer: key.update(rest.to_string().as_bytes()).finalize(), replies })
    }

    /// The answer of the first provider that has one and needs no reading to say so.
    pub async fn recall_any(&self, route: &[Candidate]) -> Option<Answer> {
        for model in models(route).filter(|model| !model.is_shown_reading()) {
            let key = self.keys(model, None).map(|keys| keys.answer);
            if let Some(answer) = self.recall(model, key).await {
                return Some(answer);
            }
            if let Some(claimed) = self.0.as_ref().filter(|_| key.is_some())
                && let Some(answer) = claimed.recall_former(model).await
            {
                self.keep(key, &answer).await;
                return Some(served(model, answer));
            }
        }
        None
    }

    pub async fn recall(&self, model: &Model, key: Option<Hash>) -> Option<Answer> {
        let kept = self.0.as_ref()?.cache.get(vec![Key::Answer(key?)]).await?;
        Some(served(model, kept))
    }

    pub async fn keep(&self, key: Option<Hash>, answer: &Answer) {
        if let Some((claimed, key)) = self.0.as_ref().zip(key) {
            claimed.cache.put(Key::Answer(key), answer).await;
        }
    }
}

impl Claimed<'_> {
    async fn recall_former(&self, model: &Model) -> Option<Answer> {
        former_keys::recall(self.cx, self.cache, &self.contents, &self.transcribers, model).await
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
    if cx.job.task == Task::Transcribe || !media.iter().any(has_sound) {
        return Vec::new();
    }
    let route = cx.stages.providers.route(&cx.job.transcription(), &[MediaKind::Audio]).await;
    models(&route.unwrap_or_default()).cloned().collect()
}

/// All that shapes the requests on the host's side, but for the pages and checks.
fn question(cx: Context<'_>, contents: &[(&Media, Hash)], transcribers: &[Model]) -> Hash {
    // Spelled out, so that a new setting cannot be forgotten here.
    let Job {
        task,
        prompt,
        schema,
        output,
        max_tokens,
        language,
        preparation:
            Preparation { format, quality, no_tiles, pages: _, is_one_of_many: _, password: _ },
        date_order,
        // These are in the model's identity, or in what it is shown.
        provider: _,
        model: _,
        model_is_shared: _,
        ocr: _,
        ocr_language: _,
        // Subtitles may take more requests, and so have an answer of their own.
        format: _,
        // These shape no request.
        evidence: _,
        timeout: _,
        per_page: _,
        per_attachment: _,
        words: _,
    } = cx.job;
    let are_several = contents.iter().filter(|(media, _)| !media.is_attached).count() > 1;
    // Inputs that go together are labelled with their names, which the answer may repeat.
    let input = |(media, digest): &(&Media, Hash)| {
        let name = media.file_name.as_ref().filter(|_| media.is_attached || are_several);
        json!([digest.to_hex().as_str(), media.mime, name])
    };
    let question = json!({
        "revision": REVISION,
        "inputs": Vec::from_iter(contents.iter().map(input)),
        "task": [task, prompt, output, max_tokens, language],
        "schema": schema.as_ref().map(|it| json!([it.name(), it.value()])),
        "date_order": date_order.map(|order| order.to_string()),
        "preparation": [format, quality, no_tiles, cx.stages.normalizer.backend],
        "transcribers": Vec::from_iter(transcribers.iter().map(Model::identity)),
    });
    blake3::hash(question.to_string().as_bytes())
}
