//! The closing summary of a run.

use std::{collections::BTreeMap, fmt};

use medialens::{ErrorKind, Escalation, EvidenceStatus, Record, Usage};
use medialens_text as text;

#[derive(Default)]
pub struct Tally {
    pub succeeded: usize,
    pub cached: usize,
    /// The records that a person has left out.
    excluded: usize,
    /// Whether any record has an answer, left out or not.
    pub has_answer: bool,
    failed: BTreeMap<ErrorKind, usize>,
    /// Spent in this run, so without what came from the cache.
    usage: Usage,
    /// The doubtful values, and the records that have any, once a record has had evidence.
    doubts: Option<(usize, usize)>,
    /// The records that have values, none of which could be checked.
    unchecked: usize,
    /// The records that do not cover all of their input.
    partial: usize,
    failed_checks: usize,
    escalations: Escalations,
}

#[derive(Default)]
struct Escalations {
    answered: usize,
    cost: Option<f64>,
    failed: usize,
    over_limit: usize,
}

impl Tally {
    pub fn add(&mut self, record: &Record) {
        self.usage += record.usage.filter(|_| !record.cached).unwrap_or_default();
        self.has_answer |= record.error.is_none();
        match &record.error {
            _ if record.excluded => return self.excluded += 1,
            Some(error) => *self.failed.entry(error.kind).or_default() += 1,
            None => self.succeeded += 1,
        }
        if let Some(evidence) = &record.evidence {
            let is_unchecked = evidence.values().all(|it| it.status == EvidenceStatus::Unchecked);
            self.unchecked += usize::from(is_unchecked && !evidence.is_empty());
            let ((values, records), doubts) =
                (self.doubts.get_or_insert_default(), record.doubts().count());
            (*values, *records) = (*values + doubts, *records + doubts.min(1));
        }
        self.partial += usize::from(record.error.is_none() && !record.left_out.is_empty());
        self.failed_checks += record.checks.iter().filter(|it| it.is_open()).count();
        match (record.escalation(), &mut self.escalations) {
            (Some(Escalation::Answered { cost }), all) => {
                all.answered += 1;
                cost.into_iter().for_each(|it| *all.cost.get_or_insert_default() += it);
            }
            (Some(Escalation::Failed), all) => all.failed += 1,
            (Some(Escalation::OverLimit), all) => all.over_limit += 1,
            _ => {}
        }
        self.cached += usize::from(record.cached);
    }

    pub fn failures(&self) -> usize {
        self.failed.values().sum()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} succeeded ({} cached), {} failed",
            self.succeeded,
            self.cached,
            self.failures()
        )?;
        if !self.failed.is_empty() {
            let kinds: Vec<String> =
                self.failed.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
            write!(f, " ({})", kinds.join(", "))?;
        }
        if self.excluded > 0 {
            write!(f, "; {} left out in a review", self.excluded)?;
        }
        if self.partial > 0 {
            write!(f, "; {} with content left out", text::count(self.partial, "record"))?;
        }
        if self.failed_checks > 0 {
            write!(f, "; {} failed", text::count(self.failed_checks, "check"))?;
        }
        if let Some((values, records)) = self.doubts {
            write!(
                f,
                "; {} to review, in {}",
                text::count(values, "value"),
                text::count(records, "record")
            )?;
        }
        if self.unchecked > 0 {
            write!(f, "; {} unchecked", text::count(self.unchecked, "record"))?;
        }
        write!(f, "{}", self.escalations)?;
        write!(f, "; {} tokens in, {} out", self.usage.input_tokens, self.usage.output_tokens)
    }
}

impl fmt::Display for Escalations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.answered + self.failed + self.over_limit == 0 {
            return Ok(());
        }
        write!(f, "; {} escalated", self.answered)?;
        self.cost.iter().try_for_each(|cost| write!(f, " for {cost:.4}"))?;
        let others = [(self.failed, "failed there"), (self.over_limit, "over the limit")];
        others
            .iter()
            .filter(|it| it.0 > 0)
            .try_for_each(|(count, why)| write!(f, ", {count} {why}"))
    }
}
