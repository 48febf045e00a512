//! Telling a file's type: a name never changes the type of a picture, a PDF or a recording.
#![no_main]

use medialens::{MediaKind, fuzzing::sniff};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let unnamed = sniff(bytes, None);
    for name in ["a.jpg", "a.csv", "a.svg"] {
        let named = sniff(bytes, Some(name));
        if unnamed.as_ref().is_ok_and(|(kind, _)| *kind != MediaKind::Text) {
            assert_eq!(named, unnamed, "as {name}");
        }
    }
});
