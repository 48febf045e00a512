//! Writes proposed fields in the short syntax, one to a line.

use medialens_fields::{ProposedField, ValueType};

use super::parse;
use crate::text;

pub(in crate::schema) fn write(fields: &[ProposedField]) -> String {
    Vec::from_iter(fields.iter().map(field)).join("\n")
}

fn field(ProposedField { name, value_type, is_optional }: &ProposedField) -> String {
    let value_type = match value_type {
        ValueType::Text => "str".into(),
        ValueType::Integer => "int".into(),
        ValueType::Number => "float".into(),
        ValueType::Boolean => "bool".into(),
        ValueType::Date => "date".into(),
        ValueType::Time => "time".into(),
        ValueType::OneOf(all) => choices(all),
        ValueType::SomeOf(all) => format!("[{}]", choices(all)),
        ValueType::List(columns) => format!("[\n  {}\n]", write(columns).replace('\n', "\n  ")),
    };
    format!("{}{} {value_type}", quoted(name), if *is_optional { "?" } else { "" })
}

/// In quotes, unless it is read as it is without them.
fn quoted(name: &str) -> String {
    let name = text::one_line(name).replace('"', "'");
    let is_read =
        parse(&format!("{name}? str")).is_ok_and(|it| it["properties"].get(&name).is_some());
    // At the start of a file, others may look like JSON or a path.
    if is_read && name.starts_with(char::is_alphanumeric) { name } else { format!("\"{name}\"") }
}

fn choices(all: &[String]) -> String {
    let choice = |it: &String| text::one_line(it).replace(['|', '(', ')', '"'], "");
    format!("({})", Vec::from_iter(all.iter().map(choice)).join("|"))
}
