//! Choosing among the candidates of several fields so that the user's rules hold.
//!
//! Only what is printed and nearly fitted is tried, so a document that does not add up still fails.

use jsonptr::{Pointer, PointerBuf};
use medialens_checks::{Rule, Status};
use serde_json::Value;

use crate::{Answer, Candidate, Doubt, Form};

/// The most candidates that are tried for a field, and the most fields that change for a rule.
const TRIED: usize = 4;
const CHANGED: usize = 3;
/// The most score that a field gives up, and the least that a candidate must have.
const MAX_LOSS: f32 = 0.35;
const LEAST: f32 = 0.3;
/// A change that gives up less than this needs no review, since the rule vouches for it.
const SLIGHT_LOSS: f32 = 0.12;
/// The most values that are looked at for one rule: trials times the answer's size.
const BUDGET: usize = 2_000_000;

/// Another answer that a field may have.
#[derive(Clone)]
pub(crate) struct Alternative {
    pub answer: Answer,
    pub loss: f32,
}

impl Alternative {
    /// The candidates that score nearly as well as a field's answer.
    pub fn from_ranking(ranking: &[Candidate], answer: &Answer) -> Vec<Self> {
        let best = ranking.first().map_or(0.0, |best| best.score);
        let is_other = |it: &&Candidate| Some(&it.value) != answer.value.as_ref();
        let is_near = |it: &&Candidate| it.score >= LEAST && best - it.score <= MAX_LOSS;
        let alternative = |it: &Candidate| {
            let loss = best - it.score + if answer.value.is_none() { SLIGHT_LOSS } else { 0.0 };
            let own = Answer::from_candidate(it, None);
            let doubt = own.doubt.clone().filter(|it| matches!(it, Doubt::Illegible { .. }));
            let doubt = doubt.or((loss >= SLIGHT_LOSS).then_some(Doubt::ByRule));
            Self { answer: Answer { doubt, runner_up: answer.value.clone(), ..own }, loss }
        };
        ranking.iter().filter(is_other).filter(is_near).take(TRIED).map(alternative).collect()
    }
}

/// Some fields, each with the index of an alternative.
type Change = Vec<(usize, usize)>;

/// Changes answers so that failing rules pass, if that loses little score and breaks no other rule.
pub(crate) fn enforce(
    rules: &[Rule],
    form: &Form,
    answers: &mut [Answer],
    others: &[Vec<Alternative>],
) {
    let whole = |answers: &[Answer], change: &Change| {
        let answer = |(at, own): (usize, &Answer)| {
            let changed = change.iter().find(|(field, _)| *field == at);
            changed.map_or(own, |(_, other)| &others[at][*other].answer).value.clone()
        };
        form.assemble(&mut answers.iter().enumerate().map(answer))
    };
    let size: usize = answers.iter().map(|answer| 1 + answer.inner.len()).sum();
    for rule in rules {
        let now = whole(answers, &Change::new());
        let fields = fields_read_by(rule, form);
        if rule.status(&now) != Status::Failed {
            continue;
        }
        let kept = Vec::from_iter(rules.iter().filter(|it| it.status(&now) == Status::Passed));
        let holds =
            |value: Value| kept.iter().chain([&rule]).all(|it| it.status(&value) == Status::Passed);
        let is_distinct = |change: &&Change| {
            let place = |at: &usize| {
                let changed = change.iter().find(|(field, _)| field == at);
                changed.map_or(&answers[*at], |(_, other)| &others[*at][*other].answer).place
            };
            let is_shared = |at: &usize| {
                fields.iter().any(|it| it != at && place(it).is_some() && place(it) == place(at))
            };
            !change.iter().any(|(at, _)| is_shared(at))
        };
        let changes = changes(&fields, others);
        let mut trials = changes.iter().filter(is_distinct).take(BUDGET / size / rules.len());
        if let Some(change) = trials.find(|change| holds(whole(answers, change))) {
            change.iter().for_each(|(at, other)| answers[*at] = others[*at][*other].answer.clone());
        }
    }

    // A rule that holds only with the value that was taken settles a near tie.
    let now = whole(answers, &Change::new());
    for rule in rules.iter().filter(|rule| rule.status(&now) == Status::Passed) {
        for at in fields_read_by(rule, form) {
            let is_rival = |it: &&Alternative| it.answer.value != answers[at].value;
            let fails =
                |(other, _)| rule.status(&whole(answers, &vec![(at, other)])) == Status::Failed;
            let is_open = matches!(answers[at].doubt, Some(Doubt::NearTie));
            let mut rivals =
                others[at].iter().enumerate().filter(|(_, it)| is_rival(it)).peekable();
            if is_open && rivals.peek().is_some() && rivals.all(fails) {
                (answers[at].doubt, answers[at].question) = (None, None);
            }
        }
    }
}

/// The indices of the fields that a rule reads, or reads from.
fn fields_read_by(rule: &Rule, form: &Form) -> Vec<usize> {
    let paths = Vec::from_iter(rule.fields().iter().map(|it| PointerBuf::from_tokens(it.keys())));
    let is_named = |pointer: &str| {
        Pointer::parse(pointer).is_ok_and(|field| paths.iter().any(|path| path.starts_with(field)))
    };
    let fields = form.fields();
    (0..fields.len()).filter(|at| is_named(&fields[*at].pointer)).collect()
}

/// Each way to change a few of these fields, by rising loss.
fn changes(fields: &[usize], others: &[Vec<Alternative>]) -> Vec<Change> {
    const MOST: usize = 4_000;

    let mut all = vec![Change::new()];
    for &field in fields {
        let open = all.iter().filter(|change| change.len() < CHANGED);
        let longer = open.flat_map(|it| {
            (0..others[field].len()).map(move |other| [&it[..], &[(field, other)]].concat())
        });
        all.extend(Vec::from_iter(longer));
        // Each change costs something by itself, so that the fewest are made.
        let loss = |change: &Change| {
            change.iter().map(|(at, it)| others[*at][*it].loss + SLIGHT_LOSS).sum::<f32>()
        };
        all.sort_by(|a, b| loss(a).total_cmp(&loss(b)));
        all.truncate(MOST);
    }
    all.split_off(1)
}
