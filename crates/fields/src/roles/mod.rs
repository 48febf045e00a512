//! Telling values of one kind apart: by their labels first, and then by what else the page shows.

mod currency;
mod parties;
mod sums;

use std::{cell::OnceCell, collections::HashMap, rc::Rc};

use parties::Parties;
use sums::Sums;

use crate::{
    Candidate, Field,
    answer::FITTING,
    kinds::{AddressPart, Kind},
    mentions::{self, Mention},
    target::Role,
    view::View,
    vocabulary::{bare, group},
};

/// A label that fits this well says what a value is.
const LABELLED: f32 = 0.6;
/// Of values with equal labels the first is the likelier, by at most this much.
const EARLIER: f32 = 0.03;
/// For a document's date that has no label, and for each further time that it is printed.
const UNLABELLED_DATE: f32 = 0.5;
const REPEATED: f32 = 0.02;
/// Text is taken for a value of another kind only under a good label, and at this loss.
const WRONG_KIND: f32 = 0.35;

/// For a value that OCR can hardly read, which is often noise.
const ILLEGIBLE: f32 = -0.12;
const HARDLY_READ: f32 = 0.4;
/// The most candidates that are kept for a field.
const KEPT: usize = 12;

/// How well a value suits a field.
#[derive(Clone, Copy)]
struct Merit {
    score: f32,
    /// Whether a label, a sum or a pattern speaks for it, and not just its place.
    is_grounded: bool,
}

impl Merit {
    fn grounded(score: f32) -> Self {
        Self { score, is_grounded: true }
    }

    fn guessed(score: f32) -> Self {
        Self { score, is_grounded: false }
    }

    fn plus(self, score: f32) -> Self {
        Self { score: self.score + score, ..self }
    }

    fn of_label(fit: f32, mention: &Mention) -> Self {
        Self { score: fit + mention.likeness, is_grounded: fit >= LABELLED }
    }
}

/// Ranks the values of one document for any number of fields.
pub(crate) struct Ranker<'a> {
    view: &'a View<'a>,
    mentions: HashMap<Kind, Rc<[Mention]>>,
    sums: OnceCell<Sums>,
    parties: OnceCell<Parties>,
}

impl<'a> Ranker<'a> {
    pub fn new(view: &'a View<'a>) -> Self {
        Self { view, mentions: HashMap::new(), sums: OnceCell::new(), parties: OnceCell::new() }
    }

    /// The distinct values that a field may take, the best first.
    pub fn rank(&mut self, field: &Field) -> Vec<Candidate> {
        let (view, target) = (self.view, &field.target);
        let mentions = match field.kind {
            Kind::Currency => currency::mentions(view).into(),
            Kind::Text | Kind::Choice => mentions::labelled(view, target).into(),
            kind => self.mentions(kind),
        };
        let is_fitting = |merits: &[Merit]| merits.iter().any(|merit| merit.score >= FITTING);
        let mut merits = self.merits(field, target.role_in(view), &mentions);
        if let Some(role) = target.stand_in().filter(|_| !is_fitting(&merits)) {
            let standing_in = self.merits(field, Some(role), &mentions);
            merits = standing_in.into_iter().map(|merit| Merit::guessed(merit.score)).collect();
        }
        let is_found = is_fitting(&merits);
        let mut merited: Vec<_> = mentions.iter().zip(merits).collect();

        // A value may be printed in a way that its kind does not foresee.
        let is_open = matches!(field.kind, Kind::Identifier | Kind::Name | Kind::Address(_));

        let texts =
            if is_open && !is_found { mentions::labelled(view, target) } else { Vec::new() };
        let is_named = |text: &&Mention| {
            !matches!(field.kind, Kind::Address(_)) || text.labels.say(group("kind address"))
        };
        merited.extend(texts.iter().filter(is_named).map(|text| {
            let score = target.own_fit(&text.labels, view) + text.likeness - WRONG_KIND;
            (text, Merit::guessed(score))
        }));

        let count = view.cells.len() as f32;
        for (mention, merit) in &mut merited {
            let mut words = mention.pieces.iter().flat_map(|piece| view.words(piece));
            let is_noise = words.all(|word| word.confidence < HARDLY_READ);
            merit.score +=
                weigh(&[(true, -EARLIER * mention.cell() as f32 / count), (is_noise, ILLEGIBLE)]);
        }
        merited.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        let mut candidates: Vec<Candidate> = Vec::new();
        for (mention, Merit { score, is_grounded }) in merited {
            let Some(value) = field.shape.read(&mention.text, field.kind, view.conventions) else {
                continue;
            };
            let Mention { text, pieces, .. } = mention;
            let candidate = Candidate::new(view, value, text, pieces, score, is_grounded);
            if !candidates.iter().any(|other| other.is_same(&candidate, field.kind)) {
                candidates.push(candidate);
            }
            if candidates.len() == KEPT {
                break;
            }
        }
        candidates
    }

    fn mentions(&mut self, kind: Kind) -> Rc<[Mention]> {
        self.mentions.entry(kind).or_insert_with(|| kind.mentions(self.view).into()).clone()
    }

    fn merits(&mut self, field: &Field, role: Option<Role>, mentions: &[Mention]) -> Vec<Merit> {
        let (view, target) = (self.view, &field.target);
        let fit = |it: &Mention| match role {
            Some(role) if target.role_in(view).is_none() => role.fit(&it.labels, view),
            _ => target.fit(&it.labels, view),
        };
        let by_label = |it: &Mention| Merit::of_label(fit(it), it);
        match (field.kind, role) {
            (Kind::Amount, Some(role)) => {
                let sums = self.sums.get_or_init(|| Sums::new(view, mentions));
                let merit = |(at, mention)| sums.merit(role, at, by_label(mention));
                mentions.iter().enumerate().map(merit).collect()
            }
            (_, Some(Role::Issued)) => issue_dates(mentions, fit),
            (Kind::Currency, _) => currency::merits(view, mentions, target),
            (kind, _) if Parties::own(kind) => {
                let (names, addresses) =
                    (self.mentions(Kind::Name), self.mentions(Kind::Address(AddressPart::Whole)));
                let parties = self.parties.get_or_init(|| Parties::new(view, &names, &addresses));
                parties.merits(view, field, mentions)
            }
            _ => mentions.iter().map(by_label).collect(),
        }
    }
}

/// A document's own date needs no label, as long as it has none that says something else.
fn issue_dates(mentions: &[Mention], fit: impl Fn(&Mention) -> f32) -> Vec<Merit> {
    let mut counts = HashMap::<String, u8>::new();
    for mention in mentions.iter().filter(|mention| mention.likeness >= 0.0) {
        let count = counts.entry(bare(&mention.text)).or_default();
        *count = count.saturating_add(1);
    }
    let merit = |mention: &Mention| {
        let fit = fit(mention);
        let is_other = mention.labels.say(group("other dates"));
        let repeats = counts.get(&bare(&mention.text)).map_or(0, |count| (*count).min(4) - 1);
        let by_place =
            if is_other && counts.len() > 1 { UNLABELLED_DATE / 2.0 } else { UNLABELLED_DATE };
        let is_sole = !is_other && (counts.len() == 1 || mention.likeness > 0.0);
        Merit {
            score: fit.max(by_place) + mention.likeness + REPEATED * f32::from(repeats),
            is_grounded: fit >= LABELLED || is_sole,
        }
    };
    mentions.iter().map(merit).collect()
}

/// The sum of the findings that hold.
fn weigh(findings: &[(bool, f32)]) -> f32 {
    findings.iter().filter(|(holds, _)| *holds).map(|(_, score)| score).sum()
}
