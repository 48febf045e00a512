//! What a plugin keeps of its own work on one request.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use bytes::Bytes;
use serde_json::Value;

use super::{Key, Store};

pub(crate) struct Memo {
    store: Store,
    /// The model's identity and the request's media, which every key covers.
    subject: (Arc<str>, Vec<Bytes>),
    has_hit: AtomicBool,
    has_missed: AtomicBool,
}

impl Memo {
    pub fn new(store: Store, identity: Arc<str>, media: Vec<Bytes>) -> Self {
        Self { store, subject: (identity, media), has_hit: false.into(), has_missed: false.into() }
    }

    pub async fn recall(&self, key: &Value) -> Option<Value> {
        let found = self.store.get(vec![self.key(key)]).await;
        if found.is_some() { &self.has_hit } else { &self.has_missed }.store(true, Relaxed);
        found
    }

    pub async fn keep(&self, key: &Value, value: &Value) {
        self.store.put(self.key(key), value).await;
    }

    /// Whether the plugin looked for something, and found all that it looked for.
    pub fn was_enough(&self) -> bool {
        self.has_hit.load(Relaxed) && !self.has_missed.load(Relaxed)
    }

    fn key(&self, own: &Value) -> Key {
        let ((identity, media), own) = (&self.subject, own.to_string());
        let mut all = blake3::Hasher::new();
        for part in
            [identity.as_bytes(), own.as_bytes()].into_iter().chain(media.iter().map(AsRef::as_ref))
        {
            all.update(blake3::hash(part).as_bytes());
        }
        Key::Memo(all.finalize())
    }
}
