//! Finds the JSON in what a model wrote.
//!
//! One pass steps over each outermost bracket as a whole, so a piece of a broken or unfinished
//! value is never taken for the answer.

use serde_json::Value;

use super::shorten;
use crate::error::{Error, ErrorKind, Result};

const FENCE: &str = "```";

/// The one JSON value in a reply: all of it, else what is in a fence, after a reasoning block or
/// beside prose.
pub(crate) fn read_json(reply: &str) -> Result<Value> {
    single_value(candidates(reply)?)
}

/// Refuses a whole number that reading has rounded, such as a parcel's 22 digits.
pub(crate) fn check_exact(value: Value, reply: &str) -> Result<Value> {
    let is_too_long = |digits: &&str| digits.len() >= 20 && digits.parse::<u64>().is_err();
    let mut numerals = reply.split(|c: char| !c.is_ascii_digit()).filter(is_too_long);
    match numerals.find(|digits| digits.parse().is_ok_and(|number| contains_number(&value, number)))
    {
        Some(digits) => {
            let message = format!("{} has too many digits for a number", shorten(digits, 40));
            Err(invalid(message).with_hint("make that field a string").permanent())
        }
        None => Ok(value),
    }
}

fn contains_number(value: &Value, magnitude: f64) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| contains_number(item, magnitude)),
        Value::Object(fields) => fields.values().any(|field| contains_number(field, magnitude)),
        _ => value.as_f64().is_some_and(|number| number.abs() == magnitude),
    }
}

/// The value, unless there are several that differ.
pub(super) fn single_value(mut values: Vec<Value>) -> Result<Value> {
    values.dedup();
    match <[Value; 1]>::try_from(values) {
        Ok([value]) => Ok(value),
        Err(values) if values.is_empty() => Err(invalid("the reply is not JSON")),
        Err(values) => {
            Err(invalid(format!("the reply holds {} JSON values instead of one", values.len())))
        }
    }
}

/// The JSON values that are equally likely to be the answer, at least one.
pub(super) fn candidates(reply: &str) -> Result<Vec<Value>> {
    let reply = reply.trim_start_matches('\u{feff}').trim();
    if let Ok(value) = serde_json::from_str(reply) {
        return Ok(vec![value]);
    }
    let answer = after_reasoning(reply)?.trim();
    if answer.is_empty() {
        return Err(invalid("the reply is empty"));
    }
    if let Ok(value) = serde_json::from_str(answer) {
        return Ok(vec![value]);
    }
    let found = scan(answer)?;
    let Some(best) = found.iter().map(|(rank, _)| *rank).max() else {
        return Err(invalid(format!("the reply is not JSON: {:?}", shorten(answer, 80))));
    };
    found.into_iter().filter(|(rank, _)| *rank == best).map(|(_, value)| value).collect()
}

/// The reply without the tokens that GLM's models put around their answer, also inside a string.
pub(crate) fn without_marks(reply: &str) -> String {
    reply.replace("<|begin_of_box|>", "").replace("<|end_of_box|>", "")
}

/// The reply without the thoughts that a model may write before it.
pub(crate) fn after_reasoning(reply: &str) -> Result<&str> {
    let tags = [
        ("<think>", "</think>"),
        ("<thinking>", "</thinking>"),
        ("<thought>", "</thought>"),
        ("<reasoning>", "</reasoning>"),
        ("[THINK]", "[/THINK]"),
        ("◁think▷", "◁/think▷"),
        ("<seed:think>", "</seed:think>"),
        ("<|channel>thought", "<channel|>"),
        ("<|channel|>analysis", "<|channel|>final<|message|>"),
    ];
    for (open, close) in tags {
        if reply.starts_with(open) {
            let answer = reply.split_once(close).map(|(_, answer)| answer);
            return answer.ok_or_else(|| invalid("the reply ends inside its reasoning"));
        }
        // Some chat templates write the opening tag themselves. A tag beside a line break cannot
        // be part of a JSON string.
        if let Some((before, answer)) = reply.split_once(close)
            && !before.contains(open)
            && (before.ends_with('\n') || answer.starts_with(['\r', '\n']))
        {
            return Ok(answer);
        }
    }
    Ok(reply)
}

