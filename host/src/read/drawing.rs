//! The rules, strokes and tick boxes of a scan, which OCR does not read.

use blake3::Hash;
use medialens_document::{Bounds, Sheet};
use medialens_imaging::{Drawing, Scan};

use super::Reader;
use crate::{
    error::Result,
    normalize::Part,
    store::{Key, Store},
};

/// Raised when something else is found on the same picture.
const REVISION: u32 = 3;

/// With fewer words, a picture is no form and no table.
const MIN_WORDS: usize = 8;

/// What a picture of 12 megapixels takes, decoded and evenly lit.
const MEMORY_BYTES: u64 = 96 << 20;

impl Reader<'_> {
    /// Adds what is drawn on the picture from which a sheet's words were read. `place` is where
    /// those are kept. A square in an `unread` line is one of its letters.
    pub(super) async fn with_drawing(
        self,
        mut sheet: Sheet,
        unread: &[[f32; 4]],
        picture: impl Future<Output = Result<Part>>,
        place: Option<(&Store, Hash)>,
    ) -> Result<Sheet> {
        let mut heights =
            Vec::from_iter(sheet.words.iter().filter_map(|it| Some(it.bounds?.height())));
        if heights.len() < MIN_WORDS {
            return Ok(sheet);
        }
        heights.sort_by(f32::total_cmp);
        let (turns, skew, height) =
            (sheet.turns, sheet.skew, heights[heights.len() / 2].max(f32::EPSILON));
        let key = |words: Hash| {
            Key::Drawing(blake3::keyed_hash(words.as_bytes(), &REVISION.to_le_bytes()))
        };

        let drawing = if let Some((store, words)) = place
            && let Some(kept) = store.get::<Drawing>(vec![key(words)]).await
        {
            kept
        } else {
            let Part { bytes, mime, .. } = picture.await?;
            let may_be_screen = turns == 0 && sheet.size[0] > sheet.size[1];
            let find = move |_: &_| {
                let dividers = may_be_screen.then(|| medialens_imaging::dividers(&bytes, &mime));
                let dividers = dividers.transpose()?.unwrap_or_default();
                Ok(Drawing { dividers, ..Scan::open(&bytes, &mime)?.drawing(turns, skew, height) })
            };
            let found = self.normalizer.run(MEMORY_BYTES, self.scope, find).await?;
            if let Some((store, words)) = place {
                store.put(key(words), &found).await;
            }
            found
        };
        sheet.rules.extend(drawing.rules.into_iter().map(Bounds::from));
        sheet.strike_out(drawing.strokes.into_iter().map(Bounds::from));
        sheet.dividers.extend(drawing.dividers.into_iter().map(Bounds::from));
        let squares = drawing.squares.into_iter().map(|(at, has_ink)| (Bounds::from(at), has_ink));
        let is_letter =
            |at: &Bounds| unread.iter().any(|line| Bounds::from(*line).has_middle_of(*at));
        sheet.add_tick_boxes(squares.filter(|(at, _)| !is_letter(at)));
        Ok(sheet)
    }
}
