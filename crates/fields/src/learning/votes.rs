//! What the precedents of a field say of this document, as features and signals.

use serde_json::Value;

use super::{
    Precedent,
    ballot::{Ballot, DECISIVE, Reader},
    print::Print,
};
use crate::{
    Answer, Doubt, Field, are_equal,
    candidate::{Candidate, are_same},
    kinds::Kind,
    mentions::Mention,
    ranking::Ranking,
    scoring::{Feature, Group, Signal},
    view::View,
};

/// The fit of a label that says just what the field's name does.
const NAMED: f32 = 0.85;
/// The least weight of two lessons.
const TWO: f32 = 1.15;
/// What each lesson keeps of the weight of the one after it, so that the latest breaks a tie.
const OLDER: f32 = 0.9;

/// All that is said of one field.
pub(crate) struct Votes<'a> {
    ballots: Vec<Ballot<'a>>,
    /// The scorer's own value, if a label plainly names it.
    labelled: Option<Value>,
}

impl<'a> Votes<'a> {
    /// `own` is what the scorer gives without them.
    pub fn of(
        field: &Field,
        all: &'a [Precedent],
        print: &Print,
        mentions: &[Mention],
        own: &Answer,
    ) -> Self {
        let reader = Reader { field, print, mentions };
        let mut ballots = Vec::<Ballot>::new();
        for precedent in all.iter().filter(|it| it.field == field.pointer) {
            let weight = precedent.weight() * OLDER.powi(ballots.len() as i32);
            let mut ballot = reader.ballot(precedent, own, weight);
            let above = ballots.iter().filter(|it| it.overrules(precedent));
            if above.clone().all(|it| it.allows(&ballot)) {
                ballot.rejected.retain(|it| {
                    !above.clone().any(|above| above.strength_for(&it.candidate.value) > 0.0)
                });
                ballots.push(ballot);
            }
        }
        let is_plain = own.is_plain() && own.signals.get(Signal::Misfit) < 1.0 - NAMED;
        Self { ballots, labelled: own.value.clone().filter(|_| is_plain) }
    }

    /// Gives the candidates their features, and adds those that only a lesson has found.
    pub fn describe(&mut self, ranking: &mut Ranking) {
        // A field that earlier documents lacked may be on this one.
        if ranking
            .candidates
            .first()
            .is_some_and(|it| it.label_fit() >= NAMED && self.against(it) == 0.0)
        {
            self.ballots.retain(|it| !it.precedent.lesson.is_absent);
        }
        let choices = self.ballots.iter().flat_map(|it| &it.choices).map(|it| &it.candidate);
        for own in choices.filter(|it| !it.value.is_null()) {
            let is_it = |it: &Candidate| {
                are_equal(&it.value, &own.value)
                    && (it.shares_words_with(own) || own.pieces.is_empty())
            };
            if !ranking.candidates.iter().any(is_it) {
                ranking.candidates.push(own.clone());
            }
        }
        let values = ranking.candidates.iter().map(|it| &it.value).chain([&Value::Null]);
        let best = values.map(|it| self.share(it)).fold(0.0, f32::max);
        let spelled = Vec::from_iter(
            self.ballots.iter().flat_map(|it| &it.choices).filter(|it| it.candidate.is_derived),
        );
        for candidate in &mut ranking.candidates {
            // A name is to be as the user spells it.
            if let Some(own) =
                spelled.iter().find(|it| are_equal(&it.candidate.value, &candidate.value))
            {
                (candidate.value, candidate.is_derived) = (own.candidate.value.clone(), true);
            }
            let share = self.share(&candidate.value);
            let rejected = self.against(candidate);
            candidate.features.set(Feature::Taught, share);
            candidate.features.set(Feature::Rejected, rejected * (1.0 - share));
            candidate.features.set(Feature::Untaught, best - share);
        }
        let share = self.share(&Value::Null);
        ranking.describe_taught_absence(share, best - share);
    }

    /// Whether they are for another value than this one, and not for it.
    pub fn overrule(&self, answer: &Answer, with: &Answer) -> bool {
        let share = |it: &Answer| self.share(it.value.as_ref().unwrap_or(&Value::Null));
        with.has_value() && share(with) >= DECISIVE && share(answer) < share(with) / 2.0
    }

