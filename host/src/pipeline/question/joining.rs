//! Has the model join what it has found in the pieces of a long input.

use super::citing;
use crate::{
    dispatch::{Answer, Body, Outcome, Trail, prompt},
    error::ErrorKind,
    fetch::Media,
    normalize::Part,
    pipeline::{
        pieces,
        request::{Requests, Section},
    },
};

/// More than this is a list or a translation, which one reply might not hold.
const MAX_JOINED_BYTES: usize = 24_000;

pub(crate) async fn join(
    requests: &Requests<'_>,
    media: &[Media],
    mut sections: Vec<Section>,
) -> Outcome {
    let nothing = Body::Text("Nothing in it bears on the question.".into());
    let mut spent =
        requests.joined(sections.iter().map(|it| &it.answer), nothing, Trail::default());
    sections.retain(|it| {
        it.answer.text().trim_matches(|it: char| !it.is_alphabetic()) != prompt::NOTHING
    });
    if sections.is_empty() {
        return Ok(spent);
    }
    let name =
        |input: usize| media.get(input).filter(|it| it.is_attached).map(|it| it.name().to_owned());
    let shown = Vec::from_iter(
        sections.iter().flat_map(|it| &it.pages).map(|(input, page)| (name(*input), *page)),
    );
    let unjoined =
        Body::Text(pieces::sections(sections.iter().map(|it| (&*it.heading, it.answer.text()))));

    let requests =
        Requests { guidance: prompt::about_findings(!shown.is_empty()), ..requests.clone() };
    let room = requests.room();
    // What one request does not hold is joined in rounds, for as long as they make it less.
    let mut most = MAX_JOINED_BYTES;
    loop {
        let finding = |it: &Section| Part {
            label: Some(it.heading.clone()).filter(|it| !it.is_empty()),
            ..Part::text(it.answer.text())
        };
        let findings = Vec::from_iter(sections.iter().map(finding));
        let (bytes, groups) =
            (findings.iter().map(|it| it.bytes.len()).sum::<usize>(), pieces::cut(&findings, room));
        let is_fewer = groups.len() == 1 || groups.len() < findings.len();
        if bytes > most || !is_fewer || groups.iter().any(|it| room.check(it).is_err()) {
            break;
        }
        most = bytes * 3 / 4;
        sections = match requests.ask_each(groups).await {
            Ok(joined) => joined,
            Err(failure)
                if matches!(failure.error.kind, ErrorKind::Truncated | ErrorKind::TooLarge) =>
            {
                spent.trail = spent.trail.then(failure.trail);
                break;
            }
            Err(failure) => return Err(failure.after(spent.step())),
        };
        let body = Body::Text(sections.first().map_or("", |it| it.answer.text()).into());
        spent = requests.joined(
            [&spent].into_iter().chain(sections.iter().map(|it| &it.answer)),
            body,
            Trail::default(),
        );
        if sections.len() == 1 {
            return Ok(citing::cite(spent, shown));
        }
    }
    spent.trail.note(["the answers for its pieces are too long to be joined"]);
    Ok(Answer { body: unjoined, ..spent })
}
