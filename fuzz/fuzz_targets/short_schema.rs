//! The short syntax and JSON: whatever is accepted as a schema can be put into every dialect.
#![no_main]

use medialens::{ErrorKind, Schema, fuzzing};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match text.parse::<Schema>() {
        Ok(schema) => {
            for sent in fuzzing::request_schemas(&schema) {
                assert!(sent.is_object(), "{sent}");
            }
        }
        Err(error) => assert_eq!(error.kind, ErrorKind::Config, "{error}"),
    }
});
