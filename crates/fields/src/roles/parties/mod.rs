//! Identifies a document's issuer and addressee, and rates the values that belong to a party.

mod details;
mod profile;
mod side;

use std::collections::HashMap;

use profile::NameProfile;
use side::Side;

use super::{LABELLED, Rating};
use crate::{
    Field, kinds::Kind, labels::Labels, mentions::Mention, target::FieldTarget, view::View,
    vocabulary::group,
};

/// A label outranks all that the page's layout can say, if it fits at least so well.
const BY_LABEL: f32 = 1.5;
const LEAST_FIT: f32 = 0.45;
/// For a label that only names the party's side, such as `From` for the landlord.
const BY_SIDE: f32 = 1.2;
/// What the layout still counts for among names that have such a label.
const LAYOUT_SHARE: f32 = 0.33;

// What speaks for a name as the addressee's, when no label does.
const ADDRESSED: f32 = 0.5;
const IS_FIRM: f32 = 0.14;
const LABELLED_NAME: f32 = 0.8;
/// The issuer is certain if its name leads another by this much.
const CLEAR: f32 = 0.2;

/// For a name that is another party's, and for a firm where a person is asked for.
const SOMEONE_ELSE: f32 = -0.8;
const NO_PERSON: f32 = -0.33;
/// The least score of a name that owns the address under it.
const PLAUSIBLE: f32 = 0.3;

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

    pub fn new(view: &View, names: &[Mention], addresses: &[Mention]) -> Self {
        let profiles = profile::all(view, names, addresses);
        let mut parties = Self { profiles, issuer: None, owners: HashMap::new() };
        parties.issuer = parties.likeliest(Side::Issuer);
        let addressee = parties.likeliest(Side::Addressee);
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

    pub fn ratings(&self, view: &View, field: &Field, mentions: &[Mention]) -> Vec<Rating> {
        let rating = |(at, mention)| match field.kind {
            Kind::Name => self.of_name(view, &field.target, at, mention),
            _ => details::rating(view, field, mention, &self.owners),
        };
        mentions.iter().enumerate().map(rating).collect()
    }

    fn likeliest(&self, side: Side) -> Option<usize> {
        let scored = (0..self.profiles.len()).rev().map(|at| (self.by_side(at, side).score, at));
        let best = scored.max_by(|a, b| a.0.total_cmp(&b.0));
        best.filter(|(score, _)| *score > PLAUSIBLE).map(|(_, at)| at)
    }

    /// How likely a name is that of one side.
    fn by_side(&self, at: usize, side: Side) -> Rating {
        let name = &self.profiles[at];
        let issuer = self.issuer.map(|at| &self.profiles[at]);
        let by_layout = match side {
            Side::Issuer => name.as_issuer,
            Side::Addressee if issuer.is_some_and(|it| it.goes_with(name)) => {
                Rating::guessed(SOMEONE_ELSE)
            }
            Side::Addressee if name.is_labelled_name => Rating::grounded(LABELLED_NAME),
            Side::Addressee if name.has_mailbox => Rating::guessed(ADDRESSED + IS_FIRM),
            Side::Addressee if name.address.is_none() => Rating::guessed(0.0),
            Side::Addressee => Rating {
                score: ADDRESSED + f32::from(name.is_firm) * IS_FIRM,
                // If it is nearly as likely the issuer, the two may be the other way round.
                is_grounded: issuer
                    .is_some_and(|it| it.as_issuer.score - name.as_issuer.score > CLEAR),
            },
        };
        match name.side {
            Some((own, fit)) if own == side => Rating {
                score: BY_SIDE * fit + LAYOUT_SHARE * by_layout.score.max(0.0),
                is_grounded: fit >= LABELLED,
            },
            Some(_) => Rating::guessed(by_layout.score + SOMEONE_ELSE),
            None => by_layout,
        }
    }

    fn of_name(&self, view: &View, target: &FieldTarget, at: usize, mention: &Mention) -> Rating {
        let name = &self.profiles[at];
        let mut headed = Labels::default();
        name.heading.iter().for_each(|(heading, weight)| headed.add(heading.clone(), *weight));
        let fit = target.own_fit(&mention.labels, view).max(target.own_fit(&headed, view));
        let wants_person = target.party.is_some_and(|party| group("people").contains(&party));
        let prior = mention.prior + f32::from(name.is_firm && wants_person) * NO_PERSON;

        let mut by_side = match target.party.map(|party| Side::of(party, view)) {
            // Only a label can name a third party.
            Some(None) => return Rating { score: fit + prior, is_grounded: fit >= LABELLED },
            Some(Some(Side::Issuer)) => self.by_side(at, Side::Issuer),
            // A bare `name` asks for the addressee, or else for the issuer.
            None if self.issuer == Some(at) => Rating::guessed(ADDRESSED),
            _ => self.by_side(at, Side::Addressee).plus(prior),
        };
        // Many documents name a bank or a consignee that is neither of their two sides.
        let is_third = match target.party {
            Some("bank") => !view.title.has("statement"),
            party => party == Some("consignee"),
        };
        by_side.is_grounded &= !is_third;
        let by_label = Rating { score: BY_LABEL * fit + prior, is_grounded: fit >= LABELLED };
        if fit > LEAST_FIT && by_label.score > by_side.score { by_label } else { by_side }
    }
}
