//! The schema's checks on a record, and the doubts that they cast.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashSet},
};

use medialens_checks::Failure;
use medialens_plugin_api::Doubt;
use serde_json::Value;

use super::Record;
use crate::schema::{Check, CheckStatus, FailedCheck, Schema};

impl Record {
    /// Has `edit` change the data, and runs the schema's checks again.
    ///
    /// The doubts that the checks had cast are taken back first. Those that fail afterwards cast
    /// new ones, on a value that is listed in [`corrected`](Self::corrected) only if all of theirs are.
    pub fn revise(&mut self, schema: &Schema, edit: impl FnOnce(&mut Self)) {
        self.take_back_checks();
        edit(self);
        let (checks, open): (_, Vec<_>) = self.run_checks(schema).into_iter().unzip();
        self.checks = checks;
        for check in open.into_iter().flatten() {
            let FailedCheck { rule, failure, sentence: message } = check;
            let Failure { mut pointers, violations, more } = failure;
            if !pointers.iter().all(|at| self.corrected.contains(at)) {
                pointers.retain(|at| !self.corrected.contains(at));
            }
            let doubt = Doubt::CheckFailed { rule, violations, more, message };
            pointers.iter().for_each(|at| self.evidence_at(at).doubt(doubt.clone()));
        }
    }

    /// With the outcome of the schema's checks.
    #[must_use]
    pub(crate) fn checked(mut self, schema: Option<&Schema>) -> Self {
        if let Some(schema) = schema {
            self.revise(schema, |_| {});
        }
        self
    }

    /// The checks that fail, and that nobody has accepted.
    pub(crate) fn open_checks(&self, schema: &Schema) -> Vec<FailedCheck> {
        self.run_checks(schema).into_iter().filter_map(|(_, open)| open).collect()
    }

    /// Drops the doubt that a list makes no printed sum, where a failed check says that with figures.
    pub(crate) fn drop_repeated_doubts(&mut self) {
        let having = |is_it: fn(&Doubt) -> bool| {
            self.doubts().filter(move |(_, it)| it.doubts.iter().any(is_it)).map(|(at, _)| at)
        };
        let is_sum =
            |it: &Doubt| matches!(it, Doubt::CheckFailed { rule, .. } if rule.contains("sum("));
        let lists =
            HashSet::<&str>::from_iter(having(is_sum).filter_map(|at| self.list_around(at)));
        let repeated = having(|it| *it == Doubt::Unsummed)
            .filter(|at| self.list_around(at).is_some_and(|list| lists.contains(list)));
        for at in Vec::from_iter(repeated.map(String::from)) {
            self.evidence_at(&at).take_back(|it| *it == Doubt::Unsummed);
        }
    }

    /// Takes back the doubts that failed checks have cast.
    pub(crate) fn take_back_checks(&mut self) {
        let all = self.evidence.iter_mut().flat_map(BTreeMap::values_mut);
        all.for_each(|evidence| evidence.take_back(|it| matches!(it, Doubt::CheckFailed { .. })));
    }

    /// Each check, with its failure unless that is accepted. One that the answer failed is not settled
    /// by emptying a value, since any of its others may be the wrong one.
    fn run_checks(&self, schema: &Schema) -> Vec<(Check, Option<FailedCheck>)> {
        let mut all = self.checked_data().map_or(Vec::new(), |it| schema.explain_checks(&it));
        for (check, failure) in &mut all {
            if check.status == CheckStatus::Skipped
                && self.verdict.0.iter().any(|it| it.failed_rules.contains(&check.rule))
                && let Some(unsettled) = schema.unsettled_check(&check.rule, self.value(""))
            {
                (check.status, *failure) = (CheckStatus::Failed, Some(unsettled));
            }
            check.accepted = failure.take_if(|it| self.has_accepted(it)).is_some();
        }
        all
    }

    fn has_accepted(&self, FailedCheck { rule, failure, .. }: &FailedCheck) -> bool {
        let mut accepted = self.verdict.0.iter().flat_map(|it| &it.accepted_checks);
        accepted.any(|(own, violations, more)| {
            own == rule && (violations, *more) == (&failure.violations, failure.more)
        })
    }

    fn checked_data(&self) -> Option<Cow<'_, Value>> {
        let mut data = Cow::Borrowed(self.data.as_ref()?);
        if let Some(list) = self.unknown_list.0
            && self.value(list).as_array().is_some_and(Vec::is_empty)
        {
            data.to_mut().pointer_mut(list).map(Value::take);
        }
        Some(data)
    }
}
