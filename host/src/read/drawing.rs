//! The rules and the tick boxes of a scan, which OCR does not read.

use medialens_document::{Bounds, Sheet};
use medialens_imaging::{Drawing, Scan};

use crate::{error::Result, normalize::Part};

/// With fewer words, a picture is no form and no table.
const MIN_WORDS: usize = 8;

/// What a picture of 12 megapixels takes, decoded and evenly lit.
pub(super) const MEMORY_BYTES: u64 = 96 << 20;

/// What is drawn on the picture from which these words were read.
pub(super) fn find(picture: &Part, words: &Sheet) -> Result<Drawing> {
    let mut heights = Vec::from_iter(words.words.iter().filter_map(|it| Some(it.bounds?.height())));
    if heights.len() < MIN_WORDS {
        return Ok(Drawing::default());
    }
    heights.sort_by(f32::total_cmp);
    let scan = Scan::open(&picture.bytes, &picture.mime)?;
    Ok(scan.drawing(words.turns, words.skew, heights[heights.len() / 2].max(f32::EPSILON)))
}

pub(super) fn add(drawing: &Drawing, sheet: &mut Sheet) {
    sheet.rules.extend(drawing.rules.iter().copied().map(Bounds::from));
    sheet.add_tick_boxes(drawing.squares.iter().map(|(at, has_ink)| ((*at).into(), *has_ink)));
}
