//! The one way through the stages, from fetched media to a record.

mod claims;
mod codes;
mod consult;
mod document_type;
mod documents;
mod e_invoice;
mod escalation;
mod extract;
mod learning;
mod parts;
mod pieces;
mod plan;
mod question;
mod reading;
mod request;
mod search;
mod speech;
mod split;
mod verify;

use std::{mem, path::Path, slice};

use medialens_language::Languages;
use medialens_plugin_api::{MediaKind, Task};

#[cfg(fuzzing)]
pub(crate) use self::pieces::cut_text;
use self::{consult::Consulted, verify::Verified};
pub(crate) use self::{
    documents::{of_all_for_layout, reader},
    e_invoice::each_once as each_invoice_once,
    escalation::{is_expected as may_be_escalated, record},
    learning::{Learner, is_decided},
    parts::prepare_all,
    plan::{Plan, plan},
    reading::{each_page, read},
    search::search,
    split::{Portion, Several},
    verify::{locate, off_thread},
};
use crate::{
    cache::CacheEntry,
    corrections::Decision,
    dispatch::{Answer, Body, Candidate, Failure, Model, Outcome, Trail},
    error::{self, Error, ErrorKind, Result},
    expand::{Expanded, Expander},
    fetch::Media,
    job::{Command, Job},
    read::Documents,
    record::{Record, Uncompared},
    run::Scope,
    stages::{Context, Stages, Transcripts},
};

/// What each record of an input is about. `boundaries` are a person's splits and joins of it.
pub(crate) async fn portions(
    cx: Context<'_>,
    media: &Media,
    several: Several,
    boundaries: Vec<Decision>,
) -> Outcome<Vec<Portion>> {
    let expanded = expand(cx, slice::from_ref(media)).await?;
    split::portions(cx, &media.source, expanded, several, boundaries).await
}

/// Does one form of a portion's job. The record does not name its media yet.
async fn record_with(cx: Context<'_>, portion: &Portion, job: &Job) -> Outcome<Record> {
    let cx = Context { job, ..cx };
    if cx.job.command == Command::Read {
        return reading::record(cx, &portion.expanded).await;
    }
    let Expanded { media, notes } = &portion.expanded;
    let record = match e_invoice::find(cx, media).await? {
        Some(invoice) => e_invoice::record(cx, invoice).await,
        None => ask(cx, media).await,
    };
    let mut record = record.map_err(|failure| failure.after(Trail::noting(notes.clone())))?;
    portion.mark(&mut record);
    Ok(record.after(notes.clone()))
}

/// The media with their attachments. A transcript is of those that have sound.
pub(crate) async fn expand(cx: Context<'_>, media: &[Media]) -> Result<Expanded> {
    let Stages { fetcher, normalizer, .. } = cx.stages;
    let password = cx.job.preparation.password.as_deref();
    let mut expanded =
        Expander { fetcher, normalizer, password, scope: cx.scope }.expand(media).await?;
    if cx.job.task() == Task::Transcribe
        && expanded.media.iter().any(|one| one.is_attached && one.has_sound())
    {
        expanded.media.retain(Media::has_sound);
    }
    Ok(expanded)
}

async fn ask(cx: Context<'_>, media: &[Media]) -> Outcome<Record> {
    let finding = document_type::find(cx, media).await?;
    let (answer, Verified { evidence, conventions }) = verified_answer(cx, media).await?;
    let mut record = Record::of_answer(answer);
    record.text = speech::subtitles(&record.segments, cx.job.format).or(record.text);
    let mut record = Record { evidence, conventions: Uncompared(conventions), ..record };
    document_type::apply(cx, finding, &mut record);
    Ok(record.checked(cx.job.schema()))
}

async fn verified_answer(cx: Context<'_>, media: &[Media]) -> Outcome<(Answer, Verified)> {
    let transcripts = Transcripts::default();
    let cx = Context { transcripts: Some(&transcripts), ..cx };
    let (mut answer, shown) = answer(cx, media).await?;
    let verified = match &mut answer.body {
        Body::Data(data) => {
            verify::verify(cx, media, data, mem::take(&mut answer.citations), shown).await
        }
        _ if cx.job.task() == Task::Transcribe => Ok(Default::default()),
        _ => claims::check(cx, media, &answer, shown).await.map(|it| (Verified::default(), it)),
    };
    let (verified, trail) = verified.map_err(|failure| failure.after(answer.trail.clone()))?;
    Ok((Answer { trail: answer.trail.then(trail), ..answer }, verified))
}

