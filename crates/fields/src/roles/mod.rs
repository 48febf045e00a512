//! Proposes the values of a field's kind, each with what its labels, sums and place say of it.

mod breakdown;
mod currency;
mod dates;
mod parties;
mod place;
mod sums;

use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet},
    rc::Rc,
};

use medialens_checks::Scheme;
use parties::Parties;
use sums::Sums;

use crate::{
    Field,
    candidate::{Candidate, LABELLED},
    kinds::{AddressPart, Kind},
    mentions::{self, Mention},
    ranking::{self, Ranking},
    scoring::{Feature, Features, Group, Weights},
    shape::Type,
    target::Role,
    view::{CellSlice, View, overlap},
};

/// The fit under which a label says nothing of a field, and that of one that says just its name.
const UNRELATED: f32 = 0.3;
const NAMED: f32 = 0.88;
/// If no label fits so well, another role's value may stand in.
const FITTING: f32 = 0.42;

/// Proposes the values of one document for any number of fields.
pub(crate) struct Proposer<'a> {
    pub view: &'a View<'a>,
    weights: &'a Weights,
    mentions: HashMap<Kind, Rc<[Mention]>>,
    sums: OnceCell<Sums>,
    parties: OnceCell<Parties>,
}

impl<'a> Proposer<'a> {
    pub fn new(view: &'a View<'a>, weights: &'a Weights) -> Self {
        let (mentions, sums, parties) = Default::default();
        Self { view, weights, mentions, sums, parties }
    }

