//! Chooses the values of a schema's fields from a document's words and layout, with no model.
//!
//! A field's name, description and type tell its *kind*, such as an amount or an address, and only
//! values of that kind are candidates. Their labels, places and sums tell their *roles* apart. What
//! the layout cannot tell comes back as a [`Question`] for a model.
//!
//! ```text
//! schema ─▶ Form ─▶ Field ─┐
//!                          ├─▶ mentions ─ roles ─▶ Candidate ─▶ Answer
//! Document ─▶ View ────────┘
//! ```

mod answer;
mod candidate;
mod field;
mod form;
mod forms;
mod kinds;
mod labels;
mod lists;
mod mentions;
mod passages;
mod prose;
mod roles;
mod rules;
mod shape;
mod target;
mod view;
mod vocabulary;
mod wording;

pub use answer::{Answer, Question};
pub use candidate::Candidate;
pub use field::Field;
pub use form::Form;
use lists::Lists;
use medialens_checks::Rule;
pub use medialens_document::tables::Place;
use medialens_document::{
    Document,
    printed::{Conventions, Decimal},
};
pub use medialens_plugin_api::Doubt;
use prose::Prose;
use roles::Ranker;
use rules::Alternative;
use serde_json::Value;
use view::View;

/// A field gives up a value that another field fits better by this much.
const OUTRANKED: f32 = 0.15;
/// In sums, no number counts for more than 2⁶⁴, so that none overflows.
const MOST: Decimal = Decimal::from_parts(0, 0, 1, false, 0);

/// Answers forms from one document.
pub struct Chooser<'a> {
    document: &'a Document,
    view: View<'a>,
    rules: &'a [Rule],
}

impl<'a> Chooser<'a> {
    /// For a document that is read by these conventions.
    pub fn new(document: &'a Document, conventions: &'a Conventions) -> Self {
        Self { document, view: View::new(document, conventions), rules: &[] }
    }

    /// Prefers the candidates with which these rules hold.
    #[must_use]
    pub fn with_rules(self, rules: &'a [Rule]) -> Self {
        Self { rules, ..self }
    }

    /// An answer for each of the form's [`fields`](Form::fields).
    pub fn answer(&self, form: &Form) -> Vec<Answer> {
        let (fields, mut ranker) = (form.fields(), Ranker::new(&self.view));
        let prose = Prose::of(&self.view);
        let rank = |field: &&Field| match &prose {
            Some(prose) => prose.rank(field, ranker.rank(field)),
            None => ranker.rank(field),
        };
        let mut rankings: Vec<_> = fields.iter().map(rank).collect();
        drop_outranked(&fields, &mut rankings);

        let lists = Lists::new(self.document, &self.view);
        let answer = |(field, ranking): (&&Field, &Vec<_>)| {
            if let Some(ways) = lists.answer(field) {
                return ways;
            }
            let mut answer = Answer::new(&self.view, field, ranking);
            if answer.value.is_none() && answer.question.is_none() && answer.doubt.is_none() {
                answer.doubt = ranker.has_figures(field).then_some(Doubt::Unreadable);
            }
            prose.iter().for_each(|prose| prose.narrow(field, &mut answer));
            let others = Alternative::from_ranking(ranking, &answer);
            (answer, others)
        };
        let (mut answers, others): (Vec<_>, Vec<_>) =
            fields.iter().zip(&rankings).map(answer).unzip();
        forms::fill(&mut answers, &fields, self.document, &self.view);
        rules::enforce(self.rules, form, &mut answers, &others);
        answers
    }

    /// The value that some words spell for a field, if its schema allows it.
    pub fn read(&self, field: &Field, words: &str) -> Option<Value> {
        field.shape.read(words, field.kind, self.view.conventions)
    }
}

/// Drops a field's weak candidates if another field fits them much better.
fn drop_outranked(fields: &[&Field], rankings: &mut [Vec<Candidate>]) {
    let firsts: Vec<_> = rankings.iter().map(|ranking| ranking.first().cloned()).collect();
    for (own, ranking) in rankings.iter_mut().enumerate() {
        let is_anothers = |candidate: &Candidate| {
            firsts.iter().enumerate().any(|(other, first)| {
                first.as_ref().is_some_and(|first| {
                    let is_better = first.is_grounded && first.score > candidate.score + OUTRANKED;
                    fields[other].kind == fields[own].kind
                        && is_better
                        && first.shares_words_with(candidate)
                })
            })
        };
        ranking.retain(|candidate| candidate.is_grounded || !is_anothers(candidate));
    }
}

fn regex(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the pattern is a valid constant")
}
