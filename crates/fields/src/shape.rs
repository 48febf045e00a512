//! A schema's constraints on a value, and converting printed text to such a value.

use medialens_document::printed;
use regex::Regex;
use serde_json::{Number, Value};

use crate::{
    kinds::Kind,
    view::Conventions,
    vocabulary::{Meaning, bare},
};

/// The ways to say no. The vocabulary cannot hold them, since `no` is also a number's label.
const NO: [&str; 6] = ["no", "false", "nein", "non", "nee", "nao"];

pub(crate) struct Shape {
    pub of: Type,
    /// As `format` has it. A description that asks for ISO dates counts too.
    pub format: Option<String>,
    pub choices: Option<Vec<Value>>,
    pub pattern: Option<Regex>,
    /// Whether a currency is wanted as it is printed, and not as its code.
    wants_sign: bool,
    schema: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Type {
    Text,
    Number,
    Integer,
    Boolean,
    /// A list, an object or a union.
    Other,
}

impl Shape {
    pub fn new(schema: &Value, description: &str) -> Self {
        let types =
            schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), |it| it);
        let types: Vec<&str> =
            types.iter().filter_map(Value::as_str).filter(|it| *it != "null").collect();
        let is_union = ["anyOf", "oneOf", "allOf"].iter().any(|it| schema.get(it).is_some());
        let of = match types[..] {
            ["number"] | ["number", "string"] | ["string", "number"] => Type::Number,
            ["integer"] => Type::Integer,
            ["boolean"] => Type::Boolean,
            ["string"] => Type::Text,
            [] if !is_union => Type::Text,
            _ => Type::Other,
        };
        let description = description.to_lowercase();
        let pattern = schema["pattern"].as_str().and_then(|pattern| Regex::new(pattern).ok());
        let wants_iso = ["yyyy-mm-dd", "8601", "iso date", "iso format"]
            .iter()
            .any(|it| description.contains(it))
            || pattern
                .as_ref()
                .is_some_and(|it| it.is_match("2018-06-23") && !it.is_match("1234-567"));
        let format = schema["format"].as_str().or(wants_iso.then_some("date")).map(String::from);
        let only = schema.get("const").map(|only| vec![only.clone()]);
        let wants_sign = description.contains("symbol") && !description.contains("code");
        let choices = schema["enum"].as_array().cloned().or(only);
        Self { of, format, choices, pattern, wants_sign, schema: schema.clone() }
    }

    /// The value that some text spells, if the schema allows it.
    pub fn read(&self, text: &str, kind: Kind, conventions: Conventions) -> Option<Value> {
        let value = match self.of {
            _ if self.choices.is_some() && kind != Kind::Currency => return self.choice(text),
            Type::Text => self.text(text, kind, conventions)?.into(),
            Type::Integer if kind == Kind::Identifier => text.parse::<u64>().ok()?.into(),
            Type::Number | Type::Integer => {
                let number = conventions.number(printed::numbers(text).first()?);
                number
                    .parse::<Number>()
                    .ok()
                    .filter(|it| self.of == Type::Number || !it.is_f64())?
                    .into()
            }
            Type::Boolean if NO.contains(&bare(text).as_str()) => false.into(),
            Type::Boolean if text.len() < 6 && Meaning::of(text).has("yes") => true.into(),
            Type::Boolean | Type::Other => return None,
        };
        self.allows(&value).then_some(value)
    }

    fn text(&self, text: &str, kind: Kind, conventions: Conventions) -> Option<String> {
        let date = || printed::dates(text).first().map(|date| conventions.date(date));
        let time = || printed::times(text).first().map(|time| time.time);
        // A page gives no zone, and these formats need one.
        Some(match (self.format.as_deref(), kind) {
            (Some("date"), _) => date()?.to_string(),
            (Some("date-time"), _) => format!("{}T{}Z", date()?, time().unwrap_or_default()),
            (Some("time"), _) => format!("{}Z", time()?),
            (Some("uri"), _) if !text.contains("://") => format!("https://{text}"),
            (Some("email"), _) if !text.contains('@') => return None,
            (Some("duration" | "uuid" | "ipv4" | "ipv6"), _) => return None,
            (_, Kind::Currency) if !self.wants_sign => {
                printed::currencies(text).first().map_or(text, |it| it.codes[0]).into()
            }
            _ => match &self.pattern {
                Some(pattern) if !pattern.is_match(text) => text.replace(' ', ""),
                _ => text.into(),
            },
        })
    }

    /// The one choice that the text spells, in any language.
    fn choice(&self, text: &str) -> Option<Value> {
        let (letters, meaning) = (bare(text), Meaning::of(text));
        let is_spelled = |choice: &&Value| {
            let choice = choice.as_str().map_or_else(|| choice.to_string(), String::from);
            bare(&choice) == letters || (meaning.is_known() && Meaning::of(&choice) == meaning)
        };
        let mut spelled = self.choices.iter().flatten().filter(is_spelled);
        spelled.next().filter(|_| spelled.next().is_none()).cloned()
    }

    pub fn allows(&self, value: &Value) -> bool {
        let keeps = |keyword: &str, own: f64, holds: fn(&f64, &f64) -> bool| {
            self.schema[keyword].as_f64().is_none_or(|limit| holds(&own, &limit))
        };
        let is_within = match (value.as_str(), value.as_f64()) {
            (Some(text), _) => {
                let length = text.chars().count() as f64;
                keeps("minLength", length, f64::ge)
                    && keeps("maxLength", length, f64::le)
                    && self.pattern.as_ref().is_none_or(|pattern| pattern.is_match(text))
            }
            (_, Some(number)) => {
                keeps("minimum", number, f64::ge)
                    && keeps("maximum", number, f64::le)
                    && keeps("exclusiveMinimum", number, f64::gt)
                    && keeps("exclusiveMaximum", number, f64::lt)
            }
            _ => true,
        };
        is_within && self.choices.as_ref().is_none_or(|choices| choices.contains(value))
    }
}

/// Looks through local references and unions with null, and says whether null is allowed.
pub(crate) fn resolve<'a>(mut schema: &'a Value, root: &'a Value) -> (&'a Value, bool) {
    let mut is_nullable = false;
    // Bounded, since references may form a circle.
    for _ in 0..16 {
        let referred = schema["$ref"].as_str().and_then(|it| root.pointer(it.strip_prefix('#')?));
        let union = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
        let is_null = |branch: &Value| branch["type"] == "null";
        is_nullable |= union.is_some_and(|branches| branches.iter().any(is_null));
        let others: Vec<_> = union.into_iter().flatten().filter(|it| !is_null(it)).collect();
        match (referred, &others[..]) {
            (Some(referred), _) => schema = referred,
            (_, [only]) => schema = only,
            // A decimal is often declared as a number or its text.
            (_, [number, text]) if number["type"] == "number" && text["type"] == "string" => {
                schema = number;
            }
            _ => break,
        }
    }
    let lists =
        |keyword: &str, wanted: Value| schema[keyword].as_array().map(|it| it.contains(&wanted));
    let is_listed = lists("type", "null".into()).or(lists("enum", Value::Null)) == Some(true);
    (schema, is_nullable || (is_listed && lists("enum", Value::Null) != Some(false)))
}
