//! Answers a question about a document with the document's own words, for a model that would make
//! others up.

use medialens_plugin_api::MediaKind;

use super::{Found, find};
use crate::{
    dispatch::{Answer, Body, Outcome},
    error,
    fetch::Media,
    normalize::Pages,
    pipeline::{claims::FEW_WORDS, pieces, request::Requests},
    record::Hit,
};

const QUOTE_CHARS: u32 = 500;
const MAX_QUOTES: u32 = 3;

/// The share of the best score that a further quotation needs.
const NEAR_BEST: f64 = 0.7;

/// A picture is a document if it has more than a few words and one of the question, or many.
const MANY_WORDS: usize = 30;

/// `None` for a photo or a video, which only a model can see.
pub(crate) async fn quote(
    requests: &Requests<'_>,
    media: &[Media],
    question: &str,
) -> Outcome<Option<Answer>> {
    if media.iter().any(|it| it.kind == MediaKind::Video) {
        return Ok(None);
    }
    let may_be_photo = media.iter().all(|it| it.kind == MediaKind::Image);
    let Found { hits, has_pages, words, mut trail } =
        match find(requests.cx, media, question, QUOTE_CHARS, MAX_QUOTES).await {
            Err(_) if may_be_photo => return Ok(requests.cx.scope.check().map(|_| None)?),
            found => found?,
        };
    if may_be_photo && words <= if hits.is_empty() { MANY_WORDS } else { FEW_WORDS } {
        return Ok(None);
    }
    let Some(best) = hits.first().map(|hit| hit.score) else {
        let error = error::unsupported(
            "it only quotes a document, and no passage has a word of the question",
        )
        .with_hint("ask in the document's own words, or name a provider with a large model");
        return Err(trail.ending_in(error.permanent()));
    };
    let quoted = Vec::from_iter(hits.iter().filter(|hit| hit.score >= best * NEAR_BEST));
    let mut cited_pages = Vec::from_iter(quoted.iter().flat_map(|hit| &hit.chunk.pages).copied());
    cited_pages.sort_unstable();
    cited_pages.dedup();
    let label = |Hit { chunk, .. }: &Hit| match (&chunk.source, has_pages) {
        (Some(_), _) => chunk.citation(),
        (None, true) => Pages::title(&chunk.pages),
        (None, false) => String::new(),
    };
    let labels = Vec::from_iter(quoted.iter().map(|hit| label(hit)));
    let text = pieces::sections(
        labels.iter().zip(&quoted).map(|(label, hit)| (&**label, &*hit.chunk.text)),
    );
    trail.note(["these are the passages with most words of the question; no model was asked"]);
    Ok(Some(Answer { cited_pages, ..requests.joined([], Body::Text(text), trail) }))
}
