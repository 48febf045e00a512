//! The text of one file, page by page.

use std::{collections::VecDeque, mem};

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use medialens_document::{Markdown, Marked, Page, PageWindow, ReadBy};
use medialens_office::Cells;
use medialens_plugin_api::MediaKind;

use super::{Stretch, figures};
use crate::{
    dispatch::{Outcome, Trail},
    error::{self, Error, ErrorKind},
    fetch::Media,
    job::{Job, TextFormat},
    normalize::PageNotes,
    note::Note,
    pipeline::{Context, check_job, documents, speech},
    read::{Gap, Opened, PageRead, Reader},
    record::{PageDetail, Record},
    run::Meter,
};

/// The text in stretches, of which the last has the notes.
pub(super) fn read<'a>(
    cx: Context<'a>,
    media: &'a Media,
) -> impl Stream<Item = Outcome<Stretch>> + Send + 'a {
    let start = async move {
        check_job(cx)?;
        if media.has_sound() {
            return Outcome::Ok(stream::iter([transcript(cx, media).await]).boxed());
        }
        let is_markdown = cx.job.format == TextFormat::Markdown;
        let rendered: &[&str] = if is_markdown { &["text/html", "text/csv"] } else { &[] };
        let reader = Reader {
            rendered,
            cells: Cells::Shown,
            finds_figures: is_markdown,
            ..documents::reader(cx)
        };
        let Opened { pages, count, notes, .. } =
            reader.open(media, &cx.job.preparation.pages.clone().or_all()).await?;
        let meter = (count > 1).then(|| Meter::of_steps(cx.scope));
        let writer = Writer { trail: Trail::noting(notes), count, meter, ..Writer::default() };
        let stretches = stream::try_unfold(Some((pages, writer)), move |state| async move {
            let Some((mut pages, mut writer)) = state else { return Outcome::Ok(None) };
            let Some(mut page) = pages.try_next().await? else {
                return Ok(Some((writer.finish(cx.job)?, None)));
            };
            let figures = figures::list(reader, media, &mut page).await?;
            let mut stretch = writer.push(page, cx.job);
            stretch.record.figures = figures;
            Ok(Some((stretch, Some((pages, writer)))))
        });
        Ok(stretches.boxed())
    };
    stream::once(start).try_flatten()
}

async fn transcript(cx: Context<'_>, media: &Media) -> Outcome<Stretch> {
    let (mut answer, _) = speech::transcript(cx, media).await?;
    let unseen = Note::left_out("left out the picture: only the speech of a video is read");
    answer.trail.note((media.kind == MediaKind::Video).then_some(unseen));
    let page = Page::from_text(1, ReadBy::Speech, answer.text());
    let text = Marked::new(format!("{}\n", answer.text()), 1, None);
    let page_details = vec![PageDetail::of(&page, cx.job.words)];
    Ok(Stretch { text, record: Record { page_details, ..Record::of_answer(answer) } })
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
    fn push(&mut self, read: PageRead, job: &Job) -> Stretch {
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

    fn finish(mut self, job: &Job) -> Outcome<Stretch> {
        if let Some(cause) = self.first_gap.take().filter(|_| !self.has_words) {
            let kind =
                if cause.kind == ErrorKind::Config { ErrorKind::Unsupported } else { cause.kind };
            let mut error = error::settled(cause).context("it has no text layer");
            error.kind = kind;
            return Err(error.into());
        }
        let rest = Vec::from_iter(mem::take(&mut self.window).finish());
        let Stretch { mut text, record: Record { page_details, .. } } = self.write(rest, job);
        text.append(self.markdown.close());
        self.trail.note(self.page_notes.gathered());
        self.trail.note((!self.has_words).then_some("no text was found in it"));
        let (provider, cached) = self.ocr.unzip();
        let record = Record {
            page_details,
            provider,
            cached: cached == Some(true),
            ..Record::of_trail(self.trail)
        };
        Ok(Stretch { text, record })
    }

    fn write(&mut self, pages: impl IntoIterator<Item = Page>, job: &Job) -> Stretch {
        let Stretch { mut text, mut record } = Stretch::default();
        for page in pages {
            let is_later = mem::replace(&mut self.has_written, true);
            if job.format != TextFormat::Markdown {
                text.text += if is_later { "\n" } else { "" };
                text.append(Marked::new(page.aligned_text() + "\n", page.number, None));
            } else if job.per_page && is_later && !page.is_continuation {
                text.append(self.markdown.close());
                text.text.push('\n');
                text.append(self.markdown.push(&page));
            } else {
                text.append(self.markdown.push(&page));
            }
            let turns = self.turns.pop_front().unwrap_or(0);
            if job.words || !page.is_continuation {
                record.page_details.push(PageDetail { turns, ..PageDetail::of(&page, job.words) });
            }
        }
        Stretch { text, record }
    }
}