    /// Gives the answer that was chosen the signals of those that are for it or against it. The field
    /// `is_spelled` if its name is on the page.
    pub fn judge(&self, answer: &mut Answer, field: &Field, view: &View, is_spelled: bool) {
        let value = answer.value.as_ref().unwrap_or(&Value::Null);
        // The scorer has worked such a value out rightly before.
        let is_worked_out = answer.has_value()
            && (answer.is_derived
                || answer.signals.has(Signal::Filled)
                || field.kind == Kind::Currency);
        // An empty site may have moved, and OCR may have missed what stands at a label.
        let may_be_missed = view.is_scanned() && (is_spelled || !field.target.is_understood());
        let may_be_absent =
            !may_be_missed && self.ballots.iter().any(|it| it.precedent.lesson.is_absent);
        let support = |it: &Ballot| match () {
            _ if it.precedent.lesson.was_right && it.choices.is_empty() => f32::from(is_worked_out),
            _ if value.is_null() && !may_be_absent => 0.0,
            _ => it.strength_for(value),
        };
        let borne_out: f32 =
            self.ballots.iter().map(|it| it.precedent.weight() * support(it)).sum();
        let against = |it: &Ballot| {
            let others = it.choices.iter().filter(|it| !are_equal(&it.candidate.value, value));
            // A field that one document lacks may well be on the next.
            let others = others.filter(|_| !it.precedent.lesson.is_absent);
            it.precedent.weight() * others.map(|it| it.strength).fold(0.0, f32::max)
        };
        // One document of another sender is too little to overrule a label in silence.
        let is_own_senders =
            self.ballots.iter().any(|it| it.precedent.fit.is_same_issuer && support(it) > 0.0);
        let is_alone = borne_out > 0.0 && borne_out < TWO && !is_own_senders;
        let overrules_label = is_alone
            && self
                .labelled
                .as_ref()
                .is_some_and(|it| !are_same(it, value, field.kind, view.conventions));
        let against = self.ballots.iter().map(against).sum::<f32>() + f32::from(overrules_label);
        let first = self.ballots.iter().find(|it| support(it) > 0.0);
        answer.signals.set(Signal::Disputed, against / (against + borne_out).max(1.0));
        let Some(Ballot { precedent, .. }) = first else { return };

        use Signal::{FreeText, InProse, Misfit, StandIn, Unlabelled};
        let is_only_taught = answer.signals.has(Unlabelled);
        answer.signals =
            answer.signals.clone().without(&[Unlabelled, Misfit, StandIn, FreeText, InProse]);
        answer.signals.set(Signal::OnlyTaught, is_only_taught);
        answer.signals.set(
            if value.is_null() { Signal::NullBorneOut } else { Signal::BorneOut },
            borne_out.ln_1p(),
        );
        answer.weakness.take_if(|it| *it == Doubt::Unlabelled);
        answer
            .doubt
            .take_if(|it| matches!(it, Doubt::Unlabelled | Doubt::SharedSign | Doubt::NothingFits));
        answer.lesson = Some(precedent.source.clone());
        // Once may be chance, unless it is what stays the same for one sender.
        let is_senders = matches!(answer.group, Group::Issuer | Group::Merchant | Group::Currency);
        if precedent.lesson.constant.is_some() && !is_senders && borne_out < TWO {
            answer.doubt = Some(Doubt::Remembered { source: precedent.source.clone() });
        }
    }

    /// From 0 to 1, how surely a candidate stands where a wrong value stood.
    fn against(&self, candidate: &Candidate) -> f32 {
        let all = self.ballots.iter().flat_map(|it| &it.rejected);
        all.filter(|it| it.candidate.shares_words_with(candidate))
            .map(|it| it.strength)
            .fold(0.0, f32::max)
    }

    /// From 0 to 1, how much of their weight is for a value.
    fn share(&self, value: &Value) -> f32 {
        let has_value =
            self.ballots.iter().any(|it| !it.is_for_null() && it.strength() >= DECISIVE);
        let counted =
            self.ballots.iter().filter(|it| !(has_value && it.precedent.lesson.is_absent));
        let sum =
            |of: &dyn Fn(&Ballot) -> f32| counted.clone().map(|it| it.weight * of(it)).sum::<f32>();
        let best = counted.clone().map(|it| it.strength_for(value)).fold(0.0, f32::max);
        best * sum(&|it| it.strength_for(value)) / sum(&|it| it.strength()).max(f32::EPSILON)
    }
}
