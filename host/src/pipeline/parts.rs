//! What a model is sent: the parts of each input, with transcripts and OCR's text where it needs them.

use medialens_document::ReadBy;
use medialens_plugin_api::{MediaKind, Output};

use super::{Context, are_several, speech};
use crate::{
    dispatch::{Model, Outcome, Trail},
    error::{self, Result},
    fetch::Media,
    normalize::{Pages, Preparation, Prepared, Target, split_text},
    note::Note,
    read::Documents,
};

/// Whether the provider works from the document, and that holds all of the input.
pub(super) fn has_whole(model: &Model, shown: Option<&Documents>) -> bool {
    // Pages without a word, such as photos, are only in their pictures.
    let is_only_pictures = |reading: &Documents| {
        reading.is_blank() && reading.documents.iter().any(|document| document.pages.len() > 1)
    };
    model.limits().wants_document
        && shown.is_some_and(|it| !it.lacks_a_page && !is_only_pictures(it))
}

/// The parts of all the media, in order, each within its share of one request.
pub(super) async fn prepare(
    cx: Context<'_>,
    model: &Model,
    media: &[Media],
    shown: Option<&Documents>,
) -> Outcome<(Prepared, Trail)> {
    let (mut all, mut trail) = (Prepared::default(), Trail::default());
    for (index, one) in media.iter().enumerate() {
        let mut target = target(cx, model, media);
        let pages =
            shown.and_then(|reading| reading.documents.get(index)).map_or(&[][..], |it| &it.pages);
        let is_read = has_whole(model, shown);
        if let Some(first) = pages.first().filter(|_| is_read) {
            target = beside_document(target, first.number);
        }
        let name = name_among(media, index);
        let prepared = async {
            let prepared = cx.stages.normalizer.prepare(one, &target, cx.scope).await?;
            with_transcript(cx, one, &target, prepared).await
        };
        let (mut prepared, spent) = prepared
            .await
            .map_err(|failure| failure.about(name.as_deref()).after(trail.clone()))?;
        if model.limits().wants_ocr && !is_read {
            let read =
                pages.iter().filter(|page| matches!(page.read_by, ReadBy::Ocr | ReadBy::Mixed));
            prepared.add_ocr_text(read.map(|page| (page.number, page.aligned_text())));
        }
        trail = trail.then(spent);
        all.append(among(prepared, media, index));
    }
    trail.note(all.notes.drain(..));
    if let Some(reading) = shown.filter(|_| has_whole(model, shown)) {
        trail.note(reading.omissions.iter().cloned());
    }
    Ok((all, trail))
}

/// What [`prepare`] would give, but for transcripts and OCR, so that nobody is called.
pub(super) async fn outline(cx: Context<'_>, model: &Model, media: &[Media]) -> Result<Prepared> {
    let mut target = target(cx, model, media);
    if model.limits().wants_document {
        let Preparation { pages, part, .. } = &cx.job.preparation;
        let chosen = pages.ranges().iter().map(|range| *range.start()).min();
        let first = part.iter().flatten().next().copied().or(chosen);
        target = beside_document(target, first.unwrap_or(1));
    }
    prepare_all(cx, media, &target).await
}

/// Normalizes media that go together. A note stands in for a transcript.
pub(crate) async fn prepare_all(
    cx: Context<'_>,
    media: &[Media],
    target: &Target,
) -> Result<Prepared> {
    let mut all = Prepared::default();
    for (index, one) in media.iter().enumerate() {
        let prepared = prepare_one(cx, one, target).await;
        let named = |cause| error::about(name_among(media, index), cause);
        all.append(among(prepared.map_err(named)?, media, index));
    }
    Ok(all)
}

async fn prepare_one(cx: Context<'_>, media: &Media, target: &Target) -> Result<Prepared> {
    let mut prepared = cx.stages.normalizer.prepare(media, target, cx.scope).await?;
    if prepared.wants_transcript {
        let route =
            cx.stages.providers.env.config.settings.routes.of(MediaKind::Audio).join("` or `");
        let promise = format!(
            "the sound would go as a transcript by `{route}`, which is not made or counted here"
        );
        prepared.notes.push(if target.takes_text { promise.into() } else { no_sound() });
    }
    Ok(prepared)
}

fn target(cx: Context<'_>, model: &Model, media: &[Media]) -> Target {
    let target = model.target(cx.job.preparation.clone());
    // Data is cut later, between the rows of its tables.
    let target = Target { splits_text: cx.job.output != Output::Json, ..target };
    target.share(
        media.iter().filter(|media| media.kind != MediaKind::Text && !media.is_mail()).count(),
    )
}

/// The document has the other pages, and its own notes on them.
fn beside_document(mut target: Target, first_page: u32) -> Target {
    (target.preparation.pages, target.preparation.is_one_of_many) = (Pages::only(first_page), true);
    target
}

/// What to call an input, if there are several.
fn name_among(media: &[Media], index: usize) -> Option<String> {
    let name = || media[index].file_name.clone().unwrap_or_else(|| format!("input {}", index + 1));
    (media[index].is_attached || are_several(media)).then(name)
}

fn among(mut prepared: Prepared, media: &[Media], index: usize) -> Prepared {
    prepared.parts.iter_mut().for_each(|part| part.input = index);
    match name_among(media, index) {
        Some(name) if media[index].is_attached => prepared.attached_as(&name),
        Some(name) => prepared.numbered_as(index + 1, &name),
        None => prepared,
    }
}

/// Adds the transcript of any sound that the model cannot take, and gives what that cost.
async fn with_transcript(
    cx: Context<'_>,
    media: &Media,
    target: &Target,
    mut prepared: Prepared,
) -> Outcome<(Prepared, Trail)> {
    if !prepared.wants_transcript || !target.takes_text {
        prepared.notes.extend(prepared.wants_transcript.then(no_sound));
        return Ok((prepared, Trail::default()));
    }
    let (answer, mut trail) = match speech::transcript(cx, media).await {
        Ok(heard) => heard,
        Err(failure) if prepared.parts.is_empty() || cx.scope.check().is_err() => {
            return Err(failure.about(Some("transcribing it")));
        }
        Err(failure) => {
            let note = format!("left out the sound, which was not transcribed: {}", failure.error);
            prepared
                .append(Prepared { provisional: true, ..Prepared::noting(Note::left_out(note)) });
            return Ok((prepared, failure.trail));
        }
    };
    let text = Some(answer.text()).filter(|text| !text.is_empty());
    let mut heard = split_text(text.unwrap_or("(no speech)"), target);
    heard.provisional = answer.is_provisional;
    for part in &mut heard.parts {
        let which = part.label.take().map(|label| format!(", {}", label.to_lowercase()));
        part.label = Some(format!("Transcript{}", which.unwrap_or_default()));
    }
    heard
        .notes
        .push(format!("the sound went as a transcript made by `{}`", answer.provider).into());
    heard.notes.append(&mut trail.notes);
    prepared.append(heard);
    Ok((prepared, trail))
}

fn no_sound() -> Note {
    Note::left_out("left out the sound, since the model takes no text")
}
