//! The words that won the vote, as boxes on the picture.

use medialens_imaging::Scan;
use medialens_plugin_api::{OcrPage, OcrWord};

use super::{reading::TsvWord, vote::AgreedLine};

/// The most confidence that a word has if the readings dispute it.
const DISPUTED: f64 = 0.5;

/// The least that it has if they agree. Tesseract's own figure is often low for a right word.
const AGREED: f64 = 0.85;

/// A word that is lower than this share of its line has only small letters, or is a dash or a dot.
const FULL_HEIGHT: f64 = 0.85;

pub(super) fn of(lines: &[AgreedLine], scan: &Scan) -> OcrPage {
    let mut page = OcrPage::default();
    for line in lines {
        for place in &line.places {
            page.words.extend(place.words.iter().map(|word| {
                let sure = (word.confidence / 100.0).clamp(0.0, 1.0);
                let confidence = if place.is_disputed {
                    DISPUTED * sure
                } else {
                    AGREED + (1.0 - AGREED) * sure
                };
                let TsvWord { top, height, .. } = *full_height_near(word, line);
                let bounds = [word.left, top, word.right, top + height].map(|at| at as f32);
                OcrWord::new(&word.text, scan.on_upright_picture(bounds), confidence as f32)
            }));
        }
    }
    if !page.words.is_empty() {
        (page.turns, page.skew) = (scan.turns(), scan.skew());
    }
    page
}

/// Tesseract's boxes hug the ink, but a box's height should tell the size of the print.
fn full_height_near<'a>(word: &'a TsvWord, line: &AgreedLine<'a>) -> &'a TsvWord {
    let words = line.places.iter().flat_map(|place| place.words.iter().copied());
    let distance = |other: &TsvWord| (other.left - word.left).abs();
    let full = words.filter(|other| other.height >= FULL_HEIGHT * line.height);
    full.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use std::{io::Cursor, time::Duration};

    use image::{GrayImage, ImageFormat, Luma, imageops};

    use crate::{read::tesseract::Tesseract, run::Deadline};

    #[test]
    #[ignore = "needs tesseract"]
    fn a_word_is_placed_on_the_upright_picture_with_its_skew() {
        let bill = include_bytes!("../../../../tests/fixtures/ocr/bill.png");
        let (bill, angle) = (image::load_from_memory(bill).unwrap().into_luma8(), 0.1_f32);
        let (sin, cos) = angle.sin_cos();
        let askew = GrayImage::from_fn(500, 240, |x, y| {
            let (x, y) = (x as f32, y as f32);
            imageops::interpolate_bilinear(&bill, x * cos + y * sin, y * cos - x * sin)
                .unwrap_or(Luma([255]))
        });
        let mut png = Cursor::new(Vec::new());
        imageops::rotate270(&askew).write_to(&mut png, ImageFormat::Png).unwrap();

        let deadline = Deadline::start(Duration::from_secs(600), &Default::default());
        let tesseract = Tesseract::find(None).unwrap();
        let page = tesseract.read_words(png.get_ref(), "image/png", &deadline).unwrap();
        assert!(page.turns == 1 && (page.skew - angle).abs() < 0.01, "{page:?}");
        let total = page.words.iter().find(|word| word.text == "1,280.95").unwrap();
        let [left, top, right, bottom] = total.bounds;
        let (x, y) = (388.0 * cos - 136.0 * sin, 388.0 * sin + 136.0 * cos);
        assert!((left.midpoint(right) * 500.0 - x).abs() < 5.0, "{total:?}");
        assert!((top.midpoint(bottom) * 240.0 - y).abs() < 5.0, "{total:?}");
        assert!(total.confidence > 0.8, "{total:?}");
        assert!(tesseract.identity(&deadline).unwrap().contains("tesseract"));
    }
}
