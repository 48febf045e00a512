//! Reading a model's reply: whatever comes out is valid under the user's own schema.
#![no_main]

use std::sync::LazyLock;

use medialens::{Schema, fuzzing};

static SCHEMAS: LazyLock<[Schema; 3]> = LazyLock::new(|| {
    [
        "vendor, date date, total float",
        r#"{"type": "array", "items": {"enum": ["red", "Green", 1, null]}}"#,
        r##"{"type": "object", "properties": {
            "a": {"anyOf": [{"type": "integer"}, {"$ref": "#"}]},
            "b": {"type": "array", "items": {"$ref": "#"}},
            "c": {"type": ["string", "null"], "maxLength": 3}
        }}"##,
    ]
    .map(|text| text.parse().unwrap())
});

libfuzzer_sys::fuzz_target!(|reply: &str| {
    if let Ok(value) = serde_json::from_str::<serde_json::Value>(reply) {
        assert_eq!(fuzzing::read_json(reply), Ok(value));
    }
    for schema in SCHEMAS.iter() {
        for value in fuzzing::readings(schema, reply) {
            assert_eq!(fuzzing::validate(schema, &value), Ok(()), "{value}");
        }
    }
});
