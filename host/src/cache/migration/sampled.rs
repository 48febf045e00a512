//! The answers that the second release cached for a plugin with a large file, of which it hashed
//! only samples.

use std::{fs::File, os::unix::fs::FileExt};

use tokio::task::spawn_blocking;

use crate::{
    cache::{Claimed, Keys, keys},
    dispatch::{Answer, Identity, Model},
    store::{FileStamp, Key},
};

const WHOLE_BYTES: u64 = 64 << 20;
const BLOCKS: u64 = 256;
const BLOCK_BYTES: usize = 16 << 10;

pub(super) async fn recall(claimed: &Claimed<'_>, model: &Model) -> Option<Answer> {
    let Claimed { cx, store, contents, transcribers, .. } = claimed;
    let all = Vec::from_iter(transcribers.iter().chain([model]).map(|it| it.identity.clone()));
    let large = all.iter().flat_map(|it| &it.files).filter(|(file, _)| file.len > WHOLE_BYTES);
    // Samples miss most edits, so an answer counts only if it is no older than the files.
    let since = large.map(|(file, _)| file.modified.0).max()?;
    let all = spawn_blocking(move || Vec::from_iter(all.iter().map(|it| text(it)))).await.ok()?;
    let (own, transcribers) = all.split_last()?;
    let question =
        keys::question(*cx, contents, &Vec::from_iter(transcribers.iter().map(|it| &**it)));
    store.get_since(vec![Key::Answer(Keys::of(cx.job, question, own, None).answer)], since).await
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
