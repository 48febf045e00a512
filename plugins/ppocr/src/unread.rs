//! Lines that were found but not read. The detector finds print in any script, and the recognizer
//! skips the letters that it lacks.

use crate::{
    geometry::{Rect, quantile},
    picture::Picture,
    recognize::OcrLine,
};

/// A line that was read with less confidence is no text.
pub const MIN_CONFIDENCE: f32 = 0.5;

/// One with less than this may be another script, taken for the letters that look most like it.
const DOUBTFUL: f32 = 0.65;

/// In heights. A shorter line is a speck or a mark, and from the longer on it is no logo either.
const SHORT_LINE: f32 = 1.8;
const LONG_LINE: f32 = 4.0;

/// Characters to a line's height. Ideographs have one, and letters two or more.
const MIN_DENSITY: f32 = 0.6;

/// The [`uniformity`] of print is about 0.65, and that of a bar code or a row of `=` about 0.97.
const PATTERN: f32 = 0.9;

pub fn is_unread(line: &OcrLine, picture: &Picture) -> bool {
    let (heights, confidence) = (line.heights(), line.confidence());
    let is_sparse = confidence * (line.glyphs.len() as f32) < MIN_DENSITY * heights;
    let has_failed = match heights {
        LONG_LINE.. => is_sparse || confidence < DOUBTFUL,
        SHORT_LINE.. => confidence < if is_sparse { DOUBTFUL } else { MIN_CONFIDENCE },
        _ => false,
    };
    has_failed && uniformity(line, picture) < PATTERN
}

/// Says so if too many are unread to be signatures and stamps.
pub fn note(unread: &[&OcrLine], lines: usize) -> Option<String> {
    let long = unread.iter().filter(|line| line.heights() >= LONG_LINE).count();
    (long > 2 || long * 10 > lines).then(|| {
        format!(
            "OCR could not read {} of {lines} lines; if they are in another script than Latin, \
             Chinese or Japanese, install tesseract and its data for their language",
            unread.len()
        )
    })
}

/// How nearly all the line's columns of pixels have one shape, in more or less ink: 1 if they do.
fn uniformity(line: &OcrLine, picture: &Picture) -> f32 {
    const HEIGHT: usize = 30;
    let middle = Rect { height: 0.625 * line.rect.height, ..line.rect };
    let width = ((48.0 * line.heights()) as usize).min(4000);
    let sample = picture.sample(middle, width, HEIGHT);
    let grey = Vec::from_iter(sample.chunks(3).map(|pixel| pixel.iter().sum::<f32>()));
    let level = |share| quantile(share, grey.iter().map(|grey| (*grey, 1.0))).unwrap_or(0.0);
    // Most pixels are paper, so the median is nearer to it than to the ink.
    let (dark, median, light) = (level(0.1), level(0.5), level(0.9));
    let is_negative = light - median > 2.0 * (median - dark);
    let ink = |grey: &f32| if is_negative { grey - dark } else { light - grey }.max(0.0);
    let ink = Vec::from_iter(grey.iter().map(ink));

    let rows = Vec::from_iter(ink.chunks(width).map(|row| row.iter().sum::<f32>()));
    let columns = Vec::from_iter((0..width).map(|x| ink[x..].iter().step_by(width).sum::<f32>()));
    let expected = |at: usize| rows[at / width] * columns[at % width];
    let agreement: f32 = ink.iter().enumerate().map(|(at, ink)| ink * expected(at)).sum();
    let length = |values: &[f32]| values.iter().map(|it| it * it).sum::<f32>().sqrt();
    let most = length(&ink) * length(&rows) * length(&columns);
    if most > 0.0 { (agreement / most).powi(2) } else { 1.0 }
}
