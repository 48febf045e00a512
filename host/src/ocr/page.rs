//! The words that won the vote, as boxes on the picture.

use medialens_imaging::Scan;
use medialens_plugin_api::{OcrPage, OcrWord};

use super::{reading::Word, vote::AgreedLine};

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
                let Word { top, height, .. } = *full_height_near(word, line);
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
fn full_height_near<'a>(word: &'a Word, line: &AgreedLine<'a>) -> &'a Word {
    let words = line.places.iter().flat_map(|place| place.words.iter().copied());
    let distance = |other: &Word| (other.left - word.left).abs();
    let full = words.filter(|other| other.height >= FULL_HEIGHT * line.height);
    full.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(word)
}
