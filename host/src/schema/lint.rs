//! Warns of valid but unlikely schemas. The standard ignores whatever it does
//! not know, so a typo silently turns a check off.

use serde_json::{Map, Value};

use super::{Schema, checks, keywords::inner_schemas, short, shorten, source};
use crate::text;

const FORMATS: &str = "date date-time time duration email idn-email hostname idn-hostname ipv4 ipv6 \
    uri uri-reference uri-template iri iri-reference uuid json-pointer relative-json-pointer regex";

/// What people call `… number`, which the short syntax reads as a name and a type.
const NUMBERED: &str = "account booking case claim contract customer id invoice member order \
    passport patient phone policy receipt reference serial telephone ticket tracking";

const MAX_LISTED: usize = 5;

impl Schema {
    /// What is allowed but was probably not meant, such as a misspelt keyword, each with its place.
    pub fn warnings(&self) -> Vec<String> {
        self.compiled.warnings.get_or_init(|| self.lint()).clone()
    }

    fn lint(&self) -> Vec<String> {
        let (mut found, mut pending) =
            (Vec::from_iter(self.meant_as_preset()), vec![String::new()]);
        while let Some(pointer) = pending.pop().filter(|_| found.len() < MAX_LISTED) {
            let Some(Value::Object(keywords)) = self.value().pointer(&pointer) else { continue };
            let place = shorten(if pointer.is_empty() { "(root)" } else { &pointer }, 120);
            found.extend(likely_mistakes(keywords).map(|mistake| format!("{place}: {mistake}")));
            pending.extend(inner_schemas(&pointer, keywords).into_iter().rev());
        }
        found
    }
}

fn likely_mistakes(keywords: &Map<String, Value>) -> impl Iterator<Item = String> {
    keywords.iter().filter_map(|(keyword, value)| match (keyword.as_str(), value) {
        ("nullable", Value::Bool(true)) => Some(
            r#"`nullable` is OpenAPI's and has no effect; write "type": ["string", "null"]"#.into(),
        ),
        ("format", Value::String(name)) if matches!(&**name, "date-time" | "time") => {
            let short = name.replace('-', "");
            Some(format!(
                "`{name}` demands a time zone, which few documents print, though pydantic takes \
                 times without one; to allow those, drop the `format` (in pydantic, annotate the \
                 field with `WithJsonSchema({{\"type\": \"string\"}})`), or use the short syntax's `{short}`"
            ))
        }
        (checks::KEYWORD, _) => {
            Some(format!("`{keyword}` has no effect here; put it at the top of the main schema"))
        }
        ("format", Value::String(name)) if FORMATS.split(' ').all(|known| known != name) => {
            let meant = text::nearest(name, FORMATS.split(' '))?;
            Some(format!("the format `{name}` is unknown and not checked; did you mean `{meant}`?"))
        }
        ("description", Value::String(words))
            if short::is_type(words) && keywords.get("type").is_some_and(|it| it == "string") =>
        {
            Some(format!("this is text, described as `{words}`; a type comes before any colon"))
        }
        ("properties", Value::Object(properties)) => {
            let is_numbered = |name: &str| NUMBERED.split(' ').any(|it| it.eq_ignore_ascii_case(name));
            let is_numeric = |it: &Value| it["type"] == "number" || it["type"][0] == "number";
            let (name, _) = properties.iter().find(|(name, it)| is_numbered(name) && is_numeric(it))?;
            Some(format!(
                "`{name}` has the type `number`, which loses letters and leading zeros; \
                 for text, write `{name} number str`"
            ))
        }
        ("required", Value::Array(names)) => {
            let properties = keywords.get("properties")?.as_object()?;
            let name =
                names.iter().filter_map(Value::as_str).find(|it| !properties.contains_key(*it))?;
            let advice = text::suggest(name, properties.keys().map(String::as_str));
            Some(format!("`{name}` is required, but is no property; {advice}"))
        }
        _ if source::is_keyword(keyword) || matches!(&**keyword, "nullable" | "discriminator") => {
            None
        }
        _ => {
            let meant = text::nearest(keyword, source::KEYWORDS.split(' '));
            let advice =
                meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
            Some(format!("`{}` is no keyword and has no effect{advice}", shorten(keyword, 40)))
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mistakes(text: &str) -> String {
        text.parse::<Schema>().unwrap().warnings().join("\n")
    }

    #[test]
    fn names_what_would_silently_have_no_effect() {
        for (schema, expected) in [
            (r#"{"type": "object", "propertes": {}}"#, "did you mean `properties`?"),
            (r#"{"properties": {"a": {"format": "datetime"}}}"#, "/properties/a: the format"),
            (r#"{"properties": {"a": {"nullable": true}}}"#, "OpenAPI"),
            (r#"{"properties": {"total": {}}, "required": ["Total"]}"#, "did you mean `total`?"),
            (r#"{"properties": {"a": {"format": "date-time"}}}"#, "WithJsonSchema"),
            (r#"{"properties": {"a": {"x-checks": ["b > 0"]}}}"#, "at the top"),
            ("invoice", "preset"),
            ("vendor, total: float", "/properties/total: this is text"),
            ("items: [name]", "described as `[name]`"),
        ] {
            assert!(mistakes(schema).contains(expected), "{schema}: {}", mistakes(schema));
        }
    }

    #[test]
    fn leaves_a_sound_schema_alone() {
        assert_eq!(
            mistakes("type, format: date of issue, tip? float, items [name, at datetime]"),
            ""
        );
        assert_eq!(mistakes(include_str!("../../../examples/receipt.schema.json")), "");
    }
}
