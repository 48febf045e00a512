//! A decimal number that JSON holds as a number.

use std::fmt;

use rust_decimal::Decimal;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::Number;

/// Money, or a quantity. A whole one is written without `.0`, as in any other answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Amount(pub Decimal);

impl Amount {
    /// The number in a JSON value.
    pub fn of(number: &Number) -> Option<Self> {
        Self::parse(&number.to_string())
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        text.parse().or_else(|_| Decimal::from_scientific(text)).ok().map(Self)
    }
}

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let number: Number = self.0.normalize().to_string().parse().map_err(ser::Error::custom)?;
        number.serialize(to)
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::of(&Number::deserialize(from)?).ok_or_else(|| de::Error::custom("it is too large"))
    }
}

/// With its cents.
impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.0.normalize();
        write!(f, "{value:.*}", value.scale().max(2) as usize)
    }
}