/// How plainly something is offered as the answer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// A list of plain values in a sentence.
    Aside,
    InProse,
    Fenced,
}

/// Every outermost JSON value in `text`, and every failed attempt at one.
fn scan(text: &str) -> Result<Vec<(Rank, Result<Value>)>> {
    let mut found = Vec::new();
    let mut is_fenced = false;
    let mut rest = text;
    while let Some(start) = rest.find(['{', '[', '}', '`']) {
        let starts_line = rest[..start].trim_end_matches([' ', '\t']).ends_with('\n');
        rest = &rest[start..];
        let rank = if is_fenced { Rank::Fenced } else { Rank::InProse };
        let length = if let Some(body) = rest.strip_prefix(FENCE) {
            is_fenced = !is_fenced;
            if is_fenced && let Some(value) = fenced_scalar(body) {
                found.push((Rank::Fenced, Ok(value)));
            }
            rest.len() - body.trim_start_matches('`').len()
        } else if rest.starts_with('`') {
            1
        } else if rest.starts_with('}') {
            found.push((rank, Err(invalid("the reply is not valid JSON: unmatched `}`"))));
            1
        } else if starts_like_json(rest) {
            let Some(length) = bracketed(rest) else {
                return Err(invalid("the JSON in the reply is cut off or never closed"));
            };
            let (json, after) = rest.split_at(length);
            let ends_line = after.trim_start_matches([' ', '\t', '\r']).chars().next();
            let stands_alone = starts_line && ends_line.is_none_or(|next| next == '\n');
            let value = serde_json::from_str::<Value>(json)
                .map_err(|cause| invalid(format!("the reply is not valid JSON: {cause}")));
            if is_fenced || stands_alone || json.contains('{') {
                found.push((rank, value));
            } else if json.contains([',', '"']) {
                // Without either, it is a footnote or a check box.
                found.push((Rank::Aside, value));
            }
            length
        } else {
            prose_in_brackets(rest)
        };
        rest = &rest[length..];
    }
    Ok(found)
}

/// A string, number or the like that is all of a fence's content.
fn fenced_scalar(body: &str) -> Option<Value> {
    let (content, _) = body.trim_start_matches('`').split_once(FENCE)?;
    let (_language, content) = content.split_once('\n')?;
    serde_json::from_str(content)
        .ok()
        .filter(|value: &Value| !value.is_object() && !value.is_array())
}

fn starts_like_json(text: &str) -> bool {
    let inside = text[1..].trim_start();
    let starts_value = || {
        // A number must end as an item does: the quote in `[5" nails]` opens no string.
        let after_number = inside.trim_start_matches(|c| "0123456789+-.eE".contains(c));
        after_number.trim_start().chars().next().is_none_or(|next| ",]".contains(next))
            || inside.starts_with(['{', '['])
            || ["true", "false", "null"].iter().any(|word| inside.starts_with(word))
    };
    inside.is_empty() || inside.starts_with(['"', '}']) || (text.starts_with('[') && starts_value())
}

/// The length of `json` up to the bracket that closes its first.
fn bracketed(json: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let mut is_quoted = false;
    let mut bytes = json.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' if is_quoted => drop(bytes.next()),
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(at + 1),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The length of a bracket that is not JSON, such as `[see below]` or `{total: {"net": 1}}`. One
/// that never closes runs to the next fence.
fn prose_in_brackets(text: &str) -> usize {
    let mut depth = 0_usize;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return at + 1,
            b'}' | b']' => depth -= 1,
            b'`' if text[at..].starts_with(FENCE) => return at,
            _ => {}
        }
    }
    text.len()
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidReply, message.into())
}
