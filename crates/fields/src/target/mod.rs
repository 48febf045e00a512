//! The meaning of a field's name and description, and how well a label matches it.

mod role;

pub(crate) use role::Role;

use crate::{
    kinds::Kind,
    labels::Labels,
    matching::{BY_HEADING, BY_TITLE, DESCRIBED, Query},
    view::View,
    vocabulary::{Meaning, Term, group, parties},
};

/// The name of a field that has a role counts too, but less than the role's usual labels.
const BESIDE_ROLE: f32 = 0.68;
/// What is left of a role whose field is described as something narrower.
const NARROWED: f32 = 0.75;

/// What is left of a label that says net, for a field that says gross. `Net à payer` may be meant.
const NET_FOR_GROSS: f32 = 0.45;

/// What a field asks for.
pub(crate) struct FieldTarget {
    pub role: Option<Role>,
    /// The concept of the party that it names, or whose address or number it is.
    pub party: Option<&'static str>,
    /// What its name and its description say, each with how far it is believed.
    wordings: Vec<(Meaning, f32)>,
    /// What the names of the objects around it say.
    parents: Meaning,
    role_weight: f32,
    kind: Kind,
    /// Whether its description asks for something else than its vague name alone would.
    pub is_redefined: bool,
}

impl FieldTarget {
    pub fn new(kind: Kind, name: Meaning, described: Meaning, parents: Meaning) -> Self {
        // `ordered_on` asks for what `order_date` does.
        let name = if kind == Kind::Date && name.is_known() {
            name.and(&Meaning(vec![Term::Concept("date")]))
        } else {
            name
        };
        let is_vague = name.without(group("generic")).without(&["total", "place"]).is_empty();
        let (by_name, both) = (Role::from_meaning(kind, &name, false), name.and(&described));
        let by_both = Role::from_meaning(kind, &both, true);
        let is_telling = described.is_known()
            || described.without(group("generic")).0.iter().any(|it| it.concept().is_some());
        let by_description =
            Role::from_meaning(kind, &described, true).filter(|_| is_telling && !name.is_known());
        let is_other_date = kind == Kind::Date && described.has_any(group("other dates"));
        let role = match is_vague {
            true => by_both.or(by_name.filter(|_| !is_other_date)),
            false => by_name.or(by_description),
        };
        let is_narrowed = is_vague && by_both.is_none();
        let is_open = is_vague || !name.is_known() || name.without(&["from", "to"]).is_empty();
        let party = name.first_of(parties()).or(described.first_of(parties()).filter(|_| is_open));
        // Many a description calls the supplier the one who issued something.
        let party = party
            .or((kind == Kind::Name && is_open && described.has("issue")).then_some("supplier"));
        let narrower = described.without(parties()).without(group("generic"));
        let wordings = match (role, is_vague) {
            (Some(Role::Number), false) => vec![(name, 1.0)],
            (Some(_), _) if name.has_any(&["gross", "subtotal"]) => vec![(name, 1.0)],
            (Some(_), _) if !is_narrowed => vec![(name, BESIDE_ROLE)],
            (_, true) if !narrower.is_empty() => {
                vec![(both, 1.0), (name, if role.is_some() { 0.0 } else { NARROWED })]
            }
            _ => vec![(name, 1.0), (described, DESCRIBED)],
        };
        Self {
            role,
            party,
            wordings,
            parents,
            role_weight: if is_narrowed { NARROWED } else { 1.0 },
            kind,
            is_redefined: is_vague
                && (role != by_name
                    || is_narrowed && narrower.0.iter().any(|it| it.concept().is_some())),
        }
    }

    /// Its role in this document: on a statement, `statement_date` is the document's own date.
    pub fn role_in(&self, view: &View) -> Option<Role> {
        let name = self.wordings.first()?.0.without(group("generic"));
        let is_titled = name.has_any(group("documents"))
            && !name.has("delivery")
            && name.0.iter().all(|term| view.title.has_like(term));
        self.role.or(match self.kind {
            Kind::Date | Kind::DateTime if is_titled => Some(Role::Issued),
            Kind::Identifier if is_titled => Some(Role::Number),
            _ => None,
        })
    }

