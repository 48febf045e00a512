//! An AVIF item: one coded picture, or a grid of them.

use medialens_plugin_api::Result;

use super::{
    av1,
    boxes::BoxReader,
    container::{Container, Item},
    frame::YuvFrame,
};
use crate::{error, geometry::Size, pixels::Plane};

/// No item is longer than a file may be, however often it lists the same extent.
const MAX_ITEM_BYTES: usize = 256 << 20;

pub fn decode(container: &Container, item: &Item, threads: usize) -> Result<YuvFrame> {
    if &item.kind != b"grid" {
        return av1::decode(&data(item)?, threads);
    }
    join(container, item, item.referred(b"dimg").collect(), threads)
}

/// Lays out these tiles as the grid says. They are its own, or their transparency.
pub fn join(container: &Container, grid: &Item, ids: Vec<u32>, threads: usize) -> Result<YuvFrame> {
    let description = data(grid)?;
    let mut fields = BoxReader(&description);
    let is_wide = fields.either(false)? & 1 == 1;
    let rows = fields.number(1)? as usize + 1;
    let columns = fields.number(1)? as usize + 1;
    let size = Size::new(fields.either(is_wide)?, fields.either(is_wide)?);
    size.check()?;
    if ids.len() != rows * columns {
        return Err(error::corrupt(format!(
            "its grid of {columns}x{rows} has {} tiles",
            ids.len()
        )));
    }

    let mut joined: Option<(YuvFrame, Size)> = None;
    for (index, id) in ids.into_iter().enumerate() {
        let tile = av1::decode(&data(container.item(id)?)?, threads)?;
        let (whole, tile_size) =
            joined.get_or_insert_with(|| (blank_like(&tile, size), tile.luma.size()));
        let covers = tile.luma.width * columns >= whole.luma.width
            && tile.luma.height * rows >= whole.luma.height;
        if !covers || tile.luma.size() != *tile_size || tile.step != whole.step {
            return Err(error::corrupt("its tiles do not fit together"));
        }
        let place = (index % columns, index / columns);
        paste(&tile.luma, place, &mut whole.luma);
        for (tile, whole) in tile.chroma.iter().flatten().zip(whole.chroma.iter_mut().flatten()) {
            paste(tile, place, whole);
        }
    }
    joined.map(|(frame, _)| frame).ok_or_else(error::cut_short)
}

fn data(item: &Item) -> Result<Vec<u8>> {
    match item.extents.iter().map(|extent| extent.len()).sum() {
        ..=MAX_ITEM_BYTES => Ok(item.extents.concat()),
        _ => Err(error::corrupt("an item is longer than its file")),
    }
}

fn blank_like(tile: &YuvFrame, size: Size) -> YuvFrame {
    let plane = |size: Size| Plane::new(size, vec![0; size.pixels() as usize]);
    let chroma = tile.chroma.as_ref().map(|_| [size.subsampled(tile.step); 2].map(plane));
    YuvFrame { luma: plane(size), chroma, ..*tile }
}

/// Tiles of the last row and column may reach past the edge.
fn paste(tile: &Plane, (column, row): (usize, usize), whole: &mut Plane) {
    let rows = whole.samples.chunks_exact_mut(whole.width).skip(row * tile.height);
    for (into, from) in rows.zip(tile.rows()) {
        into.iter_mut().skip(column * tile.width).zip(from).for_each(|(into, from)| *into = *from);
    }
}
