//! Every format, whole and damaged, and the promise that no output breaks its limits.
#![allow(clippy::unwrap_used)]

use std::{fs, path::Path};

use image::RgbImage;
use medialens_imaging::{Fitted, Format, Page, Size, Spec, prepare, prepare_rgb, probe};
use medialens_plugin_api::{ErrorKind, Limits, Result};

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/images").join(name))
        .unwrap()
}

fn spec(limits: &Limits) -> Spec<'_> {
    Spec {
        limits,
        max_bytes: u64::MAX,
        max_total_bytes: u64::MAX,
        max_tiles: 1,
        format: Format::Auto,
        quality: None,
        threads: 1,
    }
}

fn fit(bytes: &[u8], mime: &str) -> Result<Fitted> {
    prepare(bytes, mime, Page::FIRST, &spec(&Limits::default()))
}

fn pixels(fitted: &Fitted) -> RgbImage {
    image::load_from_memory(&fitted.images[0].bytes).unwrap().into_rgb8()
}

/// The name, type and bytes of each picture of four colours that this build can read.
fn quadrants() -> impl Iterator<Item = (&'static str, &'static str, Vec<u8>)> {
    let jpegs =
        "cmyk.jpg cmyk-unmarked.jpg ycck.jpg ycck-unmarked.jpg progressive.jpg rgb.jpg thirds.jpg";
    let kinds = [
        ("image/jpeg", jpegs, true),
        ("image/png", "sideways.png", true),
        ("image/webp", "sideways.webp", true),
        ("image/tiff", "sideways.tif palette.tif reversed-bits.tif", true),
        ("image/tiff", "old-whole.tif old-strips.tif old-tags.tif", true),
        ("image/tiff", "plain.raw pointed.raw strip.raw", true),
        ("image/jp2", "deep.jp2 alpha.j2k", true),
        ("image/gif", "two-frames.gif", true),
        ("image/bmp", "palette.bmp", true),
        ("image/x-icon", "rgb-png.ico", true),
        ("image/heic", "sideways.heic", cfg!(feature = "heic")),
        ("image/avif", "limited.avif", cfg!(feature = "avif")),
        ("image/jxl", "lossless.jxl", cfg!(feature = "jxl")),
    ];
    kinds.into_iter().filter(|(.., is_built)| *is_built).flat_map(|(mime, names, _)| {
        names.split(' ').map(move |name| (name, mime, fixture(&format!("quadrants/{name}"))))
    })
}

fn shows_quadrants(picture: &RgbImage) -> bool {
    let colours = [
        (16, 12, [220, 30, 30]),
        (48, 12, [30, 200, 30]),
        (16, 36, [30, 30, 220]),
        (48, 36, [230, 220, 40]),
    ];
    picture.dimensions() == (64, 48)
        && colours.iter().all(|(x, y, colour)| {
            picture[(*x, *y)].0.iter().zip(colour).all(|(got, wanted)| got.abs_diff(*wanted) <= 12)
        })
}

