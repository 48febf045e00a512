//! One provider's turn at an input: read and normalize it for the model, and ask.

use std::{sync::atomic::AtomicBool, time::Duration};

use medialens_plugin_api::{Output, Task};
use serde_json::value::RawValue;

use super::{
    Context, are_several, documents, extract, kinds, parts, pieces, request::Requests, speech,
};
use crate::{
    cache::{CacheEntry, ModelCache},
    dispatch::{Answer, Body, Model, Outcome, Trail},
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
    let requests = Requests {
        cx,
        model,
        kinds: kinds(media),
        are_several: are_several(media),
        guidance: Vec::new(),
        cache,
        document: None,
        has_failed: &AtomicBool::new(false),
    };
    if cx.job.task() == Task::Transcribe {
        return Ok(Consulted { answer: speech::transcribe(&requests, media).await?, shown, cache });
    }

    let (prepared, trail) = parts::prepare(cx, model, media, shown.as_ref()).await?;
    let are_blank = !prepared.parts.is_empty() && prepared.parts.iter().all(|part| part.is_blank);
    if are_blank && shown.as_ref().is_none_or(Documents::is_blank) {
        return Ok(Consulted { answer: about_blank(&requests, trail)?, shown, cache: None });
    }
    let document = document.as_deref().filter(|_| parts::has_whole(model, shown.as_ref()));
    let cache = cache.filter(|_| !prepared.protected);
    let requests = Requests { guidance: prepared.guidance, cache, document, ..requests };
    let asked = ask(&requests, media, prepared.parts, document).await;
    let answer = asked.map_err(|failure| failure.after(trail.clone()))?.after(trail);
    let is_provisional = answer.is_provisional || prepared.provisional;
    Ok(Consulted { answer: Answer { is_provisional, ..answer }, shown, cache })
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
    let ask_one = async |piece: Vec<Part>| {
        Ok((requests.ask(&requests.question(requests.cx.job, &piece)).await?, heading(&piece)))
    };
    let mut sections = requests.each(pieces, ask_one, |(answer, _)| answer.step()).await?;
    if sections.len() == 1 {
        return Ok(sections.remove(0).0);
    }
    let section = |(answer, heading): &(Answer, String)| format!("[{heading}]\n{}", answer.text());
    let text = Vec::from_iter(sections.iter().map(section)).join("\n\n");
    let answers = sections.iter().map(|(answer, _)| answer);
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

/// What a piece covers, such as `Pages 1-4`.
fn heading(parts: &[Part]) -> String {
    let mut pages: Vec<u32> = parts.iter().filter_map(|part| part.page).collect();
    pages.dedup();
    if !pages.is_empty() && parts.iter().all(|part| part.input == 0) {
        return Pages::name(&pages).replacen('p', "P", 1);
    }
    let mut labels = parts.iter().filter_map(|part| part.label.as_deref());
    match (labels.next(), labels.next_back()) {
        (Some(first), Some(last)) => format!("{first} to {last}"),
        (first, _) => first.unwrap_or("Continued").into(),
    }
}
