//! Data from an input of any length: its pieces asked, split where they prove too long, and merged.

use std::collections::BTreeMap;

use futures_util::future::BoxFuture;
use medialens_document::{Document, Page, ReadBy};
use medialens_plugin_api::MediaKind;

use super::{
    documents,
    pieces::{self, Capacity},
    request::{Known, Requests},
    verify,
};
use crate::{
    dispatch::{Answer, Body, Failure, Outcome, Trail},
    error::{Error, ErrorKind, Result},
    evidence,
    fetch::{Content, Media},
    job::Job,
    normalize::{Pages, Part, Preparation, Target},
    schema::Schema,
    text,
};

pub(super) const PIECE_GUIDANCE: &str = "This is one piece of a longer input. Give what this piece \
    shows and nothing else, with every row of a list. The header of a table may be repeated at its top.";

/// A reply that has no room for a few rows needs more tokens, and not smaller pieces.
const LEAST_BYTES_CUT_OFF: usize = 120;

/// The most pieces that one is split into at a time.
const MAX_SPLIT: usize = 64;

/// A piece, and what it was answered.
struct Answered {
    parts: Vec<Part>,
    answer: Answer,
}

pub(super) async fn extract(
    requests: &Requests<'_>,
    media: &[Media],
    mut pieces: Vec<Vec<Part>>,
) -> Outcome {
    let mut trail = Trail::default();
    if let [whole] = &pieces[..] {
        match ask_or_split(requests, requests.cx.job, whole).await? {
            Step::Answered(answer) => {
                return verify::ask_again_if_checks_fail(requests, media, whole, *answer).await;
            }
            Step::Split(smaller, spent) => (pieces, trail) = (smaller, spent),
        }
    }
    let job = job_for_piece(requests.cx.job)?;
    let guidance = [&requests.guidance[..], &[PIECE_GUIDANCE.into()]].concat();
    let answered = ask_all(&Requests { guidance, ..requests.clone() }, &job, pieces).await;
    let answered = answered.map_err(|failure| failure.after(trail.clone()))?;

    let answers = answered.iter().map(|piece| &piece.answer);
    let mut whole = requests.joined(answers, Body::Data(Default::default()), trail);
    whole
        .trail
        .note([format!("it was asked in {} pieces, and their answers merged", answered.len())]);
    let merged = merge(requests, media, answered)
        .await
        .map_err(|failure| failure.after(whole.trail.clone()))?;
    let doubled = text::count(merged.dropped, "list item");
    whole.trail.note(
        (merged.dropped > 0).then(|| format!("dropped {doubled} that an earlier piece gave too")),
    );
    Ok(Answer { body: Body::Data(merged.data), citations: merged.citations, ..whole })
}

/// A piece may lack any value, and no check is about it alone.
pub(super) fn job_for_piece(job: &Job) -> Result<Job> {
    Ok(Job { schema: job.schema.as_ref().map(Schema::for_piece).transpose()?, ..job.clone() })
}

/// Boxed, because a piece that is split is asked in the same way.
fn ask_all<'a>(
    requests: &'a Requests<'a>,
    job: &'a Job,
    pieces: Vec<Vec<Part>>,
) -> BoxFuture<'a, Outcome<Vec<Answered>>> {
    let ask = move |parts: Vec<Part>| async move {
        match ask_or_split(requests, job, &parts).await? {
            Step::Answered(answer) => Ok(vec![Answered { parts, answer: *answer }]),
            Step::Split(smaller, spent) => {
                let answered = ask_all(requests, job, smaller).await;
                let mut answered = answered.map_err(|failure| failure.after(spent.clone()))?;
                if let Some(Answered { answer, .. }) = answered.first_mut() {
                    answer.trail = spent.then(std::mem::take(&mut answer.trail));
                }
                Ok(answered)
            }
        }
    };
    let trail_of = |answered: &Vec<Answered>| {
        answered.iter().map(|piece| piece.answer.step()).fold(Trail::default(), Trail::then)
    };
    Box::pin(async move {
        Ok(requests.each(pieces, ask, trail_of).await?.into_iter().flatten().collect())
    })
}

enum Step {
    Answered(Box<Answer>),
    /// Into these, at this cost.
    Split(Vec<Vec<Part>>, Trail),
}

async fn ask_or_split(requests: &Requests<'_>, job: &Job, parts: &[Part]) -> Outcome<Step> {
    let question = requests.question(job, parts);
    let failure = match requests.recall(&question).await {
        Some(Known::Answer(answer)) => return Ok(Step::Answered(answer)),
        Some(Known::Split(count)) => {
            let (smaller, trail) = split(requests, parts, count).await?;
            return Ok(Step::Split(smaller, trail));
        }
        None => match requests.ask_anew(&question).await {
            Ok(answer) => return Ok(Step::Answered(Box::new(answer))),
            Err(failure) => failure,
        },
    };
    let can_split = !requests.are_several && requests.document.is_none();
    let Some(count) = pieces_called_for(&failure, parts).filter(|_| can_split) else {
        return Err(failure);
    };
    match split(requests, parts, count).await {
        Ok((smaller, trail)) if smaller.len() > 1 => {
            requests.keep(&question, &Known::Split(count)).await;
            Ok(Step::Split(smaller, failure.trail.then(trail)))
        }
        _ => Err(failure),
    }
}

