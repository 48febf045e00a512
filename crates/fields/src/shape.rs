//! A schema's constraints on a value, and converting printed text to such a value.

use jiff::{civil, tz::Offset};
use medialens_document::printed::{self, Decimal, Tense};
use regex::Regex;
use serde_json::{Number, Value};

use crate::{
    kinds::Kind,
    view::Conventions,
    vocabulary::{Meaning, Vocabulary, bare, group},
};

// The formats of a pattern that takes a time, with or without a zone.
pub(crate) const LOCAL_DATE_TIME: &str = "local-date-time";
pub(crate) const LOCAL_TIME: &str = "local-time";

pub(crate) struct Shape {
    pub of: Type,
    /// As `format` has it. A pattern or a description that asks for ISO dates counts too.
    pub format: Option<String>,
    pub choices: Option<Vec<Value>>,
    pub pattern: Option<Regex>,
    /// Whether a currency is wanted as it is printed, and not as its code.
    pub wants_sign: bool,
    tense: Tense,
    /// What its number counts: a million for `revenue_in_millions`.
    unit: Decimal,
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
    pub fn new(schema: &Value, name: &str, description: &str, vocabulary: &Vocabulary) -> Self {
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
        let takes = |right: &str| {
            pattern.as_ref().is_some_and(|it| it.is_match(right) && !it.is_match("1234-567"))
        };
        let is_iso = ["yyyy-mm-dd", "8601", "iso date", "iso format"];
        let implied = [
            (is_iso.iter().any(|it| description.contains(it)) && pattern.is_none(), "date"),
            (takes("2018-06-23"), "date"),
            (takes("2018-06-23T14:30"), LOCAL_DATE_TIME),
            (takes("14:30"), LOCAL_TIME),
        ];
        let implied = implied.into_iter().find(|(holds, _)| *holds).map(|(_, format)| format);
        let format = schema["format"].as_str().or(implied).map(String::from);
        let said = Meaning::of(name, vocabulary);
        let tense = match () {
            _ if said.has_any(group("past dates")) => Tense::Past,
            _ if said.has_any(group("future dates")) => Tense::Future,
            _ if Meaning::of(&description, vocabulary).has("birth") => Tense::Past,
            _ => Tense::Any,
        };
        let unit = vocabulary.unit_of(name).or_else(|| vocabulary.unit_of(&description));
        let unit = unit.map_or(Decimal::ONE, Decimal::from);
        let only = schema.get("const").map(|only| vec![only.clone()]);
        let wants_sign = description.contains("symbol") && !description.contains("code");
        let choices = schema["enum"].as_array().cloned().or(only);
        Self { of, format, choices, pattern, wants_sign, tense, unit, schema: schema.clone() }
    }

    /// The value that some text spells, if the schema allows it.
    pub fn read(&self, text: &str, kind: Kind, conventions: &Conventions) -> Option<Value> {
        let value = match self.of {
            _ if self.choices.is_some() && kind != Kind::Currency => {
                return self.choice(text, conventions.vocabulary());
            }
            Type::Text => self.text(text, kind, conventions)?.into(),
            Type::Integer if kind == Kind::Identifier => text.parse::<u64>().ok()?.into(),
            Type::Number | Type::Integer => return self.number(conventions.numbers(text).first()?),
            Type::Boolean => answer(text, conventions.vocabulary())?.into(),
            Type::Other => return None,
        };
        self.allows(&value).then_some(value)
    }

    /// The same for a text whose number has been read where it stands, if it has one.
    pub fn read_with(
        &self,
        text: &str,
        number: Option<&printed::Number>,
        kind: Kind,
        conventions: &Conventions,
    ) -> Option<Value> {
        match number.filter(|_| self.is_numeric() && self.choices.is_none()) {
            Some(number) => self.number(number),
            None => self.read(text, kind, conventions),
        }
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.of, Type::Number | Type::Integer)
    }

    pub fn number(&self, number: &printed::Number) -> Option<Value> {
        // A bare number is in the field's unit already, as under `in millions`.
        let unit = if number.scale > Decimal::ONE { self.unit } else { Decimal::ONE };
        self.decimal(number.value().checked_div(unit)?)
    }

    pub fn decimal(&self, value: Decimal) -> Option<Value> {
        let number: Number = value.normalize().to_string().parse().ok()?;
        let is_typed = self.of == Type::Number || (self.of == Type::Integer && !number.is_f64());
        Some(number.into()).filter(|value| is_typed && self.allows(value))
    }

    fn text(&self, text: &str, kind: Kind, conventions: &Conventions) -> Option<String> {
        let date = || conventions.dates(text).first().map(|date| date.value(self.tense));
        let time = || conventions.times(text).into_iter().next();
        // These formats need a zone. Evidence doubts one that is not printed.
        let zoned = |time: Option<printed::Time>| {
            let (time, offset) =
                time.map_or((civil::Time::midnight(), None), |it| (it.time, it.offset));
            format!("{time}{}", zone(offset.unwrap_or(Offset::UTC)))
        };
        let clock = |time: &printed::Time| {
            time.time.strftime(if time.has_seconds { "%H:%M:%S" } else { "%H:%M" }).to_string()
        };
        Some(match (self.format.as_deref(), kind) {
            (Some("date"), _) => date()?.to_string(),
            (Some("date-time"), _) => format!("{}T{}", date()?, zoned(time())),
            (Some("time"), _) => zoned(Some(time()?)),
            (Some(LOCAL_TIME), _) => clock(&time()?),
            (Some(LOCAL_DATE_TIME), _) => {
                let time = time()?;
                format!("{}T{}{}", date()?, clock(&time), time.offset.map(zone).unwrap_or_default())
            }
            (Some("uri"), _) if !text.contains("://") => format!("https://{text}"),
            (Some("email"), _) if !text.contains('@') => return None,
            (Some("duration" | "uuid" | "ipv4" | "ipv6"), _) => return None,
            (_, Kind::Currency) if !self.wants_sign => conventions
                .currencies(text)
                .first()
                .map_or(text, |it| it.readings.best().code())
                .into(),
            _ => match &self.pattern {
                Some(pattern) if !pattern.is_match(text) => text.replace(' ', ""),
                _ => text.into(),
            },
        })
    }

    /// The one choice that the text spells, in any language.
    fn choice(&self, text: &str, vocabulary: &Vocabulary) -> Option<Value> {
        let (letters, meaning) = (bare(text), Meaning::of(text, vocabulary));
        let is_spelled = |choice: &&Value| {
            let choice = choice.as_str().map_or_else(|| choice.to_string(), String::from);
            bare(&choice) == letters
                || (meaning.is_known()
                    && Meaning::of(&choice, &vocabulary.after(&choice)) == meaning)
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

/// Yes or no.
pub(crate) fn answer(text: &str, vocabulary: &Vocabulary) -> Option<bool> {
    match &Meaning::of(text, vocabulary) {
        said if said.0.len() == 1 && said.has_any(&["yes", "no"]) => Some(said.has("yes")),
        // As a label, `no` is a number's.
        _ => (bare(text) == "no").then_some(false),
    }
}

/// As RFC 3339 writes it.
fn zone(offset: Offset) -> String {
    let minutes = offset.seconds().abs() / 60;
    match offset.signum() {
        0 => "Z".into(),
        sign => {
            format!("{}{:02}:{:02}", if sign < 0 { '-' } else { '+' }, minutes / 60, minutes % 60)
        }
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
