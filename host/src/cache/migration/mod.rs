//! What a release cached under other keys than today's. Users have paid for it.

mod first_release;
mod sampled;

use serde_json::value::RawValue;

pub(super) use self::sampled::SampledKeys;
use super::Claimed;
use crate::dispatch::{Answer, Model};

/// The caller keeps what is found under today's key.
pub(super) async fn recall(
    claimed: &Claimed<'_>,
    model: &Model,
    shown: Option<&RawValue>,
) -> Option<Answer> {
    // No release split an input.
    if claimed.cx.job.preparation.part.is_some() {
        return None;
    }
    if let Some(keys) = SampledKeys::of(claimed, model, shown).await
        && let Some(answer) = keys.answer(claimed.store).await
    {
        return Some(answer);
    }
    // The first release showed a model other text than today's.
    if shown.is_some() { None } else { first_release::recall(claimed, model).await }
}
