//! `MEDIA:` tokens: parsing only ever takes text away, and finds no empty reference.
#![no_main]

libfuzzer_sys::fuzz_target!(|message: &str| {
    let Ok(parsed) = medialens::parse(message) else { return };
    assert!(parsed.media.iter().all(|reference| !reference.is_empty()), "{parsed:?}");
    let mut original = message.chars();
    let mut kept = parsed.text.chars().filter(|c| !c.is_whitespace());
    assert!(kept.all(|c| original.any(|other| other == c)), "{parsed:?}");
});
