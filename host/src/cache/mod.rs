//! Answers that have been paid for. Resuming a run is running it again over these.
//!
//! A cache that cannot be used costs a warning, never the run.

mod journal;
mod key;
mod store;
mod upkeep;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Once, PoisonError, Weak},
};

pub(crate) use key::Key;
use serde::{Serialize, de::DeserializeOwned};
use store::Store;
use tokio::{
    sync::{Mutex as Turn, OwnedMutexGuard},
    task::spawn_blocking,
};
pub use upkeep::AnswerCache;

/// Clones share it. The file is opened when it is first needed.
#[derive(Clone)]
pub(crate) struct Cache(Arc<Shared>);

struct Shared {
    max_bytes: u64,
    store: Mutex<Connection>,
    claims: Mutex<HashMap<blake3::Hash, Weak<Turn<()>>>>,
    warned: Once,
}

enum Connection {
    NotYet,
    Open(Store),
    Unusable,
}

impl Cache {
    pub fn new(max_bytes: u64) -> Self {
        let (store, claims) = (Mutex::new(Connection::NotYet), Mutex::default());
        Self(Arc::new(Shared { max_bytes, store, claims, warned: Once::new() }))
    }

    /// Waits until nobody else in this process is working on `question`.
    pub async fn claim(&self, question: blake3::Hash) -> OwnedMutexGuard<()> {
        let turn = {
            let mut claims = self.0.claims.lock().unwrap_or_else(PoisonError::into_inner);
            claims.retain(|_, turn| turn.strong_count() > 0);
            let turn = claims.get(&question).and_then(Weak::upgrade).unwrap_or_default();
            claims.insert(question, Arc::downgrade(&turn));
            turn
        };
        turn.lock_owned().await
    }

    /// What is kept under the first of these keys that has anything.
    pub async fn get<T: DeserializeOwned>(&self, keys: Vec<Key>) -> Option<T> {
        if self.0.plainly_lacks(&keys) {
            return None;
        }
        let shared = self.0.clone();
        let find = move || keys.iter().find_map(|key| shared.with_store(|store| store.get(key))?);
        serde_json::from_str(&spawn_blocking(find).await.ok()??).ok()
    }

    pub async fn put(&self, key: Key, value: &impl Serialize) {
        let (Ok(json), shared) = (serde_json::to_string(value), self.0.clone()) else { return };
        let put = move || shared.with_store(|store| store.put(&key, &json, shared.max_bytes));
        let _ = spawn_blocking(put).await;
    }
}

impl Shared {
    /// Whether a look that waits for nobody finds none of the keys. New work misses several times,
    /// and waking a thread takes longer than each look.
    fn plainly_lacks(&self, keys: &[Key]) -> bool {
        let Ok(connection) = self.store.try_lock() else { return false };
        let Connection::Open(store) = &*connection else { return false };
        store.reads_without_waiting() && keys.iter().all(|key| store.has(key) == Ok(false))
    }

    fn with_store<T>(&self, work: impl Fn(&Store) -> rusqlite::Result<T>) -> Option<T> {
        let mut connection = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        // The second round is for a fresh file, after a damaged one was set aside.
        for _ in 0..2 {
            if let Connection::NotYet = *connection {
                *connection = Store::open()
                    .inspect_err(|cause| self.warn(cause))
                    .map_or(Connection::Unusable, Connection::Open);
            }
            let Connection::Open(store) = &*connection else { break };
            match work(store) {
                Ok(value) => return Some(value),
                Err(cause) if store::is_damage(&cause) => {
                    if let Connection::Open(store) =
                        std::mem::replace(&mut *connection, Connection::NotYet)
                    {
                        store.discard(&cause);
                    }
                }
                Err(cause) => {
                    self.warn(&cause);
                    break;
                }
            }
        }
        None
    }

    fn warn(&self, cause: &dyn std::fmt::Display) {
        self.warned.call_once(|| tracing::warn!("answers are not being cached: {cause}"));
    }
}
