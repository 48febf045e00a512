//! The containers of recordings and videos: taking the tags out adds no more than a chunk's padding.
#![no_main]

use medialens::fuzzing::{check_whole, sniff, without_tags};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = check_whole(bytes);
    if let Ok((_, mime)) = sniff(bytes, None)
        && let Some(bare) = without_tags(bytes, mime)
    {
        assert!(bare.len() <= bytes.len() + 1);
        let _ = without_tags(&bare, mime);
    }
});
