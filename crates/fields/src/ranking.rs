//! A field's candidates beside "not there", and the share that each has of being right.

use serde_json::{Value, json};

use crate::{
    Answer, Doubt, Field,
    candidate::{Candidate, LABELLED, are_same},
    kinds::Kind,
    scoring::{Feature, Features, Group, Signal, Signals, Weights},
    view::View,
};

/// The most candidates that are kept for a field.
pub(crate) const KEPT: usize = 24;
/// A value with a smaller share is no runner-up, and no stand-in for one that the schema demands.
const WORTH_NAMING: f32 = 0.01;
/// A runner-up with this share is a reason to look.
const RIVAL: f32 = 0.05;
/// A label with less fit has no more than a word such as `number` in common with a field.
const UNRELATED: f32 = 0.45;

#[derive(Debug)]
pub(crate) struct Ranking {
    group: Group,
    pub candidates: Vec<Candidate>,
    absence: Features,
}

impl Ranking {
    pub fn new(group: Group, candidates: Vec<Candidate>) -> Self {
        Self { group, candidates, absence: Features::of(Feature::Absent, true) }
    }

    pub fn keep_best(&mut self, weights: &Weights) {
        keep_best(&mut self.candidates, |it| weights.score(self.group, &it.features));
    }

    /// The score of each candidate that is printed, with the cell in which it starts.
    pub fn scores<'a>(&'a self, weights: &'a Weights) -> impl Iterator<Item = (f32, usize)> {
        let scored = |it: &Candidate| {
            Some((weights.score(self.group, &it.features), it.pieces.first()?.cell))
        };
        self.candidates.iter().filter_map(scored)
    }

    pub fn describe_absence(&mut self, field: &Field, is_spelled: bool) {
        self.absence.set(Feature::AbsentUnknownName, !field.target.is_understood());
        self.absence.set(Feature::AbsentThoughSpelled, is_spelled);
        let is_labelled = matches!(field.kind, Kind::TaxNumber | Kind::Iban);
        let needs_label = (self.group.needs_label() || self.group == Group::Part || is_labelled)
            && field.target.is_understood();
        let is_unnamed = |it: &Candidate| it.is_unlabelled() && !it.features.has(Feature::StandIn);
        self.absence
            .set(Feature::AbsentUnlabelled, needs_label && self.candidates.iter().all(is_unnamed));
    }

    /// The share of the lessons that are for a null, and by how much more they are for a value.
    pub fn describe_taught_absence(&mut self, share: f32, lead: f32) {
        self.absence.set(Feature::AbsentTaught, share);
        self.absence.set(Feature::Untaught, lead);
    }

    /// A total is not what is left to pay if the document shows that it was paid.
    pub fn drop_paid(&mut self, view: &View) {
        let is_paid = |it: &Candidate| it.features.has_any(&[Feature::Paid, Feature::Settled]);
        if view.is_receipt() || self.candidates.first().is_some_and(is_paid) {
            let is_left = |it: &Candidate| {
                it.features.has(Feature::CalledDue) && !is_paid(it) && !view.is_scanned_till_roll()
            };
            self.candidates
                .retain(|it| is_left(it) || (it.value == 0 && it.label_fit() > UNRELATED));
        }
    }

    /// A receipt is due on no day, unless it plainly says so.
    pub fn drop_unlabelled(&mut self) {
        self.candidates.retain(|it| it.label_fit() >= LABELLED);
    }

    /// Marks each candidate whose label fits another field better, or whose value is another's.
    pub fn mark_shared(all: &mut [Self]) {
        let labelled = |it: &Self| {
            Vec::from_iter(
                it.candidates.iter().filter(|it| it.label_fit() >= LABELLED).take(3).cloned(),
            )
        };
        let claims = Vec::from_iter(all.iter().map(labelled));
        for (at, ranking) in
            all.iter_mut().enumerate().filter(|(_, it)| it.group != Group::Currency)
        {
            let is_figure = matches!(ranking.group, Group::Part | Group::Figure | Group::Date);
            for candidate in &mut ranking.candidates {
                let others = claims.iter().enumerate().filter(|(other, _)| *other != at);
                let others = others.flat_map(|(_, all)| all);
                let repeats = is_figure
                    && candidate.is_unlabelled()
                    && others.clone().any(|it| it.value == candidate.value);
                let sharing = others.filter(|it| it.shares_words_with(candidate));
                let best = sharing.map(Candidate::label_fit).fold(0.0, f32::max);
                candidate.features.set(Feature::RepeatsAnother, repeats);
                candidate.features.set(Feature::Anothers, (best - candidate.label_fit()).max(0.0));
            }
        }
    }

    /// The answers that its field may have, the likeliest first. There is at least one.
    pub fn answers(&self, field: &Field, view: &View, weights: &Weights) -> Vec<Answer> {
        let all = self
            .candidates
            .iter()
            .map(|it| (Some(it), &it.features))
            .chain([(None, &self.absence)]);
        let mut scored =
            Vec::from_iter(all.map(|(it, features)| (it, weights.score(self.group, features))));
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        let weight = |score: f32| (score - scored[0].1).exp();
        let whole: f32 = scored.iter().map(|(_, score)| weight(*score)).sum();

        // A value that is printed twice has the shares of both.
        let mut shares = Vec::<(Option<&Candidate>, f32)>::new();
        for &(candidate, score) in &scored {
            let is_same = |known: Option<&Candidate>| {
                known.zip(candidate).is_some_and(|(a, b)| {
                    are_same(&a.value, &b.value, field.kind, view.conventions)
                })
            };
            match shares.iter_mut().find(|(known, _)| is_same(*known)) {
                Some((_, share)) => *share += weight(score) / whole,
                None => shares.push((candidate, weight(score) / whole)),
            }
        }
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        if !field.may_be_absent
            && shares.iter().any(|(it, share)| it.is_some() && *share >= WORTH_NAMING)
        {
            shares.retain(|(it, _)| it.is_some());
        }

        let is_unnamed = (self.absence.has(Feature::AbsentUnlabelled)
            || (self.group == Group::Due && self.candidates.is_empty()))
            && self.candidates.iter().all(|it| it.label_fit() < UNRELATED);
        let answer = |(at, (candidate, share)): (usize, &(Option<&Candidate>, f32))| {
            let others = shares.iter().enumerate().filter(|(other, _)| *other != at);
            let rival = others.filter_map(|(_, (it, share))| Some(((*it)?, *share))).next();
            let rival = rival.filter(|(_, share)| *share >= WORTH_NAMING);
            let absent = || Answer {
                group: self.group,
                signals: Signals::of(Signal::Unnamed, is_unnamed),
                ..Answer::default()
            };
            let own = candidate.map_or_else(absent, |it| it.answer(self.group, view));
            let tie = rival.filter(|(_, share)| *share >= RIVAL);
            let tie =
                tie.map(|_| if candidate.is_some() { Doubt::NearTie } else { Doubt::NothingFits });
            Answer {
                likelihood: Some(*share),
                runner_up: rival.map(|(it, _)| it.value.clone()),
                weakness: tie.or(own.weakness.clone()),
                ..own
            }
        };
        shares.iter().enumerate().map(answer).collect()
    }

    /// The last is "not there".
    pub fn to_json(&self) -> Value {
        let all = self.candidates.iter().map(|it| (&it.value, &it.features));
        let all = all.chain([(&Value::Null, &self.absence)]);
        let candidates =
            all.map(|(value, features)| json!({"value": value, "features": features.to_json()}));
        json!({"group": format!("{:?}", self.group), "candidates": Value::from_iter(candidates)})
    }
}

/// Keeps those with the highest scores, the best first. Of equal ones the first stays first.
pub(crate) fn keep_best<T>(all: &mut Vec<T>, score: impl Fn(&T) -> f32) {
    let mut scored = Vec::from_iter(all.drain(..).map(|it| (score(&it), it)));
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    all.extend(scored.into_iter().take(KEPT).map(|(_, it)| it));
}
