//! A record's doubts as sentences.

use std::collections::HashMap;

use medialens_fields::Unit;

use super::Record;
use crate::{doubt, evidence::Evidence, schema::Schema};

impl Record {
    /// Each reason to look at it, once, with the JSON pointers to the values that it is about. The
    /// schema tells which are amounts.
    pub fn reasons(&self, schema: Option<&Schema>) -> Vec<(String, Vec<&str>)> {
        let (mut reasons, mut places) = (Vec::new(), HashMap::new());
        for (pointer, _) in self.doubts() {
            for reason in self.reasons_at(pointer, schema) {
                let at = *places.entry(reason).or_insert_with_key(|reason| {
                    reasons.push((reason.clone(), Vec::new()));
                    reasons.len() - 1
                });
                reasons[at].1.push(pointer);
            }
        }
        reasons
    }

    /// The sentences for the doubts about one value.
    pub(crate) fn reasons_at(&self, pointer: &str, schema: Option<&Schema>) -> Vec<String> {
        let Some(Evidence { doubts, runner_up, .. }) = self.evidence_of(pointer) else {
            return Vec::new();
        };
        let is_money =
            runner_up.is_some() && schema.is_some_and(|it| it.unit(pointer) == Some(Unit::Money));
        doubt::sentences(doubts, runner_up.as_ref(), is_money)
    }
}
