//! `read`: the text of a mail and its attachments, or of several inputs, one after another.

mod figures;
mod index;
mod pages;
mod writer;

use std::{future, mem};

use futures_util::{Stream, StreamExt, stream};
use medialens_document::{Block, Line, Marked, Page};

use self::index::Index;
pub(crate) use self::pages::each_page;
use super::Context;
use crate::{
    dispatch::{Outcome, Trail},
    expand::Expanded,
    fetch::Media,
    job::TextFormat,
    note::Note,
    record::Record,
};

/// The next text of a file, and what else has become known.
#[derive(Default)]
struct Stretch {
    text: Marked,
    record: Record,
}

/// The text in stretches, of which the last has the notes or is the failure.
pub(crate) fn read<'a>(
    cx: Context<'a>,
    all: &'a Expanded,
) -> impl Stream<Item = Outcome<Record>> + Send + 'a {
    // After the stretches of each file comes `None`.
    let section = move |(at, media): (usize, &'a Media)| {
        let text = Marked { text: opening(cx, media, at == 0), ..Marked::default() };
        let stretches = stream::iter([Ok(Stretch { text, ..Stretch::default() })])
            .chain(writer::read(cx, media));
        stretches.map(Some).chain(stream::iter([None])).map(move |it| (media, it)).boxed()
    };
    let sections = Vec::from_iter(all.media.iter().enumerate().map(section));
    let mut index = Index::new(cx.job);
    let stretches = stream::iter(sections).flatten().map(move |(media, stretch)| {
        let record = match stretch {
            Some(stretch) => stretch.map(|it| index.add(it)),
            None => index.end_file().map_err(Into::into),
        };
        Some(of_section(cx, media, record))
    });
    let last = Some(Record::default().after(all.notes.clone()));
    stretches.chain(stream::iter([None])).scan(last, |last, stretch| {
        future::ready(match (last.as_mut(), stretch) {
            (None, _) => None,
            (Some(last), Some(Ok(stretch))) => Some(Ok(hold_back(stretch, last))),
            (_, Some(Err(failure))) => last.take().map(|_| Err(failure)),
            (_, None) => last.take().map(|last| Ok(Record { text: Some(String::new()), ..last })),
        })
    })
}

/// All of it in one record.
pub(super) async fn record(cx: Context<'_>, all: &Expanded) -> Outcome<Record> {
    let (mut last, mut content) = (Record::default(), Record::default());
    let mut stretches = read(cx, all).boxed();
    while let Some(stretch) = stretches.next().await {
        last = stretch?;
        move_content(&mut last, &mut content);
    }
    move_content(&mut content, &mut last);
    Ok(last)
}

fn opening(cx: Context<'_>, media: &Media, is_first: bool) -> String {
    let gap = if is_first { "" } else { "\n" };
    // The record of a page names its attachment.
    if !media.is_attached || cx.job.per_page {
        return gap.into();
    }
    let lines = vec![Line::of(&format!("Attachment: {}", media.name()))];
    let title = Page::authored(1, vec![Block::Heading { level: 1, lines }]);
    match cx.job.format {
        TextFormat::Markdown => format!("{gap}{}\n", title.markdown()),
        _ => format!("{gap}{}\n\n", title.text()),
    }
}

/// What is said of an attachment names it, and its failure is its own.
fn of_section(cx: Context<'_>, media: &Media, stretch: Outcome<Record>) -> Outcome<Record> {
    let mut stretch = match stretch {
        Ok(stretch) if media.is_attached => stretch,
        Err(failure) if media.is_attached && cx.scope.check().is_ok() => Record::of_trail(
            Trail::noting(vec![Note::left_out(format!("not read: {}", failure.error))]),
        ),
        own => return own,
    };
    for note in stretch.notes.iter_mut().chain(&mut stretch.left_out) {
        note.insert_str(0, &format!("{}: ", media.name()));
    }
    let sources = (stretch.page_details.iter_mut().map(|it| &mut it.source))
        .chain(stretch.chunks.iter_mut().flatten().map(|it| &mut it.source))
        .chain(stretch.outline.iter_mut().flatten().map(|it| &mut it.source))
        .chain(stretch.figures.iter_mut().map(|it| &mut it.source));
    sources.for_each(|source| *source = Some(media.source.clone()));
    Ok(stretch)
}

/// Moves all but the content to the last stretch.
fn hold_back(mut stretch: Record, last: &mut Record) -> Record {
    let mut content = Record::default();
    move_content(&mut stretch, &mut content);
    let notes = [mem::take(&mut last.notes), mem::take(&mut stretch.notes)].concat();
    let left_out = [mem::take(&mut last.left_out), mem::take(&mut stretch.left_out)].concat();
    // Who read it, and at what cost.
    if stretch.provider.is_some() {
        stretch.cached &= last.cached || last.provider.is_none();
        last.usage.into_iter().for_each(|usage| *stretch.usage.get_or_insert_default() += usage);
        *last = stretch;
    }
    (last.notes, last.left_out) = (notes, left_out);
    content
}

/// Adds the text of one record, and what points into it, to those of another.
fn move_content(from: &mut Record, to: &mut Record) {
    to.text.get_or_insert_default().extend(from.text.take());
    to.page_details.append(&mut from.page_details);
    to.figures.append(&mut from.figures);
    from.chunks.take().into_iter().for_each(|it| to.chunks.get_or_insert_default().extend(it));
    from.outline.take().into_iter().for_each(|it| to.outline.get_or_insert_default().extend(it));
}
