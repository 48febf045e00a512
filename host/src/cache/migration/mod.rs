//! Answers that a release cached under other keys than today's. Users have paid for them.

mod first_release;
mod sampled;

use super::Claimed;
use crate::dispatch::{Answer, Model};

/// The caller keeps what is found under today's key.
pub(super) async fn recall(claimed: &Claimed<'_>, model: &Model) -> Option<Answer> {
    match sampled::recall(claimed, model).await {
        None => first_release::recall(claimed, model).await,
        found => found,
    }
}
