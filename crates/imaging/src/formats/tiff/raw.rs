//! A camera's raw file. Its sensor data is not developed, but the camera's own previews are read.

use std::{cmp::Reverse, iter};

use medialens_plugin_api::Result;
use tiff::tags::Tag;

use super::{
    INTERCHANGE, INTERCHANGE_LENGTH, JPEG, OLD_JPEG, Tiff, directory::Directory, wrapped::Wrapped,
};
use crate::{
    error,
    formats::{Header, ImageFile, jpeg::Jpeg},
    geometry::Orientation,
};

const DNG_VERSION: Tag = Tag::Unknown(50706);

/// Values of the photometric interpretation: grey, RGB and YCbCr; then mosaic and linear raw.
const VIEWABLE: [u32; 3] = [1, 2, 6];
const SENSOR_DATA: [u32; 2] = [32803, 34892];

/// The compressions that a page may have: none, LZW, JPEG, Deflate and PackBits.
const DECODABLE: [u32; 5] = [1, 5, JPEG, 8, 32773];

/// As many as any camera chains, and hangs under one.
const MAX_CHAINED: usize = 4;
const MAX_CHILDREN: usize = 16;

pub fn is_raw(file: &[u8]) -> bool {
    let is_canon = file.get(8..11) == Some(b"CR\x02");
    is_canon
        || directories(file).any(|it| {
            it.number(DNG_VERSION).is_some()
                || colours(&it).is_some_and(|colours| SENSOR_DATA.contains(&colours))
        })
}

pub fn largest_preview(file: &[u8]) -> Result<Box<dyn ImageFile + '_>> {
    let first = Directory::first(file).ok_or_else(error::cut_short)?;
    // Previews lie as the sensor did.
    let as_preview = |own: Header| {
        let orientation =
            first.number(Tag::Orientation).map_or(own.orientation, Orientation::from_exif);
        Header { orientation, is_paged: false, is_preview: true, ..own }
    };
    let mut previews: Vec<Box<dyn ImageFile>> = Vec::new();
    for directory in directories(file) {
        for jpeg in jpegs(&directory) {
            // A smaller one must not stand in for one that is cut off.
            let jpeg = jpeg.ok_or_else(error::cut_short)?;
            // Canon keeps its sensor data as a lossless JPEG.
            if let Some(own) = Jpeg::open(jpeg).ok().filter(Jpeg::is_ordinary) {
                let header = as_preview(own.header());
                previews.push(Box::new(Wrapped { jpeg: jpeg.into(), header }));
            }
        }
        let compression = directory.number(Tag::Compression).unwrap_or(1);
        if is_viewable(&directory)
            && DECODABLE.contains(&compression)
            && let Ok(page) = Tiff::open(file, directory.page())
        {
            previews.push(Box::new(Tiff { header: as_preview(page.header), ..page }));
        }
    }
    let largest = previews.into_iter().min_by_key(|it| Reverse(it.header().size.pixels()));
    largest.ok_or_else(|| error::unsupported("this raw picture has no preview to read"))
}

fn directories(file: &[u8]) -> impl Iterator<Item = Directory<'_>> {
    let chain = iter::successors(Directory::first(file), Directory::next).take(MAX_CHAINED);
    chain.flat_map(move |parent| {
        let children = parent.numbers(Tag::SubIfd).take(MAX_CHILDREN);
        iter::once(parent).chain(children.filter_map(move |offset| Directory::at(file, offset)))
    })
}

/// The whole JPEG files that a directory may hold: one that it points to, and its only strip.
fn jpegs<'a>(directory: &Directory<'a>) -> impl Iterator<Item = Option<&'a [u8]>> + use<'a> {
    let is_one_jpeg = matches!(directory.number(Tag::Compression), Some(OLD_JPEG | JPEG))
        && directory.numbers(Tag::StripOffsets).count() == 1
        && (colours(directory).is_none() || is_viewable(directory));
    let strips = directory.pieces(Tag::StripOffsets, Tag::StripByteCounts);
    directory.pieces(INTERCHANGE, INTERCHANGE_LENGTH).take(1).chain(strips.take(is_one_jpeg.into()))
}

/// Whether it is a picture for people, as against sensor data, a mask or a map of depth or gain.
fn is_viewable(directory: &Directory) -> bool {
    const PREVIEW: u32 = 0x1_0001;
    colours(directory).is_some_and(|colours| VIEWABLE.contains(&colours))
        && directory.number(Tag::NewSubfileType).unwrap_or(0) & !PREVIEW == 0
}

fn colours(directory: &Directory) -> Option<u32> {
    directory.number(Tag::PhotometricInterpretation)
}
