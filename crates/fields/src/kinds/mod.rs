//! The kinds of value, and finding those of each kind in a document, whole and clean.

mod addresses;
mod codes;
mod moments;
mod names;
mod numbers;
mod text;

pub(crate) use addresses::AddressPart;
pub(crate) use text::labelled;

use crate::{
    labels::Labels,
    shape::{Shape, Type},
    view::{Piece, View},
    vocabulary::{Meaning, group, groups, parties},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Amount,
    /// A percentage.
    Rate,
    /// Any other number.
    Quantity,
    Date,
    DateTime,
    Time,
    Identifier,
    TaxNumber,
    Iban,
    Phone,
    Email,
    Website,
    Currency,
    /// Of an organization or a person.
    Name,
    Address(AddressPart),
    Text,
    /// One of some values, or yes or no.
    Choice,
    /// A list, an object or a union.
    Other,
}

/// A value of some kind, where it is printed.
pub(crate) struct Mention {
    /// One for each of its lines.
    pub pieces: Vec<Piece>,
    pub text: String,
    pub labels: Labels,
    /// How much more, or less, it looks like one of its kind than most.
    pub likeness: f32,
}

impl Mention {
    pub fn new(view: &View, piece: Piece, likeness: f32) -> Self {
        let (text, labels) = (view.text(&piece).into(), Labels::of(view, &piece));
        Self { pieces: vec![piece], text, labels, likeness }
    }

    /// The cell in which it starts.
    pub fn cell(&self) -> usize {
        self.pieces[0].cell
    }

    pub fn last_cell(&self) -> usize {
        self.pieces[self.pieces.len() - 1].cell
    }

    /// Puts back the capitals that OCR took for signs or zeros, as in `$TREET` and `HAI-0`.
    fn mend_letters(&mut self, view: &View) {
        let mend = |word: &str| {
            let is_lettered = word.matches(char::is_uppercase).count() > 2
                && !word.contains(|c: char| c.is_lowercase() || ('1'..='9').contains(&c));
            let word = if word.len() > 1 { word.replace(['$', '§'], "S") } else { word.into() };
            if is_lettered { word.replace('0', "O").replace('|', "I") } else { word }
        };
        if self.pieces.iter().flat_map(|piece| view.words(piece)).any(|word| word.confidence < 1.0)
        {
            self.text = self.text.split(' ').map(mend).collect::<Vec<_>>().join(" ");
        }
    }

    /// Goes on with another line.
    fn push(&mut self, view: &View, piece: Piece, joint: &str) {
        self.text.push_str(if self.text.ends_with(',') { " " } else { joint });
        self.text.push_str(view.text(&piece));
        self.pieces.push(piece);
    }
}

impl Kind {
    /// The kind that a field asks for: by its shape, else by its name, else by its description.
    pub fn of(words: &str, name: &Meaning, described: &Meaning, shape: &Shape) -> Self {
        let is_location =
            name.has("place") && (described.has("address") || name.has_any(parties()));
        let by_name =
            if is_location { Some(Self::Address(AddressPart::Whole)) } else { Self::named(name) };
        let is_vague = name.without(&["name", "place"]).is_empty() || !name.is_known();
        let said =
            by_name.or_else(|| Self::named(described).filter(|_| is_vague || !is_party(name)));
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
            (_, Some("date-time"), _) => Self::DateTime,
            (_, Some("time"), _) => Self::Time,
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
            (_, _, Some(kind)) => kind,
            _ if name.is_known() && name.without(group("moments")).is_empty() => Self::Date,
            _ if is_party(name) || (is_vague && is_party(described)) => Self::Name,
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

    fn named(meaning: &Meaning) -> Option<Self> {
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
            "address" => Self::Address(AddressPart::named(meaning)),
            "date" if meaning.has("time") => Self::DateTime,
            "date" => Self::Date,
            "time" => Self::Time,
            "identifier" => Self::Identifier,
            "rate" => Self::Rate,
            "amount" => Self::Amount,
            _ => Self::Text,
        })
    }

    /// The concepts that only say that a value is of this kind.
    pub fn concepts(self) -> &'static [&'static str] {
        match self {
            Self::Amount => &["amount", "price", "currency", "due"],
            Self::Rate => &["rate"],
            Self::Quantity => &["quantity", "number", "amount"],
            Self::Date | Self::DateTime | Self::Time => &["date", "time"],
            Self::Identifier => &["number", "reference"],
            Self::TaxNumber => &["number", "registration"],
            Self::Iban => &["number", "account", "bank"],
            Self::Phone => &["number", "contact"],
            Self::Email | Self::Website => &["address", "contact"],
            Self::Currency => &["number", "amount"],
            Self::Name => &["name", "person", "description", "address"],
            Self::Address(_) => &["address", "description"],
            Self::Text | Self::Choice | Self::Other => {
                &["name", "number", "title", "description", "city", "place"]
            }
        }
    }

    /// All that a document has of this kind, from the top. Text is found by its label instead.
    pub fn mentions(self, view: &View) -> Vec<Mention> {
        match self {
            Self::Amount | Self::Rate | Self::Quantity => numbers::mentions(view, self),
            Self::Date | Self::DateTime | Self::Time => moments::mentions(view, self),
            Self::Identifier | Self::TaxNumber => codes::identifiers(view),
            Self::Iban | Self::Phone | Self::Email | Self::Website => codes::patterned(view, self),
            Self::Name => names::mentions(view),
            Self::Address(part) => addresses::mentions(view, part),
            Self::Currency | Self::Text | Self::Choice | Self::Other => Vec::new(),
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
