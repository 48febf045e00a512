//! Constraints in words, for the dialects that have no keyword for them.

use serde_json::Value;

use crate::schema::shorten;

/// A sentence that tells a model of a constraint, unless it constrains nothing.
pub(super) fn constraint(keyword: &str, value: &Value) -> Option<String> {
    let text = value.as_str().unwrap_or_default();
    let json = || shorten(&value.to_string(), 2_000);
    Some(match keyword {
        "minimum" => format!("At least {value}."),
        "maximum" => format!("At most {value}."),
        "exclusiveMinimum" if value.is_number() => format!("Greater than {value}."),
        "exclusiveMaximum" if value.is_number() => format!("Less than {value}."),
        "multipleOf" => format!("A multiple of {value}."),
        "minLength" => format!("At least {value} characters."),
        "maxLength" => format!("At most {value} characters."),
        "pattern" => format!("Matches the regular expression {text}"),
        "format" => format!("In the format {text}."),
        "minItems" => format!("At least {value} items."),
        "maxItems" => format!("At most {value} items."),
        "uniqueItems" if value == true => "No two items are equal.".into(),
        "uniqueItems" => return None,
        "minProperties" => format!("At least {value} properties have a value."),
        "maxProperties" => format!("At most {value} properties have a value."),
        "enum" => format!("One of {}.", json()),
        "examples" => format!("Examples: {}.", json()),
        "contains" => format!("Has an item that matches {}.", json()),
        "not" => format!("Does not match {}.", json()),
        "if" => format!("Condition: it matches {}.", json()),
        "then" => format!("If the condition holds, it matches {}.", json()),
        "else" => format!("If the condition does not hold, it matches {}.", json()),
        _ => format!("Obeys the JSON Schema rule \"{keyword}\": {}.", json()),
    })
}
