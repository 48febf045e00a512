//! A second provider, for the documents that the first leaves in doubt.

mod join;

use std::borrow::Cow;

use medialens_fields::Chooser;
use medialens_plugin_api::Doubt;

use super::{
    Context, Learner, Portion, documents, first_model, record_with, route, verify::off_thread,
};
use crate::{
    cache::CacheEntry,
    dispatch::Outcome,
    error::{ErrorKind, Result},
    job::Ocr,
    record::{Escalation, Record, Uncompared},
};

/// Answers a document with the lessons of its layout, and escalates it if it is still in doubt.
pub(crate) async fn record(cx: Context<'_>, learner: Learner<'_>) -> Outcome<Record> {
    let (portion, revision) = (learner.portion, || learner.lessons.map(|it| it.revision()));
    let (known, mut job) = (revision(), learner.job(cx).await?);
    let mut first = record_with(cx, portion, &job).await;
    if cx.job.escalate.is_none() || !is_open(&first, learner) {
        return first;
    }
    let (mut turn, is_by_layout) = (None, works_from_layout(cx, portion).await);
    if is_by_layout && let Some(layout) = learner.layout(cx).await? {
        turn = cx.scope.within(async { Ok(cx.job.progress.turn(layout).await) }).await?;
        if revision() != known {
            job = learner.job(cx).await?;
            first = record_with(cx, portion, &job).await;
        }
    }
    if !is_open(&first, learner) {
        return first;
    }

    let job = job.escalated();
    if !is_cached(Context { job: &job, ..cx }, portion).await
        && !cx.job.progress.may_escalate(cx.job.max_escalations)
    {
        return Ok(unescalated(
            first,
            Escalation::OverLimit,
            "not escalated, since the limit is reached".into(),
        ));
    }
    turn.iter_mut().for_each(|count| **count += 1);
    match record_with(cx, portion, &job).await {
        Ok(second) => {
            let cost = cx.stages.price(&second).filter(|_| !second.cached);
            let joined = join::join(Record::of_outcome(first), second, &job, is_by_layout);
            learner.learn(learner.of_model(cx, &joined).await.unwrap_or_default()).await;
            Ok(Record {
                escalated: true,
                escalation: Uncompared(Some(Escalation::Answered { cost })),
                ..joined
            })
        }
        Err(failure) if cx.scope.check().is_err() => Err(failure),
        Err(failure) => {
            let note =
                format!("escalating it failed, so the first answer stands: {}", failure.error);
            let mut first = unescalated(first, Escalation::Failed, note);
            first.spend(failure.trail.usage, failure.trail.attempts);
            Ok(first)
        }
    }
}

/// Whether a portion may be escalated, as far as its text layer tells without calling anybody.
pub(crate) async fn is_expected(cx: Context<'_>, learner: Learner<'_>) -> Result<bool> {
    let portion = learner.portion;
    if !works_from_layout(cx, portion).await {
        return Ok(true);
    }
    let portion = &portion.with_job(portion.job.clone().ocr(Ocr::Never));
    let learner = Learner { portion, ..learner };
    let job = learner.job(cx).await.map_err(|it| it.error)?;
    let cx = Context { job: &job, ..cx };
    let reading =
        documents::of_all_for_layout(cx, &portion.expanded.media).await.map_err(|it| it.error)?;
    let (settings, job, scope) = (cx.printed_settings(), job.clone(), cx.scope.clone());
    let is_in_doubt = move || {
        let schema = job.schema_or_any();
        let is_cancelled = &|| scope.check().is_err();
        let chooser = Chooser { precedents: &job.precedents, is_cancelled, ..Chooser::default() };
        let extraction = schema.extract(&reading.joined(), &settings, chooser);
        Ok(extraction.is_none_or(|all| {
            let has_failed =
                schema.run_checks(&all.data()).iter().any(|(_, failure)| failure.is_some());
            let is_doubtful = |(at, it): (String, Cow<medialens_fields::Answer>)| {
                let is_low =
                    it.inner.is_empty() && f64::from(it.confidence) < job.least_confidence(&at);
                is_low || it.doubt.is_some() || !it.left_out.is_empty()
            };
            reading.lacks_text || has_failed || all.entries().any(is_doubtful)
        }))
    };
    off_thread(cx.scope, is_in_doubt).await
}

/// Whether another provider might do better, on what no person has settled.
fn is_open(outcome: &Outcome<Record>, learner: Learner) -> bool {
    use ErrorKind::{InvalidReply, SchemaMismatch, Truncated, Unsupported};

    let is_about_value =
        |it: &Doubt| !matches!(it, Doubt::MayBeSeveral { .. } | Doubt::CodeDisagrees { .. });
    match outcome {
        // An e-invoice has no provider, and is exact.
        Ok(record) => {
            record.provider.is_some()
                && record.doubts().any(|(at, it)| {
                    it.doubts.iter().any(is_about_value) && !learner.has_decided(at)
                })
        }
        Err(failure) => {
            matches!(failure.error.kind, InvalidReply | SchemaMismatch | Truncated | Unsupported)
        }
    }
}

/// Whether the first provider takes lessons, and can be asked again for nothing.
async fn works_from_layout(cx: Context<'_>, portion: &Portion) -> bool {
    first_model(cx, &portion.expanded.media).await.is_ok_and(|it| it.limits().wants_document)
}

async fn is_cached(cx: Context<'_>, portion: &Portion) -> bool {
    let media = &portion.expanded.media;
    let recall = async {
        let route = route(cx, media).await.ok()?;
        CacheEntry::claim(cx, media, &route).await.ok()?.recall_any(&route).await
    };
    recall.await.is_some()
}

fn unescalated(first: Outcome<Record>, why: Escalation, note: String) -> Record {
    let mut record = Record { escalation: Uncompared(Some(why)), ..Record::of_outcome(first) };
    record.notes.push(note);
    record
}
