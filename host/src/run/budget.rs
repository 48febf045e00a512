//! The memory that a server's requests share.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// About what a word of a table takes while its rows are extracted.
pub(crate) const BYTES_PER_WORD: u64 = 1536;

/// One part in so many is kept for small inputs, so that they never queue behind large ones.
const SMALL_PART: u64 = 4;

/// An input is small if so many of its size fit into that part.
const SMALL_AT_ONCE: u64 = 8;

/// Admits inputs in their order of arrival, while their estimates fit.
pub(crate) struct Budget {
    bytes: u64,
    small: Lane,
    large: Lane,
}

/// It counts in KiB.
struct Lane {
    size: u32,
    free: Arc<Semaphore>,
}

/// A request's place among those that are in work. It ends with the request.
pub(crate) struct Place {
    all: Arc<Semaphore>,
    own: Mutex<Option<OwnedSemaphorePermit>>,
}

/// What one request has to do with the budget.
#[derive(Clone)]
pub(crate) struct Share {
    pub budget: Arc<Budget>,
    pub place: Weak<Place>,
}

/// Memory that is set aside until this is dropped.
pub(crate) struct Reservation {
    _permit: Option<OwnedSemaphorePermit>,
}

impl Budget {
    pub fn new(bytes: u64) -> Self {
        let lane = |bytes: u64| {
            let size = u32::try_from(bytes >> 10).unwrap_or(u32::MAX);
            Lane { size, free: Arc::new(Semaphore::new(size as usize)) }
        };
        Self { bytes, small: lane(bytes / SMALL_PART), large: lane(bytes - bytes / SMALL_PART) }
    }

    pub fn is_large(&self, bytes: u64) -> bool {
        bytes > self.bytes / SMALL_PART / SMALL_AT_ONCE
    }

    /// How many words one extraction has room for.
    pub fn max_words(&self) -> usize {
        usize::try_from(self.bytes / BYTES_PER_WORD).unwrap_or(usize::MAX)
    }
}

impl Place {
    /// One that is not taken yet.
    pub fn among(all: Arc<Semaphore>) -> Arc<Self> {
        Arc::new(Self { all, own: Mutex::default() })
    }

    pub async fn take(&self) {
        self.set(self.all.clone().acquire_owned().await.ok());
    }

    fn set(&self, permit: Option<OwnedSemaphorePermit>) {
        *self.own.lock().unwrap_or_else(PoisonError::into_inner) = permit;
    }
}

impl Share {
    /// Waits for so many bytes. More than there are take all of their lane.
    ///
    /// A request that waits for a large part gives its place to the next. It does not wait to have
    /// one back, since those who have the places may be waiting for its memory.
    pub async fn reserve(&self, bytes: u64) -> Reservation {
        let is_large = self.budget.is_large(bytes);
        let Lane { size, free } = if is_large { &self.budget.large } else { &self.budget.small };
        let wanted = u32::try_from(bytes >> 10).unwrap_or(u32::MAX).min(*size);
        if let Ok(permit) = free.clone().try_acquire_many_owned(wanted) {
            return Reservation { _permit: Some(permit) };
        }
        let place = || self.place.upgrade().filter(|_| is_large);
        place().inspect(|place| place.set(None));
        let permit = free.clone().acquire_many_owned(wanted).await.ok();
        place().inspect(|place| place.set(place.all.clone().try_acquire_owned().ok()));
        Reservation { _permit: permit }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn large_inputs_take_turns_and_hold_up_no_small_one() {
        let (budget, places) = (Arc::new(Budget::new(64 << 20)), Arc::new(Semaphore::new(2)));
        let request = || {
            let place = Place::among(places.clone());
            place.take().now_or_never().unwrap();
            (Share { budget: budget.clone(), place: Arc::downgrade(&place) }, place)
        };
        let ((first, _first), (second, _second)) = (request(), request());
        let larger_than_all = first.reserve(1 << 40).now_or_never().unwrap();
        let mut waiting = Box::pin(second.reserve(3 << 20));
        assert!((&mut waiting).now_or_never().is_none());

        let (third, place) = request();
        assert!(third.reserve(2 << 20).now_or_never().is_some());
        drop((larger_than_all, place));
        assert!(waiting.now_or_never().is_some());
        assert_eq!(places.available_permits(), 0);
    }
}
