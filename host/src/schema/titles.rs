//! Fields and their values as a person is shown them.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
};

use medialens_checks::{Glossary, Path, Step};
use medialens_fields::{TYPE_FIELD, Unit};
use serde_json::{Value, json};

use super::{FieldKind, Schema};
use crate::{pointer, text};

/// Words of a name that are written in capitals.
const INITIALS: [&str; 12] =
    ["id", "iban", "bic", "vat", "gst", "po", "url", "sku", "ssn", "ein", "isbn", "vin"];

/// By the name and the description of a field. Telling one takes the languages' words.
#[derive(Default)]
pub(super) struct Units(Mutex<HashMap<String, Option<Unit>>>);

impl Schema {
    /// What the field at a JSON pointer is called: its `title`, or else its name in words.
    pub(crate) fn title(&self, at: &str) -> String {
        match (self.row_number(at), pointer::steps(at).last()) {
            (Some(number), _) => format!("Row {number}"),
            (None, None) => "Data".into(),
            (None, Some(name)) => {
                self.field(at).and_then(|it| it.title).unwrap_or_else(|| in_words(&name))
            }
        }
    }

    /// The same with what it lies in, for the middle of a sentence: `the price of row 2 of the items`.
    pub(crate) fn full_title(&self, at: &str) -> String {
        let outer =
            pointer::ancestors(at).skip(1).chain([at]).map(|at| match self.row_number(at) {
                Some(number) => format!("row {number}"),
                None => format!("the {}", uncapitalized(self.title(at))),
            });
        outer.reduce(|outer, inner| format!("{inner} of {outer}")).unwrap_or_default()
    }

    pub(crate) fn unit(&self, at: &str) -> Option<Unit> {
        let field = self.field(at).filter(|it| it.choices.is_empty())?;
        let name = pointer::steps(at).filter(|it| it.parse::<usize>().is_err()).last()?;
        let kind = match field.kind {
            FieldKind::Number => "number",
            FieldKind::Text => "string",
            _ => return None,
        };
        let schema = json!({"type": kind, "description": field.description});
        let mut known = self.compiled.units.0.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(format!("{name} {schema}")).or_insert_with(|| Unit::of(&name, &schema))
    }

    /// A value as a person reads and types it.
    pub(crate) fn shown(&self, at: &str, value: &Value) -> String {
        match value {
            Value::Null => String::new(),
            Value::Bool(truth) => if *truth { "yes" } else { "no" }.into(),
            Value::String(name) if at == TYPE_FIELD && self.has_choices(at) => {
                name.replace('_', " ")
            }
            Value::String(text) => text.clone(),
            Value::Array(rows) => text::count(rows.len(), "row"),
            Value::Number(_) if self.unit(at) == Some(Unit::Money) => {
                text::with_cents(value.to_string())
            }
            Value::Number(number) => number.to_string().trim_end_matches(".0").into(),
            Value::Object(_) => value.to_string(),
        }
    }

    /// A value in a sentence.
    pub(crate) fn quoted(&self, at: &str, value: &Value) -> String {
        match value {
            Value::Null => "empty".into(),
            Value::String(_) => format!("“{}”", text::shorten(&self.shown(at, value), 60)),
            _ => self.shown(at, value),
        }
    }

    /// Why the schema does not allow a value. `why` is the validator's, which serves for the rare cases.
    pub(crate) fn fault(&self, at: &str, value: &Value, why: &str) -> String {
        let (field, quoted) = (self.field(at).unwrap_or_default(), self.quoted(at, value));
        match value {
            Value::Null => format!(
                "{} needs a value",
                Some(self.full_title(at)).filter(|it| !it.is_empty()).unwrap_or("it".into())
            ),
            _ if !field.choices.is_empty() => {
                format!("{quoted} is none of the choices")
            }
            Value::Number(_) if field.kind == FieldKind::Integer && value.is_f64() => {
                format!("{quoted} is not a whole number")
            }
            _ if why.contains(" does not match ") => {
                format!("{quoted} is not in the form that this field needs")
            }
            _ if why.contains(" is not of type ") => {
                format!("{quoted} is not the kind of value that this field holds")
            }
            _ => why.into(),
        }
    }

    fn has_choices(&self, at: &str) -> bool {
        self.field(at).is_some_and(|it| !it.choices.is_empty())
    }

