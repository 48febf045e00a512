//! A question about a document: one answer, with the pages that it rests on.

mod citing;
mod joining;
mod passages;
mod quoting;

pub(super) use self::{
    joining::join,
    passages::{Asked, ask_passages},
    quoting::quote,
};
use super::{Context, reading, search};
use crate::{
    dispatch::{Outcome, Trail},
    expand::Expanded,
    fetch::Media,
    job::Job,
    record::Hit,
};

/// What a search of the whole input gives for a question.
struct Found {
    hits: Vec<Hit>,
    /// Whether the input has several pages, so that naming one says something.
    has_pages: bool,
    words: usize,
    trail: Trail,
}

async fn find(
    cx: Context<'_>,
    media: &[Media],
    question: &str,
    max_chars: u32,
    top: u32,
) -> Outcome<Found> {
    let (reading, all) = (
        cx.job.reading_chunks().max_chars(max_chars),
        Expanded { media: media.into(), notes: Vec::new() },
    );
    let mut read = reading::record(Context { job: &reading, pages: None, ..cx }, &all).await?;
    let hits = search(
        Context { job: &Job::search(question).top(top), ..cx },
        read.chunks.take().unwrap_or_default(),
    )
    .await?;
    Ok(Found {
        hits,
        has_pages: read.page_details.iter().any(|it| it.page > 1),
        words: read.text.iter().flat_map(|it| it.split_whitespace()).count(),
        trail: read.trail(),
    })
}
