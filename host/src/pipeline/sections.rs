//! The text of a mail and its attachments, or of several inputs, one after another.

use std::{future, mem};

use futures_util::{Stream, StreamExt, stream};
use medialens_document::{Block, Line, Page};

use super::{Context, documents};
use crate::{
    dispatch::{Outcome, Trail},
    expand::Expanded,
    fetch::Media,
    job::TextFormat,
    note::Note,
    record::Record,
};

/// The text in stretches, of which the last has the notes or is the failure.
pub(crate) fn read<'a>(
    cx: Context<'a>,
    all: &'a Expanded,
) -> impl Stream<Item = Outcome<Record>> + Send + 'a {
    let section = move |(at, media): (usize, &'a Media)| {
        let opening = Record { text: Some(opening(cx, media, at == 0)), ..Record::default() };
        let stretches =
            documents::read(cx, media).map(move |stretch| of_section(cx, media, stretch));
        stream::iter([Ok(opening)]).chain(stretches).boxed()
    };
    let sections = Vec::from_iter(all.media.iter().enumerate().map(section));
    let stretches = stream::iter(sections).flatten().map(Some).chain(stream::iter([None]));
    let last = Some(Record::default().after(all.notes.clone()));
    stretches.scan(last, |last, stretch| {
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
    let (mut last, mut text, mut page_details) = (Record::default(), String::new(), Vec::new());
    let mut stretches = read(cx, all).boxed();
    while let Some(stretch) = stretches.next().await {
        last = stretch?;
        text.extend(last.text.take());
        page_details.append(&mut last.page_details);
    }
    Ok(Record { text: Some(text), page_details, ..last })
}

fn opening(cx: Context<'_>, media: &Media, is_first: bool) -> String {
    let gap = if is_first { "" } else { "\n" };
    if !media.is_attached {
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
    stretch.page_details.iter_mut().for_each(|page| page.source = Some(media.source.clone()));
    Ok(stretch)
}

/// Moves all but the text and its pages to the last stretch.
fn hold_back(mut stretch: Record, last: &mut Record) -> Record {
    let (text, page_details) = (stretch.text.take(), mem::take(&mut stretch.page_details));
    let notes = [mem::take(&mut last.notes), mem::take(&mut stretch.notes)].concat();
    let left_out = [mem::take(&mut last.left_out), mem::take(&mut stretch.left_out)].concat();
    // Who read it, and at what cost.
    if stretch.provider.is_some() {
        stretch.cached &= last.cached || last.provider.is_none();
        last.usage.into_iter().for_each(|usage| *stretch.usage.get_or_insert_default() += usage);
        *last = stretch;
    }
    (last.notes, last.left_out) = (notes, left_out);
    Record { text, page_details, ..Record::default() }
}
