//! Answers that have been paid for. Resuming a run is running it again over these.
//!
//! A cache that cannot be used costs a warning, never the run.

mod store;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Once, PoisonError, Weak},
};

pub(crate) use store::Store;
use tokio::sync::{Mutex as Turn, OwnedMutexGuard};

use crate::Record;

pub(crate) type Key = blake3::Hash;

pub(crate) struct Cache {
    max_bytes: u64,
    store: Mutex<Connection>,
    claims: Mutex<HashMap<Key, Weak<Turn<()>>>>,
    warned: Once,
}

enum Connection {
    NotYet,
    Open(Store),
    Unusable,
}

impl Cache {
    /// The file is opened when it is first needed.
    pub fn new(max_bytes: u64) -> Self {
        Self {
            max_bytes,
            store: Mutex::new(Connection::NotYet),
            claims: Mutex::default(),
            warned: Once::new(),
        }
    }

    /// Waits until nobody else in this process is working on `key`.
    pub async fn claim(&self, key: Key) -> OwnedMutexGuard<()> {
        let turn = {
            let mut claims = self.claims.lock().unwrap_or_else(PoisonError::into_inner);
            claims.retain(|_, turn| turn.strong_count() > 0);
            let turn = claims.get(&key).and_then(Weak::upgrade).unwrap_or_default();
            claims.insert(key, Arc::downgrade(&turn));
            turn
        };
        turn.lock_owned().await
    }

    pub fn get(&self, key: &Key) -> Option<Record> {
        serde_json::from_str(&self.with_store(|store| store.get(key))??).ok()
    }

    pub fn put(&self, key: &Key, record: &Record) {
        if let Ok(json) = serde_json::to_string(record) {
            self.with_store(|store| store.put(key, &json, self.max_bytes));
        }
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
