//! Puts a question to those passages of a long input that have its words.

use super::{Found, citing, find};
use crate::{
    dispatch::{Answer, Outcome, Trail, prompt},
    error::ErrorKind,
    fetch::Media,
    normalize::{Pages, Part},
    pipeline::request::Requests,
    record::Chunk,
    text,
};

const MAX_PASSAGES: u32 = 12;
const PASSAGE_CHARS: u64 = 2000;

/// However little a model takes, it gets so many to choose from.
const FEWEST_PASSAGES: u64 = 4;

pub(crate) enum Asked {
    Answered(Box<Answer>),
    /// The passages, and what it has cost to learn that they are not enough.
    NotEnough(Vec<Part>, Trail),
}

pub(crate) async fn ask_passages(
    requests: &Requests<'_>,
    media: &[Media],
    question: &str,
) -> Outcome<Asked> {
    let (cx, model) = (requests.cx, requests.model);
    let most = model
        .limits()
        .max_text_chars
        .map_or(PASSAGE_CHARS, |all| PASSAGE_CHARS.min(all / FEWEST_PASSAGES));
    let Found { hits, has_pages, mut trail, .. } =
        match find(cx, media, question, most.max(1) as u32, MAX_PASSAGES).await {
            Ok(found) => found,
            // The model may yet read what the host cannot.
            Err(failure) => {
                cx.scope.check()?;
                return Ok(Asked::NotEnough(Vec::new(), failure.trail.without_notes()));
            }
        };
    let mut best = Vec::from_iter(hits.iter().map(|hit| &hit.chunk));
    let room = requests.room();
    let requests = Requests { guidance: prompt::about_passages(has_pages), ..requests.clone() };
    while !best.is_empty() {
        let mut in_order = best.clone();
        in_order.sort_by_key(|chunk| chunk.start);
        let parts = Vec::from_iter(in_order.iter().map(|chunk| part(chunk, media, has_pages)));
        if room.check(&parts).is_err() {
            best.pop();
            continue;
        }
        match requests.ask(&requests.question(cx.job, &parts)).await {
            Err(failure) if failure.error.kind == ErrorKind::TooLarge => {
                trail = trail.then(failure.trail.without_notes());
                best.truncate(best.len() / 2);
            }
            Err(failure) => return Err(failure.after(trail)),
            Ok(answer) if answer.text().contains(prompt::NOT_ENOUGH) => {
                return Ok(Asked::NotEnough(parts, trail.then(answer.step()).without_notes()));
            }
            Ok(answer) => {
                let count = text::count(parts.len(), "passage");
                trail.note([format!(
                    "it is long, so the model was given the {count} with most words of the question"
                )]);
                let places = |chunk: &&Chunk| {
                    let name = attachment(chunk, media).map(|(_, one)| one.name().to_owned());
                    Vec::from_iter(chunk.pages.iter().map(|page| (name.clone(), *page)))
                };
                let shown = best.iter().filter(|_| has_pages).flat_map(places).collect();
                // OCR may give other passages the next time. The reply to these is kept.
                let answer = Answer { is_provisional: true, ..answer.after(trail) };
                return Ok(Asked::Answered(citing::cite(answer, shown).into()));
            }
        }
    }
    Ok(Asked::NotEnough(Vec::new(), trail.without_notes()))
}

fn attachment<'a>(chunk: &Chunk, media: &'a [Media]) -> Option<(usize, &'a Media)> {
    media.iter().enumerate().find(|(_, one)| Some(&one.source) == chunk.source.as_ref())
}

fn part(chunk: &Chunk, media: &[Media], has_pages: bool) -> Part {
    let (input, file) = attachment(chunk, media).unzip();
    let label = [
        Some("Passage".into()),
        file.map(|one| format!("attachment {}", one.name())),
        has_pages.then(|| Pages::name(&chunk.pages)),
        (!chunk.headings.is_empty()).then(|| format!("under {}", chunk.headings.join(" > "))),
    ];
    Part {
        label: Some(text::one_line(&Vec::from_iter(label.into_iter().flatten()).join(", "))),
        page: chunk.pages.last().copied().filter(|_| has_pages),
        input: input.unwrap_or(0),
        ..Part::text(&*chunk.text)
    }
}
