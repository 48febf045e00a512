//! The kinds of value that a field may ask for.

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

/// Which part of an address a field asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AddressPart {
    Whole,
    Street,
    Postcode,
    City,
    Country,
}

impl Kind {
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
}
