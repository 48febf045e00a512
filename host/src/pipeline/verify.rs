//! What is derived from an answer and never stored with it: its evidence and its checks.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use medialens_document::{Page, printed::Conventions};
use medialens_fields::Chooser;
use medialens_plugin_api::{Citation, Doubt};
use serde_json::Value;

use super::{Context, codes, documents, learning, request::Requests};
use crate::{
    dispatch::{Answer, Outcome, Trail},
    doubt,
    error::{self, ErrorKind, Result},
    evidence::{self, Evidence, EvidenceStatus, SearchContext},
    fetch::Media,
    normalize::Part,
    read::Documents,
    run::Scope,
    schema::{Check, CheckStatus, leaves},
};

/// What a value's own input says of it.
#[derive(Default)]
pub(super) struct Verified {
    pub evidence: Option<BTreeMap<String, Evidence>>,
    /// Those of the longest document, if any was read.
    pub conventions: Option<Arc<Conventions>>,
}

/// What speaks of an answer beside its input's text.
#[derive(Default)]
pub(super) struct Witnesses {
    pub citations: BTreeMap<String, Citation>,
    /// Whether the provider was given OCR's text.
    pub was_shown_ocr: bool,
    /// Whether the layout is asked for a second opinion.
    pub asks_layout: bool,
}

/// The evidence for `data`, which gains what the input's codes supply, and what that cost. `shown` is
/// the reading that the provider was given, if it was given one.
pub(super) async fn verify(
    cx: Context<'_>,
    media: &[Media],
    data: &mut Value,
    mut citations: BTreeMap<String, Citation>,
    shown: Option<Documents>,
) -> Outcome<(Verified, Trail)> {
    let asks_layout = citations.values().all(|it| it.confidence.is_none());
    let was_shown_ocr = shown.is_some();
    let reading = match shown {
        Some(reading) => reading,
        None if !cx.job.wants_evidence() => Documents::default(),
        None => documents::of_all(cx, cx.job.preparation.pages.clone(), media).await?,
    };
    if asks_layout && cx.job.wants_evidence() {
        learning::overrule(cx, &reading, data, &mut citations).await?;
    }
    let (coded, mut trail) =
        (codes::apply(cx, media, &reading, data, &mut citations).await?, reading.trail.clone());
    if !cx.job.wants_evidence() {
        let mut doubted =
            evidence::unchecked(&citations, cx.job.schema(), cx.job.usual_least_confidence());
        coded.add_to(&mut doubted, cx.job);
        let evidence = Some(doubted).filter(|all| !all.is_empty());
        return Ok((Verified { evidence, conventions: None }, trail));
    }
    let note = "no text was found in it, so any value that should be printed there is invented";
    trail.note(reading.is_blank().then_some(note));
    let mut verified =
        gather(cx, media, reading, data, Witnesses { citations, was_shown_ocr, asks_layout })
            .await?;
    coded.add_to(verified.evidence.get_or_insert_default(), cx.job);
    Ok((verified, trail))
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
        failure
            .map(|it| format!("`{}`: {}", check.rule, doubt::explanation(&it.violations, it.more)))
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
            // A model that has nothing better to say would fail the same way again.
            use ErrorKind::{InvalidReply, Refused, SchemaMismatch, TooLarge, Truncated};
            let is_lasting = matches!(
                failure.error.kind,
                InvalidReply | Refused | SchemaMismatch | TooLarge | Truncated
            );
            let is_provisional = first.is_provisional || !is_lasting;
            return Ok(Answer {
                trail: first.trail.clone().then(failure.trail),
                is_provisional,
                ..first
            });
        }
    };
    let (mut trail, is_cached) =
        (first.step().then(second.step()), first.is_cached && second.is_cached);
    let mut is_provisional = first.is_provisional || second.is_provisional;
    let passed = |data| {
        schema.run_checks(data).iter().filter(|it| it.0.status == CheckStatus::Passed).count()
    };
    let Some(new) = second.data().filter(|new| passed(new) > passed(data)).cloned() else {
        return Ok(Answer { trail, is_cached, is_provisional, ..first });
    };

    let reading = documents::of_all(cx, cx.job.preparation.pages.clone(), media).await?;
    is_provisional |= reading.is_partial;
    let verified = gather(cx, media, reading, &new, Witnesses::default()).await?;
    let mut changed = verified.evidence.unwrap_or_default();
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
        return Ok(Answer { trail, is_cached, is_provisional, ..first });
    }
    let mut doubt =
        |pointer, doubt| second.citations.entry(pointer).or_default().doubts.push(doubt);
    for (pointer, _) in changed.into_iter().filter(|(_, it)| it.status != EvidenceStatus::Found) {
        doubt(pointer, Doubt::ChangedForCheck);
    }
    if after.len() < before.len() {
        let concerned = schema.run_checks(data).into_iter().filter_map(|(_, failure)| failure);
        for pointer in concerned.flat_map(|it| it.pointers).filter(|it| new.pointer(it).is_some()) {
            doubt(pointer, Doubt::LeftOutForCheck);
        }
    }
    Ok(Answer { trail, is_cached, is_provisional, ..second })
}

