//! Text that the page does not show: in the colour of what is behind it, invisible, or too small.

use hayro::kurbo::Rect;

use crate::{glyphs::Glyph, survey::Survey};

/// Colours that differ by no more in any channel look the same, and less opacity is none.
const SAME_COLOUR: u8 = 10;
const MIN_OPACITY: u8 = 8;

/// Nobody can read a font under so many points, if that is also under this share of the page.
const MIN_SIZE: f64 = 1.5;
const MIN_SHARE: f64 = 0.002;

/// A page with more is a map or a drawing, on which all text is taken to show.
pub(crate) const MAX_BACKDROPS: usize = 20_000;

const PAPER: [u8; 3] = [u8::MAX; 3];

/// Something painted that text may stand on.
pub(crate) struct Backdrop {
    pub area: Rect,
    /// How many glyphs were drawn before it.
    pub above: usize,
    /// `None` unless all of the area has this colour.
    pub colour: Option<[u8; 3]>,
}

/// The indices of the glyphs that cannot be seen.
pub(crate) fn glyphs(survey: &Survey) -> Vec<usize> {
    let Survey { backdrops, page, .. } = survey;
    if backdrops.len() >= MAX_BACKDROPS {
        return Vec::new();
    }
    let mut colours = Vec::from_iter(backdrops.iter().filter_map(|it| it.colour).chain([PAPER]));
    colours.sort_unstable();
    colours.dedup();
    let is_unseen = |&(at, glyph): &(usize, &Glyph)| {
        let middle = glyph.middle();
        // OCR's text lies over or under its scan, and a copy of outlined text beside that.
        let is_copy = || {
            let mut near = backdrops
                .iter()
                .filter(|it| it.area.inflate(glyph.size, glyph.size).contains(middle));
            near.any(|it| it.colour.is_none() && (glyph.is_hidden || it.above > at))
        };
        let is_tiny = glyph.size < MIN_SIZE.min(MIN_SHARE * page.size().max_side());
        let is_blank = |[red, green, blue, opacity]: [u8; 4]| {
            let is_like = |colour: &[u8; 3]| {
                colour.iter().zip([red, green, blue]).all(|(a, b)| a.abs_diff(b) <= SAME_COLOUR)
            };
            // A large letter may stand only in part on its own colour.
            let behind = |down: f64| {
                let point = middle + (0.0, down * glyph.size);
                let last = backdrops.iter().rfind(|it| it.above <= at && it.area.contains(point));
                last.map_or(Some(PAPER), |it| it.colour)
            };
            let blends_in = || {
                [0.0, -0.25, 0.25].into_iter().all(|it| behind(it).as_ref().is_some_and(is_like))
            };
            opacity < MIN_OPACITY || (colours.iter().any(is_like) && blends_in())
        };
        (glyph.is_hidden || is_tiny || glyph.ink.is_some_and(is_blank)) && !is_copy()
    };
    survey.glyphs.iter().enumerate().filter(is_unseen).map(|(at, _)| at).collect()
}
