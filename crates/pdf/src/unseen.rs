//! Text that the page does not show: in the colour of what is behind it, invisible, or too small.

use hayro::kurbo::Rect;

use crate::{Bitmap, glyphs::Glyph, survey::Survey};

/// Colours that differ by no more in any channel look the same, and less opacity is none.
const SAME_COLOUR: u8 = 10;
const MIN_OPACITY: u8 = 8;

/// The same on an image, whose paper is never even.
const SAME_ON_IMAGE: u8 = 24;
/// Only ink this light is compared with an image, which takes drawing the page.
const LIGHT: u8 = 200;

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

/// The indices of the light glyphs that stand on an image of their own colour. `draw` gives the page.
pub(crate) fn on_images(survey: &Survey, draw: impl FnOnce() -> Option<Bitmap>) -> Vec<usize> {
    let light = survey.glyphs.iter().enumerate().filter_map(|(at, glyph)| {
        let [ink @ .., _] = glyph.ink.filter(|it| it[..3].iter().all(|it| *it >= LIGHT))?;
        let middle = glyph.middle();
        let is_on_image = survey.images.iter().any(|it| it.above <= at && it.area.contains(middle));
        is_on_image.then(|| (at, Rect::from_center_size(middle, (glyph.size, glyph.size)), ink))
    });
    let light = Vec::from_iter(light);
    let Some(page) = (!light.is_empty()).then(draw).flatten() else { return Vec::new() };
    let scale = f64::from(page.width) / survey.page.width();
    let (pixels, width) = (page.rgb.as_chunks::<3>().0, page.width as usize);
    let blends_in = |(_, area, ink): &(usize, Rect, [u8; 3])| {
        let Rect { x0, y0, x1, y1 } = area.scale_from_origin(scale).expand();
        let rows = pixels.chunks(width).take(y1 as usize).skip(y0 as usize);
        let mut around = rows.flat_map(|row| row.iter().take(x1 as usize).skip(x0 as usize));
        around.all(|pixel| pixel.iter().zip(ink).all(|(a, b)| a.abs_diff(*b) <= SAME_ON_IMAGE))
    };
    light.into_iter().filter(blends_in).map(|(at, ..)| at).collect()
}