/// The answer from the cache, or else from the first provider on the route that gives one, and the
/// reading that the provider was shown.
async fn answer(cx: Context<'_>, media: &[Media]) -> Outcome<(Answer, Option<Documents>)> {
    let route = route(cx, media).await?;
    let entry = CacheEntry::claim(cx, media, &route).await?;
    if let Some(kept) = entry.recall_any(&route).await {
        return Ok((kept, None));
    }
    let mut failures = Vec::new();
    for Candidate { name, model } in route {
        if cx.job.is_unpaid && !model.as_ref().is_ok_and(|it| it.limits().wants_document) {
            return Err(Error::new(ErrorKind::Unavailable, "its answer is not cached").into());
        }
        let consulted = async { consult::consult(cx, &model?, media, &entry).await }.await;
        // Whatever came of it may be about other bytes than those that were hashed.
        let intact = media.iter().try_for_each(Media::check_unchanged);
        match consulted {
            Ok(Consulted { answer, shown, cache }) => {
                let answer = answer.after(tries(&failures));
                intact.map_err(|changed| answer.trail.ending_in(changed))?;
                if let Some(cache) = cache {
                    cache.keep(&answer).await;
                }
                return Ok((answer, shown));
            }
            Err(failure) if intact.is_err() || no_provider_can_help(&failure.error, cx.scope) => {
                let error = intact.err().unwrap_or(failure.error);
                return Err(Failure { error, ..*failure }.after(tries(&failures)));
            }
            Err(mut failure) => {
                if failure.trail.attempts.is_empty() {
                    failure.trail.attempt(&name, Some(&failure.error));
                }
                failures.push(*failure.about(Some(&name)));
            }
        }
    }
    Err(last_of(failures))
}

async fn route(cx: Context<'_>, media: &[Media]) -> Result<Vec<Candidate>> {
    check_job(cx)?;
    if media.is_empty() {
        return Err(error::config("there is no input"));
    }
    cx.scope.within(cx.stages.providers.route(cx.job, &kinds(media))).await
}

/// The first model that the job would go to.
pub(crate) async fn first_model(cx: Context<'_>, media: &[Media]) -> Result<Model> {
    route(cx, media).await?.into_iter().next().ok_or_else(empty_route)?.model
}

/// Finds the mistakes in a job and in the configuration, before any input is read.
pub(crate) async fn check(cx: Context<'_>) -> Result<()> {
    check_job(cx)?;
    cx.scope.within(cx.stages.providers.check(cx.job)).await?;
    if cx.job.escalate.is_some() {
        cx.scope.within(cx.stages.providers.check(&cx.job.escalated())).await?;
    }
    documents::reader(cx).check().await
}

fn check_job(cx @ Context { job, scope, .. }: Context<'_>) -> Result<()> {
    if let Some(schema) = job.schema().filter(|it| !it.document().types.is_empty()) {
        schema.check_document_types(
            &cx.printed_settings().languages.unwrap_or_else(Languages::built_in),
        )?;
    }
    if scope.is_untrusted && job.figures.is_some() {
        return Err(Error::new(ErrorKind::Denied, "a request may name no folder for figures"));
    }
    let is_path = |name: &&String| {
        name.starts_with(['/', '.', '~', '$']) || name.contains("..") || Path::new(name).exists()
    };
    let mut names = job.model.iter().chain(&job.ocr_language);
    match names.find(|name| scope.is_untrusted && is_path(name)) {
        Some(_) => Err(Error::new(ErrorKind::Denied, "a model may not be a file or a folder")),
        None => job.check(),
    }
}

/// Whether the user has named more than one of them. A mail and its attachments are one input.
fn are_several(media: &[Media]) -> bool {
    media.iter().filter(|one| !one.is_attached).count() > 1
}

fn kinds(media: &[Media]) -> Vec<MediaKind> {
    media.iter().map(|media| media.kind).collect()
}

fn no_provider_can_help(error: &Error, scope: &Scope) -> bool {
    use ErrorKind::{Cancelled, Corrupt, PasswordRequired};
    matches!(error.kind, Corrupt | PasswordRequired | Cancelled) || scope.check().is_err()
}

/// What failed providers cost. Their notes were about what they were sent, and go.
fn tries(failures: &[Failure]) -> Trail {
    let tries = failures.iter().map(|failure| failure.trail.clone().without_notes());
    tries.fold(Trail::default(), Trail::then)
}

/// The failure of a whole route.
fn last_of(mut failures: Vec<Failure>) -> Box<Failure> {
    let is_outage = failures.iter().all(|failure| failure.is_outage);
    let raw_reply = failures.iter().rev().find_map(|failure| failure.raw_reply.clone());
    match failures.pop() {
        Some(last) => Failure { is_outage, raw_reply, ..last }.after(tries(&failures)),
        None => empty_route().into(),
    }
}

fn empty_route() -> Error {
    error::config("the route is empty")
}
