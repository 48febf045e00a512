//! Things that are slow to make, made once for all callers.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use crate::error::Result;

type SharedResult<V> = Arc<tokio::sync::Mutex<Option<(Instant, Result<V>)>>>;

/// A failure is remembered too, for a time, or a plugin that hangs would do so for every input.
pub(super) struct Remembered<K, V> {
    capacity: usize,
    failure_memory: Duration,
    cells: Mutex<HashMap<K, SharedResult<V>>>,
}

impl<K: Eq + Hash, V: Clone> Remembered<K, V> {
    /// At `capacity`, all that is not in use is forgotten.
    pub fn new(capacity: usize, failure_memory: Duration) -> Self {
        Self { capacity, failure_memory, cells: Mutex::default() }
    }

    /// Callers with the same key wait for the first. If that one gives up, the next takes over.
    pub async fn get(&self, key: K, make: impl Future<Output = Result<V>>) -> Result<V> {
        let cell = self.cell(key);
        let mut known = cell.lock().await;
        match &*known {
            Some((_, Ok(value))) => Ok(value.clone()),
            Some((when, Err(error))) if when.elapsed() < self.failure_memory => Err(error.clone()),
            _ => {
                let made = make.await;
                known.insert((Instant::now(), made)).1.clone()
            }
        }
    }

    fn cell(&self, key: K) -> SharedResult<V> {
        let mut cells = self.cells.lock().unwrap_or_else(PoisonError::into_inner);
        if cells.len() >= self.capacity && !cells.contains_key(&key) {
            cells.retain(|_, cell| Arc::strong_count(cell) > 1);
        }
        cells.entry(key).or_default().clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error;

    #[tokio::test]
    async fn a_failure_is_forgotten_in_time_and_a_success_is_not() {
        for (memory, second) in [(Duration::MAX, None), (Duration::ZERO, Some(2))] {
            let known = Remembered::new(8, memory);
            assert!(known.get("a", async { Err(error::config("no")) }).await.is_err());
            assert_eq!(known.get("a", async { Ok(2) }).await.ok(), second);
            assert_eq!(known.get("a", async { Ok(3) }).await.ok(), second);
        }
    }

    #[tokio::test]
    async fn endless_new_keys_take_no_more_room() {
        let known = Remembered::new(8, Duration::MAX);
        for key in 0..100 {
            assert_eq!(known.get(key, async { Ok(key) }).await, Ok(key));
            assert!(known.cells.lock().unwrap().len() <= 8);
        }
    }
}
