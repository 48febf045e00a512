//! What a job's work is kept under.
//!
//! `tests/e2e/revisions.rs` fails when something else is kept under an old key, and names the
//! revision to raise.

use blake3::Hash;
use serde_json::{json, value::RawValue};

use crate::{
    fetch::Media, job::Job, normalize::Preparation, schema::Schema, stages::Context, store::Key,
};

/// Raised when the host makes something else of a model's reply. Users then pay for it again.
const REPLY_REVISION: u32 = 2;

/// Raised when an input gives other requests, or their replies another answer. Users then pay only
/// for the requests that differ.
const ANSWER_REVISION: u32 = 4;

/// Where one model's work on a job is kept.
#[derive(Clone, Copy)]
pub(super) struct Keys {
    pub answer: Hash,
    /// Shared by jobs that differ only in their pages or checks, and so may make the same requests.
    replies: Hash,
}

impl Keys {
    /// `shown` is what the model with this `identity` is given beside the input itself.
    pub(super) fn of(job: &Job, question: Hash, identity: &str, shown: Option<&RawValue>) -> Self {
        let rules = json!(job.schema.as_ref().map(Schema::rules).unwrap_or_default()).to_string();
        let mut key = blake3::Hasher::new_keyed(question.as_bytes());
        key.update(identity.as_bytes());
        if let Some(document) = shown {
            key.update(document.get().as_bytes()).update(rules.as_bytes());
            if !job.precedents.is_empty() {
                key.update(json!(*job.precedents).to_string().as_bytes());
            }
        }
        let replies = key.finalize();
        if job.format.is_subtitles() {
            key.update(b"subtitles");
        }
        let Preparation { pages, is_one_of_many, part, .. } = &job.preparation;
        if let Some(pages) = part {
            key.update(json!(pages).to_string().as_bytes());
        }
        let rest = json!([ANSWER_REVISION, pages.spelled(), is_one_of_many, rules]);
        Self { answer: key.update(rest.to_string().as_bytes()).finalize(), replies }
    }

    /// That of the reply to the request with this digest.
    pub fn reply(&self, question: Hash) -> Key {
        Key::Reply(blake3::keyed_hash(self.replies.as_bytes(), question.as_bytes()))
    }
}

/// All that shapes the requests on the host's side, but for the pages and checks. `transcribers` has
/// the identities of those who would make a transcript.
pub(super) fn question(
    cx: Context<'_>,
    contents: &[(&Media, Hash)],
    transcribers: &[&str],
) -> Hash {
    // Spelled out, so that a new setting cannot be forgotten here.
    let Job {
        command: _,
        prompt,
        schema,
        output,
        max_tokens,
        language,
        preparation:
            Preparation {
                format,
                quality,
                no_tiles,
                pages: _,
                part: _,
                is_one_of_many: _,
                password: _,
                keeps_figures: _,
            },
        date_order,
        // These are in the model's identity, or in what it is shown.
        provider: _,
        model: _,
        model_is_shared: _,
        ocr: _,
        ocr_language: _,
        // Subtitles may take more requests, and so have an answer of their own.
        format: _,
        // Such a prompt has words of the host's own.
        prompt_is_guidance: _,
        // These shape no request.
        no_evidence: _,
        min_confidence: _,
        timeout: _,
        per_page: _,
        per_attachment: _,
        split: _,
        words: _,
        chunks: _,
        max_chars: _,
        outline: _,
        figures: _,
        links_from: _,
        query: _,
        top: _,
        corrections: _,
        lessons: _,
        examples: _,
        escalate: _,
        max_escalations: _,
        progress: _,
        document_type: _,
        is_reviewed: _,
        is_unpaid: _,
        // Only a provider that works from the document gets them, and they are in its keys.
        precedents: _,
    } = cx.job;
    let are_several = contents.iter().filter(|(media, _)| !media.is_attached).count() > 1;
    // Inputs that go together are labelled with their names, which the answer may repeat.
    let input = |(media, digest): &(&Media, Hash)| {
        let name = media.file_name.as_ref().filter(|_| media.is_attached || are_several);
        json!([digest.to_hex().as_str(), media.mime, name])
    };
    let question = json!({
        "revision": REPLY_REVISION,
        "inputs": Vec::from_iter(contents.iter().map(input)),
        "task": [cx.job.task(), prompt, output, max_tokens, language],
        "schema": schema.as_ref().map(|it| json!([it.name(), it.value()])),
        "date_order": date_order.map(|order| order.to_string()),
        "preparation": [format, quality, no_tiles, cx.stages.normalizer.backend],
        "transcribers": transcribers,
    });
    blake3::hash(question.to_string().as_bytes())
}
