//! The fields that a schema adds to the preset, which an e-invoice's XML is not read for.

use std::{collections::BTreeMap, slice};

use serde_json::Value;

use crate::{
    dispatch::{Outcome, Trail},
    evidence::Evidence,
    fetch::Media,
    pipeline::{Context, verified_answer},
    pointer,
};

pub(super) fn names(cx: Context<'_>) -> Vec<&String> {
    cx.job.schema().and_then(|it| it.additions_to("invoice")).unwrap_or_default()
}

/// Adds to `data` what the job's provider finds for them in `shown`, which is the invoice's page or
/// else its XML. Returns their evidence, and the cost.
pub(super) async fn ask(
    cx: Context<'_>,
    shown: &Media,
    data: &mut Value,
) -> Outcome<(BTreeMap<String, Evidence>, Trail)> {
    let names = names(cx);
    if names.is_empty() {
        return Ok(Default::default());
    }
    // The preset's fields are asked too, so that their values are not taken for the others'.
    let (answer, verified) = Box::pin(verified_answer(cx, slice::from_ref(shown))).await?;
    let (all, mut evidence) = (verified.evidence.unwrap_or_default(), BTreeMap::new());
    for name in names {
        if let Some(value) = answer.data().and_then(|it| it.get(name)) {
            data[name] = value.clone();
        }
        let own = pointer::within(&all, &pointer::child("", name));
        evidence.extend(own.map(|(at, it)| (at.clone(), it.clone())));
    }
    let note = format!("`{}` read the fields that the preset lacks", answer.provider);
    Ok((evidence, Trail::noting(vec![note.into()]).then(answer.trail)))
}
