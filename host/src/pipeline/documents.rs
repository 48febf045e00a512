//! The read stage at work for a job: for its evidence, or for its provider.

use futures_util::TryStreamExt;
use medialens_document::{Document, Page, ReadBy};
use medialens_fields::Chooser;
use medialens_office::Cells;
use medialens_plugin_api::{Limits, MediaKind};

use super::{Context, speech, verify};
use crate::{
    dispatch::{Model, Outcome},
    error::{Error, ErrorKind, Result},
    fetch::Media,
    normalize::{PageNotes, Pages},
    note::Note,
    read::{Documents, Gap, Opened, Reader},
    run::Meter,
    text,
};

pub(crate) fn reader(Context { stages, job, scope, pages, .. }: Context<'_>) -> Reader<'_> {
    let (normalizer, providers) = (&stages.normalizer, &stages.providers);
    Reader {
        normalizer,
        providers,
        fallback: &stages.ocr_fallback,
        store: stages.store(),
        memo: pages,
        job,
        scope,
        rendered: &["text/csv"],
        cells: Cells::Values,
        skips_logos: false,
        finds_figures: false,
    }
}

/// What the model is shown, if it wants to be. A provider that works from the document costs
/// nothing by the page, so it gets them all unless some are chosen.
pub(super) async fn for_model(
    cx: Context<'_>,
    model: &Model,
    media: &[Media],
) -> Outcome<Option<Documents>> {
    if !model.is_shown_reading() {
        return Ok(None);
    }
    match model.limits() {
        Limits { wants_document: true, takes_excerpt, .. } => {
            for_layout(cx, media, *takes_excerpt).await.map(Some)
        }
        _ => of_all(cx, cx.job.preparation.pages.clone(), media).await.map(Some),
    }
}

/// The documents of these inputs, as a provider gets them that works from their layout.
pub(crate) async fn of_all_for_layout(cx: Context<'_>, media: &[Media]) -> Outcome<Documents> {
    for_layout(cx, media, false).await
}

/// Logos are read only if the text leaves open what a logo may show.
async fn for_layout(cx: Context<'_>, media: &[Media], is_excerpt: bool) -> Outcome<Documents> {
    let read = async |skips_logos| {
        let reader = Reader { rendered: &["text/html", "text/csv"], skips_logos, ..reader(cx) };
        let pages = cx.job.preparation.pages.clone().or_all();
        let reading = within_limit(cx, read_each(reader, cx, pages, media, |_| true).await?)?;
        Outcome::Ok(if is_excerpt { excerpt(cx, reading).await? } else { reading })
    };
    let reading = read(cx.job.schema.is_some()).await?;
    let Some(schema) = cx.job.schema.clone().filter(|_| reading.has_unread_logos) else {
        return Ok(reading);
    };
    let (whole, settings, scope) = (reading.joined(), cx.printed_settings(), cx.scope.clone());
    let is_enough = move || {
        let chooser = Chooser { is_cancelled: &|| scope.check().is_err(), ..Chooser::default() };
        Ok(schema.extract(&whole, &settings, chooser).is_some_and(|it| !it.may_need_logos()))
    };
    if verify::off_thread(cx.scope, is_enough).await? {
        return Ok(reading);
    }
    drop(reading);
    read(false).await
}

/// Empties the pages of a long document on which none of the schema's values is likely to stand.
async fn excerpt(cx: Context<'_>, mut reading: Documents) -> Result<Documents> {
    let (job, settings, scope) = (cx.job.clone(), cx.printed_settings(), cx.scope.clone());
    let cut = move || {
        let is_cancelled = &|| scope.check().is_err();
        let chooser = Chooser { precedents: &job.precedents, is_cancelled, ..Chooser::default() };
        if let (Some(schema), [document]) = (&job.schema, &mut reading.documents[..])
            && let Some(kept) = chooser.shortlist(document, schema.value(), &settings)
        {
            let others = document.pages.iter_mut().enumerate().filter(|(at, _)| !kept.contains(at));
            others.for_each(|(_, page)| page.blocks = Vec::new());
        }
        Ok(reading)
    };
    verify::off_thread(cx.scope, cut).await
}

/// The same without recordings, which would have to be transcribed. Those have no pages here.
pub(super) async fn of_print(
    cx: Context<'_>,
    pages: Pages,
    media: &[Media],
    skips_logos: bool,
) -> Outcome<Documents> {
    let reader = Reader { rendered: &["text/html", "text/csv"], skips_logos, ..reader(cx) };
    Ok(within_limit(cx, read_each(reader, cx, pages, media, |one| !one.has_sound()).await?)?)
}

/// The documents of these inputs. What cannot be read is left unchecked, and costs no answer.
pub(super) async fn of_all(cx: Context<'_>, pages: Pages, media: &[Media]) -> Outcome<Documents> {
    read_each(reader(cx), cx, pages, media, |_| true).await
}

fn within_limit(cx: Context<'_>, reading: Documents) -> Result<Documents> {
    check_words(cx, reading.words).map(|()| reading)
}

fn check_words(cx: Context<'_>, words: usize) -> Result<()> {
    let own = (cx.stages.max_words, "limits.max_words");
    let shared = cx.scope.share.iter().map(|it| (it.budget.max_words(), "server.max_memory_bytes"));
    let (most, setting) = shared.fold(own, Ord::min);
    if words <= most {
        return Ok(());
    }
    let message = format!("it has over {most} words, which is too many to look for values in");
    let hint =
        format!("take a part of it, as with --pages, or raise `{setting}` in the configuration");
    Err(Error::new(ErrorKind::TooLarge, message).with_hint(hint).permanent())
}

async fn read_each(
    reader: Reader<'_>,
    cx: Context<'_>,
    pages: Pages,
    media: &[Media],
    is_wanted: fn(&Media) -> bool,
) -> Outcome<Documents> {
    let mut reading = Documents::default();
    for one in media {
        let mut read = Vec::new();
        let outcome = if is_wanted(one) {
            add(reader, cx, one, &pages, &mut read, &mut reading).await
        } else {
            Ok(())
        };
        reading.documents.push(Document::from_pages(read));
        if let Err(failure) = outcome {
            cx.scope.check().map_err(|ended| reading.trail.ending_in(ended))?;
            let note =
                format!("its text could not be read, so values are unchecked: {}", failure.error);
            reading.trail.spend(failure.trail.usage);
            reading.trail.note([note]);
            (reading.is_partial, reading.lacks_text, reading.lacks_a_page) = (true, true, true);
            reading.is_broken_off = true;
        }
    }
    Ok(reading)
}

async fn add(
    reader: Reader<'_>,
    cx: Context<'_>,
    media: &Media,
    chosen: &Pages,
    read: &mut Vec<Page>,
    reading: &mut Documents,
) -> Outcome<()> {
    // A text is one page, so it is counted before that is made.
    if media.kind == MediaKind::Text && !reader.is_authored(media) {
        let words = reading.words + words_in(&media.content.bytes()?);
        check_words(cx, words).inspect_err(|_| reading.words = words)?;
    }
    let (Opened { mut pages, count, has_speech, notes }, mut page_notes) =
        (reader.open(media, chosen).await?, PageNotes::default());
    let meter = (count > 1).then(|| Meter::of_steps(cx.scope));
    while let Some(one) = pages.try_next().await? {
        page_notes.add(one.page.number, one.all_notes());
        reading.trail.spend(one.ocr.as_ref().and_then(|used| used.usage));
        let has_illegible = one.ocr.is_some_and(|it| !it.notes.is_empty());
        reading.is_partial |= one.gap.is_some() || has_illegible;
        reading.lacks_a_page |= matches!(one.gap, Some((Gap::Page, _)));
        reading.lacks_text |=
            reading.lacks_a_page || (has_illegible && one.page.read_by == ReadBy::Ocr);
        reading.has_unread_logos |= one.has_unread_logos;
        reading.is_protected |= one.is_protected;
        reading.words += one.page.words().count();
        check_words(cx, reading.words)?;
        read.push(one.page);
        meter.iter().for_each(|meter| meter.report("reading", read.len() as u64, count as u64));
    }
    let named = |note: Note| if media.is_attached { note.about(media.name()) } else { note };
    reading.omissions.extend(notes.into_iter().chain(page_notes.gathered()).map(named));
    if has_speech {
        let (answer, trail) = speech::transcript(cx, media).await?;
        reading.trail.spend(trail.usage);
        read.push(Page::from_text(1, ReadBy::Speech, answer.text()));
        reading.speech.push(answer.segments);
    }
    Ok(())
}

/// In prose or in CSV.
fn words_in(text: &[u8]) -> usize {
    let text = text::decode(text);
    let is_gap = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '|');
    text.split(is_gap).filter(|word| !word.is_empty()).count()
}