#[test]
fn every_format_comes_out_upright_and_in_its_colours() {
    let wrong = quadrants().filter_map(|(name, mime, bytes)| match fit(&bytes, mime) {
        Ok(fitted) if shows_quadrants(&pixels(&fitted)) => None,
        outcome => Some((name, outcome.err())),
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_file_cut_anywhere_is_corrupt_or_still_has_its_whole_picture() {
    for (name, mime, bytes) in quadrants() {
        let whole = pixels(&fit(&bytes, mime).unwrap());
        for length in (16..bytes.len()).step_by(bytes.len() / 23) {
            // Tools that "repair" a JPEG append its end marker.
            let end: &[u8] = if mime == "image/jpeg" && length < bytes.len() * 4 / 5 {
                b"\xff\xd9"
            } else {
                b""
            };
            match fit(&[&bytes[..length], end].concat(), mime) {
                Ok(fitted) => assert!(pixels(&fitted) == whole, "{name} cut to {length}"),
                Err(cause) => {
                    assert_eq!(cause.kind, ErrorKind::Corrupt, "{name} cut to {length}: {cause}")
                }
            }
        }
    }
}

#[test]
fn no_damage_to_what_a_tiff_wraps_causes_a_panic() {
    let mut outcomes = [0, 0];
    for name in ["old-whole.tif", "old-strips.tif", "old-tags.tif", "pointed.raw", "strip.raw"] {
        let whole = fixture(&format!("quadrants/{name}"));
        for seed in 0..400 {
            let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), whole.clone());
            for _ in 0..random.usize(1..4) {
                let byte = [0, 1, 255, random.u8(..)][random.usize(..4)];
                bytes[random.usize(..whole.len())] = byte;
            }
            outcomes[usize::from(probe(&bytes, "image/tiff").is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|count| *count > 100), "{outcomes:?}");
}

#[test]
fn oddities_that_viewers_accept_still_open() {
    let (jpeg, png) = (fixture("quadrants/progressive.jpg"), fixture("quadrants/sideways.png"));
    let after_start = |extra: &[u8]| [&jpeg[..2], extra, &jpeg[2..]].concat();
    let cases = [
        ("a second start marker", after_start(b"\xff\xd8"), "image/jpeg"),
        ("a short Adobe segment", after_start(b"\xff\xee\0\x07Adobe"), "image/jpeg"),
        ("no IEND", png[..png.len() - 12].to_vec(), "image/png"),
    ];
    for (oddity, bytes, mime) in cases {
        assert!(shows_quadrants(&pixels(&fit(&bytes, mime).expect(oddity))), "{oddity}");
    }
}

#[test]
fn a_png_palette_that_ends_within_a_colour_is_corrupt() {
    let with_palette = |length| {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 1, 1);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(vec![200; length]);
        encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
        fit(&file, "image/png").map(drop).map_err(|error| error.kind)
    };
    assert_eq!(with_palette(6), Ok(()));
    assert_eq!(with_palette(5), Err(ErrorKind::Corrupt));
    assert_eq!(with_palette(7), Err(ErrorKind::Corrupt));
}

#[test]
fn tiles_in_separate_planes_are_refused_without_a_panic() {
    assert_eq!(
        fit(&fixture("planar-tiles.tif"), "image/tiff").unwrap_err().kind,
        ErrorKind::Unsupported
    );
}

#[test]
#[cfg(feature = "heic")]
fn a_heic_keeps_an_alpha_plane_that_is_a_grid() {
    let picture = pixels(&fit(&fixture("alpha-grid.heic"), "image/heic").unwrap());
    assert!(picture[(20, 100)][1] < 10 && picture[(100, 100)][1] > 245);
}

#[test]
#[cfg(feature = "avif")]
fn an_avif_keeps_the_alpha_of_each_tile() {
    let picture = pixels(&fit(&fixture("tile-alpha.avif"), "image/avif").unwrap());
    assert!(picture[(20, 30)][1] < 10 && picture[(100, 30)][1] > 245);
}

#[test]
#[cfg(feature = "heic")]
fn a_heic_whose_download_left_zeros_is_corrupt() {
    let mut bytes = fixture("quadrants/sideways.heic");
    let start = bytes.len() - 100;
    bytes[start..].fill(0);
    assert_eq!(fit(&bytes, "image/heic").unwrap_err().kind, ErrorKind::Corrupt);
}

#[test]
fn no_output_breaks_its_limits() {
    let (mut whole, mut tiled, mut refused) = (0, 0, 0);
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (short, long) = (random.u32(1..80), random.u32(1..500));
        let size = if random.bool() { Size::new(short, long) } else { Size::new(long, short) };
        let noise = [0, 15, 255][random.usize(..3)];
        let rgb: Vec<u8> = (0..short * long * 3).map(|_| random.u8(..=noise)).collect();

        let mut limits = Limits::default();
        limits.max_side = random.u32(1..200);
        limits.max_short_side = random.bool().then(|| random.u32(1..100));
        limits.max_pixels = random.bool().then(|| random.u64(1..20_000));
        let (patch, patches) = (random.u32(8..33), random.u32(1..80));
        (limits.patch_side, limits.max_patches, limits.whole_patches) =
            (Some(patch), Some(patches), random.bool());
        let spec = Spec {
            max_bytes: random.u64(50..5000),
            max_total_bytes: random.u64(500..20_000),
            max_tiles: random.u32(1..12),
            format: [Format::Auto, Format::Jpeg, Format::Png][random.usize(..3)],
            ..spec(&limits)
        };
        let case = format!("seed {seed}: {size} in {spec:?}");

        let images = match prepare_rgb(size, &rgb, &spec) {
            Ok(fitted) => fitted.images,
            Err(cause) => {
                assert_eq!(cause.kind, ErrorKind::TooLarge, "{case}");
                refused += 1;
                continue;
            }
        };
        *if images.len() == 1 { &mut whole } else { &mut tiled } += 1;
        assert!((1..=spec.max_tiles as usize).contains(&images.len()), "{case}");
        assert!(
            images.iter().map(|image| image.bytes.len() as u64).sum::<u64>()
                <= spec.max_total_bytes,
            "{case}"
        );
        for image in images {
            let decoded = image::load_from_memory(&image.bytes).unwrap();
            let (width, height) = (decoded.width(), decoded.height());
            assert_eq!(Size::new(width, height), image.size, "{case}");
            assert!(image.bytes.len() as u64 <= spec.max_bytes, "{case}");
            assert!(width <= size.width && height <= size.height, "{case}");
            assert!(width.max(height) <= limits.max_side, "{case}");
            assert!(limits.max_short_side.is_none_or(|most| width.min(height) <= most), "{case}");
            assert!(
                limits.max_pixels.is_none_or(|most| u64::from(width * height) <= most),
                "{case}"
            );
            assert!(width.div_ceil(patch) * height.div_ceil(patch) <= patches, "{case}");
            let is_png = image.bytes.starts_with(b"\x89PNG");
            assert_eq!(image.mime, if is_png { "image/png" } else { "image/jpeg" }, "{case}");
            assert_ne!(spec.format, if is_png { Format::Jpeg } else { Format::Png }, "{case}");
        }
    }
    assert!(
        whole > 0 && tiled > 0 && refused > 0,
        "{whole} whole, {tiled} tiled, {refused} refused"
    );
}
