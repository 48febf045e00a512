//! Cutting text into pieces: nothing is lost, and nothing changes its place.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: (u8, &str)| {
    let (max_chars, text) = input;
    let joined = medialens::fuzzing::pieces(text, u64::from(max_chars) + 1).concat();
    // Only headers are added.
    let mut given = joined.chars();
    assert!(text.chars().all(|wanted| given.any(|c| c == wanted)));
});
