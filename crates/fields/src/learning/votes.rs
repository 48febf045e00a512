//! What the precedents of a field say of this document, as features and signals.

use serde_json::Value;

use super::{
    Precedent, Teacher,
    edges::Span,
    occurrences::{self, are_equal, has_pattern},
    print::{Print, key},
    spot::{Site, Spot},
    teach::own_key,
};
use crate::{
    Answer, Doubt, Field,
    candidate::{Candidate, are_same},
    kinds::Kind,
    mentions::Mention,
    ranking::Ranking,
    scoring::{Feature, Features, Group, Signal},
    view::CellSlice,
};

/// What a vote keeps if its value does not end as the taught one did.
const UNBOUNDED: f32 = 0.7;
/// That of the scorer's own vote, where it has been right.
const OWN: f32 = 0.6;
/// How far a lesson counts against a value if it is for another one too.
const AMBIGUOUS: f32 = 0.5;
/// That of a vote for a null, since its site is empty.
const EMPTY: f32 = 0.5;
/// What each lesson keeps of the weight of the one after it, so that the latest breaks a tie.
const OLDER: f32 = 0.9;
/// From this strength, a vote overrules others.
const DECISIVE: f32 = 0.6;

/// All that is said of one field.
pub(crate) struct Votes<'a> {
    ballots: Vec<Ballot<'a>>,
}

/// What one precedent says.
struct Ballot<'a> {
    precedent: &'a Precedent,
    weight: f32,
    /// Any of these may be right.
    choices: Vec<Choice>,
    /// The words that are not the value.
    rejected: Vec<Choice>,
}

struct Choice {
    /// Its value is null if the field is to be.
    candidate: Candidate,
    strength: f32,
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
        Self { ballots }
    }

    /// Gives the candidates their features, and adds those that only a lesson has found.
    pub fn describe(&self, ranking: &mut Ranking) {
        let choices = self.ballots.iter().flat_map(|it| &it.choices).map(|it| &it.candidate);
        for own in choices.filter(|it| !it.value.is_null()) {
            let is_it = |it: &&mut Candidate| {
                are_equal(&it.value, &own.value)
                    && (it.shares_words_with(own) || own.pieces.is_empty())
            };
            match ranking.candidates.iter_mut().find(is_it) {
                // A name is to be as the user spells it.
                Some(known) if own.is_derived => known.value = own.value.clone(),
                Some(_) => {}
                None => ranking.candidates.push(own.clone()),
            }
        }
        let values = ranking.candidates.iter().map(|it| &it.value).chain([&Value::Null]);
        let best = values.map(|it| self.share(it)).fold(0.0, f32::max);
        let spelled = Vec::from_iter(
            self.ballots.iter().flat_map(|it| &it.choices).filter(|it| it.candidate.is_derived),
        );
        for candidate in &mut ranking.candidates {
            if let Some(own) =
                spelled.iter().find(|it| are_equal(&it.candidate.value, &candidate.value))
            {
                candidate.value = own.candidate.value.clone();
            }
            let share = self.share(&candidate.value);
            let rejected = self.ballots.iter().flat_map(|it| &it.rejected);
            let rejected = rejected.filter(|it| it.candidate.shares_words_with(candidate));
            let rejected = rejected.map(|it| it.strength).fold(0.0, f32::max);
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
    pub fn judge(&self, answer: &mut Answer, field: &Field, is_scanned: bool, is_spelled: bool) {
        let value = answer.value.as_ref().unwrap_or(&Value::Null);
        // The scorer has worked such a value out rightly before.
        let is_worked_out = answer.has_value()
            && (answer.is_derived
                || answer.signals.has(Signal::Filled)
                || field.kind == Kind::Currency);
        // An empty site may have moved, and OCR may have missed what stands at a label.
        let may_be_missed = is_scanned && (is_spelled || !field.target.is_understood());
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
            let share = if it.strength_for(value) > 0.0 { AMBIGUOUS } else { 1.0 };
            it.precedent.weight() * share * others.map(|it| it.strength).fold(0.0, f32::max)
        };
        let against: f32 = self.ballots.iter().map(against).sum();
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
        if precedent.lesson.constant.is_some() && !is_senders && borne_out < 2.0 * DECISIVE {
            answer.doubt = Some(Doubt::Remembered { source: precedent.source.clone() });
        }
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

impl Ballot<'_> {
    fn strength(&self) -> f32 {
        self.choices.iter().map(|it| it.strength).fold(0.0, f32::max)
    }

    fn strength_for(&self, value: &Value) -> f32 {
        let own = self.choices.iter().filter(|it| are_equal(&it.candidate.value, value));
        own.map(|it| it.strength).fold(0.0, f32::max)
    }

    fn is_for_null(&self) -> bool {
        self.choices.iter().all(|it| it.candidate.value.is_null())
    }

    /// Whether it has the last word against a precedent that comes after it.
    fn overrules(&self, other: &Precedent) -> bool {
        let own = self.precedent.teacher;
        own == Teacher::Person || own > other.teacher
    }

    /// Whether another can be right if this one is.
    fn allows(&self, other: &Self) -> bool {
        let is_rejected = |own: &Choice| {
            let is_it = |it: &Choice| {
                it.strength >= DECISIVE && it.candidate.shares_words_with(&own.candidate)
            };
            self.rejected.iter().any(is_it) && self.strength_for(&own.candidate.value) == 0.0
        };
        let is_open = self.is_for_null() || self.strength() < DECISIVE;
        let may_be = |own: &Choice| {
            !is_rejected(own) && (is_open || self.strength_for(&own.candidate.value) > 0.0)
        };
        other.choices.is_empty() || other.choices.iter().any(may_be)
    }
}

/// Reads one field's values at the spots of lessons.
struct Reader<'a> {
    field: &'a Field,
    print: &'a Print<'a>,
    mentions: &'a [Mention],
}

