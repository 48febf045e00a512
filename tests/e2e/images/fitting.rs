//! Byte limits, tiles, and the files that `prepare` writes.

use std::{collections::HashSet, fs};

use image::{GrayImage, ImageFormat, Luma, Rgb, RgbImage};

use super::Prepared;
use crate::support::{Home, pictures};

fn noise(side: u32, format: ImageFormat) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    pictures::encode(
        RgbImage::from_fn(side, side, |_, _| Rgb([(); 3].map(|()| random.u8(..)))),
        format,
    )
}

#[test]
fn a_limit_that_counts_base64_shrinks_a_file_that_is_under_it() {
    let (home, png) = (Home::new(), noise(1280, ImageFormat::Png));
    assert!((4_800_000..5_000_000).contains(&png.len()));
    home.config("[providers.echo.limits]\nbase64 = true\nmax_image_bytes = 5000000");
    let prepared = Prepared::at(&home, "a.png", png, &["--provider", "echo"]);
    assert!(prepared.files[0].len().div_ceil(3) * 4 <= 5_000_000);
    assert_eq!(prepared.picture(0).dimensions(), (1280, 1280));
}

#[test]
fn quality_gives_way_first_and_then_the_side() {
    let jpeg = noise(500, ImageFormat::Jpeg);
    for (limit, keeps_its_size) in [(120_000, true), (20_000, false)] {
        let prepared = Prepared::of(&jpeg, &["--max-bytes", &limit.to_string()]);
        assert!(prepared.files[0].len() <= limit && prepared.has_note("reduced to a JPEG"));
        assert_eq!(prepared.picture(0).width() == 500, keeps_its_size);
    }
}

#[test]
fn a_page_capture_becomes_overlapping_tiles_in_reading_order() {
    // The left edge darkens down the page, and the rest is strokes one pixel wide.
    let level = |y: u32| (y * 255 / 11_999) as u8;
    let page = GrayImage::from_fn(1440, 12_000, |x, y| {
        Luma([if x == 0 { 255 - level(y) } else { (x % 2 * 255) as u8 }])
    });
    let png = pictures::encode(page, ImageFormat::Png);

    let prepared = Prepared::of(&png, &[]);
    let mut reached = None;
    for index in 0..prepared.files.len() {
        let tile = prepared.picture(index);
        assert!(tile.width() == 1440 && tile.height() <= 2048);
        assert_eq!([tile[(700, 9)][0], tile[(701, 9)][0]], [0, 255]);
        let (top, bottom) = (tile[(0, 0)][0], tile[(0, tile.height() - 1)][0]);
        assert!(reached.map_or(top == 255, |reached| top > reached && bottom < reached));
        reached = Some(bottom);
    }
    assert_eq!(reached, Some(0));

    let whole = Prepared::of(&png, &["--no-tiles"]);
    assert_eq!((whole.files.len(), whole.picture(0).dimensions()), (1, (246, 2048)));
}

#[test]
fn outputs_overwrite_nothing_and_do_not_collide() {
    let home = Home::new();
    let inputs = [("a.png", 40), ("one/a.png", 50), ("two/a.png", 60)];
    for (name, width) in inputs {
        home.write(name, pictures::png(width, 20));
    }
    let flags = ["prepare", "--json", "--out-dir", ".", "--max-side", "20"];
    let records = home.run(&[&flags[..], &inputs.map(|(name, _)| name)].concat()).ok().records();
    let outputs: HashSet<_> =
        records.into_iter().map(|record| Prepared::read(&home, record).files).collect();
    assert_eq!(outputs.len(), 3);
    for (name, width) in inputs {
        assert_eq!(fs::read(home.path(name)).unwrap(), pictures::png(width, 20));
    }
}
