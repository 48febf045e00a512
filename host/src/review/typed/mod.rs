//! From what a person typed, or clicked on the page, to a value of a field's type.
//!
//! All of the text is read, by its document's conventions. What those leave open is refused with its
//! readings, and never guessed.

mod numbers;
#[cfg(test)]
mod tests;

use medialens_document::printed::Conventions;
use medialens_fields::Unit;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Refusal, edit::Offer};
use crate::{
    schema::{FieldKind, Schema},
    text,
};

#[derive(Debug, Serialize, Deserialize)]
pub struct Typed {
    text: String,
    /// It was taken from the page, where `1.234` need not mean what it does in the form.
    #[serde(default)]
    is_printed: bool,
}

/// What a text may stand for.
#[derive(Default)]
struct Readings {
    values: Vec<Value>,
    /// Whether a single one may be taken without asking.
    is_whole: bool,
}

/// Where the schema leaves the type open, that of the value so far decides.
pub fn read(
    typed: &Typed,
    schema: &Schema,
    at: &str,
    was: &Value,
    conventions: &Conventions,
) -> Result<Value, Refusal> {
    let (text, field) =
        (typed.text.trim(), schema.field(at).ok_or("the schema has no such field")?);
    if text.is_empty() {
        return Ok(Value::Null);
    }
    let loose = |text: &str| text.to_lowercase().replace('_', " ");
    let exact = field.choices.iter().find(|it| schema.shown(at, it) == text);
    if let Some(choice) = exact
        .or_else(|| field.choices.iter().find(|it| loose(&schema.shown(at, it)) == loose(text)))
    {
        return Ok(choice.clone());
    }
    let (what, mut readings) = match (field.kind, was) {
        (FieldKind::Text, _) if schema.unit(at) == Some(Unit::CurrencyCode) => {
            ("a currency, such as EUR", currencies(text, conventions))
        }
        (FieldKind::Text | FieldKind::DateTime, _) | (FieldKind::Any, Value::String(_)) => {
            return Ok(text.into());
        }
        (FieldKind::Boolean, _) | (FieldKind::Any, Value::Bool(_)) => ("yes or no", truth(text)),
        (FieldKind::Date, _) => ("a date", dates(text, typed.is_printed, conventions)),
        (FieldKind::Integer | FieldKind::Number, _) | (FieldKind::Any, Value::Number(_)) => {
            ("a number", numbers::read(text, typed.is_printed, conventions)?)
        }
        _ => {
            return match serde_json::from_str(text) {
                Ok(Value::Number(_)) => numbers::exactly(text),
                json => Ok(json.unwrap_or(text.into())),
            };
        }
    };
    if field.kind == FieldKind::Integer && readings.values.iter().any(|it| !it.is_f64()) {
        readings.values.retain(|it| !it.is_f64());
    }
    let mut values = Vec::new();
    readings.values.into_iter().for_each(|it| values.extend((!values.contains(&it)).then_some(it)));
    let text = text::shorten(text, 60);
    let message = match &values[..] {
        [only] if readings.is_whole => return Ok(only.clone()),
        [] => format!("“{text}” is not {what}"),
        [_] => format!("“{text}” is an unusual way to write {what}, so confirm what you mean"),
        _ => format!("“{text}” can be read in more than one way, so choose one"),
    };
    let label =
        |value: &Value| match (field.kind, value.as_str().map(str::parse::<jiff::civil::Date>)) {
            (FieldKind::Date, Some(Ok(day))) => day.strftime("%-d %B %Y").to_string(),
            _ => schema.shown(at, value),
        };
    Err(Refusal {
        offers: values.iter().map(|it| Offer::of_value(label(it), it)).collect(),
        ..message.into()
    })
}

fn truth(text: &str) -> Readings {
    let values = match text.to_lowercase().as_str() {
        "yes" | "y" | "true" => vec![true.into()],
        "no" | "n" | "false" => vec![false.into()],
        _ => Vec::new(),
    };
    Readings { values, is_whole: true }
}

fn currencies(text: &str, conventions: &Conventions) -> Readings {
    let code = text.to_uppercase();
    match conventions.currency(text).or_else(|| conventions.currency(&code)) {
        Some(currency) => Readings {
            values: currency.readings.likely().map(|it| it.code().into()).collect(),
            is_whole: true,
        },
        // It may be one that ISO 4217 lacks, such as BTC.
        None if code.len() == 3 && code.bytes().all(|it| it.is_ascii_uppercase()) => {
            Readings { values: vec![code.into()], is_whole: false }
        }
        None => Readings::default(),
    }
}

fn dates(text: &str, is_printed: bool, conventions: &Conventions) -> Readings {
    let all = conventions.dates(text);
    let [date] = &all[..] else {
        let days = all.iter().flat_map(|it| it.readings.likely());
        return Readings {
            values: days.map(|it| it.to_string().into()).collect(),
            is_whole: false,
        };
    };
    let (before, after) = (&text[..date.range.start], &text[date.range.end..]);
    let is_alone = (before.is_empty() || (is_printed && is_label(before))) && is_punctuation(after);
    let days = conventions.typed_days(text);
    let is_own = |day: &_| days.contains(&(*day, true));
    let likely = Vec::from_iter(date.readings.likely().filter(is_own));
    let is_whole = is_alone && !likely.is_empty();
    let offered =
        if likely.is_empty() { days.iter().map(|(day, _)| *day).collect() } else { likely };
    Readings { values: offered.iter().map(|it| it.to_string().into()).collect(), is_whole }
}

/// Whether it is words that only name the value after them, as `Total: ` does.
fn is_label(before: &str) -> bool {
    before.contains(char::is_alphabetic)
        && !before.contains(char::is_numeric)
        && before.ends_with(|c: char| c == ':' || c.is_whitespace())
}

fn is_punctuation(after: &str) -> bool {
    matches!(after.trim(), "" | "." | "," | ";")
}