impl Reader<'_> {
    fn ballot<'a>(&self, precedent: &'a Precedent, own: &Answer, weight: f32) -> Ballot<'a> {
        let Precedent { lesson, fit, .. } = precedent;
        let read = |spots: &[Spot]| {
            let sites = spots.iter().flat_map(|spot| {
                spot.sites(self.print, fit.scale).into_iter().map(move |it| (spot, it))
            });
            Vec::from_iter(sites.filter_map(|(spot, site)| self.choice(precedent, spot, &site)))
        };
        let (mut choices, rejected) = (read(&lesson.spots), read(&lesson.rejected));
        // An empty site says little if the value stands at another.
        if choices.iter().any(|it| !it.candidate.value.is_null()) {
            choices.retain(|it| !it.candidate.value.is_null());
        }
        // The scorer has been right on this layout, and may know better than a place that has moved.
        let is_disputed =
            !choices.is_empty() && lesson.was_right && own.has_value() && own.weakness.is_none();
        let value = own.value.clone().filter(|it| {
            is_disputed
                && choices.iter().all(|own| {
                    !are_same(
                        &own.candidate.value,
                        it,
                        self.field.kind,
                        self.print.view.conventions,
                    )
                })
        });
        choices
            .extend(value.map(|it| Choice::new(it, &[], OWN * own.likelihood.unwrap_or_default())));
        let is_senders = matches!(own.group, Group::Issuer | Group::Merchant);
        let constant = lesson.constant.as_ref().filter(|it| {
            fit.is_same_issuer
                && (is_senders || it.of == own_key(own.value.as_ref()))
                && self.field.shape.allows(&it.value)
        });
        choices.extend(constant.map(|it| Choice::derived(it.value.clone(), &[], 1.0)));
        choices.extend(lesson.is_absent.then(|| Choice::new(Value::Null, &[], DECISIVE)));
        // What was wrong for one sender may be another's name.
        let is_about_sender = lesson.constant.is_some() && !fit.is_same_issuer;
        Ballot {
            precedent,
            weight,
            choices,
            rejected: if is_about_sender { Vec::new() } else { rejected },
        }
    }

    /// Its value is null if the site is empty. `None` if the words there are no value.
    fn choice(
        &self,
        Precedent { lesson, .. }: &Precedent,
        spot: &Spot,
        site: &Site,
    ) -> Option<Choice> {
        let Self { field, print, .. } = self;
        let gap = |slice: &CellSlice| site.distance(print.extent(slice));
        if let Some(value) = &lesson.ticked {
            let mark = occurrences::marks(print).find(|(slice, ..)| {
                gap(slice).is_some_and(|_| print.extent(slice).gap(site.at) < 1.0)
            });
            return match mark {
                Some((slice, _, true)) => Some(Choice::new(value.clone(), &[slice], site.strength)),
                Some((slice, ..)) if value.is_boolean() => {
                    Some(Choice::new(false.into(), &[slice], site.strength))
                }
                _ => None,
            };
        }
        let near = self.mentions.iter().filter_map(|it| Some((gap(&it.pieces[0])?, it)));
        let mention = near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, it)| it);
        let span = spot.edges.span(print, site, !has_pattern(field));
        let is_mention = has_pattern(field) && (spot.is_mention || field.shape.is_numeric());
        let (pieces, text, value, share) = match (mention, span) {
            (Some(it), span)
                if is_mention
                    || span.as_ref().is_some_and(|it| !it.is_bounded && it.pieces.len() == 1) =>
            {
                (it.pieces.clone(), it.text.clone(), occurrences::read(field, it, print)?, 1.0)
            }
            (_, Some(Span { pieces, is_bounded })) => {
                let text = text_of(&pieces, spot.edges.joint.as_deref(), print);
                let value = field.shape.read(&text, field.kind, print.view.conventions)?;
                let is_usual = is_bounded && !is_mention;
                if is_mention && !text.contains(char::is_numeric) {
                    return None;
                }
                (pieces, text, value, if is_usual { 1.0 } else { UNBOUNDED })
            }
            (_, None) => return Some(Choice::new(Value::Null, &[], EMPTY * site.strength)),
        };
        if spot.only.is_some_and(|it| it != key(&text)) {
            return None;
        }
        let spelling = lesson
            .spelling
            .as_ref()
            .filter(|it| it.of == key(&text) && field.shape.allows(&it.value));
        Some(match spelling {
            Some(it) => Choice::derived(it.value.clone(), &pieces, site.strength),
            None => Choice::new(value, &pieces, share * site.strength),
        })
    }
}

impl Choice {
    fn new(value: Value, pieces: &[CellSlice], strength: f32) -> Self {
        Self { candidate: Candidate::new(value, pieces, Features::default()), strength }
    }

    fn derived(value: Value, pieces: &[CellSlice], strength: f32) -> Self {
        let candidate =
            Candidate { is_derived: true, ..Candidate::new(value, pieces, Features::default()) };
        Self { candidate, strength }
    }
}

/// With `joint` between lines that do not end in it already.
pub(super) fn text_of(pieces: &[CellSlice], joint: Option<&str>, print: &Print) -> String {
    let mut text = String::new();
    for (at, piece) in pieces.iter().enumerate() {
        if let Some(before) = at.checked_sub(1).map(|it| print.extent(&pieces[it])) {
            let joint = joint
                .filter(|_| !before.is_level_with(print.extent(piece)) && !text.ends_with(','));
            text += joint.unwrap_or(" ");
        }
        text += print.view.text(piece);
    }
    text
}
