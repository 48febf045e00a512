//! One provider's turn at an input: read and normalize it for the model, and ask.

use std::{collections::HashSet, sync::atomic::AtomicBool, time::Duration};

use medialens_plugin_api::{MediaKind, Output, Task};
use serde_json::value::RawValue;

use super::{
    Context, are_several, documents, extract, kinds, parts, pieces,
    question::{self, Asked},
    request::Requests,
    speech,
};
use crate::{
    cache::{CacheEntry, ModelCache},
    dispatch::{Answer, Body, Model, Outcome, Trail, prompt},
    error::{self, Result},
    fetch::Media,
    normalize::{Pages, Part},
    read::Documents,
    run::Progress,
};

pub(super) struct Consulted<'a> {
    pub answer: Answer,
    /// What the provider was shown beside the input itself.
    pub shown: Option<Documents>,
    /// Where to keep the answer, if it is new and may be kept.
    pub cache: Option<ModelCache<'a>>,
}

pub(super) async fn consult<'a>(
    cx: Context<'_>,
    model: &Model,
    media: &[Media],
    entry: &CacheEntry<'a>,
) -> Outcome<Consulted<'a>> {
    model.check_in_service()?;
    let has_failed = AtomicBool::new(false);
    let requests = Requests {
        cx,
        model,
        kinds: kinds(media),
        are_several: are_several(media),
        guidance: Vec::new(),
        cache: None,
        document: None,
        has_failed: &has_failed,
    };
    if let Some(question) = cx.job.question().filter(|_| model.limits().only_quotes)
        && let Some(answer) = question::quote(&requests, media, question).await?
    {
        return Ok(Consulted { answer, shown: None, cache: None });
    }
    let shown = documents::for_model(cx, model, media).await?;
    let document = shown.as_ref().map(Documents::to_json).transpose()?;
    let mut cache = None;
    if shown.as_ref().is_none_or(|reading| !reading.is_protected) {
        if shown.is_some()
            && let Some(answer) = entry.recall(model, document.as_deref()).await
        {
            return Ok(Consulted { answer, shown, cache });
        }
        cache = entry.for_model(model, document.as_deref()).await;
    }

    if let Some(seconds) = model.limits().typical_call_s {
        let each = Duration::from_secs(seconds.into());
        cx.scope.report(Progress::SlowCall { provider: &model.provider.name, each });
    }
    let requests = Requests { cache, ..requests };
    if cx.job.task() == Task::Transcribe {
        return Ok(Consulted { answer: speech::transcribe(&requests, media).await?, shown, cache });
    }

    let (mut prepared, mut trail) = parts::prepare(cx, model, media, shown.as_ref()).await?;
    let are_blank = !prepared.parts.is_empty() && prepared.parts.iter().all(|part| part.is_blank);
    if are_blank && shown.as_ref().is_none_or(Documents::is_blank) {
        return Ok(Consulted { answer: about_blank(&requests, trail)?, shown, cache: None });
    }
    let document = document.as_deref().filter(|_| parts::has_whole(model, shown.as_ref()));
    let cache = cache.filter(|_| !prepared.protected);
    let requests = Requests { guidance: prepared.guidance, cache, document, ..requests };
    if let Some(question) =
        cx.job.question().filter(|_| is_long(&requests, media, &prepared.parts, &trail))
    {
        match question::ask_passages(&requests, media, question).await? {
            Asked::Answered(answer) => {
                return Ok(Consulted { answer: answer.after(trail.without_notes()), shown, cache });
            }
            Asked::NotEnough(passages, spent) => {
                let sent =
                    HashSet::<_>::from_iter(prepared.parts.iter().map(|it| (it.input, it.page)));
                let is_unsent = |it: &Part| {
                    !sent.contains(&(it.input, it.page)) && !sent.contains(&(it.input, None))
                };
                prepared.parts.extend(passages.into_iter().filter(is_unsent));
                trail = trail.then(spent);
            }
        }
    }
    let asked = ask(&requests, media, prepared.parts, document).await;
    let answer = asked.map_err(|failure| failure.after(trail.clone()))?.after(trail);
    let is_provisional = answer.is_provisional || prepared.provisional;
    Ok(Consulted { answer: Answer { is_provisional, ..answer }, shown, cache })
}

/// Whether a model that takes text would get one document in several pieces, or only its start.
fn is_long(requests: &Requests<'_>, media: &[Media], parts: &[Part], trail: &Trail) -> bool {
    let Requests { model, are_several, document, .. } = requests;
    let is_text = media.iter().all(|it| it.kind != MediaKind::Video) && model.takes_text();
    let is_cut =
        requests.room().check(parts).is_err() || trail.notes.iter().any(Pages::are_cut_short);
    is_text && is_cut && !are_several && document.is_none()
}

/// A model that is asked about nothing makes something up, so none is.
fn about_blank(requests: &Requests<'_>, mut trail: Trail) -> Outcome {
    if requests.cx.job.output == Output::Json {
        return Err(
            trail.ending_in(error::unsupported("it is blank, so it has no values").permanent())
        );
    }
    trail.note(["it is blank, so no model was asked"]);
    Ok(Answer { model: None, ..requests.joined([], Body::Text("It is blank.".into()), trail) })
}

async fn ask(
    requests: &Requests<'_>,
    media: &[Media],
    parts: Vec<Part>,
    document: Option<&RawValue>,
) -> Outcome {
    let pieces = cut(requests.cx, requests.model, media, parts, document.is_some())?;
    if requests.cx.job.output == Output::Json {
        return extract::extract(requests, media, pieces).await;
    }
    let is_joined = requests.cx.job.question().is_some() && requests.model.takes_text();
    let mut of_pieces = requests.clone();
    of_pieces.guidance.extend((is_joined && pieces.len() > 1).then(prompt::about_a_piece));
    let mut sections = of_pieces.ask_each(pieces).await?;
    if sections.len() == 1 {
        return Ok(sections.remove(0).answer);
    }
    if is_joined {
        return question::join(requests, media, sections).await;
    }
    let text = pieces::sections(sections.iter().map(|it| (&*it.heading, it.answer.text())));
    let answers = sections.iter().map(|it| &it.answer);
    Ok(requests.joined(answers, Body::Text(text), Trail::default()))
}

/// The parts of each request. A provider that gets the whole document gets only the first.
pub(super) fn cut(
    cx: Context<'_>,
    model: &Model,
    media: &[Media],
    parts: Vec<Part>,
    has_document: bool,
) -> Result<Vec<Vec<Part>>> {
    let room = pieces::Capacity::of(&model.target(cx.job.preparation.clone()));
    let Err(excess) = room.check(&parts) else { return Ok(vec![parts]) };
    if has_document {
        let first = pieces::cut(&parts, room).into_iter().next().unwrap_or_default();
        return Ok(vec![if room.check(&first).is_ok() { first } else { Vec::new() }]);
    }
    if are_several(media) {
        return Err(excess.with_hint("give fewer inputs, or leave out --together"));
    }
    let pieces = pieces::cut(&parts, room);
    let fit = pieces.iter().try_for_each(|piece| room.check(piece));
    fit.map(|()| pieces).map_err(|excess| excess.with_hint("use a provider that takes more"))
}