    /// The role whose value may stand in when no label names the field, as a receipt's date does
    /// for `visit_date`.
    pub fn stand_in(&self) -> Option<Role> {
        let name = &self.wordings.first()?.0;
        let is_total = name.has("total")
            && name.without(&["total", "amount"]).0.iter().all(|it| it.concept().is_none());
        match self.kind {
            Kind::Date | Kind::DateTime
                if !name
                    .without(&["order", "departure", "service"])
                    .has_any(group("other dates"))
                    && !name.has_any(&["from", "to"]) =>
            {
                Some(Role::Issued)
            }
            Kind::Amount if is_total => Some(Role::Total),
            _ => None,
        }
    }

    /// Whether it asks for a date from which something holds, as `effective_date` does.
    pub fn is_start(&self) -> bool {
        self.wordings.first().is_some_and(|(name, _)| {
            name.has("start")
                && name.without(&["start", "date"]).without(group("documents")).is_empty()
        })
    }

    pub fn is_payment_method(&self) -> bool {
        self.wordings.iter().any(|(it, _)| it.has("payment") && it.has_any(&["method", "type"]))
    }

    /// Unlike `Order`, `Payment` alone labels no number.
    pub fn is_payment_reference(&self) -> bool {
        self.kind == Kind::Identifier
            && self.wordings.first().is_some_and(|(name, _)| {
                name.without(self.kind.concepts()).0 == [Term::Concept("payment")]
            })
    }

    pub fn is_shop(&self) -> bool {
        self.wordings.iter().any(|(it, _)| it.has("shop"))
    }

    pub fn wants_gross(&self) -> bool {
        self.wordings.first().is_some_and(|(name, _)| name.has("gross"))
    }

    /// Whether its value is the name of a place.
    pub fn is_place(&self) -> bool {
        self.wordings.iter().any(|(it, _)| it.has_any(&["city", "country", "place"]))
    }

    /// From 0 to 1, how well any of these labels names the field.
    pub fn fit(&self, labels: &Labels, view: &View) -> f32 {
        let by_role =
            self.role_in(view).map_or(0.0, |role| self.role_weight * role.fit(labels, view));
        let is_net = self.wants_gross() && labels.has_any(&["net"]) && !labels.has_any(&["gross"]);
        let is_firms = self.role == Some(Role::Number)
            && labels.has_any(&["tax", "registration"])
            && !labels.has_any(&["invoice"]);
        let is_terms = self.is_payment_reference() && !labels.has_any(self.kind.concepts());
        by_role.max(self.own_fit(labels, view) * f32::from(!is_firms && !is_terms))
            * if is_net { NET_FOR_GROSS } else { 1.0 }
    }

    /// The same, by the field's own words alone.
    pub fn own_fit(&self, labels: &Labels, view: &View) -> f32 {
        self.fit_without(&[], labels, view)
    }

    /// The same, leaving these concepts out of account.
    pub fn fit_without(&self, ignored: &[&str], labels: &Labels, view: &View) -> f32 {
        let (mut best, around) =
            (0.0_f32, [(&labels.context, BY_HEADING), (&view.title, BY_TITLE)]);
        for label in labels.all.iter().filter(|label| self.is_touched_by(&label.meaning)) {
            let said = label.meaning.without(ignored);
            for (wording, belief) in &self.wordings {
                let wanted = wording.without(ignored);
                let query = Query::new(&wanted).of_kind(self.kind.concepts());
                let is_harmless = |term: &Term| {
                    query.is_slight(term)
                        || self.has(term)
                        || view.title.has_like(term)
                        || self.parents.has_like(term)
                };
                let fit = query.around(&around).allowing(&is_harmless).compare(&said).fit();
                best = best.max(label.weight * belief * fit);
            }
        }
        best
    }

    /// Whether some words have any of the field's.
    pub fn is_touched_by(&self, words: &Meaning) -> bool {
        words.0.iter().any(|term| self.has(term))
    }

    /// Whether some words are all the field's, or only name its kind.
    pub fn has_all(&self, words: &Meaning) -> bool {
        words.0.iter().all(|term| self.has(term) || term.is_among(self.kind.concepts()))
    }

    /// Whether any label for it would be known, in the vocabulary's languages.
    pub fn is_understood(&self) -> bool {
        self.role.is_some() || self.wordings.first().is_some_and(|(name, _)| name.is_known())
    }

    fn has(&self, term: &Term) -> bool {
        self.wordings.iter().any(|(wording, _)| wording.has_like(term) || wording.has_akin(term))
    }
}
