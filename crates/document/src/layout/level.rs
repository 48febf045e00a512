//! Deskews and mirrors a page, so that its lines are level and run from the left.

use super::{Area, Setting, rules::Rules};
use crate::{
    Bounds, ReadBy, Sheet, Word, spelling,
    statistics::{median, share},
};

/// A word, where it lies on the levelled page.
#[derive(Clone, Copy)]
pub(super) struct PlacedWord<'a> {
    pub at: Area,
    pub word: &'a Word,
}

impl<'a> PlacedWord<'a> {
    pub fn text(self) -> &'a str {
        &self.word.text
    }

    /// The width of one of its characters.
    pub fn pitch(self) -> f32 {
        self.at.width() / self.text().chars().count() as f32
    }
}

/// Fills in what a sheet leaves open: which words run up or down, and how steep the lines are.
pub(super) fn find_directions(sheet: &mut Sheet) {
    let [width, height] = sheet.size;
    for word in sheet.words.iter_mut().filter(|word| word.turns == 0 && word.confidence < 1.0) {
        let is_tall = word.bounds.is_some_and(|at| at.height() * height > 1.7 * at.width() * width);
        match (word.text.starts_with(spelling::is_unspaced), word.text.chars().count()) {
            (true, 2..) if is_tall => word.turns = 1,
            (false, 5..) if is_tall => word.turns = 3,
            _ => {}
        }
    }
    sheet.skew = sheet.slope();
}

impl Sheet {
    /// Its [`skew`](Self::skew), or else the slope that its words show.
    pub fn slope(&self) -> f32 {
        if self.skew == 0.0 || !self.skew.is_finite() { slope(self) } else { self.skew }
    }
}

/// An OCR layer may set each word level, though its lines are not. Its words come line by line.
fn slope(sheet: &Sheet) -> f32 {
    const MIN_PAIRS: usize = 5;

    let [width, height] = sheet.size;
    let slope = |[a, b]: &[Word; 2]| {
        let (a, b) = (a.bounds?, b.bounds?);
        let (run, fall) = ((b.mid_x() - a.mid_x()) * width, (b.mid_y() - a.mid_y()) * height);
        (b.left > a.right && fall.abs() < 0.12 * run).then(|| fall.atan2(run))
    };
    let slopes = Vec::from_iter(sheet.words.array_windows().filter_map(slope));
    let is_enough = slopes.len() >= MIN_PAIRS.max(sheet.words.len() / 4);
    median(slopes).filter(|slope| is_enough && slope.abs() > 1e-3).unwrap_or(0.0)
}

/// Levels words that all run in the direction of `turns`.
pub(super) fn level<'a>(
    words: &[&'a Word],
    turns: u8,
    sheet: &Sheet,
) -> (Vec<PlacedWord<'a>>, Setting) {
    let mut size = sheet.size;
    size.rotate_left(usize::from(turns % 2));
    let [width, height] = size;
    let is_mirrored =
        share(words.iter().filter_map(|it| spelling::is_backward(&it.text)), |it| it) > 0.5;
    let (sin, cos) = sheet.skew.sin_cos();
    let level = |bounds: Bounds| {
        let at = bounds.turned((4 - turns) % 4);
        let (x, y) = ((at.mid_x() - 0.5) * width, (at.mid_y() - 0.5) * height);
        let (x, y) = (x * cos + y * sin, y * cos - x * sin + height / 2.0);
        let x = width / 2.0 + if is_mirrored { -x } else { x };
        let (across, down) = (at.width().abs() * width / 2.0, at.height().abs() * height / 2.0);
        Area::from([x - across, y - down, x + across, y + down])
    };
    let pieces = words.iter().filter_map(|word| Some(PlacedWord { at: level(word.bounds?), word }));
    let mut pieces = Vec::from_iter(pieces);
    let mut size = median(pieces.iter().map(|piece| piece.at.height())).unwrap_or(0.0).max(1e-3);
    let pitch = median(pieces.iter().map(|piece| piece.pitch())).unwrap_or(0.0);
    let is_rough = is_rough(sheet);
    if is_rough {
        // OCR's boxes have a margin. A font's size is about twice the width of its characters.
        let scale = (2.1 * pitch / size).clamp(0.7, 1.0);
        for PlacedWord { at, .. } in &mut pieces {
            let margin = at.height() * (1.0 - scale) / 2.0;
            (at.top, at.bottom) = (at.top + margin, at.bottom - margin);
        }
        size *= scale;
    }
    let setting = Setting {
        page: [0.0, 0.0, width, height].into(),
        rules: Rules::new(sheet.rules.iter().copied().map(level), size),
        size,
        pitch,
        is_rough,
        is_mirrored,
    };
    (pieces, setting)
}

fn is_rough(sheet: &Sheet) -> bool {
    let is_read = |word: &Word| word.confidence > 0.0 && word.confidence < 1.0;
    sheet.read_by == ReadBy::Ocr || share(&sheet.words, is_read) > 0.5
}
