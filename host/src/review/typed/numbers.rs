//! A number that is typed or clicked.

use medialens_document::printed::{Conventions, Decimal, Number};
use medialens_language::script::plain;
use regex::regex;
use serde_json::Value;

use super::{Readings, is_label, is_punctuation};
use crate::review::Refusal;

/// A number that is not whole keeps this many.
const MAX_DIGITS: usize = 15;

/// All that may stand around a number beside its currency: one sign, a percent sign, or no cents.
const MARKS: [&str; 12] = ["", "-", "+", "()", "cr", "dr", "%", "-%", ".-", ",-", "-.-", "-,-"];

pub(super) fn read(
    text: &str,
    is_printed: bool,
    conventions: &Conventions,
) -> Result<Readings, Refusal> {
    let text = plain(text);
    if !is_printed
        && regex!(r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?$").is_match(&text)
        && !may_be_grouped(&text)
    {
        return Ok(Readings { values: vec![exactly(&text)?], is_whole: true });
    }
    if regex!(r"^-?[.,][0-9]+$").is_match(&text) {
        return Ok(Readings {
            values: vec![exactly(&text.replace(',', ".").replace('.', "0."))?],
            is_whole: false,
        });
    }
    let all = conventions.numbers(&text);
    let is_whole = matches!(&all[..], [only] if is_all(&text, only, is_printed));
    // Letters that are typed are a slip, but a word that is clicked may hold the number that is meant.
    let offered = all.iter().filter(|_| is_whole || is_printed);
    let values = offered.flat_map(|number| readings(&text, number, is_printed));
    let values = values.map(|it| exactly(&it.normalize().to_string())).collect::<Result<_, _>>()?;
    // The letter of `1.5k` is as likely a slip.
    let is_abbreviated =
        |it: &Number| it.scale != Decimal::ONE && !text[it.range.clone()].contains(' ');
    Ok(Readings { values, is_whole: is_whole && (is_printed || !all.iter().any(is_abbreviated)) })
}

fn readings(text: &str, number: &Number, is_printed: bool) -> Vec<Decimal> {
    let (digits, mut all) = (&text[number.range.clone()], Vec::from_iter(number.readings.likely()));
    // The form writes a decimal point and the page may not, so only `1,500` for 1500 is plain.
    let is_plain = digits.contains(',') && all.iter().all(|it| it.abs() >= Decimal::ONE_THOUSAND);
    if !is_printed && may_be_grouped(digits) && !is_plain {
        let other = |it: &Decimal| match it.abs() < Decimal::ONE_THOUSAND {
            true => it * Decimal::ONE_THOUSAND,
            false => it / Decimal::ONE_THOUSAND,
        };
        all.extend(Vec::from_iter(all.iter().map(other)));
    }
    all.extend(Vec::from_iter(
        all.iter().filter(|_| number.is_percentage).map(|it| it / Decimal::ONE_HUNDRED),
    ));
    all
}

/// Whether its one mark may part thousands as well as decimals.
fn may_be_grouped(digits: &str) -> bool {
    regex!(r"^-?[1-9][0-9]{0,2}[.,][0-9]{3}$").is_match(digits)
}

/// Whether a text is a number and nothing else. A label may come with one that is clicked.
fn is_all(text: &str, number: &Number, is_printed: bool) -> bool {
    let has_label = is_printed && is_label(&text[..number.extent.start]);
    let start = if has_label { number.extent.start } else { 0 };
    let end =
        if is_punctuation(&text[number.extent.end..]) { number.extent.end } else { text.len() };
    let is_read = |at: &usize| {
        number.range.contains(at)
            || number.currency.as_ref().is_some_and(|it| it.range.contains(at))
    };
    let rest = text
        .char_indices()
        .filter(|(at, c)| (start..end).contains(at) && !is_read(at) && !c.is_whitespace());
    MARKS.contains(&String::from_iter(rest.map(|(_, c)| c)).to_lowercase().as_str())
}

/// Refuses what would be rounded.
pub(super) fn exactly(json: &str) -> Result<Value, Refusal> {
    let digits = json.split(['e', 'E']).next().unwrap_or(json).replace(['-', '.'], "");
    let is_exact = |number: &serde_json::Number| {
        !number.is_f64() || digits.trim_matches('0').len() <= MAX_DIGITS
    };
    let number = json.parse().ok().filter(is_exact);
    number
        .map(Value::Number)
        .ok_or_else(|| format!("{json} has too many digits for a number").into())
}
