//! The answers and replies that the second release cached for a plugin with a large file, of
//! which it hashed only samples.

use std::{fs::File, os::unix::fs::FileExt};

use blake3::Hash;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tokio::task::spawn_blocking;

use crate::{
    cache::{Claimed, Keys, keys},
    dispatch::{Answer, Identity, Model},
    store::{FileStamp, Key, Store},
};

const WHOLE_BYTES: u64 = 64 << 20;
const BLOCKS: u64 = 256;
const BLOCK_BYTES: usize = 16 << 10;

/// That release's keys, and the Unix time before which what they hold may be about other bytes.
#[derive(Clone, Copy)]
pub(crate) struct SampledKeys {
    keys: Keys,
    since: i64,
}

impl SampledKeys {
    /// There are none without a large file.
    pub(in crate::cache) async fn of(
        claimed: &Claimed<'_>,
        model: &Model,
        shown: Option<&RawValue>,
    ) -> Option<Self> {
        let Claimed { cx, contents, transcribers, .. } = claimed;
        let all = Vec::from_iter(transcribers.iter().chain([model]).map(|it| it.identity.clone()));
        let large = all.iter().flat_map(|it| &it.files).filter(|(file, _)| file.len > WHOLE_BYTES);
        // Samples miss most edits, so an answer counts only if it is no older than the files.
        let since = large.map(|(file, _)| file.changed.0).max()?;
        let all =
            spawn_blocking(move || Vec::from_iter(all.iter().map(|it| text(it)))).await.ok()?;
        let (own, transcribers) = all.split_last()?;
        let question =
            keys::question(*cx, contents, &Vec::from_iter(transcribers.iter().map(|it| &**it)));
        Some(Self { keys: Keys::of(cx.job, question, own, shown), since })
    }

    pub(in crate::cache) async fn answer(self, store: &Store) -> Option<Answer> {
        store.get_since(vec![Key::Answer(self.keys.answer)], self.since).await
    }

    pub(in crate::cache) async fn reply<T: DeserializeOwned>(
        self,
        store: &Store,
        question: Hash,
    ) -> Option<T> {
        store.get_since(vec![self.keys.reply(question)], self.since).await
    }
}

fn text(identity: &Identity) -> String {
    let hash = |(file, whole): &(FileStamp, String)| match file.len {
        ..=WHOLE_BYTES => Some(whole.clone()),
        _ => hash_of_samples(file),
    };
    identity.text_with(&String::from_iter(identity.files.iter().filter_map(hash)))
}

fn hash_of_samples(FileStamp { path, len, .. }: &FileStamp) -> Option<String> {
    let (file, mut block) = (File::open(path).ok()?, [0; BLOCK_BYTES]);
    let mut hasher = blake3::Hasher::new();
    hasher.update(&len.to_le_bytes());
    for index in 0..BLOCKS {
        file.read_exact_at(&mut block, (len - BLOCK_BYTES as u64) * index / (BLOCKS - 1)).ok()?;
        hasher.update(&block);
    }
    Some(hasher.finalize().to_string())
}
