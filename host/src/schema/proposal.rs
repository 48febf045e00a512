//! A proposed schema, and what a model is asked for one.

use medialens_fields::{ProposedField, ValueType};
use serde_json::Value;

use super::{Schema, keywords::list, short};
use crate::error::Result;

/// The shape of a model's answer.
const REPLY: &str = "\
    fields [name, type (text|integer|number|boolean|date|time)]
    tables [name, columns [name, type (text|integer|number|boolean|date|time)]]";

const INSTRUCTIONS: &str = "This is a sample of a kind of document. Do not give its values. Give \
    the fields that a person would want from each document of its kind, and that this one has a \
    value for, and its tables with their columns. Name each as its printed label does, and one that \
    has no label in a few words of the document's language. Codes, such as an order's number, are text.";

impl Schema {
    /// Proposed fields in the short syntax.
    pub(crate) fn text_of(fields: &[ProposedField]) -> String {
        short::write(fields)
    }

    /// The schema and the prompt that ask a model for the fields of a sample. It is shown the
    /// `known` ones, so that it calls a field the same in every sample.
    pub(crate) fn asking_for_fields(known: &[ProposedField]) -> Result<(Self, String)> {
        let prompt = match short::write(known) {
            known if known.is_empty() => INSTRUCTIONS.into(),
            known => format!(
                "{INSTRUCTIONS}\n\nWhere one of these names fits, use it. They were taken from \
                 the samples, and some may be no fields:\n{}",
                crate::text::untrusted(&known)
            ),
        };
        Ok((REPLY.parse::<Self>()?.named("document_fields"), prompt))
    }

    /// The fields in the answer to that.
    pub(crate) fn fields_in(reply: &Value) -> Vec<ProposedField> {
        let table = |it: &Value| {
            let columns =
                ProposedField::merge(vec![list(&it["columns"]).iter().map(single).collect()]);
            (!columns.is_empty()).then(|| field(it, ValueType::List(columns)))
        };
        let tables = list(&reply["tables"]).iter().filter_map(table);
        list(&reply["fields"]).iter().map(single).chain(tables).collect()
    }
}

fn single(named: &Value) -> ProposedField {
    let value_type = match named["type"].as_str() {
        Some("integer") => ValueType::Integer,
        Some("number") => ValueType::Number,
        Some("boolean") => ValueType::Boolean,
        Some("date") => ValueType::Date,
        Some("time") => ValueType::Time,
        _ => ValueType::Text,
    };
    field(named, value_type)
}

fn field(named: &Value, value_type: ValueType) -> ProposedField {
    let words = named["name"].as_str().unwrap_or_default().split_whitespace();
    ProposedField { name: Vec::from_iter(words).join(" "), value_type, is_optional: false }
}
