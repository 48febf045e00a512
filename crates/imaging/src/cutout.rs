//! One of several papers in a picture, as a picture of its own.

use std::ops::Range;

use medialens_plugin_api::Result;

use crate::{
    Encoded, Page, Size, encode,
    formats::{self, Scale},
    geometry::{Orientation, Rectangle},
    pixels::Picture,
};

const QUALITY: u8 = 95;

/// Gives an upright JPEG or PNG quarter `turns` clockwise, paints the `hidden` boxes white, and cuts
/// out `area`. A box is left, top, right and bottom, as fractions of the turned picture.
pub fn cut_out(
    (bytes, mime): (&[u8], &str),
    turns: u8,
    area: [f32; 4],
    hidden: &[[f32; 4]],
) -> Result<Encoded> {
    let mut source = formats::open(bytes, mime, Page::FIRST)?;
    let size = source.header().size;
    size.check()?;
    let decoded = source.decode(Scale { size, half_chroma: false, threads: 1 })?;
    let picture = decoded.into_picture(Orientation::from_turns(turns), &mut Vec::new())?;
    let (size, mut rgb) = (picture.size(), picture.rgb().into_owned());
    let spans = |[left, top, right, bottom]: [f32; 4]| {
        (span(left, right, size.width), span(top, bottom, size.height))
    };
    for (columns, rows) in hidden.iter().copied().map(spans) {
        for row in rows {
            let byte = |column: u32| 3 * (row as usize * size.width as usize + column as usize);
            rgb[byte(columns.start)..byte(columns.end)].fill(u8::MAX);
        }
    }
    let (columns, rows) = spans(area);
    let own = Size::new(columns.len() as u32, rows.len() as u32);
    let region = Rectangle { left: columns.start, top: rows.start, size: own };
    encode::jpeg(&Picture::Rgb(size, rgb).crop(region), QUALITY)
}

/// At least one pixel.
fn span(from: f32, to: f32, pixels: u32) -> Range<u32> {
    let pixel = |share: f32| (share * pixels as f32).round() as u32;
    let start = pixel(from).min(pixels - 1);
    start..pixel(to).clamp(start + 1, pixels)
}
