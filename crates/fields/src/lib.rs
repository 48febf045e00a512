//! Chooses the values of a schema's fields from a document's words and layout, with no model.
//!
//! A field's name, description and type tell its *kind*, such as an amount or an address. Each
//! printed value of that kind is *proposed*, with named features. Fitted weights *score* them beside
//! "not there", and the schema's checks *choose* among the likeliest. A second model then says how
//! often such an answer is right.
//!
//! ```text
//! schema ─▶ Form ─▶ Field ─┐   mentions, prompts, prose    scoring     rules
//!                          ├─▶ roles ─────▶ Candidate ────▶ Ranking ─────▶ Answer
//! Document ─▶ View ────────┘
//! ```

mod answer;
mod candidate;
mod cell;
mod coded;
mod document_type;
mod extraction;
mod field;
mod form;
mod forms;
mod kinds;
mod labels;
mod learning;
mod lists;
mod matching;
mod mentions;
mod nulls;
mod prompts;
mod proposal;
mod prose;
mod ranking;
mod roles;
mod rules;
mod scoring;
mod shape;
mod shortlist;
mod splitting;
mod statistics;
mod target;
mod view;
mod vocabulary;
mod wording;

use std::mem;

pub use answer::Answer;
pub use candidate::are_equal;
pub use cell::Cell;
pub use coded::Coded;
pub use document_type::{DocumentType, TYPE_FIELD};
pub use extraction::Extraction;
pub use field::{Field, Unit};
pub use form::Form;
pub use learning::{Fit, Layout, Lesson, Precedent, Teacher, teach};
use learning::{Print, Votes};
use lists::Lists;
use medialens_checks::Rule;
pub use medialens_document::tables::Place;
use medialens_document::{
    Document,
    printed::{Conventions, Decimal},
};
pub use medialens_plugin_api::Doubt;
use prompts::Prompts;
pub use proposal::{Draft, ProposedField, ValueType};
use prose::Prose;
use ranking::Ranking;
use roles::Proposer;
pub use scoring::Weights;
pub use splitting::{Joint, Paper, Run, Splitter};
use target::Role;
pub use view::Certainty;
use view::View;

/// In sums, no number counts for more than 2⁶⁴, so that none overflows.
const MOST: Decimal = Decimal::from_parts(0, 0, 1, false, 0);

/// How values are chosen.
#[derive(Clone, Copy)]
pub struct Chooser<'a> {
    /// Candidates with which these hold are preferred.
    pub rules: &'a [Rule],
    /// Those of both models.
    pub weights: &'a Weights,
    /// What earlier documents of this layout have shown. Of two that disagree, the first counts.
    pub precedents: &'a [Precedent],
    /// Is asked now and then. Once it says so, the work ends and every answer is empty.
    pub is_cancelled: &'a dyn Fn() -> bool,
}

impl Default for Chooser<'_> {
    fn default() -> Self {
        Self { rules: &[], weights: Weights::fitted(), precedents: &[], is_cancelled: &|| false }
    }
}

impl Chooser<'_> {
    /// An answer for each of the form's [`fields`](Form::fields).
    pub fn answer(
        self,
        form: &Form,
        document: &Document,
        conventions: &Conventions,
    ) -> Vec<Answer> {
        let answers = self.answer_in(form, document, &View::new(document, conventions));
        answers.unwrap_or_else(|| vec![Answer::default(); form.fields().len()])
    }

    /// `None` once the work is cancelled.
    fn go_on(self) -> Option<()> {
        (!(self.is_cancelled)()).then_some(())
    }

    fn answer_in(self, form: &Form, document: &Document, view: &View) -> Option<Vec<Answer>> {
        let fields = form.fields();
        let prompts = self.go_on().map(|()| Prompts::new(view, &fields))?;
        let prose = self.go_on().map(|()| Prose::of(view))?;
        let has_total = fields.iter().any(|it| it.target.role == Some(Role::Total));
        let mut proposer = Proposer::new(view, self.weights);
        let propose = |(at, field): (usize, &&Field)| {
            self.go_on()?;
            let mut ranking = proposer.propose(field, prompts.answers(at));
            prose.iter().for_each(|prose| prose.propose(field, &mut ranking.candidates));
            ranking.keep_best(self.weights);
            match field.target.role {
                Some(Role::Due) if has_total => ranking.drop_paid(view),
                Some(Role::Deadline) if field.may_be_absent && view.is_receipt() => {
                    ranking.drop_unlabelled()
                }
                _ => {}
            }
            ranking.describe_absence(field, prompts.is_spelled(at));
            Some(ranking)
        };
        let mut rankings = fields.iter().enumerate().map(propose).collect::<Option<Vec<_>>>()?;
        Ranking::mark_shared(&mut rankings);

        let print = (!self.precedents.is_empty()).then(|| Print::new(view));
        let vote = |(field, ranking): (&&Field, &mut Ranking)| {
            let print =
                print.as_ref().filter(|_| !field.is_list() && field.pointer != TYPE_FIELD)?;
            let own = ranking.answers(field, view, self.weights).swap_remove(0);
            let mut votes =
                Votes::of(field, self.precedents, print, &proposer.mentions(field.kind), &own);
            votes.describe(ranking);
            Some(votes)
        };
        let votes = Vec::from_iter(fields.iter().zip(&mut rankings).map(vote));

        let lists = Lists::new(document, view, prose.as_ref(), self);
        let options = |(field, ranking): (&&Field, &Ranking)| {
            lists.answers(field).unwrap_or_else(|| ranking.answers(field, view, self.weights))
        };
        let mut options = Vec::from_iter(fields.iter().zip(&rankings).map(options));
        self.go_on()?;
        // The cells of a list are too many to copy, and nothing goes back to a list's first option.
        let first = |all: &mut Vec<Answer>| match all[0].inner.is_empty() {
            true => all[0].clone(),
            false => mem::take(&mut all[0]),
        };
        let mut answers = Vec::from_iter(options.iter_mut().map(first));
        forms::fill(&mut answers, &fields, document, view);
        for ((answer, all), votes) in answers.iter_mut().zip(&options).zip(&votes) {
            if votes.as_ref().is_some_and(|it| it.overrule(answer, &all[0])) {
                *answer = all[0].clone();
            }
        }
        rules::enforce(self.rules, form, &mut answers, &options, &lists);
        for (at, (answer, votes)) in answers.iter_mut().zip(&votes).enumerate() {
            votes.iter().for_each(|it| it.judge(answer, fields[at], view, prompts.is_spelled(at)));
        }
        self.go_on()?;
        nulls::doubt(&mut answers, &fields, &mut proposer, &prompts, &lists);
        for (answer, ranking) in answers.iter_mut().zip(rankings) {
            answer.rate(self.weights);
            answer.ranking = Some(ranking.into());
        }
        document_type::fill(&mut answers, &fields, view);
        coded::fill(&mut answers, &fields, document, view);
        Some(answers)
    }
}

fn regex(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the pattern is a valid constant")
}
