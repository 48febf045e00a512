//! Where the cache keeps what has been paid for: JSON by key, in one SQLite file.
//!
//! A cache that cannot be used costs a warning, never the run.

mod database;
mod files;
mod journal;
mod key;
mod memo;
mod upkeep;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Once, PoisonError, Weak},
};

use database::Database;
pub(crate) use files::FileStamp;
pub(crate) use key::Key;
pub(crate) use memo::Memo;
use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    sync::{Mutex as AsyncMutex, OwnedMutexGuard},
    task::spawn_blocking,
};
pub use upkeep::AnswerCache;

/// Clones share it. The file is opened when it is first needed.
#[derive(Clone)]
pub(crate) struct Store(Arc<Inner>);

struct Inner {
    max_bytes: u64,
    database: Mutex<DatabaseState>,
    claims: Mutex<HashMap<blake3::Hash, Weak<AsyncMutex<()>>>>,
    warned: Once,
}

enum DatabaseState {
    NotYet,
    Open(Database),
    Unusable,
}

impl Store {
    pub fn new(max_bytes: u64) -> Self {
        let (database, claims) = (Mutex::new(DatabaseState::NotYet), Mutex::default());
        Self(Arc::new(Inner { max_bytes, database, claims, warned: Once::new() }))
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
        self.get_since(keys, i64::MIN).await
    }

    /// The same, of what was stored or used at this Unix time or later.
    pub async fn get_since<T: DeserializeOwned>(&self, keys: Vec<Key>, since: i64) -> Option<T> {
        if self.0.plainly_lacks(&keys) {
            return None;
        }
        let shared = self.0.clone();
        let find = move || {
            keys.iter().find_map(|key| shared.with_database(|database| database.get(key, since))?)
        };
        serde_json::from_str(&spawn_blocking(find).await.ok()??).ok()
    }

    pub async fn put(&self, key: Key, value: &impl Serialize) {
        let (Ok(json), shared) = (serde_json::to_string(value), self.0.clone()) else { return };
        let put =
            move || shared.with_database(|database| database.put(&key, &json, shared.max_bytes));
        let _ = spawn_blocking(put).await;
    }
}

impl Inner {
    /// Whether a look that waits for nobody finds none of the keys. New work misses several times,
    /// and waking a thread takes longer than each look.
    fn plainly_lacks(&self, keys: &[Key]) -> bool {
        let Ok(connection) = self.database.try_lock() else { return false };
        let DatabaseState::Open(database) = &*connection else { return false };
        database.reads_without_waiting() && keys.iter().all(|key| database.has(key) == Ok(false))
    }

    fn with_database<T>(&self, work: impl Fn(&Database) -> rusqlite::Result<T>) -> Option<T> {
        let mut connection = self.database.lock().unwrap_or_else(PoisonError::into_inner);
        // The second round is for a fresh file, after a damaged one was set aside.
        for _ in 0..2 {
            if let DatabaseState::NotYet = *connection {
                *connection = Database::open()
                    .inspect_err(|cause| self.warn(cause))
                    .map_or(DatabaseState::Unusable, DatabaseState::Open);
            }
            let DatabaseState::Open(database) = &*connection else { break };
            match work(database) {
                Ok(value) => return Some(value),
                Err(cause) if database::is_damage(&cause) => {
                    if let DatabaseState::Open(database) =
                        std::mem::replace(&mut *connection, DatabaseState::NotYet)
                    {
                        database.discard(&cause);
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
