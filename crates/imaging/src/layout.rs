//! Decides whether a picture is sent whole or in tiles, and at what size.

use crate::{
    Spec,
    formats::ContentHint,
    geometry::{Rectangle, Size, fitted_size, last_allowed, within},
};

/// A picture this many times taller than wide is a page capture or a long receipt. A phone's
/// screenshot is just under it.
const TALL: f64 = 2.5;

/// A wide photo is a panorama, which is about its whole, unless it is this wide.
const WIDER_THAN_A_PANORAMA: f64 = 7.0;

/// Tiles are worth their tokens only if they show the picture this much larger.
const LEAST_GAIN: f64 = 1.5;

/// The share of a tile that the next one repeats: a few lines of text.
const OVERLAP: u32 = 10;

pub struct Layout {
    /// The size of the whole picture, upright.
    pub size: Size,
    /// In reading order. Empty if it goes whole.
    pub tiles: Vec<Rectangle>,
}

impl Layout {
    pub fn plan(upright: Size, content: ContentHint, spec: &Spec) -> Self {
        let whole = fitted_size(upright, spec.limits);
        let is_wide = upright.width > upright.height;
        let least_aspect =
            if is_wide && content == ContentHint::Photo { WIDER_THAN_A_PANORAMA } else { TALL };
        if f64::from(upright.long()) < least_aspect * f64::from(upright.short())
            || spec.max_tiles < 2
        {
            return Self { size: whole, tiles: Vec::new() };
        }

        // Start as wide as a tile of a page's shape may be, and shrink until the tiles are few enough.
        let page = fitted_size(Size::new(upright.short(), upright.short() * 4 / 3), spec.limits);
        let mut long =
            f64::from(upright.long()) * f64::from(page.width) / f64::from(upright.short());
        while long >= LEAST_GAIN * f64::from(whole.long()) {
            let size = upright.with_long_side(long as u32);
            let length = last_allowed(size.long(), |length| {
                within(Size::new(size.short(), length), spec.limits)
            });
            let stride = length - length / OVERLAP;
            let count = 1 + (size.long() - length).div_ceil(stride);
            if count <= spec.max_tiles && length >= size.short() {
                return Self { size, tiles: tiles(size, length, count) };
            }
            long *= 0.97;
        }
        Self { size: whole, tiles: Vec::new() }
    }
}

/// Tiles that overlap evenly, each as short as that allows.
fn tiles(size: Size, longest: u32, count: u32) -> Vec<Rectangle> {
    let length = (size.long() + (count - 1) * (longest / OVERLAP)).div_ceil(count).min(longest);
    let tile = |index: u32| {
        let start = (u64::from(size.long() - length) * u64::from(index)
            / u64::from((count - 1).max(1))) as u32;
        match size.width > size.height {
            true => Rectangle { left: start, top: 0, size: Size::new(length, size.height) },
            false => Rectangle { left: 0, top: start, size: Size::new(size.width, length) },
        }
    };
    (0..count).map(tile).collect()
}
