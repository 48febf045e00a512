//! The private parsers, as the targets in `fuzz/` call them. Only `cargo fuzz` compiles this.

use bytes::Bytes;
use medialens_plugin_api::SchemaDialect::{self, Anthropic, Full, Gemini, OpenaiStrict};
use serde_json::Value;

use crate::{MediaKind, Result, Schema, fetch, normalize, schema};

const DIALECTS: [SchemaDialect; 4] = [Full, OpenaiStrict, Anthropic, Gemini];

/// The kind and type of a file.
pub fn sniff(bytes: &[u8], name: Option<&str>) -> Result<(MediaKind, &'static str)> {
    fetch::sniff(&fetch::Content::Memory(Bytes::copy_from_slice(bytes)), name, None)
}

/// Refuses a recording or a video that is shorter than it says it is.
pub fn check_whole(bytes: &[u8]) -> Result<()> {
    let content = fetch::Content::Memory(Bytes::copy_from_slice(bytes));
    fetch::check_not_truncated(&content, fetch::sniff(&content, None, None)?.1)
}

/// A recording or a video of this type without its tags, if they can be taken out.
pub fn without_tags(file: &[u8], mime: &str) -> Option<Vec<u8>> {
    normalize::tags::remove(file.to_vec(), mime).map(|(bare, _)| bare)
}

/// The schema in each dialect that can express it.
pub fn request_schemas(schema: &Schema) -> impl Iterator<Item = Value> {
    DIALECTS.into_iter().filter_map(|dialect| Some(schema.wire(dialect).request_schema()?.value))
}

/// The value that each dialect finds in a reply, if it finds one.
pub fn readings(schema: &Schema, reply: &str) -> impl Iterator<Item = Value> {
    DIALECTS.into_iter().filter_map(|dialect| schema.wire(dialect).read(reply).ok())
}

/// The one JSON value in a reply that has no schema.
pub fn read_json(reply: &str) -> Result<Value> {
    schema::read_json(reply)
}

/// Text in pieces of at most this many characters, where its rows allow.
pub fn pieces(text: &str, max_chars: u64) -> Vec<String> {
    crate::pipeline::cut_text(text, max_chars)
}

/// Holds a value to the user's own schema.
pub fn validate(schema: &Schema, value: &Value) -> Result<()> {
    schema.validate(value)
}