    /// From 1, if a pointer leads to an item of a list.
    fn row_number(&self, at: &str) -> Option<usize> {
        let (list, index) = pointer::row(at)?;
        self.field(list).is_none_or(|it| it.kind != FieldKind::Object).then_some(index + 1)
    }

    /// The pointer to a rule's field, in the first row of each list.
    pub(super) fn pointer_to(&self, field: &Path) -> String {
        field.0.iter().fold(String::new(), |at, step| match step {
            Step::Index(index) => pointer::child(&at, *index),
            Step::Key(key) => pointer::child(&self.first_row(at), key),
        })
    }

    /// The pointer to the first row of a list. Any other stays as it is.
    pub(super) fn first_row(&self, at: String) -> String {
        if self.is_list(&at) { at + "/0" } else { at }
    }

    pub(crate) fn is_list(&self, at: &str) -> bool {
        self.field(at).is_some_and(|it| it.kind == FieldKind::List)
    }
}

impl Glossary for Schema {
    fn noun(&self, field: &Path) -> String {
        let at = self.pointer_to(field);
        match field.0.iter().any(|step| matches!(step, Step::Index(_))) {
            true => self.full_title(&at).trim_start_matches("the ").into(),
            false => uncapitalized(self.title(&at)),
        }
    }

    fn is_amount(&self, field: &Path) -> bool {
        self.unit(&self.first_row(self.pointer_to(field))) == Some(Unit::Money)
    }
}

/// `Supplier tax ID` for `supplier_tax_id` or `supplierTaxId`.
fn in_words(name: &str) -> String {
    let mut spaced = String::new();
    for (c, previous) in name.chars().zip([' '].into_iter().chain(name.chars())) {
        spaced.extend((c.is_uppercase() && previous.is_lowercase()).then_some(' '));
        spaced.push(if c == '_' { ' ' } else { c });
    }
    let word = |word: &str| match word.to_lowercase() {
        lower if INITIALS.contains(&lower.as_str()) => word.to_uppercase(),
        _ if name.contains(' ') => word.into(),
        _ => uncapitalized(word.into()),
    };
    let words = Vec::from_iter(spaced.split_whitespace().map(word));
    if words.is_empty() { name.into() } else { text::capitalized(&words.join(" ")) }
}

/// Initials stay as they are.
fn uncapitalized(title: String) -> String {
    let word = |word: &str| match word.chars().skip(1).any(char::is_uppercase) {
        true => word.into(),
        false => word.to_lowercase(),
    };
    Vec::from_iter(title.split(' ').map(word)).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_has_its_title_or_its_name_in_words() {
        let text = json!({"type": "string"});
        let schema = Schema::new(json!({
            "$defs": {"money": {"title": "Money", "type": "number"}},
            "properties": {
                "supplier_tax_id": text, "dueDate": text, "Número da guia": text, "2024": text,
                "no": {"title": "Docket number", "type": "string"},
                "net": {"$ref": "#/$defs/money"},
                "items": {"type": "array", "items": {"properties": {"unit_price": text}}},
            },
        }));
        let schema = schema.unwrap();
        let pointers = ["/supplier_tax_id", "/dueDate", "/Número da guia", "/2024", "/no", "/net"];
        assert_eq!(
            pointers.map(|at| schema.title(at)),
            ["Supplier tax ID", "Due date", "Número da guia", "2024", "Docket number", "Net"]
        );
        assert_eq!(
            schema.full_title("/items/1/unit_price"),
            "the unit price of row 2 of the items"
        );
    }

    #[test]
    fn only_money_has_cents() {
        let schema = Schema::preset("invoice").unwrap();
        for (at, value, shown) in [
            ("/total", json!(15.9), "15.90"),
            ("/net", json!(-3), "-3.00"),
            ("/amount_due", json!(20.0), "20.00"),
            ("/items/0/unit_price", json!(0.125), "0.125"),
            ("/taxes/0/base", json!(100), "100.00"),
            ("/items/0/quantity", json!(2.0), "2"),
            ("/taxes/0/rate", json!(7.5), "7.5"),
            ("/document_type", json!("credit_note"), "credit note"),
        ] {
            assert_eq!(schema.shown(at, &value), shown, "{at}");
        }
    }
}
