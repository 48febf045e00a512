//! The two sides of a document: its issuer and its addressee.

use crate::{
    view::View,
    vocabulary::{Meaning, group},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Issuer,
    Addressee,
}

impl Side {
    /// The side that a party is on in this document, if it is on one.
    pub fn of(party: &str, view: &View) -> Option<Self> {
        let is_reversed = view.is_purchase && matches!(party, "supplier" | "customer");
        match party {
            "from" => Some(Self::Issuer),
            "to" => Some(Self::Addressee),
            _ if group("issuers").contains(&party) != is_reversed => Some(Self::Issuer),
            _ if group("addressees").contains(&party) != is_reversed => Some(Self::Addressee),
            _ => None,
        }
    }

    /// The side that a label or a heading names.
    pub fn from_label(label: &Meaning, view: &View) -> Option<Self> {
        let rest = label.without(group("in headings"));
        let party = rest.first_of(group("headings"));
        Self::of(party.filter(|_| rest.without(group("headings")).is_empty())?, view)
    }
}
