//! The items of an e-invoice whose profile has no lines, from its printed page.

use std::{collections::BTreeMap, slice};

use medialens_office::invoice::{Invoice, Item};
use serde_json::json;

use crate::{
    dispatch::{Outcome, Trail},
    evidence::Evidence,
    fetch::Media,
    job::Job,
    normalize::{Pages, Preparation},
    note::Note,
    pipeline::{Context, verified_answer},
    schema::Schema,
};

/// Gives the invoice the items that the job's provider finds. Returns their evidence, and the cost.
pub(super) async fn from_page(
    cx: Context<'_>,
    pdf: Option<&Media>,
    invoice: &mut Invoice,
) -> Outcome<(BTreeMap<String, Evidence>, Trail)> {
    let noting = |note: Note| Trail::noting(vec![note]);
    let (Some(pdf), Some(preset)) = (pdf, cx.job.schema()) else {
        return Ok((BTreeMap::new(), noting("its XML has no lines, so it has no items".into())));
    };
    let sums = [invoice.net, invoice.total].into_iter().flatten();
    let rule = Vec::from_iter(sums.map(|sum| format!("abs(sum(items.amount)) == {}", sum.0.abs())));
    let schema = Schema::new(json!({
        "type": "object",
        "properties": {"items": preset.value()["properties"]["items"]},
        "required": ["items"],
        "additionalProperties": false,
        "x-checks": [rule.join(" || ")],
    }))?;
    let preparation = Preparation { pages: Pages::all(), ..cx.job.preparation.clone() };
    let job = Job { schema: Some(schema), preparation, ..cx.job.clone() };
    let (answer, verified) =
        match Box::pin(verified_answer(Context { job: &job, ..cx }, slice::from_ref(pdf))).await {
            Ok(answered) => answered,
            Err(failure) => {
                cx.scope.check()?;
                let note = format!(
                    "left out its items, which only its page has: {}",
                    failure.error.message
                );
                return Ok((BTreeMap::new(), failure.trail.then(noting(Note::left_out(note)))));
            }
        };
    let rows = answer.data().map(|data| data["items"].clone()).unwrap_or_default();
    let items: Vec<Item> = serde_json::from_value(rows).unwrap_or_default();
    let mut printed = Invoice { items, ..Invoice::default() };
    let amounts = printed.items.iter().filter_map(|item| item.amount);
    let sum = amounts.map(|it| it.0).reduce(|sum, next| sum.saturating_add(next));
    // A credit note's page may print its amounts with or without their sign.
    if invoice.total.is_some_and(|it| it.0.is_sign_negative())
        && sum.is_some_and(|it| it.is_sign_positive())
    {
        printed.negate();
    }
    invoice.items = printed.items;

    if invoice.items.is_empty() {
        let note = "its XML has no lines, and none were found on its page";
        return Ok((BTreeMap::new(), noting(note.into()).then(answer.trail)));
    }
    let note =
        format!("its XML has no lines, so `{}` read its items from the page", answer.provider);
    Ok((verified.evidence.unwrap_or_default(), noting(note.into()).then(answer.trail)))
}
