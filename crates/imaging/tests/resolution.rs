//! Pictures whose pixels are not square.
#![allow(clippy::unwrap_used)]

use image::{
    GrayImage,
    codecs::jpeg::{JpegEncoder, PixelDensity, PixelDensityUnit},
};
use medialens_imaging::{Fitted, Format, Page, Size, Spec, prepare};
use medialens_plugin_api::Limits;

fn fit(bytes: &[u8], mime: &str) -> Fitted {
    let mut limits = Limits::default();
    limits.max_side = 4000;
    let spec = Spec {
        limits: &limits,
        max_bytes: u64::MAX,
        max_total_bytes: u64::MAX,
        max_tiles: 1,
        format: Format::Auto,
        quality: None,
        threads: 1,
    };
    prepare(bytes, mime, Page::FIRST, &spec).unwrap()
}

/// A black square, at half the resolution downwards.
fn squashed() -> GrayImage {
    let is_black = |x, y| (16..48).contains(&x) && (8..24).contains(&y);
    GrayImage::from_fn(64, 32, |x, y| [if is_black(x, y) { 0 } else { 255 }].into())
}

fn jpeg(unit: PixelDensityUnit) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new(&mut bytes);
    encoder.set_pixel_density(PixelDensity { density: (200, 100), unit });
    encoder.encode_image(&squashed()).unwrap();
    bytes
}

fn png(unit: png::Unit) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 64, 32);
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: 8000, yppu: 4000, unit }));
    encoder.write_header().unwrap().write_image_data(&squashed()).unwrap();
    bytes
}

#[test]
fn a_fax_gets_its_true_shape() {
    let fitted = fit(include_bytes!("../../../tests/fixtures/images/fax-204x98.tif"), "image/tiff");
    assert_eq!(fitted.images[0].size, Size::new(1728, 2286));
    assert_eq!(fitted.notes, ["stretched to 1728x2286, since its two resolutions differ"]);
}

#[test]
fn a_jpeg_or_png_is_stretched_and_not_passed_through() {
    let files =
        [(jpeg(PixelDensityUnit::Inches), "image/jpeg"), (png(png::Unit::Meter), "image/png")];
    for (bytes, mime) in files {
        let grey =
            image::load_from_memory(&fit(&bytes, mime).images[0].bytes).unwrap().into_luma8();
        assert_eq!(grey.dimensions(), (64, 64), "{mime}");
        let black: Vec<u32> = (0..64).filter(|y| grey[(32, *y)].0[0] < 128).collect();
        assert_eq!(black, Vec::from_iter(16..48), "{mime}");
    }
}

#[test]
fn figures_without_a_unit_are_ignored() {
    let jpeg = jpeg(PixelDensityUnit::PixelAspectRatio);
    for (bytes, mime) in [(jpeg, "image/jpeg"), (png(png::Unit::Unspecified), "image/png")] {
        assert_eq!(fit(&bytes, mime).images[0].size, Size::new(64, 32), "{mime}");
    }
}
