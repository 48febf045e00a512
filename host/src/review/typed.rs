//! From what a person typed, or clicked on the page, to a value of a field's type.
//!
//! What can be read in several ways is refused with its readings, and never guessed.

use medialens_document::printed::{self, Order, Sign};
use serde::Deserialize;
use serde_json::{Number, Value};

use super::{Refusal, form};
use crate::{
    evidence::DateOrder,
    schema::{Field, FieldKind},
};

/// A number that is not whole keeps this many.
const MAX_DIGITS: usize = 15;

#[derive(Deserialize)]
pub struct Typed {
    text: String,
    /// It was taken from the page, where `1.234` need not mean what it does in the form.
    #[serde(default)]
    is_printed: bool,
}

/// Where the schema leaves the type open, that of the value so far decides.
pub fn read(
    typed: &Typed,
    field: &Field,
    was: &Value,
    date_order: Option<DateOrder>,
) -> Result<Value, Refusal> {
    let text = typed.text.trim();
    if text.is_empty() {
        return Ok(Value::Null);
    }
    let is_named = |choice: &&Value| form::text(choice).to_lowercase() == text.to_lowercase();
    let exact = field.choices.iter().find(|choice| form::text(choice) == text);
    if let Some(choice) = exact.or_else(|| field.choices.iter().find(is_named)) {
        return Ok(choice.clone());
    }
    match (field.kind, was) {
        (FieldKind::Text | FieldKind::DateTime, _) | (FieldKind::Any, Value::String(_)) => {
            Ok(text.into())
        }
        (FieldKind::Boolean, _) | (FieldKind::Any, Value::Bool(_)) => truth(text),
        (FieldKind::Date, _) => only(text, "a date", dates(text, date_order)),
        (FieldKind::Integer | FieldKind::Number, _) | (FieldKind::Any, Value::Number(_)) => {
            let readings = numbers(text, typed.is_printed).into_iter().map(|it| exactly(&it));
            let mut readings = readings.collect::<Result<Vec<_>, _>>()?;
            if field.kind == FieldKind::Integer && readings.iter().any(|it| !it.is_f64()) {
                readings.retain(|it| !it.is_f64());
            }
            only(text, "a number", readings)
        }
        _ => match serde_json::from_str(text) {
            Ok(Value::Number(_)) => exactly(text),
            json => Ok(json.unwrap_or(text.into())),
        },
    }
}

fn only(text: &str, what: &str, mut readings: Vec<Value>) -> Result<Value, Refusal> {
    readings.dedup();
    match <[Value; 1]>::try_from(readings) {
        Ok([value]) => Ok(value),
        Err(none) if none.is_empty() => Err(format!("“{text}” is not {what}").into()),
        Err(several) => Err(Refusal {
            message: format!("“{text}” can be read in more than one way"),
            readings: several.iter().map(form::text).collect(),
        }),
    }
}

fn truth(text: &str) -> Result<Value, Refusal> {
    match text.to_lowercase().as_str() {
        "yes" | "y" | "true" => Ok(true.into()),
        "no" | "n" | "false" => Ok(false.into()),
        _ => Err(format!("“{text}” is neither yes nor no").into()),
    }
}

fn dates(text: &str, order: Option<DateOrder>) -> Vec<Value> {
    let order = order.map(DateOrder::printed);
    let readings = |date: printed::Date| match order.and_then(|order| date.read(order)) {
        Some(day) => vec![day],
        None => {
            // As in evidence, the rare year-first reading casts no doubt on the others.
            let is_likely = |own: &Order| *own != Order::Ymd || date.readings.len() == 1;
            date.readings.iter().filter(|(own, _)| is_likely(own)).map(|(_, day)| *day).collect()
        }
    };
    printed::dates(text).into_iter().flat_map(readings).map(|day| day.to_string().into()).collect()
}

/// Each reading, as JSON writes it.
fn numbers(text: &str, is_printed: bool) -> Vec<String> {
    if !is_printed && text.parse::<Number>().is_ok() {
        return vec![text.into()];
    }
    // A label may come with a word that is clicked, but a letter that is typed is a slip.
    let is_slip = text.contains(char::is_alphabetic) && printed::currencies(text).is_empty();
    if is_slip && !is_printed {
        return Vec::new();
    }
    let mut readings = Vec::new();
    for number in printed::numbers(text) {
        let signs = match number.sign {
            Sign::None => &[""][..],
            Sign::Minus => &["-"],
            Sign::Perhaps => &["-", ""],
        };
        for printed::Reading { magnitude, .. } in &number.readings {
            readings.extend(signs.iter().map(|sign| format!("{sign}{magnitude}")));
            readings.extend(number.is_percentage.then(|| format!("{}{magnitude}e-2", signs[0])));
        }
    }
    readings
}

/// Refuses what would be rounded.
fn exactly(json: &str) -> Result<Value, Refusal> {
    let digits = json.split(['e', 'E']).next().unwrap_or(json).replace(['-', '.'], "");
    let is_exact =
        |number: &Number| !number.is_f64() || digits.trim_matches('0').len() <= MAX_DIGITS;
    let number = json.parse().ok().filter(is_exact);
    number
        .map(Value::Number)
        .ok_or_else(|| format!("{json} has too many digits for a number").into())
}
