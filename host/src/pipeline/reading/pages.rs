//! The record of a whole input as a record for each page.

use std::{collections::HashMap, mem};

use medialens_plugin_api::MediaKind;

use crate::record::{PageDetail, Record};

/// `whole` is of a job that is per page, so nothing in it runs on from one page to the next. What
/// it has cost and has left out is told with the first.
pub(crate) fn each_page(mut whole: Record) -> Vec<Record> {
    if whole.page_details.is_empty() {
        return vec![whole];
    }
    let (text, details) =
        (whole.text.take().unwrap_or_default(), mem::take(&mut whole.page_details));
    let (chunks, outline, figures) =
        (whole.chunks.take(), whole.outline.take(), mem::take(&mut whole.figures));
    let has_pages = whole.kind == Some(MediaKind::Document) || details.len() > 1;
    let (mut chars, mut taken) = (text.chars(), 0);
    let (mut records, mut places) = (Vec::new(), HashMap::new());
    for own in details.chunk_by(|a, b| (&a.source, a.page) == (&b.source, b.page)) {
        let PageDetail { source, page, start, end, .. } = &own[0];
        let text = String::from_iter(chars.by_ref().take(end - taken).skip(start - taken));
        let text = Some(text.trim_end())
            .filter(|it| !it.is_empty())
            .map_or(String::new(), |it| format!("{it}\n"));
        let moved = |it: &PageDetail| PageDetail {
            source: None,
            start: 0,
            end: text.chars().count(),
            ..it.clone()
        };
        places.insert((source.clone(), *page), (records.len(), *start));
        records.push(Record {
            source: source.clone().unwrap_or(whole.source.clone()),
            page: has_pages.then_some(*page),
            page_details: own.iter().map(moved).collect(),
            text: Some(text),
            chunks: chunks.as_ref().map(|_| Vec::new()),
            outline: outline.as_ref().map(|_| Vec::new()),
            ..whole.clone()
        });
        (whole.usage, whole.attempts, whole.left_out, whole.notes, whole.segments) =
            Default::default();
        taken = *end;
    }
    for mut chunk in chunks.into_iter().flatten() {
        let place = chunk.pages.first().and_then(|page| places.get(&(chunk.source.take(), *page)));
        let Some(&(at, start)) = place else { continue };
        (chunk.start, chunk.end) =
            (chunk.start.saturating_sub(start), chunk.end.saturating_sub(start));
        records[at].chunks.get_or_insert_default().push(chunk);
    }
    for mut heading in outline.into_iter().flatten() {
        if let Some((at, _)) =
            heading.page.and_then(|page| places.get(&(heading.source.take(), page)))
        {
            records[*at].outline.get_or_insert_default().push(heading);
        }
    }
    for mut figure in figures {
        if let Some((at, _)) = places.get(&(figure.source.take(), figure.page)) {
            records[*at].figures.push(figure);
        }
    }
    records
}