    /// `texts` are those that stand at the field's labels.
    pub fn propose(&mut self, field: &Field, mut texts: Vec<Mention>) -> Ranking {
        let (view, target, mentions) = (self.view, &field.target, self.mentions(field.kind));
        let mut fits = Vec::from_iter(mentions.iter().map(|it| target.fit(&it.labels, view)));
        let is_named = fits.iter().any(|fit| *fit >= FITTING)
            || texts.iter().any(|it| it.features.has(Feature::Spelled));
        let stand_in = target.stand_in().filter(|_| !is_named && target.role_in(view).is_none());
        if let Some(role) = stand_in {
            fits = mentions.iter().map(|it| role.fit(&it.labels, view)).collect();
        }
        let role = target.role_in(view).or(stand_in);
        let (group, best) =
            (group(field, role, view), fits.iter().copied().fold(UNRELATED, f32::max));

        let spelled = Vec::from_iter(
            texts.iter().filter(|it| it.features.has(Feature::Spelled) && !is_well_known(group)),
        );
        let in_passing = [Feature::PromptFollows, Feature::Unparted, Feature::PromptInSentence];
        let is_asked = (spelled.iter().map(|it| &it.features))
            .any(|it| !it.has_any(&in_passing) && !it.has(Feature::PromptIsAnothers));
        let by_role = self.by_role(field, role, &mentions, &fits);
        let describe = |((mention, fit), by_role): ((&'_ Mention, f32), Features)| {
            let own = Features::of(Feature::BestLabel, fit >= best)
                .with(Feature::OtherLabel, fit < UNRELATED && mention.labels.is_understood())
                // A contract holds from its own date, unless it says otherwise.
                .with(Feature::StandIn, stand_in.is_some() && !target.is_start())
                .and(&mention.features)
                .and(&by_role);
            // Its own labels are known by their meaning, but not by their letters.
            let holders =
                spelled.iter().filter(|text| starts_with(text, mention)).map(|it| &it.features);
            // A label that is understood needs no colon, and may stand in a sentence.
            let is_labelled = own.get(Feature::Label) >= LABELLED;
            let holders = holders.filter(|it| !is_labelled || !it.has_any(&in_passing));
            match holders.max_by(|a, b| a.prior().total_cmp(&b.prior())) {
                Some(holder) => {
                    let fit = holder.get(Feature::Spelled).max(own.get(Feature::Label));
                    holder.clone().and(&own).and(&labelled(fit)).with(Feature::OtherLabel, false)
                }
                None => own.with(Feature::Outspelled, is_asked),
            }
        };
        let described = mentions.iter().zip(fits).zip(by_role).map(describe);
        let mut all = Vec::from_iter(mentions.iter().zip(described));

        if target.is_payment_method() {
            texts.extend(mentions::payments(view));
        }
        texts.retain(|text| may_be_text(field, group, text, &mentions));
        if field.kind == Kind::Name {
            // What follows a name is its address, and no more of it.
            let addresses = self.mentions(Kind::Address(AddressPart::Whole));
            let cells = HashSet::<usize>::from_iter(addresses.iter().map(Mention::cell));
            texts.retain(|text| text.pieces[1..].iter().all(|it| !cells.contains(&it.cell)));
        }
        all.extend(texts.iter().map(|text| (text, self.of_text(field, text, &mentions))));
        // Reading takes longer than scoring, but a value that the schema refuses takes no place.
        let read = |(mention, features): (&Mention, Features)| {
            let Mention { text, number, pieces, .. } = mention;
            let value =
                field.shape.read_with(text, number.as_ref(), field.kind, view.conventions)?;
            let is_derived = field.kind == Kind::Identifier
                && pieces.len() > 1
                && pieces[0].cell == pieces[1].cell;
            Some(Candidate { is_derived, ..Candidate::new(value, pieces, features) })
        };
        let mut scored =
            Vec::from_iter(all.into_iter().map(|it| (self.weights.score(group, &it.1), it)));
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let best = scored.into_iter().filter_map(|(_, it)| read(it)).take(ranking::KEPT);
        Ranking::new(group, self.summed(field, &mentions).into_iter().chain(best).collect())
    }

    /// All that the document has of a kind, from the top.
    pub fn mentions(&mut self, kind: Kind) -> Rc<[Mention]> {
        let find = || {
            let mut all = if kind == Kind::Currency {
                currency::mentions(self.view)
            } else {
                kind.mentions(self.view)
            };
            place::describe(self.view, &mut all);
            all.into()
        };
        self.mentions.entry(kind).or_insert_with(find).clone()
    }

    fn of_text(&self, field: &Field, text: &Mention, mentions: &[Mention]) -> Features {
        let is_typed = !matches!(field.kind, Kind::Text | Kind::Choice);
        let has_kind = mentions.iter().any(|it| starts_with(text, it));
        let own = field.target.own_fit(&text.labels, self.view);
        let fit = if text.features.has(Feature::Prompted) {
            text.features.get(Feature::Prompted)
        } else {
            own
        };
        (text.features.clone().and(&place::features(self.view, text)).and(&labelled(fit)))
            .with(Feature::OwnLabel, own)
            .with(Feature::LacksKind, is_typed && !has_kind)
            .with(Feature::AroundKind, has_kind)
    }

    /// The whole tax or net amount, if a field asks for it and only its parts are printed.
    fn summed(&self, field: &Field, amounts: &[Mention]) -> Option<Candidate> {
        let (view, breakdown) = (self.view, &self.sums.get()?.breakdown);
        let role = field.target.role_in(view).filter(|_| field.kind == Kind::Amount)?;
        let sum = breakdown.of(role).filter(|sum| !sum.is_printed)?;
        let as_text = || field.shape.read(&sum.value.to_string(), field.kind, view.conventions);
        let value = field.shape.decimal(sum.value).or_else(as_text)?;
        let pieces = Vec::from_iter(sum.parts.iter().flat_map(|at| amounts[*at].pieces.clone()));
        let features =
            Features::of(Feature::Summed, true).with(Feature::Balanced, breakdown.is_verified);
        Some(Candidate { is_derived: true, ..Candidate::new(value, &pieces, features) })
    }

    /// For each mention, what depends on the field. `fits` are those of their labels.
    fn by_role(
        &mut self,
        field: &Field,
        role: Option<Role>,
        mentions: &[Mention],
        fits: &[f32],
    ) -> Vec<Features> {
        let (view, weights, target) = (self.view, self.weights, &field.target);
        let by_label = |at: usize| {
            let own = if fits[at] > 0.0 { target.own_fit(&mentions[at].labels, view) } else { 0.0 };
            labelled(fits[at]).with(Feature::OwnLabel, own)
        };
        let all = 0..mentions.len();
        match (field.kind, role) {
            (Kind::Amount, Some(role)) => {
                let sums = self.sums.get_or_init(|| Sums::new(view, mentions, weights));
                let describe = |at: usize| {
                    let label = by_label(at);
                    // What is left after a commission does not supersede the gross amount.
                    let is_gross = target.wants_gross() && label.get(Feature::OwnLabel) > NAMED;
                    let is_due = role == Role::Due
                        && fits[at] >= LABELLED
                        && mentions[at].labels.has_any(&["due", "balance"]);
                    let features = label
                        .and(&sums.features(role, at, fits[at]))
                        .with(Feature::NamedGross, is_gross);
                    // Nothing may be left to pay.
                    match is_due {
                        true => features
                            .without(&[
                                Feature::ZeroTotal,
                                Feature::Small,
                                Feature::Unsettled,
                                Feature::Change,
                            ])
                            .with(Feature::CalledDue, true),
                        false => features,
                    }
                };
                all.map(describe).collect()
            }
            (_, Some(Role::Issued)) => dates::as_own(view, mentions)
                .into_iter()
                .zip(all)
                .map(|(it, at)| by_label(at).and(&it))
                .collect(),
            (_, Some(Role::Number)) => all
                .map(|at| {
                    by_label(at).with(Feature::AtTitle, place::is_at_title(view, &mentions[at]))
                })
                .collect(),
            (Kind::Identifier, _) if target.is_payment_reference() => {
                let is_structured =
                    |at: usize| Scheme::Reference.verify(&mentions[at].text) == Some(true);
                all.map(|at| if is_structured(at) { labelled(1.0) } else { by_label(at) }).collect()
            }
            (Kind::Currency, _) => {
                let amounts = self.mentions(Kind::Amount);
                let total = self.sums.get_or_init(|| Sums::new(view, &amounts, weights)).total;
                let at_total = total.and_then(|at| amounts[at].number.as_ref()?.currency.as_ref());
                currency::features(view, mentions, fits, at_total.map(|it| it.readings.best()))
            }
            (kind, _) if Parties::can_own(kind) => {
                let (names, addresses) =
                    (self.mentions(Kind::Name), self.mentions(Kind::Address(AddressPart::Whole)));
                let parties =
                    self.parties.get_or_init(|| Parties::new(view, &names, &addresses, weights));
                parties.features(view, field, mentions)
            }
            _ => all.map(by_label).collect(),
        }
    }
}

fn labelled(fit: f32) -> Features {
    const FAIR: f32 = 0.65;

    Features::of(Feature::Label, fit).with(Feature::GoodLabel, (fit - FAIR).max(0.0) / (1.0 - FAIR))
}

fn group(field: &Field, role: Option<Role>, view: &View) -> Group {
    match (field.kind, role) {
        (Kind::Amount, Some(Role::Net | Role::Tax)) => Group::Part,
        (Kind::Amount, Some(Role::Due)) => Group::Due,
        (Kind::Amount, Some(_)) => Group::Total,
        (Kind::Amount | Kind::Rate | Kind::Quantity, _) => Group::Figure,
        (_, Some(Role::Issued)) => Group::Issued,
        (Kind::Date | Kind::DateTime | Kind::Time, _) => Group::Date,
        (_, Some(Role::Number)) => Group::Number,
        (Kind::Identifier, _) => Group::Code,
        (Kind::Name, _) if parties::is_issuer(&field.target, view) => Group::of_issuer(view),
        (Kind::Name, _) => Group::Name,
        (Kind::Currency, _) => Group::Currency,
        (kind, _) if Parties::can_own(kind) => Group::Detail,
        _ => Group::Text,
    }
}

/// Whether the labels of its values are known in every language, whatever a field is called.
fn is_well_known(group: Group) -> bool {
    matches!(group, Group::Total | Group::Due | Group::Part | Group::Currency)
}

/// Whether text at a label is a candidate beside the values of the field's kind.
fn may_be_text(field: &Field, group: Group, text: &Mention, mentions: &[Mention]) -> bool {
    let is_free = field.shape.of == Type::Text && field.shape.format.is_none();
    let is_mention = |it: &Mention| starts_with(text, it) && it.text.len() + 2 >= text.text.len();
    let has_digit = text.text.contains(char::is_numeric);
    let is_spelled = text.features.has(Feature::Spelled);
    let is_labelled = text.features.get(Feature::Prompted) >= LABELLED;
    match field.kind {
        Kind::Text | Kind::Choice => {
            !field.target.is_place() || text.text.contains(char::is_alphabetic) || is_spelled
        }
        Kind::Other | Kind::Currency => false,
        _ if !is_free || mentions.iter().any(is_mention) => false,
        _ if is_well_known(group) || matches!(group, Group::Issued | Group::Number) => {
            is_spelled && !mentions.iter().any(|it| starts_with(text, it) && it.is_usual())
        }
        // On a card's slip, `Merchant` labels a number.
        Kind::Name if group == Group::Merchant && text.text.starts_with(char::is_numeric) => false,
        Kind::Identifier if field.target.is_payment_reference() => is_spelled,
        Kind::TaxNumber | Kind::Iban => is_spelled && has_digit,
        Kind::Name | Kind::Identifier | Kind::Address(_) => is_spelled || is_labelled,
        _ => is_spelled || (has_digit && is_labelled),
    }
}

/// Whether a value stands at the start of a text, but for a sign or a short word.
fn starts_with(text: &Mention, value: &Mention) -> bool {
    const LEAD: usize = 5;

    let (CellSlice { cell, range }, own) = (&text.pieces[0], &value.pieces[0]);
    *cell == own.cell && overlap(range, &own.range) && own.range.start <= range.start + LEAD
}
