//! From a field's candidates to its value and the doubts about it, or to a question for a model.

use medialens_plugin_api::Doubt;
use serde_json::Value;

use crate::{Candidate, Field, Place, kinds::Kind, passages, view::View};

/// The least score of an answer, and the least of a runner-up.
pub(crate) const FITTING: f32 = 0.42;
const WORTH_NAMING: f32 = 0.3;
/// Two scores within `CLOSE` cast doubt, and two within `TIED` are left to a model.
const CLOSE: f32 = 0.12;
const TIED: f32 = 0.005;
/// A shop's brand and its owner both head a receipt, so names cast doubt from further off.
const CLOSE_NAMES: f32 = 0.3;
/// The confidence under which OCR may well have misread a word.
pub(crate) const LEGIBLE: f32 = 0.75;

/// What the layout says about one field.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// `None` if nothing fits.
    pub value: Option<Value>,
    /// Where the value is printed.
    pub place: Option<Place>,
    /// Whether the value is worked out from those at its place, and not printed itself.
    pub is_derived: bool,
    /// Why a person should look at it.
    pub doubt: Option<Doubt>,
    /// The rows that a list leaves out, each as a doubt.
    pub left_out: Vec<Doubt>,
    /// The value that came second.
    pub runner_up: Option<Value>,
    /// What to ask a model, if the layout cannot tell.
    pub question: Option<Question>,
    /// The cells of a list, each under its JSON pointer within the list.
    pub inner: Vec<(String, Answer)>,
}

/// What the layout leaves to a model.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// The lines that bear on the field. It is empty if the document has no words.
    pub passages: String,
    /// The values to choose from. With none, the model is to write the answer.
    pub options: Vec<Candidate>,
    /// Whether it asks for a choice, a yes or no, or a list, which a picture may show.
    pub is_judgement: bool,
}

impl Answer {
    /// The answer of a field with these candidates, the best first.
    pub(crate) fn new(view: &View, field: &Field, candidates: &[Candidate]) -> Self {
        let ask = |options: &[Candidate]| {
            let passages = passages::for_field(view, field, options);
            Some(Question {
                passages,
                options: options.to_vec(),
                is_judgement: !field.is_printed(),
            })
        };
        if let Some(best) = candidates.first().filter(|best| best.score >= FITTING) {
            let tied = candidates.iter().take_while(|it| best.score - it.score < TIED).count();
            let question = (tied > 1).then(|| ask(&candidates[..tied])).flatten();
            let mut answer = Self { question, ..Self::from_candidate(best, candidates.get(1)) };
            let is_rival = |second: &Candidate| best.score - second.score < CLOSE_NAMES;
            if field.kind == Kind::Name
                && candidates.get(1).is_some_and(is_rival)
                && answer.runner_up.is_some()
            {
                answer.doubt = Some(Doubt::NearTie);
            }
            if field.kind == Kind::Currency && !best.is_grounded {
                answer.doubt = Some(Doubt::SharedSign);
            }
            return answer;
        }
        let near = candidates.first().filter(|best| best.score >= WORTH_NAMING);
        let is_worded = matches!(field.kind, Kind::Text | Kind::Choice | Kind::Other);
        // Where its label would have been known, a field that has none is not there.
        let is_absent = field.target.is_understood()
            && (!is_worded || field.target.is_payment_method())
            && !view.cells.is_empty();
        match near {
            _ if is_absent && field.may_be_absent => Self {
                doubt: near.map(|_| Doubt::NothingFits),
                runner_up: near.map(|near| near.value.clone()),
                ..Self::default()
            },
            Some(near) if is_absent => Self {
                doubt: Some(Doubt::Unlabelled),
                ..Self::from_candidate(near, candidates.get(1))
            },
            _ => {
                Self { question: ask(if is_worded { &[] } else { candidates }), ..Self::default() }
            }
        }
    }

    /// The answer that takes one candidate over another.
    pub fn from_candidate(best: &Candidate, second: Option<&Candidate>) -> Self {
        let second = second.filter(|second| second.score >= WORTH_NAMING.min(best.score - CLOSE));
        let doubts = [
            (second.is_some_and(|second| best.score - second.score < CLOSE), Doubt::NearTie),
            (!best.is_grounded, Doubt::Unlabelled),
            (best.confidence < LEGIBLE, Doubt::Illegible { word: None }),
        ];
        Self {
            value: Some(best.value.clone()),
            place: Some(best.place),
            is_derived: best.is_derived,
            doubt: doubts.into_iter().find(|(holds, _)| *holds).map(|(_, doubt)| doubt),
            runner_up: second.map(|second| second.value.clone()),
            ..Self::default()
        }
    }
}
