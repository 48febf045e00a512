//! The read stage at work for a job: as its whole answer, for its evidence, or for its provider.

use std::collections::VecDeque;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use medialens_document::{Document, Markdown, Page, PageWindow, ReadBy};
use medialens_fields::Weights;
use medialens_office::Cells;
use medialens_plugin_api::MediaKind;

use super::{Context, speech, verify};
use crate::{
    dispatch::{Model, Outcome, Trail},
    error::{self, Error, ErrorKind},
    fetch::Media,
    job::{Job, TextFormat},
    normalize::{PageNotes, Pages},
    note::Note,
    read::{Documents, Gap, Opened, PageRead, Reader},
    record::{PageDetail, Record},
    run::Meter,
};

pub(super) fn reader(Context { stages, job, scope, pages, .. }: Context<'_>) -> Reader<'_> {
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
    match model.limits().wants_document {
        true => of_all_for_layout(cx, media).await.map(Some),
        false => of_all(cx, cx.job.preparation.pages.clone(), media).await.map(Some),
    }
}

/// The documents of these inputs, as a provider gets them that works from their layout. Their
/// logos are read only if the text leaves open what a logo may show.
pub(crate) async fn of_all_for_layout(cx: Context<'_>, media: &[Media]) -> Outcome<Documents> {
    let reader = Reader { rendered: &["text/html", "text/csv"], ..reader(cx) };
    let pages = cx.job.preparation.pages.clone().or_all();
    let Some(schema) = cx.job.schema.clone() else {
        return read_all(reader, cx, pages, media).await;
    };
    let reading =
        read_all(Reader { skips_logos: true, ..reader }, cx, pages.clone(), media).await?;
    if !reading.has_unread_logos {
        return Ok(reading);
    }
    let (whole, settings) = (reading.joined(), cx.printed_settings());
    let is_enough = move || {
        Ok(schema
            .extract(&whole, &settings, Weights::fitted(), &[])
            .is_some_and(|it| !it.may_need_logos()))
    };
    match verify::off_thread(cx.scope, is_enough).await? {
        true => Ok(reading),
        false => read_all(reader, cx, pages, media).await,
    }
}

/// The same without recordings, which would have to be transcribed. Those have no pages here.
pub(super) async fn of_print(
    cx: Context<'_>,
    pages: Pages,
    media: &[Media],
    skips_logos: bool,
) -> Outcome<Documents> {
    let reader = Reader { rendered: &["text/html", "text/csv"], skips_logos, ..reader(cx) };
    read_each(reader, cx, pages, media, |one| !one.has_sound()).await
}

/// The documents of these inputs. What cannot be read is left unchecked, and costs no answer.
pub(super) async fn of_all(cx: Context<'_>, pages: Pages, media: &[Media]) -> Outcome<Documents> {
    read_all(reader(cx), cx, pages, media).await
}

async fn read_all(
    reader: Reader<'_>,
    cx: Context<'_>,
    pages: Pages,
    media: &[Media],
) -> Outcome<Documents> {
    read_each(reader, cx, pages, media, |_| true).await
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

/// The text of an input in stretches, of which the last has the notes.
pub(super) fn read<'a>(
    cx: Context<'a>,
    media: &'a Media,
) -> impl Stream<Item = Outcome<Record>> + Send + 'a {
    let start = async move {
        super::check_job(cx)?;
        if media.has_sound() {
            return Outcome::Ok(stream::iter([transcript(cx, media).await]).boxed());
        }
        let rendered: &[&str] =
            if cx.job.format == TextFormat::Markdown { &["text/html", "text/csv"] } else { &[] };
        let Opened { pages, count, notes, .. } =
            Reader { rendered, cells: Cells::Shown, ..reader(cx) }
                .open(media, &cx.job.preparation.pages.clone().or_all())
                .await?;
        let meter = (count > 1).then(|| Meter::of_steps(cx.scope));
        let writer = Writer { trail: Trail::noting(notes), count, meter, ..Writer::default() };
        let stretches = stream::try_unfold(Some((pages, writer)), move |state| async move {
            let Some((mut pages, mut writer)) = state else { return Outcome::Ok(None) };
            Ok(Some(match pages.try_next().await? {
                Some(page) => (writer.push(page, cx.job), Some((pages, writer))),
                None => (writer.finish(cx.job)?, None),
            }))
        });
        Ok(stretches.boxed())
    };
    stream::once(start).try_flatten()
}

