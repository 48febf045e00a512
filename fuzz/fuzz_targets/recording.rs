//! The containers of recordings and videos: taking a place out once leaves none.
#![no_main]

use medialens::fuzzing::{blank_places, check_whole};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = check_whole(bytes);
    let mut file = bytes.to_vec();
    assert_eq!(blank_places(&mut file), file != bytes);
    assert!(!blank_places(&mut file));
});
