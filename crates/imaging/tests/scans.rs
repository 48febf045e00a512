//! What is found on a scan without OCR: its way up, its rules and its tick boxes.
#![allow(clippy::unwrap_used)]

use std::{io::Cursor, ops::Range};

use image::{DynamicImage, GrayImage, ImageFormat, imageops};
use medialens_imaging::{Scan, Size, turns_to_upright};

fn paper() -> GrayImage {
    GrayImage::from_pixel(1000, 1200, [255].into())
}

fn ink(page: &mut GrayImage, xs: Range<u32>, ys: Range<u32>) {
    ys.for_each(|y| xs.clone().for_each(|x| page.put_pixel(x, y, [0].into())));
}

fn turns(page: GrayImage) -> Option<u8> {
    turns_to_upright(Size::new(page.width(), page.height()), &DynamicImage::from(page).to_rgb8())
}

#[test]
fn text_is_upright_when_its_tall_letters_point_up() {
    let mut page = paper();
    assert_eq!(turns(page.clone()), None);
    for (top, left) in
        (100..1100).step_by(30).flat_map(|y| (50..950).step_by(5).map(move |x| (y, x)))
    {
        let rise = if (left + top) % 20 == 0 { 6 } else { 0 };
        ink(&mut page, left..left + 2, top - rise..top + 10);
    }
    assert_eq!(turns(imageops::rotate270(&page)), Some(1));
    assert_eq!(turns(imageops::rotate180(&page)), Some(2));
    assert_eq!(turns(imageops::rotate90(&page)), Some(3));
    assert_eq!(turns(page), None);
}

#[test]
fn finds_rules_and_squares_with_and_without_ink() {
    let mut page = paper();
    ink(&mut page, 100..900, 600..603);
    ink(&mut page, 500..503, 700..1000);
    for left in [100, 300] {
        for edge in [0, 22] {
            ink(&mut page, left..left + 24, 200 + edge..202 + edge);
            ink(&mut page, left + edge..left + edge + 2, 200..224);
        }
    }
    for step in 0..22 {
        ink(&mut page, 300 + step..303 + step, 200 + step..201 + step);
        ink(&mut page, 321 - step..324 - step, 200 + step..201 + step);
    }
    let mut png = Cursor::new(Vec::new());
    page.write_to(&mut png, ImageFormat::Png).unwrap();
    let found = Scan::open(png.get_ref(), "image/png").unwrap().drawing(0, 0.0, 0.02);

    let tenths = |at: [f32; 4]| at.map(|it| (it * 10.0).round() as u8);
    let mut rules = Vec::from_iter(found.rules.into_iter().map(tenths));
    rules.dedup();
    assert_eq!(rules, [[1, 5, 9, 5], [5, 6, 5, 8]]);
    let squares = found.squares.into_iter().map(|(at, has_ink)| (tenths(at)[0], has_ink));
    assert_eq!(Vec::from_iter(squares), [(1, false), (3, true)]);
}
