//! The short syntax, such as `vendor, total float: amount paid, tip? float, items [name, qty int]`.
//!
//! ```text
//! schema  = fields | list
//! fields  = field { ("," | line break) field }
//! field   = name ["?"] [type] [":" description]
//! name    = word { word } | '"' text '"'
//! type    = scalar | choices | list | "{" fields "}"
//! choices = word "|" word { "|" word } | "(" words { "|" words } ")"
//! list    = "[" (type | fields) "]"
//! ```

mod name;
mod write;

use std::{collections::HashSet, fmt::Display};

use serde_json::{Map, Value, json};

pub(super) use self::write::write;
use super::{locate::TextPosition, shorten};
use crate::{
    error::{self, Error, Result},
    text,
};

const MAX_DEPTH: usize = 16;
const SCALARS: [&str; 7] = ["str", "int", "float", "bool", "date", "time", "datetime"];

/// The JSON Schema that `text` stands for.
pub(super) fn parse(text: &str) -> Result<Value> {
    let text = text.trim_end();
    if text.is_empty() {
        return Err(error::config("it is empty").with_hint("name fields, as in `vendor, total`"));
    }
    let mut parser = Parser { text, rest: text.trim_start(), depth: 0 };
    let schema = if parser.rest.starts_with('[') {
        parser.kind()?
    } else {
        parser.fields(parser.rest.contains('\n'))?
    };
    match parser.rest.trim_start() {
        "" => Ok(schema),
        extra => Err(parser.error(extra, format_args!("unexpected `{}`", shorten(extra, 12)))),
    }
}

/// Whether `text` is a type and nothing more.
pub(super) fn is_type(text: &str) -> bool {
    scalar(text).is_some() || (text.starts_with('[') && text.ends_with(']'))
}

/// Whether a schema's `pattern` is that of `datetime`.
pub(super) fn is_datetime(pattern: &Value) -> bool {
    scalar("datetime").is_some_and(|schema| schema["pattern"] == *pattern)
}

fn scalar(name: &str) -> Option<Value> {
    // The standard's `time` and `date-time` demand a time zone, which a model would have to invent.
    const TIME: &str = "([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9])?";
    const DATE: &str = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])";
    const ZONE: &str = "(Z|[+-][0-9]{2}:[0-9]{2})?";
    Some(match name {
        "str" | "string" => json!({"type": "string"}),
        "int" | "integer" => json!({"type": "integer"}),
        "float" | "number" => json!({"type": "number"}),
        "bool" | "boolean" => json!({"type": "boolean"}),
        "date" => json!({"type": "string", "format": "date"}),
        "time" => json!({"type": "string", "pattern": format!("^{TIME}$")}),
        "datetime" => json!({"type": "string", "pattern": format!("^{DATE}T{TIME}{ZONE}$")}),
        _ => return None,
    })
}

