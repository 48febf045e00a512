//! Infers a field's kind from its name, its description and its schema.

use crate::{
    kinds::{AddressPart, Kind},
    shape::{LOCAL_DATE_TIME, LOCAL_TIME, Shape, Type},
    vocabulary::{Meaning, group, groups, parties},
};

impl Kind {
    /// The kind that a field asks for: by its shape, else by its name, else by the
    /// `subject` of its description.
    pub(super) fn of(
        words: &str,
        name: &Meaning,
        described: &Meaning,
        subject: &Meaning,
        shape: &Shape,
    ) -> Self {
        let is_location =
            name.has("place") && (described.has("address") || name.has_any(parties()));
        let address = Self::Address(AddressPart::Whole);
        let by_name = if is_location { Some(address) } else { Self::from_meaning(name) };
        let is_vague =
            name.without(&["name", "place", "from", "to"]).is_empty() || !name.is_known();
        let said =
            by_name.or_else(|| Self::from_meaning(subject).filter(|_| is_vague || !is_party(name)));
        let is_moment = words.ends_with(" on") || words.ends_with(" at");
        let rest = name.without(parties()).without(group("kind address"));
        let is_address = rest.without(&["name", "shipping", "delivery"]).is_empty();
        match (shape.of, shape.format.as_deref(), said) {
            (_, _, Some(Self::Currency)) if shape.of == Type::Text => Self::Currency,
            _ if shape.choices.is_some() || shape.of == Type::Boolean => Self::Choice,
            (Type::Other, ..) => Self::Other,
            (Type::Integer, _, Some(Self::Identifier)) => Self::Identifier,
            (Type::Number | Type::Integer, _, said) => Self::of_number(name, described, said),
            (_, Some("date"), _) => Self::Date,
            (_, Some("date-time" | LOCAL_DATE_TIME), _) => Self::DateTime,
            (_, Some("time" | LOCAL_TIME), _) => Self::Time,
            (_, Some("email"), _) => Self::Email,
            (_, Some("uri"), _) => Self::Website,
            (_, _, None | Some(Self::Amount)) if is_moment => Self::Date,
            (_, _, Some(Self::Amount)) if words.ends_with(" by") => Self::Text,
            (_, _, Some(Self::Amount)) if !is_all_money(name) && by_name.is_some() => Self::Text,
            // A `departure_city` is no part of anyone's address.
            (_, _, Some(Self::Address(AddressPart::City | AddressPart::Country)))
                if !is_address =>
            {
                Self::Text
            }
            (_, _, None) if words.ends_with(" by") && name.has("issue") && !is_party(name) => {
                Self::Text
            }
            (_, _, Some(kind)) => kind,
            _ if name.is_known() && name.without(group("moments")).is_empty() => Self::Date,
            _ if name.is_known() && name.without(group("numbered")).is_empty() => Self::Identifier,
            _ if is_party(name) || (is_vague && is_party(described)) => Self::Name,
            _ if is_vague && described.has("issue") && !described.has_any(group("generic")) => {
                Self::Name
            }
            _ if name.has("name") && name.without(&["name"]).is_empty() => Self::Name,
            _ => Self::Text,
        }
    }

    fn of_number(name: &Meaning, described: &Meaning, said: Option<Self>) -> Self {
        match said {
            _ if name.has_any(group("measures")) => Self::Quantity,
            _ if name.has("rate") || described.has("rate") && !name.has("amount") => Self::Rate,
            Some(Self::Amount) => Self::Amount,
            _ if name.has_any(group("kind amount")) || name.has("due") => Self::Amount,
            _ => Self::Quantity,
        }
    }

    fn from_meaning(meaning: &Meaning) -> Option<Self> {
        if meaning.has("tax") && meaning.has_any(&["number", "registration"]) {
            return Some(Self::TaxNumber);
        }
        let (kind, _) = groups("kind").find(|(_, concepts)| meaning.has_any(concepts))?;
        Some(match kind {
            "email" => Self::Email,
            "website" => Self::Website,
            "iban" => Self::Iban,
            "phone" => Self::Phone,
            "currency" => Self::Currency,
            "address" => Self::Address(AddressPart::from_meaning(meaning)),
            "date" if meaning.has("time") => Self::DateTime,
            "date" => Self::Date,
            "time" => Self::Time,
            "identifier" => Self::Identifier,
            "rate" => Self::Rate,
            "amount" => Self::Amount,
            _ => Self::Text,
        })
    }
}

impl AddressPart {
    fn from_meaning(name: &Meaning) -> Self {
        match name.first_of(&["postcode", "city", "country", "street"]) {
            Some("postcode") => Self::Postcode,
            Some("city") => Self::City,
            Some("country") => Self::Country,
            Some(_) if name.0.last().is_some_and(|last| !last.is_among(&["address"])) => {
                Self::Street
            }
            _ => Self::Whole,
        }
    }
}

fn is_party(meaning: &Meaning) -> bool {
    let last = meaning.without(&["name", "issue"]).without(group("documents")).0.pop();
    last.is_some_and(|term| term.is_among(parties()))
        || (meaning.has_any(parties()) && !meaning.is_known() && meaning.has("name"))
}

/// Whether a name speaks of money alone, as `total_due` does and `payment_plan` does not.
fn is_all_money(name: &Meaning) -> bool {
    name.has_any(&["amount", "price", "total", "fee"])
        || name.without(group("kind amount")).without(&["due", "grand"]).is_empty()
}
