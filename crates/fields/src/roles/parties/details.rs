//! Assigns each address, telephone number and account to the issuer or the addressee.

use std::{collections::HashMap, iter};

use super::Side;
use crate::{
    Field,
    kinds::Kind,
    mentions::Mention,
    roles::{LABELLED, Rating},
    view::View,
    vocabulary::{group, parties},
};

/// Its label or heading names the party.
const NAMED: f32 = 0.7;
/// It stands under its party's name or side, or under the other's.
const OWNED: f32 = 0.45;
const DISOWNED: f32 = -0.6;
/// It stands under no name, as the issuer's does in a footer.
const UNOWNED: f32 = 0.25;
/// It is the addressee's, and the field does not say whose it wants.
const SECOND_BEST: f32 = 0.1;
/// It stands among so many first cells.
const IN_LETTERHEAD: f32 = 0.08;
const LETTERHEAD: usize = 13;
/// The prior from which a value shows its kind by itself, as an address with its town does.
const WHOLE: f32 = 0.25;

/// The most lines of a party's block, and the most heights between two of them or its pieces.
const BLOCK: usize = 9;
const SPACING: f32 = 3.2;

pub(super) fn rating(
    view: &View,
    field: &Field,
    mention: &Mention,
    owners: &HashMap<usize, Side>,
) -> Rating {
    let (target, labels) = (&field.target, &mention.labels);
    let fit = target.fit_without(parties(), labels, view);
    let is_evident = matches!(field.kind, Kind::Address(_)) || mention.prior > 0.0;
    let is_fax = labels.has_any(&["fax"]) && fit < LABELLED;
    if is_fax || (!is_evident && fit < LABELLED / 2.0) {
        return Rating::guessed(fit / 2.0);
    }
    let is_named = target.party.is_some_and(|it| labels.has_any(&[it]) || labels.context.has(it));
    let by_owner = match (target.party.map(|it| Side::of(it, view)), owner(view, mention, owners)) {
        _ if is_named => NAMED,
        (Some(Some(side)), Some(owner)) if side == owner => OWNED,
        (Some(Some(_)), Some(_)) => DISOWNED,
        (None, Some(Side::Issuer)) => OWNED,
        (None, Some(Side::Addressee)) => SECOND_BEST,
        (None | Some(Some(Side::Issuer)), None) => UNOWNED,
        (Some(_), _) => -UNOWNED,
    };
    let by_place = f32::from(mention.cell() < LETTERHEAD) * IN_LETTERHEAD;
    Rating {
        score: fit / 2.0 + mention.prior + by_owner + by_place,
        is_grounded: by_owner > 0.0 && (fit >= LABELLED || mention.prior > WHOLE),
    }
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
    labelled
        .or_else(|| near.find_map(|at| owners.get(&at).copied()))
        .or_else(|| Side::from_label(&mention.labels.context, view))
}