#[derive(Clone, Copy)]
struct Parser<'a> {
    text: &'a str,
    /// The end of `text` that is still unread. Earlier values of it serve as positions.
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// When fields are given `by_lines`, their descriptions may hold commas.
    fn fields(&mut self, by_lines: bool) -> Result<Value> {
        let mut properties = Map::new();
        let mut required = Vec::new();
        loop {
            self.take_while(|c| c.is_whitespace() || c == ',');
            if self.rest.is_empty() || self.rest.starts_with([']', '}']) {
                break;
            }
            let start = self.rest;
            let name = self.name()?;
            if properties.contains_key(&name) {
                return Err(self.error(start, format_args!("the field `{name}` appears twice")));
            }
            let mut is_optional = self.eat('?');
            let has_type = !self.at_field_end() && !self.rest.starts_with(':');
            let mut schema = if has_type { self.kind()? } else { json!({"type": "string"}) };
            is_optional |= self.eat('?');
            if is_optional {
                schema["type"] = json!([schema["type"], "null"]);
                if let Some(Value::Array(choices)) = schema.get_mut("enum") {
                    choices.push(Value::Null);
                }
            } else {
                required.push(name.clone());
            }
            if self.eat(':') {
                match self.description(by_lines) {
                    "" => {}
                    description => schema["description"] = description.into(),
                }
            }
            if !self.at_field_end() {
                return Err(self.error(self.rest, "expected `,` or `: description`"));
            }
            properties.insert(name, schema);
        }
        if properties.is_empty() {
            return Err(self.error(self.rest, "expected a field's name"));
        }
        Ok(json!({
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": false,
        }))
    }

    fn name(&mut self) -> Result<String> {
        let start = self.rest;
        let name = if let Some(quoted) = self.rest.strip_prefix('"') {
            let closed = quoted.split_once('"').filter(|(name, _)| !name.contains('\n'));
            let (name, rest) =
                closed.ok_or_else(|| self.error(start, "this `\"` is not closed"))?;
            self.rest = rest;
            name.into()
        } else {
            let (name, rest) = self.rest.split_at(name::length(self.rest));
            self.rest = rest;
            Vec::from_iter(name.split_whitespace()).join(" ")
        };
        if name.is_empty() { Err(self.error(start, "expected a field's name")) } else { Ok(name) }
    }

    fn kind(&mut self) -> Result<Value> {
        if self.rest.starts_with('[') {
            self.nested('[', ']', |parser, by_lines| {
                Ok(json!({"type": "array", "items": parser.item(by_lines)?}))
            })
        } else if self.rest.starts_with('{') {
            self.nested('{', '}', Self::fields)
        } else if self.rest.starts_with('(') {
            self.nested('(', ')', |parser, _| parser.choices(|c| !"|)\n".contains(c)))
        } else {
            self.scalar_or_choices()
        }
    }

    /// What a list holds: a type if that is all there is, else objects with fields.
    fn item(&mut self, by_lines: bool) -> Result<Value> {
        self.take_while(char::is_whitespace);
        if self.rest.starts_with(['[', '{', '(']) {
            return self.kind();
        }
        let mut ahead = *self;
        match ahead.scalar_or_choices() {
            Ok(schema) if ahead.rest.trim_start().starts_with(']') => {
                *self = ahead;
                Ok(schema)
            }
            _ => self.fields(by_lines),
        }
    }

    fn scalar_or_choices(&mut self) -> Result<Value> {
        let in_word = |c: char| !c.is_whitespace() && !",:?|[]{}".contains(c);
        let start = self.rest;
        let word = self.take_while(in_word);
        if self.eat('|') {
            self.rest = start;
            let choices = self.choices(in_word)?;
            let is_type = |choice: &Value| choice.as_str().and_then(scalar).is_some();
            if choices["enum"].as_array().is_some_and(|all| all.iter().any(is_type)) {
                let advice = "a type cannot be a choice: mark an optional field with `?`, \
                              or put choices that are words in parentheses";
                return Err(self.error(start, advice));
            }
            return Ok(choices);
        }
        scalar(word).ok_or_else(|| {
            let advice = match text::nearest(word, SCALARS) {
                Some(name) => format!("did you mean `{name}`? Else quote the whole name"),
                None => format!("use {}, or put `,` before another field", SCALARS.join(", ")),
            };
            self.error(start, format_args!("unknown type `{}`; {advice}", shorten(word, 40)))
        })
    }

    fn choices(&mut self, in_choice: impl Fn(char) -> bool) -> Result<Value> {
        let (mut choices, mut seen) = (Vec::new(), HashSet::new());
        while choices.is_empty() || self.eat('|') {
            self.skip_spaces();
            let start = self.rest;
            match self.take_while(&in_choice).trim().trim_matches('"') {
                "" => return Err(self.error(start, "expected a choice")),
                choice if !seen.insert(choice) => {
                    return Err(self.error(start, format_args!("`{choice}` appears twice")));
                }
                choice => choices.push(choice),
            }
        }
        Ok(json!({"type": "string", "enum": choices}))
    }

    /// Reads brackets, and has `inside` read their content, telling it if that spans lines.
    fn nested(
        &mut self,
        open: char,
        close: char,
        inside: impl FnOnce(&mut Self, bool) -> Result<Value>,
    ) -> Result<Value> {
        let start = self.rest;
        if self.depth == MAX_DEPTH {
            return Err(self.error(start, format_args!("nested more than {MAX_DEPTH} deep")));
        }
        self.eat(open);
        let by_lines = self.rest[until_unmatched(self.rest, |c| c == '\n')..].starts_with('\n');
        self.depth += 1;
        let schema = inside(self, by_lines)?;
        self.depth -= 1;
        self.take_while(char::is_whitespace);
        if self.eat(close) {
            Ok(schema)
        } else {
            Err(self.error(start, format_args!("this `{open}` is not closed by `{close}`")))
        }
    }

    fn description(&mut self, by_lines: bool) -> &'a str {
        let ends = |c| c == '\n' || (c == ',' && !by_lines);
        if self.depth == 0 {
            return self.take_while(|c| !ends(c)).trim();
        }
        let (description, rest) = self.rest.split_at(until_unmatched(self.rest, ends));
        self.rest = rest;
        description.trim()
    }

    fn at_field_end(&mut self) -> bool {
        self.skip_spaces();
        self.rest.is_empty() || self.rest.starts_with([',', '\n', ']', '}'])
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.skip_spaces();
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    fn skip_spaces(&mut self) {
        self.take_while(|c| c.is_whitespace() && c != '\n');
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    /// An error at the start of `at`, whose hint shows the text with a mark at that place.
    fn error(&self, at: &str, message: impl Display) -> Error {
        let offset = self.text.len() - at.len();
        let line_so_far = self.text[..offset].rsplit('\n').next().unwrap_or_default();
        let before = match line_so_far.char_indices().nth_back(30) {
            Some((cut, _)) if cut > 0 => format!("…{}", &line_so_far[cut..]),
            _ => line_so_far.into(),
        };
        let after = shorten(at.lines().next().unwrap_or_default(), 30);
        error::config(format_args!("{}: {message}", TextPosition::of_offset(self.text, offset)))
            .with_hint(format_args!("here: {before}▶{after}"))
    }
}

/// The length of `text` before a character that `ends` it or a bracket that it did not open.
fn until_unmatched(text: &str, ends: impl Fn(char) -> bool) -> usize {
    let mut depth = 0;
    let end = text.find(|c| {
        match c {
            '[' | '{' => depth += 1,
            ']' | '}' => depth -= 1,
            _ => {}
        }
        depth < 0 || ends(c)
    });
    end.unwrap_or(text.len())
}
