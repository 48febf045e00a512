//! Assigns each address, telephone number and account to the issuer or the addressee.

use std::{collections::HashMap, iter};

use super::Side;
use crate::{
    Field,
    kinds::Kind,
    mentions::Mention,
    roles::LABELLED,
    scoring::{Feature, Features},
    view::View,
    vocabulary::{group, parties},
};

/// So many first cells are a letterhead.
const LETTERHEAD: usize = 13;
/// The most lines of a party's block, and the most heights between two of them or its pieces.
const BLOCK: usize = 9;
const SPACING: f32 = 3.2;

pub(super) fn features(
    view: &View,
    field: &Field,
    mention: &Mention,
    owners: &HashMap<usize, Side>,
) -> Features {
    let (target, labels) = (&field.target, &mention.labels);
    let fit = target.fit_without(parties(), labels, view);
    let is_evident =
        matches!(field.kind, Kind::Address(_)) || mention.features.has(Feature::Evident);
    let is_fax = labels.has_any(&["fax"]) && fit < LABELLED;
    if is_fax || (!is_evident && fit < LABELLED / 2.0) {
        return Features::of(Feature::KindLabel, fit);
    }
    let is_named = target.party.is_some_and(|it| labels.has_any(&[it]) || labels.context.has(it));
    let by_owner = match (target.party.map(|it| Side::of(it, view)), owner(view, mention, owners)) {
        _ if is_named => Feature::PartyNamed,
        (Some(Some(side)), Some(owner)) if side == owner => Feature::Owned,
        (Some(Some(_)), Some(_)) => Feature::Disowned,
        (None, Some(Side::Issuer)) => Feature::Owned,
        (None, Some(Side::Addressee)) => Feature::SecondBest,
        (None | Some(Some(Side::Issuer)), None) => Feature::Unowned,
        (Some(_), _) => Feature::Strayed,
    };
    Features::of(Feature::KindLabel, fit)
        .with(by_owner, true)
        .with(Feature::InLetterhead, mention.cell() < LETTERHEAD)
}

/// The side under whose label, name or heading a value stands.
fn owner(view: &View, mention: &Mention, owners: &HashMap<usize, Side>) -> Option<Side> {
    let named = [group("addressees"), &["supplier", "sender"]].concat();
    let mut believed = mention.labels.all.iter().filter(|label| label.weight > LABELLED);
    let labelled = believed.find_map(|label| Side::of(label.meaning.first_of(&named)?, view));

    let before = |at: &usize| view.cells[*at].left.filter(|left| view.gap(*left, *at) < SPACING);
    let above = |at: &usize| view.cells[*at].above.filter(|up| view.pitch(*up, *at) < SPACING);
    let line = iter::successors(Some(mention.cell()), before).take(BLOCK / 2);
    let mut near = line.chain(iter::successors(Some(mention.cell()), above).take(BLOCK));
    let headed = |at: usize| Side::from_label(view.cells[at].meaning(), view);
    labelled
        .or_else(|| near.find_map(|at| owners.get(&at).copied().or_else(|| headed(at))))
        .or_else(|| Side::from_label(&mention.labels.context, view))
}
