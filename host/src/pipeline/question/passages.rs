//! Puts a question to those passages of a long input that have its words.

use super::{Found, citing, find};
use crate::{
    dispatch::{Answer, Outcome, Trail, prompt},
    error::ErrorKind,
    fetch::Media,
    normalize::{Pages, Part},
    pipeline::{pieces::Capacity, request::Requests},
    record::Hit,
    text,
};

const MAX_PASSAGES: u32 = 12;
const PASSAGE_CHARS: u64 = 2000;

/// However little a model takes, it gets so many to choose from.
const FEWEST_PASSAGES: u64 = 4;

/// The answer, or what it has cost to learn that the passages are not enough.
pub(crate) async fn ask_passages(
    requests: &Requests<'_>,
    media: &[Media],
    question: &str,
) -> Outcome<Result<Answer, Trail>> {
    let (cx, model) = (requests.cx, requests.model);
    let most = model
        .limits()
        .max_text_chars
        .map_or(PASSAGE_CHARS, |all| PASSAGE_CHARS.min(all / FEWEST_PASSAGES));
    let Found { hits, has_pages, trail, .. } =
        match find(cx, media, question, most.max(1) as u32, MAX_PASSAGES).await {
            Ok(found) => found,
            // The model may yet read what the host cannot.
            Err(failure) => {
                return Ok(cx
                    .scope
                    .check()
                    .map(|_| Err(Trail { notes: Vec::new(), ..failure.trail }))?);
            }
        };
    let mut parts = Vec::from_iter(hits.iter().map(|hit| part(hit, has_pages)));
    let room = Capacity::of(&model.target(cx.job.preparation.clone()));
    while room.check(&parts).is_err() && parts.pop().is_some() {}
    if parts.is_empty() {
        return Ok(Err(Trail { notes: Vec::new(), ..trail }));
    }
    let mut chosen = Vec::from_iter(hits.iter().zip(parts));
    chosen.sort_by_key(|(hit, _)| hit.chunk.start);
    let (hits, parts): (Vec<_>, Vec<_>) = chosen.into_iter().unzip();

    let requests = Requests { guidance: prompt::about_passages(has_pages), ..requests.clone() };
    let asked = requests.ask(&requests.question(cx.job, &parts)).await;
    let answer = match asked {
        Err(failure) if failure.error.kind == ErrorKind::TooLarge => return Ok(Err(failure.trail)),
        asked => asked.map_err(|failure| failure.after(trail.clone()))?,
    };
    if answer.text().contains(prompt::NOT_ENOUGH) {
        return Ok(Err(Trail { notes: Vec::new(), ..trail.then(answer.step()) }));
    }
    let mut answer = answer.after(trail);
    let count = text::count(parts.len(), "passage");
    answer.trail.note([format!(
        "it is long, so the model was given the {count} with most words of the question"
    )]);
    let pages = hits.iter().flat_map(|hit| &hit.chunk.pages).copied().filter(|_| has_pages);
    Ok(Ok(citing::cite(answer, pages)))
}

fn part(Hit { chunk, .. }: &Hit, has_pages: bool) -> Part {
    // The model is told no path.
    let file = chunk
        .source
        .as_deref()
        .and_then(|it| it.rsplit('/').next())
        .map(|it| format!("attachment {it}"));
    let pages = has_pages.then(|| Pages::name(&chunk.pages));
    let headings =
        (!chunk.headings.is_empty()).then(|| format!("under {}", chunk.headings.join(" > ")));
    let label =
        Vec::from_iter([Some("Passage".into()), file, pages, headings].into_iter().flatten());
    Part { label: Some(text::one_line(&label.join(", "))), ..Part::text(&*chunk.text) }
}
