//! What a value is written in, for those who show it or read it from a keyboard.

use medialens_document::printed::{Conventions, Settings};
use serde_json::Value;

use super::{Field, spaced};
use crate::kinds::Kind;

/// What a field's name and description tell beyond its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A number that is money.
    Money,
    /// A currency's code by ISO 4217.
    CurrencyCode,
}

impl Unit {
    /// That of a property with this name and this schema.
    pub fn of(name: &str, schema: &Value) -> Option<Self> {
        let wording = format!("{} {}", spaced(name), schema["description"].as_str().unwrap_or(""));
        let conventions = Conventions::of_text("", &Settings::default());
        let vocabulary = conventions.vocabulary().after(&wording);
        let field = Field::new(&[name], schema, schema, true, &vocabulary);
        match field.kind {
            Kind::Amount if schema["type"] == "number" => Some(Self::Money),
            Kind::Currency if !field.shape.wants_sign && !field.letters.contains("symbol") => {
                Some(Self::CurrencyCode)
            }
            _ => None,
        }
    }
}
