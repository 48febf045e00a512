//! One record from two answers, by the confidence of each value.

use std::collections::BTreeMap;

use medialens_fields::are_equal;
use medialens_plugin_api::Doubt;
use serde_json::Value;

use crate::{
    evidence::{Evidence, EvidenceStatus},
    job::Job,
    pointer,
    record::Record,
};

/// The confidence of a value that is as likely wrong as right.
const EVEN: f64 = 0.5;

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
        let is_agreed = are_equal(&own.value, &other.value);
        let mut put = |data: &mut Value| is_agreed || schema.try_set(data, &at, own.value.clone());
        let keeps_first =
            own.beats(&other, is_agreed) && second.data.as_mut().is_some_and(&mut put);
        let (winner, loser) = if keeps_first { (own, other) } else { (other, own) };
        let is_contested = !is_agreed && loser.contests(&winner) && (keeps_first || !is_by_layout);
        if keeps_first {
            let all = second.evidence.get_or_insert_default();
            all.retain(|own, _| !pointer::is_within(own, &at));
            all.extend(winner.evidence);
        }
        if is_contested {
            let evidence = second.evidence_at(&at);
            evidence.runner_up = Some(loser.value);
            evidence.doubt(Doubt::ProvidersDisagree { provider: loser.provider });
        }
    }
    let attempts = std::mem::replace(&mut second.attempts, first.attempts);
    second.spend(first.usage.filter(|_| first.cached == second.cached || !first.cached), attempts);
    second.checked(job.schema())
}

/// What one answer says of a field.
struct Side {
    provider: String,
    value: Value,
    evidence: BTreeMap<String, Evidence>,
    /// That of its least likely value.
    confidence: f64,
    is_doubtful: bool,
    is_printed: bool,
    /// Whether its confidence is low since the layout has another value.
    is_outweighed: bool,
}

impl Side {
    fn of(record: &Record, at: &str) -> Self {
        let inside = record.evidence.iter().flat_map(|all| pointer::within(all, at));
        let evidence = BTreeMap::from_iter(inside.map(|(at, it)| (at.clone(), it.clone())));
        Self {
            provider: record.provider.clone().unwrap_or_default(),
            value: record.value(at).clone(),
            confidence: evidence.values().map(|it| it.confidence).fold(1.0, f64::min),
            is_doubtful: evidence.values().any(Evidence::is_doubtful),
            is_outweighed: evidence.values().any(|it| it.doubts.contains(&Doubt::LayoutDisagrees)),
            is_printed: evidence.values().all(|it| it.status != EvidenceStatus::NotFound),
            evidence,
        }
    }

    /// Whether the first answer's value is kept against the second's.
    fn beats(&self, second: &Self, is_agreed: bool) -> bool {
        let is_surer = self.confidence > second.confidence;
        match () {
            _ if is_agreed => is_surer && !self.is_doubtful,
            _ if self.value.is_array() => is_surer && second.is_doubtful,
            // The layout may only have missed it.
            _ if self.value.is_null() && self.evidence.values().all(|it| it.lesson.is_none()) => {
                false
            }
            _ => second.confidence < EVEN && self.confidence > EVEN,
        }
    }

    /// Whether a person should see its value beside the one that has won.
    fn contests(&self, winner: &Self) -> bool {
        let is_rival = self.confidence >= winner.confidence || self.is_outweighed;
        winner.is_doubtful || winner.value.is_null() || (self.is_printed && is_rival)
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
