//! Puts a question to each piece of a long input, and has the model join what it has found.

use super::citing;
use crate::{
    dispatch::{Answer, Body, Outcome, Trail, prompt},
    normalize::Part,
    pipeline::{
        pieces::{self, Capacity},
        request::Requests,
    },
};

/// More than this is a list or a translation, which one reply might not hold.
const MAX_JOINED_BYTES: usize = 24_000;

pub(crate) async fn ask_each_and_join(requests: &Requests<'_>, pieces: Vec<Vec<Part>>) -> Outcome {
    let guidance = [&requests.guidance[..], &[prompt::about_a_piece()]].concat();
    let all_pages = Vec::from_iter(pieces.iter().map(|it| pages_of(it)));
    let answers = Requests { guidance, ..requests.clone() }.ask_each(pieces).await?;
    let mut spent = requests.joined(
        answers.iter().map(|(answer, _)| answer),
        Body::Text(String::new()),
        Trail::default(),
    );
    let bears = |((answer, _), _): &(&(Answer, String), _)| {
        answer.text().trim_matches(|it: char| !it.is_alphabetic()) != prompt::NOTHING
    };
    let (found, pages): (Vec<_>, Vec<_>) = answers.iter().zip(all_pages).filter(bears).unzip();
    if found.is_empty() {
        return Ok(Answer {
            body: Body::Text("Nothing in it bears on the question.".into()),
            ..spent
        });
    }

    let pages = pages.concat();
    let mut findings = Vec::from_iter(found.into_iter().map(finding));
    let requests =
        Requests { guidance: prompt::about_findings(!pages.is_empty()), ..requests.clone() };
    let room = Capacity::of(&requests.model.target(requests.cx.job.preparation.clone()));
    loop {
        let bytes: usize = findings.iter().map(|it| it.bytes.len()).sum();
        let groups = pieces::cut(&findings, room);
        let can_join = bytes <= MAX_JOINED_BYTES && groups.iter().all(|it| room.check(it).is_ok());
        if !can_join || (groups.len() > 1 && groups.len() >= findings.len()) {
            spent.trail.note(["the answers for its pieces are too long to be joined"]);
            let sections = findings
                .iter()
                .map(|it| (it.label.as_deref().unwrap_or(""), it.as_text().unwrap_or("")));
            return Ok(Answer {
                body: Body::Text(pieces::sections(sections)),
                cited_pages: Vec::new(),
                ..spent
            });
        }
        let joined = requests.ask_each(groups).await.map_err(|it| it.after(spent.step()))?;
        let body = Body::Text(joined.first().map_or("", |(answer, _)| answer.text()).into());
        spent = requests.joined(
            [&spent].into_iter().chain(joined.iter().map(|(it, _)| it)),
            body,
            Trail::default(),
        );
        if joined.len() == 1 {
            return Ok(citing::cite(spent, pages));
        }
        findings = joined.iter().map(finding).collect();
    }
}

fn finding((answer, heading): &(Answer, String)) -> Part {
    Part { label: Some(heading.clone()), ..Part::text(answer.text()) }
}

fn pages_of(piece: &[Part]) -> Vec<u32> {
    piece.iter().filter_map(|part| part.page).collect()
}