/// Where the values of `data` are printed in these media.
pub(crate) async fn locate(
    cx: Context<'_>,
    media: &[Media],
    data: &Value,
) -> Outcome<BTreeMap<String, Evidence>> {
    let reading = documents::of_print(cx, cx.job.preparation.pages.clone(), media, false).await?;
    Ok(gather(cx, media, reading, data, Witnesses::default()).await?.evidence.unwrap_or_default())
}

pub(super) async fn gather(
    cx: Context<'_>,
    media: &[Media],
    reading: Documents,
    data: &Value,
    Witnesses { citations, was_shown_ocr, asks_layout }: Witnesses,
) -> Result<Verified> {
    let sources = Vec::from_iter(media.iter().map(|one| one.source.clone()));
    let (job, scope, data) = (cx.job.clone(), cx.scope.clone(), data.clone());
    let settings = cx.printed_settings();
    let gather = move || {
        let is_cancelled = &|| scope.check().is_err();
        let conventions =
            Vec::from_iter(reading.documents.iter().map(|it| Conventions::of(it, &settings)));
        let schema = job.schema.as_ref().filter(|_| asks_layout);
        let mut opinions = schema.map_or_else(HashMap::new, |it| {
            let chooser =
                Chooser { precedents: &job.precedents, is_cancelled, ..Chooser::default() };
            evidence::opinions(&data, it, &reading.joined(), &settings, chooser)
        });
        // The layout follows no prompt, and knows nothing of pages that were not read.
        opinions
            .retain(|_, it| it.rival.is_none() || (job.prompt.is_none() && !reading.lacks_a_page));
        let grounds = SearchContext {
            schema: job.schema.as_ref(),
            documents: &Vec::from_iter(sources.iter().map(String::as_str).zip(&reading.documents)),
            speech: &reading.speech,
            conventions: &conventions,
            has_date_order: settings.date_order.is_some(),
            citations: &citations,
            opinions: &opinions,
            min_confidence: job.usual_least_confidence(),
            was_shown_ocr,
            is_partial: reading.lacks_text,
            is_cancelled,
        };
        let evidence = evidence::gather(&data, &grounds)?;
        drop((data, citations));
        let evidence = evidence.into_iter().collect();
        let all = conventions.into_iter().zip(&reading.documents);
        let longest = all.max_by_key(|(_, it)| it.pages.iter().flat_map(Page::words).count());
        Ok(Verified { evidence: Some(evidence), conventions: longest.map(|(it, _)| it.into()) })
    };
    off_thread(cx.scope, gather).await
}

/// Does long work that heeds the scope, and gives the scope's own reason if it ends.
pub(crate) async fn off_thread<T: Send + 'static>(
    scope: &Scope,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    scope
        .within(async { tokio::task::spawn_blocking(work).await.map_err(error::plugin_failed)? })
        .await
}