/// Into how many pieces these parts should go, if their length is why they failed.
fn pieces_called_for(failure: &Failure, parts: &[Part]) -> Option<usize> {
    let texts = || parts.iter().filter_map(Part::as_text);
    let (bytes, is_all_text) =
        (texts().map(str::len).sum::<usize>(), texts().count() == parts.len());
    if pieces::may_be_halved(&failure.error, parts) {
        return Some(2);
    }
    let reply =
        failure.raw_reply.as_ref().filter(|_| failure.error.kind == ErrorKind::Truncated)?;
    let elements = Some(open_elements(reply)).filter(|count| *count > 0)?;
    // With more elements than the text has words, the model is going round in circles.
    let words = texts().flat_map(|text| text.split(|c: char| !c.is_alphanumeric()));
    let is_long =
        bytes >= LEAST_BYTES_CUT_OFF && words.filter(|it| !it.is_empty()).count() > elements;
    // Rows take about twice the room as JSON, and the reply shows how much of that there is.
    (!is_all_text || is_long).then(|| (2 * bytes).div_ceil(reply.len()).clamp(2, MAX_SPLIT))
}

/// How many whole elements the lists have had in which JSON breaks off.
fn open_elements(json: &str) -> usize {
    let (mut open, mut is_in_string, mut bytes) = (Vec::new(), false, json.bytes());
    while let Some(byte) = bytes.next() {
        match (byte, is_in_string) {
            (b'\\', true) => drop(bytes.next()),
            (b'"', _) => is_in_string = !is_in_string,
            (b'[' | b'{', false) => open.push((byte, 0)),
            (b']' | b'}', false) => drop(open.pop()),
            (b',', false) => open.last_mut().into_iter().for_each(|(_, commas)| *commas += 1),
            _ => {}
        }
    }
    open.iter().filter(|(bracket, _)| *bracket == b'[').map(|(_, commas)| commas).sum()
}

/// A PDF that went whole now goes by its pages.
async fn split(
    requests: &Requests<'_>,
    parts: &[Part],
    count: usize,
) -> Result<(Vec<Vec<Part>>, Trail)> {
    let (cx, mut trail) = (requests.cx, Trail::default());
    let preparation = Preparation { pages: Pages::all(), ..cx.job.preparation.clone() };
    let mut target = Target { splits_text: false, ..requests.model.target(preparation) };
    target.limits.accepts.retain(|mime| mime != "application/pdf");
    let mut smaller = Vec::new();
    for part in parts {
        if part.kind != MediaKind::Document {
            smaller.push(part.clone());
            continue;
        }
        let file = Media::identify(Content::Memory(part.bytes.clone()), None, None)?;
        let pages = cx.stages.normalizer.prepare(&file, &target, cx.scope).await?;
        smaller.extend(pages.parts.into_iter().map(|page| Part { input: part.input, ..page }));
        trail.note(pages.notes);
    }
    Ok((pieces::cut(&smaller, Capacity::of(&target).for_share_of(&smaller, count)), trail))
}

/// Single values go by their evidence, so each piece comes with what is known of its text.
async fn merge(
    requests: &Requests<'_>,
    media: &[Media],
    answered: Vec<Answered>,
) -> Outcome<evidence::Merged> {
    let cx = requests.cx;
    let is_unread = |part: &Part| part.kind == MediaKind::Image && part.ocr_text.is_none();
    let mut read = BTreeMap::new();
    if cx.job.wants_evidence() && answered.iter().flat_map(|piece| &piece.parts).any(is_unread) {
        let pages = documents::of_all(cx, cx.job.preparation.pages.clone(), media).await?.documents;
        for (input, document) in pages.into_iter().enumerate() {
            read.extend(document.pages.into_iter().map(|page| ((input, page.number), page)));
        }
    }
    let (job, scope, settings) = (cx.job.clone(), cx.scope.clone(), cx.printed_settings());
    let source = media.first().map(|one| one.source.clone()).unwrap_or_default();
    let merge = move || {
        let page = |parts: &[Part]| {
            let number = parts[0].page.unwrap_or(1);
            // What is printed only in a repeated header belongs to an earlier piece.
            let text = parts.iter().filter_map(|part| {
                part.as_text()
                    .and_then(|text| text.get(part.repeated..))
                    .or(part.ocr_text.as_deref())
            });
            let own = || Page::from_text(number, ReadBy::Text, &Vec::from_iter(text).join("\n"));
            read.get(&(parts[0].input, number))
                .filter(|_| parts.iter().all(is_unread))
                .cloned()
                .unwrap_or_else(own)
        };
        let document = |piece: &Answered| {
            Document::new(
                piece
                    .parts
                    .chunk_by(|a, b| (a.input, a.page) == (b.input, b.page))
                    .map(page)
                    .collect(),
            )
        };
        let documents = Vec::from_iter(answered.iter().map(document));
        let named = Vec::from_iter(documents.iter().map(|document| [(&*source, document)]));
        let pieces =
            answered.into_iter().zip(&named).map(|(Answered { answer, .. }, documents)| {
                let data =
                    if let Body::Data(data) = answer.body { data } else { Default::default() };
                evidence::AnsweredPiece { data, documents, citations: answer.citations }
            });
        evidence::merge(job.schema.as_ref(), pieces.collect(), &settings, &|| {
            scope.check().is_err()
        })
    };
    let hint =
        "if the input may lack a value, let the schema allow null; --no-cache asks the pieces anew";
    let advise =
        |it: Error| if it.kind == ErrorKind::SchemaMismatch { it.with_hint(hint) } else { it };
    Ok(verify::off_thread(cx.scope, merge).await.map_err(advise)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_reply_that_ends_among_the_elements_of_a_list_calls_for_pieces() {
        for json in [r#"{"rows": [{"a": 1}, {"a": "#, r#"[1, 2"#, r#"{"a": [["x\"]"], ["#] {
            assert_eq!(open_elements(json), 1, "{json}");
        }
        for json in ["", r#"{"a": [1, 2], "b": "#, r#"{"rows": [{"a": 1, "b"#, r#"{"a": "[1, 2"#] {
            assert_eq!(open_elements(json), 0, "{json}");
        }
    }
}
