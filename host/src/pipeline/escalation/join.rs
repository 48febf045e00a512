//! One record from two answers, by the confidence of each value.

use std::collections::BTreeMap;

use medialens_language::script::bare;
use medialens_plugin_api::Doubt;
use serde_json::Value;

use crate::{
    evidence::{Evidence, EvidenceStatus},
    job::Job,
    pointer,
    record::Record,
};

/// The second answer, with those values of the first that are likelier. If the first
/// `is_by_layout`, the second's confidence has allowed for it already.
pub(super) fn join(mut first: Record, mut second: Record, job: &Job, is_by_layout: bool) -> Record {
    let (schema, mut fields) = (job.schema_or_any(), Vec::new());
    // The checks are about the values together, and are run again.
    [&mut first, &mut second].into_iter().for_each(Record::take_back_checks);
    if let Some((own, other)) = first.data.as_ref().zip(second.data.as_ref()) {
        comparable(own, other, String::new(), &mut fields);
    }
    for at in fields {
        let [own, other] = [&first, &second].map(|it| Side::of(it, &at));
        let is_agreed = are_equal(first.value(&at), second.value(&at));
        let keeps_first = match () {
            _ if is_agreed => own.confidence > other.confidence && !own.is_doubtful,
            // Nothing says that a list without a doubt is better than another.
            _ if first.value(&at).is_array() => {
                other.is_doubtful && own.confidence > other.confidence
            }
            _ => other.confidence < own.confidence.min(0.5),
        };
        let keeps_first = keeps_first
            && second.data.as_mut().is_some_and(|data| {
                is_agreed || schema.try_set(data, &at, first.value(&at).clone())
            });
        let (loser, lost) =
            if keeps_first { (&second.provider, &other) } else { (&first.provider, &own) };
        let is_contested = !is_agreed
            && if keeps_first {
                other.is_printed || own.is_doubtful
            } else {
                !own.is_doubtful
                    && own.confidence >= other.confidence
                    && !other.is_doubtful
                    && !is_by_layout
            };
        let (provider, runner_up) = (loser.clone().unwrap_or_default(), lost.value.clone());
        if keeps_first {
            let all = second.evidence.get_or_insert_default();
            all.retain(|own, _| !pointer::is_within(own, &at));
            all.extend(own.evidence);
        }
        if is_contested {
            let evidence = second.evidence_at(&at);
            evidence.runner_up = Some(runner_up);
            evidence.doubt(Doubt::ProvidersDisagree { provider });
        }
    }
    let attempts = std::mem::replace(&mut second.attempts, first.attempts);
    second.spend(first.usage.filter(|_| first.cached == second.cached || !first.cached), attempts);
    second.checked(job.schema())
}

/// What one answer says of a field.
struct Side {
    value: Value,
    evidence: BTreeMap<String, Evidence>,
    /// That of its least likely value.
    confidence: f64,
    is_doubtful: bool,
    is_printed: bool,
}

impl Side {
    fn of(record: &Record, at: &str) -> Self {
        let inside = record.evidence.iter().flat_map(|all| pointer::within(all, at));
        let evidence = BTreeMap::from_iter(inside.map(|(at, it)| (at.clone(), it.clone())));
        Self {
            value: record.value(at).clone(),
            confidence: evidence.values().map(|it| it.confidence).fold(1.0, f64::min),
            is_doubtful: evidence.values().any(Evidence::is_doubtful),
            is_printed: evidence.values().all(|it| it.status != EvidenceStatus::NotFound),

            evidence,
        }
    }
}

/// The pointers of what is chosen as a whole: single values, and lists that have different rows.
fn comparable(own: &Value, other: &Value, at: String, all: &mut Vec<String>) {
    match (own, other) {
        (Value::Object(own), Value::Object(other)) => {
            for (key, inner) in own {
                comparable(
                    inner,
                    other.get(key).unwrap_or_default(),
                    pointer::child(&at, key),
                    all,
                );
            }
        }
        (Value::Array(rows), Value::Array(others)) if !rows.is_empty() && are_equal(own, other) => {
            for (index, (row, other)) in rows.iter().zip(others).enumerate() {
                comparable(row, other, pointer::child(&at, index), all);
            }
        }
        _ => all.push(at),
    }
}

fn are_equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::String(a), Value::String(b)) => bare(a) == bare(b),
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_equal(a, b))
        }
        (Value::Object(own), Value::Object(other)) => {
            own.keys().chain(other.keys()).all(|key| are_equal(&a[key], &b[key]))
        }
        _ => a == b,
    }
}
