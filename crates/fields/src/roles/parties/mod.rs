//! Identifies a document's issuer and addressee, and describes the values that belong to a party.

mod cues;
mod details;
mod profile;
mod side;

use std::collections::HashMap;

use profile::NameProfile;
use side::Side;

use super::labelled;
use crate::{
    Field,
    kinds::Kind,
    labels::Labels,
    mentions::Mention,
    scoring::{Feature, Features, Group, Weights},
    target::FieldTarget,
    view::View,
    vocabulary::group,
};

/// A label that fits worse says nothing of a name.
const LEAST_FIT: f32 = 0.45;
/// By how much a name's score may fall short of "not there" if it is to own the address under it.
const PLAUSIBLE: f32 = 1.2;

/// What the layout may have against a name. A label outranks it.
const AGAINST: [Feature; 7] = {
    use Feature::*;
    [InAddress, Priced, OthersLabel, OthersHeading, Bank, NoAddressee, SameAsIssuer]
};

pub(super) struct Parties {
    /// Of each name, in the order of their mentions.
    profiles: Vec<NameProfile>,
    issuer: Option<usize>,
    /// The cells that name the likeliest issuer and addressee.
    owners: HashMap<usize, Side>,
}

impl Parties {
    /// Whether values of this kind belong to a party.
    pub fn can_own(kind: Kind) -> bool {
        use Kind::{Address, Email, Iban, Name, Phone, TaxNumber, Website};
        matches!(kind, Name | Address(_) | Email | Iban | Phone | TaxNumber | Website)
    }

    pub fn new(view: &View, names: &[Mention], addresses: &[Mention], weights: &Weights) -> Self {
        let profiles = profile::all(view, names, addresses);
        let mut parties = Self { profiles, issuer: None, owners: HashMap::new() };
        parties.issuer = parties.likeliest(Side::Issuer, Group::of_issuer(view), names, weights);
        let addressee = parties.likeliest(Side::Addressee, Group::Name, names, weights);
        for (side, likeliest) in [(Side::Addressee, addressee), (Side::Issuer, parties.issuer)] {
            let Some(likeliest) = likeliest.map(|at| &parties.profiles[at]) else { continue };
            let same =
                names.iter().zip(&parties.profiles).filter(|(_, it)| it.bare == likeliest.bare);
            parties
                .owners
                .extend(same.flat_map(|(name, _)| &name.pieces).map(|it| (it.cell, side)));
        }
        parties
    }

    pub fn features(&self, view: &View, field: &Field, mentions: &[Mention]) -> Vec<Features> {
        let describe = |(at, mention)| match field.kind {
            Kind::Name => self.of_name(view, &field.target, at, mention),
            _ => details::features(view, field, mention, &self.owners),
        };
        mentions.iter().enumerate().map(describe).collect()
    }

    fn likeliest(
        &self,
        side: Side,
        group: Group,
        names: &[Mention],
        weights: &Weights,
    ) -> Option<usize> {
        let score =
            |at: usize| weights.score(group, &self.by_side(at, side).and(&names[at].features));
        let best =
            (0..names.len()).rev().map(|at| (score(at), at)).max_by(|a, b| a.0.total_cmp(&b.0));
        let least = weights.score(group, &Features::of(Feature::Absent, true)) - PLAUSIBLE;
        best.filter(|(score, _)| *score > least).map(|(_, at)| at)
    }

    /// What speaks for a name as that of one side.
    fn by_side(&self, at: usize, side: Side) -> Features {
        let (name, issuer) = (&self.profiles[at], self.issuer.map(|at| &self.profiles[at]));
        let by_layout = match side {
            Side::Issuer => name.as_issuer.clone(),
            Side::Addressee if name.is_labelled_name => Features::of(Feature::JustName, true),
            Side::Addressee if name.has_mailbox => Features::of(Feature::CardHolder, true),
            Side::Addressee => {
                let has = |it| name.as_issuer.has(it);
                Features::of(Feature::Addressed, name.address.is_some())
                    .with(Feature::AddressedFirm, name.address.is_some() && name.is_firm)
                    .with(Feature::AddressedUnderSender, has(Feature::UnderSender))
                    .with(Feature::UnderName, name.is_under_name)
                    .with(Feature::LikeIssuer, name.as_issuer.prior().max(0.0) / 10.0)
                    .with(Feature::AddresseeHasNumbers, has(Feature::HasNumbers))
                    .with(Feature::AddresseeAtBottom, has(Feature::AtBottom))
                    .with(Feature::NoAddressee, name.as_issuer.has_any(&AGAINST))
                    .with(Feature::SameAsIssuer, issuer.is_some_and(|it| it.goes_with(name)))
            }
        };
        match name.side {
            // A label outranks what the layout had against the name.
            Some((own, fit)) if own == side => {
                by_layout.without(&AGAINST).with(Feature::OwnSide, fit)
            }
            Some((_, fit)) => by_layout.with(Feature::OtherSide, fit),
            None => by_layout,
        }
    }

    fn of_name(&self, view: &View, target: &FieldTarget, at: usize, mention: &Mention) -> Features {
        let name = &self.profiles[at];
        let mut headed = Labels::default();
        name.heading.iter().for_each(|(heading, weight)| headed.add(heading.clone(), *weight));
        let fit = target.own_fit(&mention.labels, view).max(target.own_fit(&headed, view));
        let wants_person = target.party.is_some_and(|party| group("people").contains(&party));
        let no_person = Features::of(Feature::NoPerson, name.is_firm && wants_person);

        let by_side = match target.party.map(|party| Side::of(party, view)) {
            // Only a label can name a third party.
            Some(None) => return labelled(fit).and(&no_person),
            Some(Some(Side::Issuer)) if target.is_shop() => (self.by_side(at, Side::Issuer))
                .with(Feature::FirstOfShop, name.as_issuer.get(Feature::First))
                .with(Feature::FirmOfShop, name.is_firm),
            Some(Some(Side::Issuer)) => self.by_side(at, Side::Issuer),
            // A bare `name` asks for the addressee, or else for the issuer.
            None if self.issuer == Some(at) => Features::of(Feature::IssuerInstead, true),
            _ => self.by_side(at, Side::Addressee),
        };
        // Many documents name a bank or a consignee that is neither of their two sides.
        let is_third = match target.party {
            Some("bank") => !view.title.has("statement"),
            party => party == Some("consignee"),
        };
        let by_side = by_side.and(&no_person);
        match fit > LEAST_FIT && !(name.is_contact && is_issuer(target, view)) {
            true => (by_side.and(&labelled(fit)).with(Feature::NameLabel, fit)).without(&AGAINST),
            false => by_side.with(Feature::MayBeThird, is_third),
        }
    }
}

/// Whether a field asks for whoever wrote the document.
pub(super) fn is_issuer(target: &FieldTarget, view: &View) -> bool {
    target.party.and_then(|party| Side::of(party, view)) == Some(Side::Issuer)
}
