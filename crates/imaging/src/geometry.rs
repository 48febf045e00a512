//! Sizes, orientations, and the largest size that a model's limits allow.

use std::fmt;

use medialens_plugin_api::{Limits, Result};

use crate::{MAX_PIXELS, error};

/// The longest side that a JPEG can have.
const MAX_ENCODED_SIDE: u32 = 65_500;

/// Longer rows would take more memory than their pixel count suggests.
const MAX_INPUT_SIDE: u32 = 1_000_000;

/// A width and a height, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    /// Width first.
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// Refuses a size before anything is allocated for it.
    pub fn check(self) -> Result<()> {
        if self.short() == 0 {
            return Err(error::corrupt(format!("its size is {self}")));
        }
        if self.pixels() > MAX_PIXELS {
            let (actual, limit) = (self.pixels().div_ceil(1_000_000), MAX_PIXELS / 1_000_000);
            return Err(error::too_large(format!(
                "{self} is {actual} megapixels, over the limit of {limit}"
            )));
        }
        if self.long() > MAX_INPUT_SIDE {
            return Err(error::too_large(format!(
                "{self} has a side over the limit of {MAX_INPUT_SIDE} pixels"
            )));
        }
        Ok(())
    }

    pub(crate) fn pixels(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub(crate) fn long(self) -> u32 {
        self.width.max(self.height)
    }

    pub(crate) fn short(self) -> u32 {
        self.width.min(self.height)
    }

    pub(crate) fn transposed(self) -> Self {
        Self::new(self.height, self.width)
    }

    /// The size of a grid that has one sample for so many pixels, across and down.
    pub(crate) fn subsampled(self, (across, down): (u32, u32)) -> Self {
        Self::new(self.width.div_ceil(across), self.height.div_ceil(down))
    }

    /// The same shape, with this longer side.
    pub(crate) fn with_long_side(self, long: u32) -> Self {
        let scaled = |side: u32| {
            (f64::from(side) * f64::from(long) / f64::from(self.long())).round_ties_even().max(1.0)
                as u32
        };
        Self::new(scaled(self.width), scaled(self.height))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// How many pixels a file says that it has to some unit of length, each way.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Resolution {
    pub across: f64,
    pub down: f64,
}

impl Resolution {
    /// The size at which the pixels are square, without losing any. Writers round resolutions, and
    /// some write nonsense, so only a ratio that a fax or a scanner might have counts.
    pub fn squared(self, size: Size) -> Size {
        let stretched = |side: u32, ratio: f64| match ratio {
            1.02..=4.5 => (f64::from(side) * ratio).round() as u32,
            _ => side,
        };
        Size::new(
            stretched(size.width, self.down / self.across),
            stretched(size.height, self.across / self.down),
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rectangle {
    pub left: u32,
    pub top: u32,
    pub size: Size,
}

/// What makes a stored picture upright: first the transposition, then the flips.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Orientation {
    pub transpose: bool,
    pub flip_left_right: bool,
    pub flip_top_bottom: bool,
}

impl Orientation {
    /// Anything but 2 to 8 is upright.
    pub fn from_exif(value: u32) -> Self {
        Self {
            transpose: matches!(value, 5..=8),
            flip_left_right: matches!(value, 2 | 3 | 6 | 7),
            flip_top_bottom: matches!(value, 3 | 4 | 7 | 8),
        }
    }

    /// Reads an EXIF block, with or without the prefix that it has in a JPEG. Damage elsewhere in
    /// the block, which is common, does not matter.
    pub fn from_exif_block(block: &[u8]) -> Self {
        let tiff = block.strip_prefix(b"Exif\0\0").unwrap_or(block);
        let read = exif::Reader::new().continue_on_error(true).read_raw(tiff.to_vec());
        let exif = read.or_else(|partial| partial.distill_partial_result(drop)).ok();
        let value = exif.and_then(|exif| {
            exif.get_field(exif::Tag::Orientation, exif::In::PRIMARY)?.value.get_uint(0)
        });
        Self::from_exif(value.unwrap_or(1))
    }

    pub fn from_turns(quarters: u8) -> Self {
        Self::from_exif([1, 6, 3, 8][usize::from(quarters % 4)])
    }

    pub fn is_upright(self) -> bool {
        self == Self::default()
    }

    /// This, and then `next`.
    pub fn then(self, next: Self) -> Self {
        let (across, down) = (self.flip_left_right, self.flip_top_bottom);
        let (across, down) = if next.transpose { (down, across) } else { (across, down) };
        Self {
            transpose: self.transpose ^ next.transpose,
            flip_left_right: across ^ next.flip_left_right,
            flip_top_bottom: down ^ next.flip_top_bottom,
        }
    }

    /// Stored size to upright size, or the reverse.
    pub fn apply_to(self, size: Size) -> Size {
        if self.transpose { size.transposed() } else { size }
    }
}

/// The size at which the model would look at a picture. It is never larger than the picture.
pub fn fitted_size(mut size: Size, limits: &Limits) -> Size {
    let largest = |size: Size, allows: &dyn Fn(Size) -> bool| {
        let most = long_side_at(size, limits.max_short_side.unwrap_or(u32::MAX));
        size.with_long_side(last_allowed(most, |long| allows(size.with_long_side(long))))
    };
    if let (true, Some(side), Some(budget)) =
        (limits.whole_patches, limits.patch_side, limits.max_patches)
    {
        size = largest(size, &|size| within_sides(size, limits));
        if !within(size, limits) {
            size = on_whole_patches(size, side, budget);
        }
    }
    largest(size, &|size| within(size, limits))
}

/// The longer side when the shorter is cut down to `short`. A few pixels more would round to the
/// same shorter side, but could cost a row of tiles.
fn long_side_at(size: Size, short: u32) -> u32 {
    let scale = (f64::from(short) / f64::from(size.short())).min(1.0);
    (f64::from(size.long()) * scale).round() as u32
}

pub(crate) fn within(size: Size, limits: &Limits) -> bool {
    let patches = |side: u32| size.subsampled((side.max(1), side.max(1))).pixels();
    let budget = limits.patch_side.zip(limits.max_patches);
    within_sides(size, limits) && budget.is_none_or(|(side, budget)| patches(side) <= budget.into())
}

fn within_sides(size: Size, limits: &Limits) -> bool {
    size.long() <= limits.max_side.min(MAX_ENCODED_SIDE)
        && limits.max_short_side.is_none_or(|side| size.short() <= side)
        && limits.max_pixels.is_none_or(|pixels| size.pixels() <= pixels)
}

/// The largest number up to `most` that `allows`, which must hold for all below it; at least 1.
pub(crate) fn last_allowed(most: u32, allows: impl Fn(u32) -> bool) -> u32 {
    let (mut low, mut high) = (1, most);
    while low < high {
        let middle = low + (high - low).div_ceil(2);
        if allows(middle) { low = middle } else { high = middle - 1 }
    }
    low
}

/// OpenAI's rule: scale to the budget's area, then on until one side is whole patches.
fn on_whole_patches(size: Size, side: u32, budget: u32) -> Size {
    /// Keeps a whole number whole, whichever way the arithmetic rounded.
    const SLACK: f64 = 1e-6;
    let (side, width, height) = (f64::from(side), f64::from(size.width), f64::from(size.height));
    let by_area = (side * side * f64::from(budget) / (width * height)).sqrt();
    let to_whole = |pixels: f64| (pixels * by_area / side + SLACK).floor().max(1.0) * side / pixels;
    let scale = to_whole(width).min(to_whole(height)).min(1.0);
    let scaled = |pixels: f64| (pixels * scale + SLACK).floor().max(1.0) as u32;
    Size::new(scaled(width), scaled(height))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(width: u32, height: u32, side: u32, patch: u32, budget: u32, whole: bool) -> (u32, u32) {
        let mut limits = Limits::default();
        (limits.max_side, limits.patch_side, limits.max_patches, limits.whole_patches) =
            (side, Some(patch), Some(budget), whole);
        let size = fitted_size(Size::new(width, height), &limits);
        (size.width, size.height)
    }

    #[test]
    fn follows_openais_published_vectors() {
        assert_eq!(fit(1024, 1024, 2048, 32, 2500, true), (1024, 1024));
        assert_eq!(fit(2048, 2048, 2048, 32, 2500, true), (1600, 1600));
        assert_eq!(fit(4096, 512, 65_535, 32, 2500, true), (4096, 512));
        assert_eq!(fit(3024, 4032, 2048, 32, 2500, true), (1368, 1824));
    }

    #[test]
    fn follows_anthropics_published_vectors() {
        let standard = |width, height| fit(width, height, 1568, 28, 1568, false);
        assert_eq!(standard(1000, 1000), (1000, 1000));
        assert_eq!(standard(1920, 1080), (1456, 819));
        assert_eq!(standard(1075, 1520), (924, 1307));
        assert_eq!(standard(3024, 4032), (952, 1270));
        assert_eq!(standard(1170, 12_000), (153, 1568));
        assert_eq!(fit(3840, 2160, 2576, 28, 4784, false), (2576, 1449));
        assert_eq!(fit(3024, 4032, 2576, 28, 4784, false), (1659, 2212));
    }

    #[test]
    fn a_limit_on_the_shorter_side_keeps_the_shape() {
        let mut limits = Limits::default();
        limits.max_short_side = Some(768);
        assert_eq!(fitted_size(Size::new(2048, 4096), &limits), Size::new(768, 1536));
        assert_eq!(fitted_size(Size::new(1000, 4000), &limits), Size::new(512, 2048));
    }

    #[test]
    fn only_a_credible_resolution_stretches() {
        let squared = |across, down| Resolution { across, down }.squared(Size::new(100, 50));
        assert_eq!(squared(204.0, 98.0), Size::new(100, 104));
        assert_eq!(squared(204.0, 391.0), Size::new(192, 50));
        for (across, down) in [(0.0, 0.0), (72.0, 0.0), (1.0, 72.0), (300.0, 299.0)] {
            assert_eq!(squared(across, down), Size::new(100, 50));
        }
    }

    #[test]
    fn quarter_turns_add_up() {
        let [upright, half, clockwise, anticlockwise] = [1, 3, 6, 8].map(Orientation::from_exif);
        assert_eq!(clockwise.then(clockwise), half);
        assert_eq!(clockwise.then(anticlockwise), upright);
        assert_eq!(clockwise.then(Orientation::from_exif(2)), Orientation::from_exif(5));
    }
}
