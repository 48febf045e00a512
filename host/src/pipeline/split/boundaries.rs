//! A person's splits and joins, which overrule the splitter.

use medialens_document::{Bounds, Document};
use medialens_fields::Paper;

use super::places::{Found, Place};
use crate::{
    corrections::{Action, Decision},
    record::DocumentPart,
};

/// `names` are those of the files as attachments. What is so already, or cannot be, changes nothing.
pub(super) fn apply(
    decision: &Decision,
    found: &mut Vec<Found>,
    names: &[Option<String>],
    read: &[Document],
) {
    let place = |attachment: &Option<String>, page: u32| {
        Some(Place { file: names.iter().position(|it| it == attachment)?, page })
    };
    match (&decision.action, &decision.part) {
        (Action::Split { attachment, at }, _) => {
            place(attachment, *at).into_iter().for_each(|place| split(found, place));
        }
        (Action::Join, Some(DocumentPart { attachment, pages, bounds, .. })) => {
            let Some(start) = pages.first().and_then(|page| place(attachment, *page)) else {
                return;
            };
            join(found, start, bounds.map(Bounds::from), read);
        }
        _ => {}
    }
}

fn split(found: &mut Vec<Found>, start: Place) {
    let Some(at) = found.iter().position(|it| it.places[0] < start && it.places.contains(&start))
    else {
        return;
    };
    let Found { places, unsure, .. } = &mut found[at];
    unsure.retain(|it| *it != start);
    let [places, unsure] =
        [places, unsure].map(|all| all.extract_if(.., |it| *it >= start).collect());
    found.insert(at + 1, Found { places, unsure, ..Found::default() });
}

/// `area` is that of a paper, if the page has several.
fn join(found: &mut Vec<Found>, start: Place, area: Option<Bounds>, read: &[Document]) {
    found.iter_mut().for_each(|it| it.unsure.retain(|place| *place != start));
    let starts_there = |it: &Found| {
        let is_same_paper = match (&it.paper, area) {
            (Some(paper), Some(area)) => paper.area.has_middle_of(area),
            (paper, area) => paper.is_none() && area.is_none(),
        };
        // A mail that carries a file stands before it in its document.
        is_same_paper && it.places.iter().find(|place| place.file == start.file) == Some(&start)
    };
    let Some(at) = found.iter().position(starts_there).filter(|at| *at > 0) else { return };
    let Some(mut both) = joined(&found[at - 1], &found[at], read) else { return };
    if found.iter().filter(|it| it.places.contains(&start)).count() <= 2 {
        both.paper = None;
    }
    found.splice(at - 1..=at, [both]);
}

/// A document is whole files, some pages of one file, or a part of one page.
fn joined(first: &Found, second: &Found, read: &[Document]) -> Option<Found> {
    let mut both = first.clone();
    match (&first.paper, &second.paper) {
        (Some(own), Some(other)) if first.places == second.places => {
            let is_theirs =
                |word: &&Bounds| [own, other].iter().any(|it| it.area.has_middle_of(**word));
            let foreign = own.foreign.iter().chain(&other.foreign).filter(|it| !is_theirs(it));
            let area = Bounds::around([own.area, other.area])?;
            both.paper = Some(Paper { area, foreign: foreign.copied().collect() });
            Some(both)
        }
        (None, None) => {
            both.places.extend(&second.places);
            both.unsure.extend(&second.unsure);
            let is_one =
                both.files().count() == 1 || both.files().all(|it| both.has_all_of(it, read));
            is_one.then_some(both)
        }
        _ => None,
    }
}
