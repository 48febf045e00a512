//! What each provider's subset of JSON Schema allows, by its maker's guide of 2026.

use medialens_plugin_api::SchemaDialect;
use serde_json::Value;

pub(super) const ANTHROPIC_MAX_OPTIONAL: usize = 24;

/// A dialect that schemas are rewritten into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Strict,
    Anthropic,
    Gemini,
}

/// What a dialect has no way to say, as a noun phrase.
pub(super) type Inexpressible = String;

/// The counts that dialects put caps on.
#[derive(Default)]
pub(super) struct Tally {
    pub properties: usize,
    pub optional: usize,
    pub unions: usize,
    pub depth: usize,
    pub choices: usize,
    /// In property names, definition names and choices.
    pub characters: usize,
    /// The most in one list of over 250 choices.
    pub characters_in_long_choice: usize,
}

impl Dialect {
    pub const COUNT: usize = 3;

    pub fn of(dialect: SchemaDialect) -> Option<Self> {
        match dialect {
            SchemaDialect::OpenaiStrict => Some(Self::Strict),
            SchemaDialect::Anthropic => Some(Self::Anthropic),
            SchemaDialect::Gemini => Some(Self::Gemini),
            _ => None,
        }
    }

    /// Whether a constraint can be sent as it is.
    pub fn takes(self, keyword: &str, value: &Value) -> bool {
        const FORMATS: [&str; 9] =
            ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];
        match (self, keyword) {
            (Self::Gemini, "format") => FORMATS[..3].iter().any(|format| value == format),
            (Self::Anthropic, "format") if value == "uri" => true,
            (_, "format") => FORMATS.iter().any(|format| value == format),
            (Self::Strict | Self::Anthropic, "pattern") => value.as_str().is_some_and(is_simple),
            (Self::Anthropic, "minItems") => value == 0 || value == 1,
            (Self::Strict | Self::Gemini, "minimum" | "maximum" | "minItems" | "maxItems")
            | (Self::Strict, "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf") => {
                value.is_number()
            }
            _ => false,
        }
    }

    /// Whether a property's name or a choice can be sent as it is.
    pub fn takes_literal(self, text: &str) -> bool {
        self != Self::Strict || !text.contains(|c: char| c == '"' || c.is_ascii_control())
    }

    pub fn check(self, tally: &Tally) -> Result<(), Inexpressible> {
        let caps: &[(usize, usize, &str)] = match self {
            Self::Strict => &[
                (tally.properties, 5_000, "properties"),
                (tally.depth, 10, "levels of nesting"),
                (tally.choices, 1_000, "choices"),
                (tally.characters, 120_000, "characters of names and choices"),
                (tally.characters_in_long_choice, 15_000, "characters in one list of choices"),
            ],
            Self::Anthropic => &[
                (tally.optional, ANTHROPIC_MAX_OPTIONAL, "optional properties"),
                (tally.unions, 16, "nullable or union properties"),
            ],
            Self::Gemini => &[],
        };
        match caps.iter().find(|(count, cap, _)| count > cap) {
            Some((count, cap, what)) => Err(format!("{count} {what} (its limit is {cap})")),
            None => Ok(()),
        }
    }
}

/// Whether a pattern does without lookaround, backreferences, word boundaries, Unicode classes and
/// long counted repeats, which providers cannot turn into a grammar.
fn is_simple(pattern: &str) -> bool {
    let mut characters = pattern.char_indices();
    while let Some((at, character)) = characters.next() {
        let rest = &pattern[at + character.len_utf8()..];
        let is_complex = match character {
            '\\' => characters.next().is_some_and(|(_, c)| "123456789bBkpP".contains(c)),
            '(' => rest.starts_with('?') && !rest.starts_with("?:"),
            '{' => rest.split(['}', ',']).take(2).any(|n| n.parse().is_ok_and(|n: u64| n > 99)),
            _ => false,
        };
        if is_complex {
            return false;
        }
    }
    true
}
