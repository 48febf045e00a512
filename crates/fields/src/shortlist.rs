//! The pages of a long document on which a schema's single values may stand.
//!
//! Candidates for all pages at once take several times the memory of the pages. So they are proposed
//! for a window of pages at a time, and only the pages of the best are kept for the choice.

use std::collections::BTreeSet;

use medialens_document::{
    Document,
    printed::{Conventions, Settings},
};
use serde_json::Value;

use crate::{Answer, Chooser, Doubt, Form, scoring::Signal, view::View};

/// A document with no more pages is taken whole.
const LONG: usize = 200;

const WINDOW: usize = 40;

/// So many first and last pages are always kept.
const ENDS: usize = 10;

/// So many of them are in every window, so that no other page counts as the first or the last.
const FRAME: usize = 2;

/// The candidates of each field whose pages are kept.
const BEST: usize = 12;

impl Chooser<'_> {
    /// The indices of the pages that are worth looking at. `None` if all are, as for a list.
    pub fn shortlist(
        self,
        document: &Document,
        schema: &Value,
        settings: &Settings,
    ) -> Option<BTreeSet<usize>> {
        let count = Some(document.pages.len()).filter(|count| *count > LONG)?;
        let conventions = Conventions::of(document, settings);
        let form = Form::of(schema, &conventions)?;
        // A lesson may point at any page.
        if form.fields().iter().any(|field| field.is_list()) || !self.precedents.is_empty() {
            return None;
        }
        let mut kept = BTreeSet::from_iter((0..ENDS).chain(count - ENDS..count));
        let mut best = vec![Vec::<(f32, usize)>::new(); form.fields().len()];
        let mut has_traces = vec![false; best.len()];
        for first in (ENDS..count - ENDS).step_by(WINDOW) {
            let own = first..(first + WINDOW).min(count - ENDS);
            let indices = Vec::from_iter((0..FRAME).chain(own.clone()).chain(count - FRAME..count));
            let window =
                Document::new(indices.iter().map(|at| document.pages[*at].clone()).collect());
            let view = View::new(&window, &conventions);
            for (at, answer) in self.answer_in(&form, &window, &view)?.iter().enumerate() {
                kept.extend(answer.place.map(|place| indices[place.page_index]));
                let candidates = answer.ranking.iter().flat_map(|it| it.scores(self.weights));
                let on_pages =
                    candidates.map(|(score, cell)| (score, indices[view.cells[cell].page]));
                best[at].extend(on_pages.filter(|(_, page)| own.contains(page)));
                // What speaks against a null has no place, so all of its window stays.
                if !has_traces[at] && has_trace(answer) {
                    has_traces[at] = true;
                    kept.extend(own.clone());
                }
            }
        }
        for mut candidates in best {
            candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
            kept.extend(candidates.into_iter().take(BEST).map(|(_, page)| page));
        }
        Some(kept)
    }
}

/// Whether a field has no value, though its name or a label for it is printed.
fn has_trace(answer: &Answer) -> bool {
    !answer.has_value()
        && (answer.signals.has(Signal::Spelled) || answer.doubt == Some(Doubt::Unreadable))
}
