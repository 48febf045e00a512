//! Lines and columns in a schema's text.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::{error, pointer};

/// A place as an editor shows it: from 1, in characters.
pub(super) struct TextPosition {
    pub line: usize,
    pub column: usize,
}

impl TextPosition {
    pub fn of_offset(text: &str, offset: usize) -> Self {
        let before = &text[..offset];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Self { line: before.matches('\n').count() + 1, column }
    }

    /// `serde_json` counts columns in bytes.
    pub fn of_error(json: &str, error: &serde_json::Error) -> Self {
        let line = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let column = line.char_indices().take_while(|(at, _)| *at < error.column()).count();
        Self { line: error.line(), column: column.max(1) }
    }
}

impl fmt::Display for TextPosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}

/// Parses JSON that a person wrote.
pub(crate) fn parse_json(json: &str) -> error::Result<Value> {
    serde_json::from_str(json).map_err(|cause| {
        let message = cause.to_string();
        let reason = message.rsplit_once(" at line ").map_or(&*message, |(reason, _)| reason);
        let place = TextPosition::of_error(json, &cause);
        let line = json.lines().nth(place.line.saturating_sub(1)).unwrap_or_default();
        let at_fault: String = line.chars().skip(place.column - 1).take(3).collect();
        let reason = match at_fault.as_bytes() {
            [b'/', b'/' | b'*', ..] | [b'#', ..] => "it cannot have comments",
            b"```" => "remove the Markdown fence around it",
            [b'\'', ..] => "strings need double quotes",
            _ => reason,
        };
        error::config(format_args!("{place}: not valid JSON: {reason}"))
    })
}

/// Where the value that `pointer` names is written in `json`.
pub(super) fn pointer(json: &str, pointer: &str) -> Option<TextPosition> {
    let steps: Vec<String> = pointer::steps(pointer).collect();
    let stop = Seek(&steps).deserialize(&mut serde_json::Deserializer::from_str(json)).err()?;
    Some(TextPosition::of_error(json, &stop))
}

/// Follows a path and fails at its end, since `serde_json` gives positions only with errors.
struct Seek<'a>(&'a [String]);

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or array")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (step, rest) = self.0.split_first().ok_or_else(|| de::Error::custom("here"))?;
        while let Some(key) = map.next_key::<String>()? {
            if key == *step {
                map.next_value_seed(Seek(rest))?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let (step, rest) = self.0.split_first().ok_or_else(|| de::Error::custom("here"))?;
        for _ in 0..step.parse().unwrap_or(0) {
            list.next_element::<IgnoredAny>()?;
        }
        list.next_element_seed(Seek(rest))?;
        while list.next_element::<IgnoredAny>()?.is_some() {}
        Ok(())
    }
}