async fn transcript(cx: Context<'_>, media: &Media) -> Outcome<Record> {
    let (mut answer, _) = speech::transcript(cx, media).await?;
    let unseen = Note::left_out("left out the picture: only the speech of a video is read");
    answer.trail.note((media.kind == MediaKind::Video).then_some(unseen));
    let page = Page::from_text(1, ReadBy::Speech, answer.text());
    let text = Some(format!("{}\n", answer.text()));
    Ok(Record {
        text,
        page_details: vec![PageDetail::of(&page, cx.job.words)],
        ..Record::of_answer(answer)
    })
}

/// Turns pages into text as they come. It holds a few back, to tell running headers.
#[derive(Default)]
struct Writer {
    window: PageWindow,
    /// Those of each page in the window.
    turns: VecDeque<u8>,
    markdown: Markdown,
    trail: Trail,
    page_notes: PageNotes,
    count: usize,
    meter: Option<Meter>,
    done: usize,
    has_words: bool,
    has_written: bool,
    /// Why the first page that was not read at all was not.
    first_gap: Option<Error>,
    /// Who did OCR, and whether all of it came from the cache.
    ocr: Option<(String, bool)>,
}

impl Writer {
    fn push(&mut self, read: PageRead, job: &Job) -> Record {
        self.page_notes.add(read.page.number, read.all_notes());
        self.has_words |= read.page.words().next().is_some();
        if let Some((Gap::Page, cause)) = read.gap {
            self.first_gap.get_or_insert(cause);
        }
        if let Some(used) = read.ocr {
            self.trail.spend(used.usage);
            self.ocr.get_or_insert((used.provider, true)).1 &= used.is_cached;
        }
        self.done += usize::from(!read.page.is_continuation);
        self.meter.iter().for_each(|it| it.report("reading", self.done as u64, self.count as u64));
        self.turns.push_back(read.turns);
        let ready = self.window.push(read.page);
        self.write(ready, job)
    }

    fn finish(mut self, job: &Job) -> Outcome<Record> {
        if let Some(cause) = self.first_gap.take().filter(|_| !self.has_words) {
            let kind =
                if cause.kind == ErrorKind::Config { ErrorKind::Unsupported } else { cause.kind };
            let mut error = error::settled(cause).context("it has no text layer");
            error.kind = kind;
            return Err(error.into());
        }
        let rest = Vec::from_iter(std::mem::take(&mut self.window).finish());
        let Record { text, page_details, .. } = self.write(rest, job);
        let text = text.map(|text| text + &self.markdown.finish());
        self.trail.note(self.page_notes.gathered());
        self.trail.note((!self.has_words).then_some("no text was found in it"));
        let (provider, cached) = self.ocr.unzip();
        Ok(Record {
            text,
            page_details,
            provider,
            cached: cached == Some(true),
            ..Record::of_trail(self.trail)
        })
    }

    fn write(&mut self, pages: impl IntoIterator<Item = Page>, job: &Job) -> Record {
        let (mut text, mut page_details) = (String::new(), Vec::new());
        for page in pages {
            text += &match (job.format, std::mem::replace(&mut self.has_written, true)) {
                (TextFormat::Markdown, _) => self.markdown.push(&page),
                (_, true) => format!("\n{}\n", page.aligned_text()),
                (_, false) => format!("{}\n", page.aligned_text()),
            };
            let turns = self.turns.pop_front().unwrap_or(0);
            if job.words || !page.is_continuation {
                page_details.push(PageDetail { turns, ..PageDetail::of(&page, job.words) });
            }
        }
        Record { text: Some(text), page_details, ..Record::default() }
    }
}
