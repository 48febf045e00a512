//! JPEG, PNG and TIFF from end to end: what comes out can be read again and is within the limits.
#![no_main]

use medialens_imaging::{Format, Page, Spec, prepare, probe};
use medialens_plugin_api::Limits;

/// A larger picture takes the same paths, only more slowly.
const MAX_PIXELS: u64 = 1 << 18;
const MAX_BYTES: u64 = 1 << 16;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mime = match bytes {
        [0xff, ..] => "image/jpeg",
        [0x89, ..] => "image/png",
        _ => "image/tiff",
    };
    let Ok(info) = probe(bytes, mime) else { return };
    if u64::from(info.size.width) * u64::from(info.size.height) > MAX_PIXELS {
        return;
    }
    // The first side resizes a seed, and the second lets it pass with its metadata stripped.
    for max_side in [11, 64] {
        let mut limits = Limits::default();
        limits.max_side = max_side;
        let spec = Spec {
            limits: &limits,
            max_bytes: MAX_BYTES,
            max_total_bytes: u64::MAX,
            max_tiles: 4,
            format: Format::Auto,
            quality: None,
            threads: 1,
        };
        let Ok(fitted) = prepare(bytes, mime, Page::FIRST, &spec) else { continue };
        for image in fitted.images {
            assert!(image.bytes.len() as u64 <= MAX_BYTES);
            assert!((1..=max_side).contains(&image.size.width.max(image.size.height)));
            assert_eq!(probe(&image.bytes, image.mime).map(|info| info.size), Ok(image.size));
        }
    }
});
