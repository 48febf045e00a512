//! Where schemas come from: a file, JSON text or the short syntax, and which of them was meant.

use std::{ffi::OsStr, path::Path, str::FromStr};

use serde_json::Value;

use super::{Schema, disk::FileLoader, keywords::members, limits, locate::parse_json, short};
use crate::{
    error::{self, Error, Result},
    text,
};

/// The file that JSON in an argument is taken to be in.
const IN_WORKING_FOLDER: &str = "(argument)";

impl Schema {
    /// Reads a JSON Schema, or a schema in the short syntax, from a file. A `$ref` may name another
    /// file by a relative path.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let is_named_json = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
        let parse = |text: String| {
            // Almost any one word is a short schema, which a damaged JSON file must not pass for.
            let has_several_fields = || {
                short::parse(&text).is_ok_and(|schema| members(&schema["properties"]).count() > 1)
            };
            if is_named_json && !text.trim().is_empty() && !has_several_fields() {
                Self::from_json(&text, Some(path))
            } else {
                Self::from_text(&text, Some(path))
            }
        };
        let schema = FileLoader::default().read(path).and_then(parse);
        schema.map_err(|error| error.context(format_args!("schema {}", path.display())))
    }

    /// Reads a command line's argument: a file, JSON or the short syntax. It may name any file, so
    /// a stranger's text belongs in [`parse`](str::parse) instead.
    pub fn from_argument(argument: &OsStr) -> Result<Self> {
        let path = Path::new(argument);
        match argument.to_str() {
            Some(url) if url.starts_with("http://") || url.starts_with("https://") => {
                let error = error::config("schema: a schema is never fetched from the network");
                Err(error.with_hint("download it and give the file's path"))
            }
            // A folder named like a field is a coincidence; a pipe, as from `<(…)`, is a file.
            Some(text) if (!path.exists() || path.is_dir()) && !looks_like_a_path(text) => {
                if Path::new(&format!("{text}.json")).is_file() {
                    tracing::warn!(
                        "schema: `{text}` is one field; for the file, write {text}.json"
                    );
                }
                Self::from_text(text, Some(Path::new(IN_WORKING_FOLDER)))
                    .map_err(|error| error.context("schema"))
            }
            _ => Self::from_file(path),
        }
    }

    /// Reads a stranger's text, in which the name of a file must not pass for one field.
    pub(crate) fn from_request(text: &str) -> Result<Self> {
        if looks_like_a_path(text) || text.starts_with("http://") || text.starts_with("https://") {
            return Err(error::config("schema: a file or a URL cannot be named here")
                .with_hint("give the schema itself, as JSON or in the short syntax"));
        }
        text.parse()
    }

    fn from_text(text: &str, file: Option<&Path>) -> Result<Self> {
        if text.len() as u64 > limits::MAX_BYTES {
            return Err(limits::too_many_bytes());
        }
        let text = text.trim_start_matches('\u{feff}');
        if looks_like_json(text) {
            return Self::from_json(text, file);
        }
        let text = &text::with_line_feeds(text);
        // YAML would parse as fields named `type` and `properties`.
        if text.lines().any(|line| matches!(line.trim_end(), "type: object" | "type: array")) {
            let error = error::config("this looks like YAML, which is not supported");
            return Err(error.with_hint("convert it to JSON"));
        }
        Self::compile(short::parse(text)?, None).map_err(|mistake| mistake.into_error(None))
    }

    fn from_json(json: &str, file: Option<&Path>) -> Result<Self> {
        Self::compile(parse_json(json)?, file).map_err(|mistake| mistake.into_error(Some(json)))
    }
}

/// Reads JSON or the short syntax. No file is opened.
impl FromStr for Schema {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_text(text, None).map_err(|error| error.context("schema"))
    }
}

fn looks_like_json(text: &str) -> bool {
    let text = text.trim();
    let is_list_of_objects =
        text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'));
    text.starts_with('{')
        || ["//", "/*", "'{", "```"].iter().any(|start| text.starts_with(start))
        || (is_list_of_objects && text.contains("\":"))
        || serde_json::from_str::<Value>(text).is_ok()
}

fn looks_like_a_path(text: &str) -> bool {
    if looks_like_json(text) || text.contains('\n') {
        return false;
    }
    let text = text.trim().to_lowercase();
    let starts_like_one = ["/", "./", "../", "~/"].iter().any(|start| text.starts_with(start));
    let ends_like_one =
        [".json", ".schema", ".txt", ".yaml", ".yml"].iter().any(|end| text.ends_with(end));
    let is_one_word = !text.contains([' ', ',', ':', '[']);
    starts_like_one
        || (ends_like_one && !text.contains(": "))
        || (is_one_word && text.contains(['/', '\\', '.']))
}

/// What to do instead, if `value` is plainly something else. Unknown keywords are ignored by the
/// standard, so a sample answer would pass as a schema that allows everything.
pub(super) fn not_a_schema(value: &Value) -> Option<&'static str> {
    const SAMPLE: &str = "it looks like a sample of the answer: describe that with `type` and \
                          `properties`, or in the short syntax, such as `vendor, total float`";
    let Value::Object(keywords) = value else {
        return (!value.is_boolean()).then_some(SAMPLE);
    };
    if has_structure(value) || keywords.keys().all(|key| is_keyword(key)) {
        None
    } else if ["schema", "json_schema", "input_schema", "parameters"]
        .iter()
        .any(|key| has_structure(&value[key]) || has_structure(&value[key]["schema"]))
    {
        Some("it looks like part of an API request: give only the schema inside it")
    } else if keywords.values().all(has_structure) {
        Some(r#"put the fields inside {"type": "object", "properties": {…}}"#)
    } else {
        Some(SAMPLE)
    }
}

fn has_structure(value: &Value) -> bool {
    const TYPES: [&str; 7] = ["object", "array", "string", "number", "integer", "boolean", "null"];
    let has = |keyword| value.get(keyword).is_some();
    ["$schema", "$ref", "properties", "allOf", "anyOf", "oneOf", "enum"].into_iter().any(has)
        || value["type"].as_str().is_some_and(|name| TYPES.contains(&name))
        || value["type"].is_array()
}

pub(super) const KEYWORDS: &str = "type properties enum allOf anyOf oneOf \
    title description default examples deprecated readOnly writeOnly \
    const format pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum \
    multipleOf items prefixItems additionalItems unevaluatedItems contains minContains \
    maxContains minItems maxItems uniqueItems required additionalProperties patternProperties \
    unevaluatedProperties propertyNames minProperties maxProperties dependencies \
    dependentRequired dependentSchemas definitions not if then else contentEncoding \
    contentMediaType contentSchema";

pub(super) fn is_keyword(key: &str) -> bool {
    key.starts_with('$') || key.starts_with("x-") || KEYWORDS.split(' ').any(|known| known == key)
}
