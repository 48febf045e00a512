//! Containers and metadata: every header reader gets every input.
#![no_main]

const TYPES: &[&str] = &[
    "image/jpeg",
    "image/png",
    "image/tiff",
    "image/gif",
    "image/webp",
    "image/bmp",
    "image/x-icon",
    "image/heic",
    "image/jp2",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for mime in TYPES {
        let _ = medialens_imaging::probe(bytes, mime);
    }
});
