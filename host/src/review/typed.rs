//! From what a person typed, or clicked on the page, to a value of a field's type.
//!
//! It is read by its document's conventions. What those leave open is refused with its readings, and never guessed.

use medialens_document::printed::Conventions;
use serde::Deserialize;
use serde_json::{Number, Value};

use super::{Refusal, form};
use crate::schema::{Field, FieldKind};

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
    conventions: &Conventions,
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
        (FieldKind::Date, _) => only(text, "a date", dates(text, conventions)),
        (FieldKind::Integer | FieldKind::Number, _) | (FieldKind::Any, Value::Number(_)) => {
            let readings =
                numbers(text, typed.is_printed, conventions).into_iter().map(|it| exactly(&it));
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
            readings: several.iter().map(|it| unmistakable(form::text(it))).collect(),
        }),
    }
}

/// A reading is chosen by typing it, and `1.191` would be refused again.
fn unmistakable(reading: String) -> String {
    let has_thousandths = reading.rsplit_once('.').is_some_and(|(_, decimals)| decimals.len() == 3);
    if has_thousandths { reading + "0" } else { reading }
}

fn truth(text: &str) -> Result<Value, Refusal> {
    match text.to_lowercase().as_str() {
        "yes" | "y" | "true" => Ok(true.into()),
        "no" | "n" | "false" => Ok(false.into()),
        _ => Err(format!("“{text}” is neither yes nor no").into()),
    }
}

fn dates(text: &str, conventions: &Conventions) -> Vec<Value> {
    let dates = conventions.dates(text);
    dates.iter().flat_map(|date| date.readings.likely()).map(|day| day.to_string().into()).collect()
}

/// Each likely reading, as JSON writes it.
fn numbers(text: &str, is_printed: bool, conventions: &Conventions) -> Vec<String> {
    let numbers = conventions.numbers(text);
    if !is_printed && text.parse::<Number>().is_ok() {
        // The form writes a decimal point, but `1.190` may be copied from a page that groups by one.
        let printed = numbers.first().map(|it| &it.readings).filter(|it| it.is_sure());
        let other = printed
            .map(|it| it.best())
            .filter(|it| Ok(*it) != text.parse() && !text.contains(['e', 'E']));
        return [text.into()].into_iter().chain(other.map(|it| it.to_string())).collect();
    }
    // A label may come with a word that is clicked, but a letter that is typed is a slip.
    let is_slip = |(at, c): (usize, char)| {
        c.is_alphabetic() && !numbers.iter().any(|number| number.extent.contains(&at))
    };
    if !is_printed && text.char_indices().any(is_slip) {
        return Vec::new();
    }
    let mut readings = Vec::new();
    for number in &numbers {
        for value in number.readings.likely() {
            readings.push(value.to_string());
            readings.extend(number.is_percentage.then(|| format!("{value}e-2")));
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
