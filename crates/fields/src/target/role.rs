//! The roles that many documents have, and how well a label names one.

use std::{collections::HashMap, sync::LazyLock};

use crate::{
    kinds::Kind,
    labels::Labels,
    matching::Query,
    view::View,
    vocabulary::{Meaning, Term, group, groups},
};

/// A label that is weaker than this says little, and a word more makes it say another thing.
const VAGUE: f32 = 0.63;

/// A value that many documents have, under various labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Total,
    Due,
    Paid,
    Net,
    Tax,
    /// The document's own date.
    Issued,
    Deadline,
    /// The document's own number.
    Number,
}

/// A role's lists in roles.txt. Each item is the concepts of one name or label.
struct RoleWords {
    names: Vec<Vec<&'static str>>,
    labels: Vec<(f32, Meaning)>,
    allowed: Vec<&'static str>,
}

static LISTS: LazyLock<HashMap<Role, RoleWords>> = LazyLock::new(|| {
    let lists = |key| {
        let mut lists = RoleWords { names: Vec::new(), labels: Vec::new(), allowed: Vec::new() };
        for (name, items) in groups(key) {
            let phrases = items.iter().map(|item| Vec::from_iter(item.split(' ')));
            match name.parse::<f32>() {
                Ok(percent) => lists
                    .labels
                    .extend(phrases.map(|it| (percent / 100.0, Meaning::of_concepts(&it)))),
                Err(_) if name == "named" => lists.names.extend(phrases),
                Err(_) => lists.allowed.extend(items),
            }
        }
        lists
    };
    Role::ALL.into_iter().map(|(role, _, key)| (role, lists(key))).collect()
});

impl Role {
    /// Each with its kind and its key. The first that a name asks for is the field's.
    const ALL: [(Self, Kind, &str); 8] = [
        (Self::Tax, Kind::Amount, "tax"),
        (Self::Net, Kind::Amount, "net"),
        (Self::Paid, Kind::Amount, "paid"),
        (Self::Due, Kind::Amount, "due"),
        (Self::Total, Kind::Amount, "total"),
        (Self::Deadline, Kind::Date, "deadline"),
        (Self::Issued, Kind::Date, "issued"),
        (Self::Number, Kind::Identifier, "number"),
    ];

    /// Whether it is what a bill comes to, is left of that or was paid.
    pub fn is_total(self) -> bool {
        matches!(self, Self::Total | Self::Due | Self::Paid)
    }

    /// The role that some words ask for. A description may have words of no account.
    pub(super) fn from_meaning(kind: Kind, words: &Meaning, is_loose: bool) -> Option<Self> {
        let kind = if matches!(kind, Kind::DateTime | Kind::Time) { Kind::Date } else { kind };
        let is_named = |role: &Self| {
            let RoleWords { names, allowed, .. } = &LISTS[role];
            let rest = words.without(allowed).without(group("weak"));
            names.iter().any(|name| name.iter().all(|concept| words.has(concept)))
                && rest.0.iter().all(|term| is_loose && term.concept().is_none())
        };
        Self::ALL.iter().filter(|(_, own, _)| *own == kind).map(|(role, ..)| *role).find(is_named)
    }

    /// From 0 to 1, how well any of these labels names this role.
    pub fn fit(self, labels: &Labels, view: &View) -> f32 {
        let RoleWords { labels: known, allowed, .. } = &LISTS[&self];
        let fit = |label: &Meaning| {
            // `Statement date` is the date of a statement.
            let is_titled = matches!(self, Self::Issued | Self::Number)
                && label
                    .0
                    .iter()
                    .any(|term| term.is_among(group("documents")) && view.title.has_like(term));
            let has =
                |term: &Term| label.0.contains(term) || (is_titled && term.is_among(&["document"]));
            let is_allowed = |term: &Term| {
                term.is_among(allowed)
                    || (view.title.has_like(term) && (is_titled || term.is_among(&["salary"])))
            };
            let said = known.iter().filter(|(_, wanted)| wanted.0.iter().all(has));
            let fits = said.map(|(strength, wanted)| {
                let left = Query::new(wanted).allowing(&is_allowed).compare(label).left_of_role();
                strength * if *strength < VAGUE { left * left } else { left }
            });
            fits.fold(0.0, f32::max)
        };
        labels.all.iter().map(|label| label.weight * fit(&label.meaning)).fold(0.0, f32::max)
    }
}
