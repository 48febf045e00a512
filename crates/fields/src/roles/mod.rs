//! Ranks the values of a field's kind: by their labels first, and then by sums and layout.

mod breakdown;
mod currency;
mod parties;
mod sums;

use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet},
    rc::Rc,
};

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

/// A value counts as labelled from this fit on.
const LABELLED: f32 = 0.6;
/// The fit of a label that says just what the field's name does, and what a gross amount then gets.
const NAMED: f32 = 0.88;
const NAMED_GROSS: f32 = 1.3;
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
/// For the sum of a tax's or a net amount's parts. It is above the label of any of them.
const SUMMED: f32 = 1.5;
/// The most candidates that are kept for a field.
const KEPT: usize = 12;

/// How well a value suits a field.
#[derive(Clone, Copy)]
struct Rating {
    score: f32,
    /// Whether a label, a sum or a pattern speaks for it, and not just its place.
    is_grounded: bool,
}

impl Rating {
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
        Self { score: fit + mention.prior, is_grounded: fit >= LABELLED }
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
        let is_fitting = |ratings: &[Rating]| ratings.iter().any(|rating| rating.score >= FITTING);
        let mut ratings = self.ratings(field, target.role_in(view), &mentions);
        if let Some(role) = target.stand_in().filter(|_| !is_fitting(&ratings)) {
            let standing_in = self.ratings(field, Some(role), &mentions);
            ratings = standing_in.into_iter().map(|rating| Rating::guessed(rating.score)).collect();
        }
        let is_found = is_fitting(&ratings);
        let mut rated: Vec<_> = mentions.iter().zip(ratings).collect();

        // A value may be printed in a way that its kind does not foresee.
        let is_open = matches!(field.kind, Kind::Identifier | Kind::Name | Kind::Address(_));

        let texts =
            if is_open && !is_found { mentions::labelled(view, target) } else { Vec::new() };
        let is_named = |text: &&Mention| {
            !matches!(field.kind, Kind::Address(_)) || text.labels.has_any(group("kind address"))
        };
        rated.extend(texts.iter().filter(is_named).map(|text| {
            let score = target.own_fit(&text.labels, view) + text.prior - WRONG_KIND;
            (text, Rating::guessed(score))
        }));

