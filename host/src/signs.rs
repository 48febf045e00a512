//! The signs of a document's amounts, which are negative on a credit note.

use std::collections::HashMap;

use medialens_plugin_api::Doubt;
use serde_json::{Number, Value};

use crate::{evidence::EvidenceStatus, record::Record, schema::Schema};

pub(crate) const CREDIT_NOTE: &str = "credit_note";

/// A credit note prints its amounts with a sign or without, and often some of each.
pub(crate) fn set(schema: &Schema, record: &mut Record, is_credit: bool) {
    let Some(mut data) = record.data.clone() else { return };
    let (mut lists, mut amounts) = (HashMap::new(), Vec::new());
    for path in &schema.document().amounts {
        let (list, pointers) = path.locate(&data);
        let sum: f64 = pointers.iter().filter_map(|at| data.pointer(at)?.as_f64()).sum();
        let is_wrong = if is_credit { sum > 0.0 } else { sum < 0.0 };
        if list.map_or(is_wrong, |list| *lists.entry(list).or_insert(is_wrong)) {
            pointers.iter().for_each(|at| data.pointer_mut(at).into_iter().for_each(negate));
        }
        amounts.extend(pointers);
    }
    // A record that a person is filling in is not valid before either.
    if schema.mismatches(&data).len() > schema.mismatches(record.value("")).len() {
        record
            .evidence_at(&schema.anchor())
            .doubt(Doubt::InvoiceType { kind: "credit note".into() });
        return;
    }
    record.data = Some(data);
    for at in amounts {
        let evidence = record.evidence.as_mut().and_then(|all| all.get_mut(&at));
        if let Some(evidence) = evidence.filter(|it| it.status != EvidenceStatus::NotFound) {
            evidence.retain_doubts(|it| *it != Doubt::MinusSign);
            let is_negative = |it: &Value| it.as_f64().is_some_and(f64::is_sign_negative);
            let own =
                record.data.as_ref().and_then(|data| data.pointer(&at)).is_some_and(is_negative);
            evidence.runner_up.iter_mut().filter(|it| is_negative(it) != own).for_each(negate);
            evidence.explain();
        }
    }
}

fn negate(value: &mut Value) {
    let whole = value.as_i64().and_then(i64::checked_neg).map(Number::from);
    let other = || Number::from_f64(0.0 - value.as_f64()?);
    if let Some(negated) = whole.or_else(other) {
        *value = negated.into();
    }
}
