//! What is derived from an answer and never stored with it: its evidence and its checks.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use medialens_plugin_api::Citation;
use serde_json::Value;

use super::{Context, reading, request::Requests};
use crate::{
    dispatch::{Answer, Outcome, Trail},
    error::{self, Result},
    evidence::{self, Evidence, EvidenceStatus, Grounds},
    fetch::Media,
    job::Job,
    normalize::Part,
    read::Reading,
    run::Scope,
    schema::{Check, CheckStatus, leaves},
};

#[derive(Default)]
pub(super) struct Verdict {
    pub evidence: Option<BTreeMap<String, Evidence>>,
    pub checks: Vec<Check>,
    pub trail: Trail,
}

/// `shown` is the reading that the provider was given, if it was given one.
pub(super) async fn verify(
    cx: Context<'_>,
    media: &[Media],
    data: &Value,
    citations: &BTreeMap<String, Citation>,
    shown: Option<Reading>,
) -> Outcome<Verdict> {
    let (was_shown, mut verdict) = (shown.is_some(), Verdict::default());
    let reading = match shown {
        None if cx.job.wants_evidence() => {
            Some(reading::of_all(cx, cx.job.preparation.pages.clone(), media).await?)
        }
        shown => shown,
    };
    match reading {
        Some(reading) => {
            verdict.trail = reading.trail.clone();
            if reading.is_blank() {
                let note = "no text was found in it, so any value that should be printed there is invented";
                verdict.trail.note([note]);
            }
            let reading = Arc::new(reading);
            verdict.evidence = Some(gather(cx, media, reading, data, citations, was_shown).await?);
        }
        None => {
            let reviews = citations.iter().map(|(at, it)| Some((at.clone(), it.review.clone()?)));
            reviews.flatten().for_each(|(pointer, review)| verdict.doubt(&pointer, &review));
        }
    }
    verdict.check(cx.job, data);
    Ok(verdict)
}

impl Verdict {
    /// Runs the schema's rules, and doubts the values of those that fail.
    pub fn check(&mut self, job: &Job, data: &Value) {
        let (checks, failed) = job.schema.as_ref().map(|it| it.verdict(data)).unwrap_or_default();
        self.checks = checks;
        failed.iter().for_each(|(pointer, review)| self.doubt(pointer, review));
    }

    pub fn doubt(&mut self, pointer: &str, review: &str) {
        evidence::doubt(self.evidence.get_or_insert_default(), pointer, review);
    }
}

/// Puts failed checks to the model, once. Its second answer stands only if more checks pass, and
/// the input does not show that it worked a value out to get there.
pub(super) async fn ask_again_if_checks_fail(
    requests: &Requests<'_>,
    media: &[Media],
    parts: &[Part],
    first: Answer,
) -> Outcome {
    let cx = requests.cx;
    // A provider that works from the document has had the rules, and would choose the same again.
    let schema = cx.job.schema.as_ref().filter(|_| requests.document.is_none());
    let Some((schema, data)) = schema.zip(first.data()) else { return Ok(first) };
    let explain = |(check, failure): (Check, Option<medialens_checks::Failure>)| {
        Some(format!("`{}`: {}", check.rule, failure?.explanation))
    };
    let failures = Vec::from_iter(schema.run_checks(data).into_iter().filter_map(explain));
    if failures.is_empty() {
        return Ok(first);
    }
    let question = requests.question(cx.job, parts).after_failed_checks(data, &failures);
    let mut second = match requests.ask(&question).await {
        Ok(second) => second,
        Err(failure) if cx.scope.check().is_err() => return Err(failure.after(first.trail)),
        Err(failure) => {
            return Ok(Answer { trail: first.trail.clone().then(failure.trail), ..first });
        }
    };
    let (mut trail, is_cached) =
        (first.step().then(second.step()), first.is_cached && second.is_cached);
    let passed = |data| {
        schema.run_checks(data).iter().filter(|it| it.0.status == CheckStatus::Passed).count()
    };
    let Some(new) = second.data().filter(|new| passed(new) > passed(data)).cloned() else {
        return Ok(Answer { trail, is_cached, ..first });
    };

    let reading = Arc::new(reading::of_all(cx, cx.job.preparation.pages.clone(), media).await?);
    let mut changed = gather(cx, media, reading, &new, &BTreeMap::new(), false).await?;
    let (before, after) = (leaves(data, None), leaves(&new, None));
    let known: HashSet<&Value> = before.iter().map(|leaf| leaf.value).collect();
    let is_figure = |value: &Value| {
        value.is_number() || value.as_str().is_some_and(|it| it.contains(char::is_numeric))
    };
    changed.retain(|pointer, _| {
        new.pointer(pointer).is_some_and(|it| is_figure(it) && !known.contains(it))
    });
    if changed.values().any(|evidence| evidence.status == EvidenceStatus::NotFound) {
        trail.note(["after a failed check the model gave a value that is not printed, so its first answer stands"]);
        return Ok(Answer { trail, is_cached, ..first });
    }
    let mut doubt = |pointer: String, review: &str| {
        second.citations.entry(pointer).or_default().review = Some(review.into());
    };
    for (pointer, _) in changed.into_iter().filter(|(_, it)| it.status != EvidenceStatus::Found) {
        doubt(pointer, "the model changed it after a check failed, and it could not be looked up");
    }
    if after.len() < before.len() {
        let concerned = schema.run_checks(data).into_iter().filter_map(|(_, failure)| failure);
        for pointer in concerned.flat_map(|it| it.pointers).filter(|it| new.pointer(it).is_some()) {
            doubt(pointer, "its check passed only after the model left values out");
        }
    }
    Ok(Answer { trail, is_cached, ..second })
}

pub(super) async fn gather(
    cx: Context<'_>,
    media: &[Media],
    reading: Arc<Reading>,
    data: &Value,
    citations: &BTreeMap<String, Citation>,
    was_shown_ocr: bool,
) -> Result<BTreeMap<String, Evidence>> {
    let sources = Vec::from_iter(media.iter().map(|one| one.source.clone()));
    let (job, scope, data, citations) =
        (cx.job.clone(), cx.scope.clone(), data.clone(), citations.clone());
    let gather = move || {
        let grounds = Grounds {
            schema: job.schema.as_ref(),
            documents: &Vec::from_iter(sources.iter().map(String::as_str).zip(&reading.documents)),
            speech: &reading.speech,
            date_order: job.date_order,
            citations: &citations,
            was_shown_ocr,
            is_partial: reading.is_partial,
            is_cancelled: &|| scope.check().is_err(),
        };
        Ok(evidence::gather(&data, &grounds)?.into_iter().collect())
    };
    off_thread(cx.scope, gather).await
}

/// Does long work that heeds the scope, and gives the scope's own reason if it ends.
pub(super) async fn off_thread<T: Send + 'static>(
    scope: &Scope,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    scope
        .within(async { tokio::task::spawn_blocking(work).await.map_err(error::plugin_failed)? })
        .await
}