        let count = view.cells.len() as f32;
        for (mention, rating) in &mut rated {
            let mut words = mention.pieces.iter().flat_map(|piece| view.words(piece));
            let is_noise = words.all(|word| word.confidence < HARDLY_READ);
            let by_position = -EARLIER * mention.cell() as f32 / count;
            rating.score += sum_weights(&[(true, by_position), (is_noise, ILLEGIBLE)]);
        }
        rated.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        let mut candidates = Vec::from_iter(self.summed(field, &mentions));
        for (mention, Rating { score, is_grounded }) in rated {
            let Some(value) = field.shape.read_with(
                &mention.text,
                mention.number.as_ref(),
                field.kind,
                view.conventions,
            ) else {
                continue;
            };
            let Mention { text, pieces, .. } = mention;
            let mut candidate = Candidate::new(view, value, text, pieces, score, is_grounded);
            candidate.is_derived = field.kind == Kind::Identifier
                && pieces.len() > 1
                && pieces[0].cell == pieces[1].cell;
            if !candidates
                .iter()
                .any(|other| other.is_same(&candidate, field.kind, view.conventions))
            {
                candidates.push(candidate);
            }
            if candidates.len() == KEPT {
                break;
            }
        }
        candidates
    }

    /// Whether figures stand at a label of a field that asks for a date or an amount. If it has no
    /// value then, they could not be read.
    pub fn has_figures(&self, field: &Field) -> bool {
        let is_figures = |it: &Mention| {
            it.text.contains(char::is_numeric) && field.target.fit(&it.labels, self.view) > NAMED
        };
        matches!(field.kind, Kind::Date | Kind::DateTime | Kind::Amount)
            && mentions::labelled(self.view, &field.target).iter().any(is_figures)
    }

    /// The whole tax or net amount, if a field asks for it and only its parts are printed.
    fn summed(&self, field: &Field, amounts: &[Mention]) -> Option<Candidate> {
        let (view, breakdown) = (self.view, &self.sums.get()?.breakdown);
        let role = field.target.role_in(view).filter(|_| field.kind == Kind::Amount)?;
        let sum = breakdown.of(role).filter(|sum| !sum.is_printed)?;
        let text = sum.value.to_string();
        let as_text = || field.shape.read(&text, field.kind, view.conventions);
        let value = field.shape.decimal(sum.value).or_else(as_text)?;
        let pieces = Vec::from_iter(sum.parts.iter().flat_map(|at| amounts[*at].pieces.clone()));
        let candidate = Candidate::new(view, value, &text, &pieces, SUMMED, breakdown.is_verified);
        Some(Candidate { is_derived: true, ..candidate })
    }

    fn mentions(&mut self, kind: Kind) -> Rc<[Mention]> {
        self.mentions.entry(kind).or_insert_with(|| kind.mentions(self.view).into()).clone()
    }

    fn ratings(&mut self, field: &Field, role: Option<Role>, mentions: &[Mention]) -> Vec<Rating> {
        let (view, target) = (self.view, &field.target);
        let fit = |it: &Mention| match role {
            Some(role) if target.role_in(view).is_none() => role.fit(&it.labels, view),
            _ => target.fit(&it.labels, view),
        };
        let by_label = |it: &Mention| Rating::of_label(fit(it), it);
        match (field.kind, role) {
            (Kind::Amount, Some(role)) => {
                let sums = self.sums.get_or_init(|| Sums::new(view, mentions));
                let rating = |(at, mention): (usize, &Mention)| {
                    // What is left after a commission does not supersede the gross amount.
                    let is_named =
                        target.wants_gross() && target.own_fit(&mention.labels, view) > NAMED;
                    let rating = sums.rating(role, at, by_label(mention));
                    Rating {
                        score: if is_named { rating.score.max(NAMED_GROSS) } else { rating.score },
                        ..rating
                    }
                };
                mentions.iter().enumerate().map(rating).collect()
            }
            (_, Some(Role::Issued)) => issue_dates(mentions, fit),
            (Kind::Currency, _) => {
                let amounts = self.mentions(Kind::Amount);
                let total = self.sums.get_or_init(|| Sums::new(view, &amounts)).total;
                let at_total = total.and_then(|at| amounts[at].number.as_ref()?.currency.as_ref());
                currency::ratings(view, mentions, target, at_total.map(|it| it.readings.best()))
            }
            (kind, _) if Parties::can_own(kind) => {
                let (names, addresses) =
                    (self.mentions(Kind::Name), self.mentions(Kind::Address(AddressPart::Whole)));
                let parties = self.parties.get_or_init(|| Parties::new(view, &names, &addresses));
                parties.ratings(view, field, mentions)
            }
            _ => mentions.iter().map(by_label).collect(),
        }
    }
}

/// A document's own date needs no label, as long as it has none that says something else.
fn issue_dates(mentions: &[Mention], fit: impl Fn(&Mention) -> f32) -> Vec<Rating> {
    let mut counts = HashMap::<String, u8>::new();
    for mention in mentions.iter().filter(|mention| mention.prior >= 0.0) {
        let count = counts.entry(bare(&mention.text)).or_default();
        *count = count.saturating_add(1);
    }
    let is_free = |it: &&Mention| it.prior >= 0.0 && !it.labels.has_any(group("other dates"));
    let free =
        HashSet::<String>::from_iter(mentions.iter().filter(is_free).map(|it| bare(&it.text)));
    let rating = |mention: &Mention| {
        let fit = fit(mention);
        let is_other = mention.labels.has_any(group("other dates"));
        let repeats = counts.get(&bare(&mention.text)).map_or(0, |count| (*count).min(4) - 1);
        let by_place =
            if is_other && counts.len() > 1 { UNLABELLED_DATE / 2.0 } else { UNLABELLED_DATE };
        let is_sole = !is_other
            && (mention.prior > 0.0
                || (free.len() == 1 && mention.prior == 0.0)
                || counts.len() == 1);
        Rating {
            score: fit.max(by_place) + mention.prior + REPEATED * f32::from(repeats),
            is_grounded: fit >= LABELLED || is_sole,
        }
    };
    mentions.iter().map(rating).collect()
}

/// The sum of the weights whose conditions hold.
fn sum_weights(findings: &[(bool, f32)]) -> f32 {
    findings.iter().filter(|(holds, _)| *holds).map(|(_, score)| score).sum()
}
