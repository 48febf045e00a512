//! Cutting any text into chunks: they cover it once, and keep their size.
#![no_main]

use std::num::NonZeroU8;

use medialens_document::Marked;
use medialens_retrieval::Chunking;

libfuzzer_sys::fuzz_target!(|input: (NonZeroU8, &str)| {
    let (chunking, text) = (Chunking { max_chars: input.0.into(), per_page: false }, input.1);
    let mut end = 0;
    for chunk in chunking.cut(&Marked::new(text.into(), 1, None)).expect("a small text has room") {
        assert!(text[end..chunk.range.start].trim().is_empty());
        assert!(chunk.text.chars().count() <= chunking.max_chars.get());
        end = chunk.range.end;
    }
    assert!(text[end..].trim().is_empty());
});
