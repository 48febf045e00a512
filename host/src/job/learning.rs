//! What a job has learned and spent so far. Its clones share that.

use std::{
    collections::{HashSet, VecDeque},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicU32, Ordering},
    },
};

use medialens_fields::Layout;
use tokio::sync::{self, OwnedMutexGuard};

/// So many documents of a layout are escalated one after the other. If it is not learned by then,
/// waiting would only slow the rest.
const IN_TURN: u32 = 4;
const MAX_LAYOUTS: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct JobProgress {
    /// A hash of each schema whose examples have been taught, with the state of its corrections.
    pub taught: sync::Mutex<HashSet<blake3::Hash>>,
    escalations: AtomicU32,
    /// Each with the number of its escalations.
    layouts: Mutex<VecDeque<(Layout, Arc<sync::Mutex<u32>>)>>,
}

impl JobProgress {
    /// Counts one more escalation, unless that would be more than `most`.
    pub fn may_escalate(&self, most: Option<u32>) -> bool {
        let more = |count: u32| (count < most.unwrap_or(u32::MAX)).then_some(count + 1);
        self.escalations.fetch_update(Ordering::Relaxed, Ordering::Relaxed, more).is_ok()
    }

    /// Waits for the documents of this layout that are with the large model, which may teach it.
    pub async fn turn(&self, layout: Layout) -> Option<OwnedMutexGuard<u32>> {
        let queue = {
            let mut all = self.layouts.lock().unwrap_or_else(PoisonError::into_inner);
            let known = all.iter().find(|(own, _)| layout.is_like(own)).map(|(_, it)| it.clone());
            known.unwrap_or_else(|| {
                let new = Arc::default();
                all.truncate(MAX_LAYOUTS);
                all.push_front((layout, Arc::clone(&new)));
                new
            })
        };
        Some(queue.lock_owned().await).filter(|count| **count < IN_TURN)
    }
}
