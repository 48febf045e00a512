//! Choosing among the candidates of several fields so that the user's rules hold.
//!
//! Only what is printed and nearly fitted is tried, so a document that does not add up still fails.

use jsonptr::{Pointer, PointerBuf};
use medialens_checks::{Rule, Status};
use serde_json::Value;

use crate::{Answer, Doubt, Form, lists::Lists, scoring::Signal};

/// The most answers that are tried for a field, and the most fields that change for a rule.
const TRIED: usize = 4;
const CHANGED: usize = 3;
/// How much likelier a rule is to hold with the right values than with a wrong one, in log odds.
/// No answer is tried that is less likely than the best by more.
const EVIDENCE: f32 = 5.0;
/// What each change costs by itself, so that the fewest are made.
const CHANGE: f32 = 1.0;
/// The most values that are looked at for one rule: trials times the answer's size.
const BUDGET: usize = 2_000_000;

/// Some fields, each with the index of one of its options.
type Change = Vec<(usize, usize)>;

/// Changes answers so that failing rules pass, if that loses little and breaks no other rule.
/// `options` has the answers that each field may have, the likeliest first.
pub(crate) fn enforce(
    rules: &[Rule],
    form: &Form,
    answers: &mut [Answer],
    options: &[Vec<Answer>],
    lists: &Lists,
) {
    if rules.is_empty() {
        return;
    }
    let whole = |answers: &[Answer], change: &Change| {
        let answer = |(at, own): (usize, &Answer)| {
            let changed = change.iter().find(|(field, _)| *field == at);
            changed.map_or(own, |(_, other)| &options[at][*other]).value.clone()
        };
        form.assemble(&mut answers.iter().enumerate().map(answer))
    };
    let size: usize = answers.iter().map(|answer| 1 + answer.inner.len()).sum();
    for rule in rules {
        let (now, fields) = (whole(answers, &Change::new()), fields_read_by(rule, form));
        let status = rule.status(&now);
        if status == Status::Passed {
            continue;
        }
        let kept = Vec::from_iter(rules.iter().filter(|it| it.status(&now) == Status::Passed));
        let holds =
            |value: Value| kept.iter().chain([&rule]).all(|it| it.status(&value) == Status::Passed);
        let is_distinct = |change: &&Change| {
            let place = |at: &usize| {
                let changed = change.iter().find(|(field, _)| field == at);
                changed.map_or(&answers[*at], |(_, other)| &options[*at][*other]).place
            };
            let is_shared = |at: &usize| {
                fields.iter().any(|it| it != at && place(it).is_some() && place(it) == place(at))
            };
            !change.iter().any(|(at, _)| is_shared(at))
        };
        // A number that fills a gap so that a sum holds is no chance, but a date in order may be.
        let fills_gaps = |change: &&Change| {
            let fills = |(at, other): &(usize, usize)| {
                answers[*at].value.is_none()
                    && options[*at][*other].value.as_ref().is_some_and(Value::is_number)
            };
            status == Status::Failed || change.iter().all(fills)
        };
        // Any number passes `net > 0`, and any two items make their total. Neither shows a field.
        let is_shown = |change: &Change| {
            let gaps = Vec::from_iter(change.iter().filter(|(at, _)| answers[*at].value.is_none()));
            let is_item = |(at, other): &&&(usize, usize)| {
                let own = &options[*at][*other];
                own.signals.has(Signal::Unlabelled)
                    && own.place.is_some_and(|it| lists.has_item_at(it))
            };
            let is_free = |(at, _): &&(usize, usize)| {
                has_slack(rule, whole(answers, change), &form.fields()[*at].pointer)
            };
            gaps.iter().filter(is_item).count() < 2 && !gaps.iter().any(is_free)
        };
        let changes = changes(&fields, answers, options);
        let trials = changes.iter().filter(is_distinct).filter(fills_gaps);
        let mut trials = trials.take(BUDGET / size / rules.len());
        if let Some(change) = trials.find(|it| holds(whole(answers, it)) && is_shown(it)) {
            for &(at, other) in change {
                let weakness = answers[at].value.is_some().then_some(Doubt::ByRule);
                answers[at] = Answer { weakness, ..options[at][other].clone() };
            }
        }
    }

    // An answer gains the shares of those with which a rule would no longer hold.
    let now = whole(answers, &Change::new());
    let passed = rules.iter().filter(|rule| rule.status(&now) == Status::Passed);
    let passed = Vec::from_iter(passed.map(|rule| (rule, fields_read_by(rule, form))));
    for at in 0..answers.len() {
        let own = Vec::from_iter(passed.iter().filter(|(_, fields)| fields.contains(&at)));
        let Some(likelihood) = answers[at].likelihood.filter(|_| !own.is_empty()) else { continue };
        let is_number = answers[at].value.as_ref().is_some_and(Value::is_number);
        let is_ruled_out = |other: &usize| {
            let value = whole(answers, &vec![(at, *other)]);
            let least = if is_number { Status::Passed } else { Status::Skipped };
            own.iter().any(|(rule, _)| ![Status::Passed, least].contains(&rule.status(&value)))
        };
        let tried = 0..options[at].len().min(TRIED + 1);
        let lost: f32 =
            tried.filter(is_ruled_out).filter_map(|it| options[at][it].likelihood).sum();
        let left = 1.0 - lost * (1.0 - (-EVIDENCE).exp());
        answers[at].likelihood = Some(likelihood / left.max(likelihood));
        answers[at].signals.set(Signal::Checked, is_number);
    }
}

/// Whether a rule would pass too if the number at a pointer were one more, or one less.
fn has_slack(rule: &Rule, mut data: Value, pointer: &str) -> bool {
    let Some(number) = data.pointer(pointer).and_then(Value::as_f64) else { return false };
    [number - 1.0, number + 1.0].into_iter().any(|other| {
        data.pointer_mut(pointer).into_iter().for_each(|it| *it = other.into());
        rule.status(&data) == Status::Passed
    })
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
fn changes(fields: &[usize], answers: &[Answer], options: &[Vec<Answer>]) -> Vec<Change> {
    const MOST: usize = 4_000;

    let loss = |&(at, other): &(usize, usize)| {
        let likelihoods = options[at][0].likelihood.zip(options[at][other].likelihood);
        likelihoods.map_or(0.0, |(best, own)| (best / own).ln())
    };
    let mut all = vec![Change::new()];
    for &field in fields {
        let is_other = |it: &Answer| it.value.is_some() && it.value != answers[field].value;
        let others = (0..options[field].len()).map(|other| (field, other));
        let others = others.filter(|it| is_other(&options[field][it.1]) && loss(it) <= EVIDENCE);
        let others = Vec::from_iter(others.take(TRIED));
        let open = all.iter().filter(|change| change.len() < CHANGED);
        let longer = open.flat_map(|it| others.iter().map(|other| [&it[..], &[*other]].concat()));
        all.extend(Vec::from_iter(longer));
        let cost = |change: &Change| change.iter().map(|it| loss(it) + CHANGE).sum::<f32>();
        all.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        all.truncate(MOST);
    }
    all.split_off(1)
}
