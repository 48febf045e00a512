//! The JPEG coding of TIFF 6.0, which scanners wrote long after it was withdrawn.
//!
//! A page holds a whole JPEG, or else strips of coded blocks whose headers lie elsewhere or are
//! spelled out in tags. Those are put together into a JPEG, with a restart at each strip.

use medialens_plugin_api::{Error, Result};
use tiff::tags::Tag;

use super::{
    INTERCHANGE, OLD_JPEG, SEPARATE_PLANES, WHITE_IS_ZERO, directory::Directory, wrapped::Wrapped,
};
use crate::{
    error,
    formats::{Header, ImageFile, jpeg::Jpeg},
    geometry::{Orientation, Resolution, Size},
};

const RESTART_INTERVAL_TAG: Tag = Tag::Unknown(515);
const QUANTIZATION_TAG: Tag = Tag::Unknown(519);
const DC_TAG: Tag = Tag::Unknown(520);
const AC_TAG: Tag = Tag::Unknown(521);

const START: &[u8] = b"\xff\xd8";
const END: &[u8] = b"\xff\xd9";
const BASELINE: u8 = 0xc0;
const EXTENDED: u8 = 0xc1;
const PROGRESSIVE: u8 = 0xc2;
const HUFFMAN: u8 = 0xc4;
const FIRST_RESTART: u8 = 0xd0;
const SCAN: u8 = 0xda;
const QUANTIZATION: u8 = 0xdb;
const RESTART_INTERVAL: u8 = 0xdd;

/// A marker and its body.
type Segment = (u8, Vec<u8>);

/// Its writers were careless with their tags, so the `tiff` crate is not asked.
pub fn is_used_by(page: &Directory) -> bool {
    page.number(Tag::Compression) == Some(OLD_JPEG)
}

pub fn open<'a>(page: &Directory<'a>) -> Result<Wrapped<'a>> {
    if page.number(Tag::TileWidth).is_some()
        || page.number(Tag::PlanarConfiguration) == Some(SEPARATE_PLANES)
        || page.number(Tag::PhotometricInterpretation) == Some(WHITE_IS_ZERO)
    {
        return Err(unusual());
    }
    let side = |tag| page.number(tag).unwrap_or(0);
    let jpeg = jpeg_of(page, Size::new(side(Tag::ImageWidth), side(Tag::ImageLength)))?;
    let per_inch = |tag| match *Vec::from_iter(page.numbers(tag).take(2)) {
        [above, below] => f64::from(above) / f64::from(below),
        _ => 0.0,
    };
    let header = Header {
        orientation: Orientation::from_exif(page.number(Tag::Orientation).unwrap_or(1)),
        resolution: Resolution {
            across: per_inch(Tag::XResolution),
            down: per_inch(Tag::YResolution),
        },
        is_paged: true,
        ..Jpeg::open(&jpeg)?.header()
    };
    Ok(Wrapped { jpeg: jpeg.into(), header })
}

fn jpeg_of(page: &Directory, size: Size) -> Result<Vec<u8>> {
    let strips = page.pieces(Tag::StripOffsets, Tag::StripByteCounts).collect::<Option<Vec<_>>>();
    let mut strips = strips.ok_or_else(error::cut_short)?;
    if strips.iter().map(|strip| strip.len()).sum::<usize>() > page.file.len() {
        return Err(error::corrupt("its strips are longer than the file"));
    }
    // Writers disagree on what the stated length of this one covers.
    let pointed = page.number(INTERCHANGE).and_then(|at| page.file.get(at as usize..));
    if strips.is_empty() {
        strips.push(pointed.ok_or_else(unusual)?);
    }
    let starts = [strips[0]].into_iter().chain(pointed);
    let written = starts.filter(|start| start.starts_with(START)).find_map(split);
    let segments = written.map(|(segments, _)| segments).or_else(|| segments_from_tags(page));
    let strip_rows = page.number(Tag::RowsPerStrip).filter(|_| strips.len() > 1);
    let segments = segments.and_then(|segments| fitted(segments, size, strip_rows));
    Ok(join(segments.ok_or_else(unusual)?, &strips))
}

/// The segments of a JPEG up to its first scan, and what follows them.
fn split(jpeg: &[u8]) -> Option<(Vec<Segment>, &[u8])> {
    let (mut segments, mut rest) = (Vec::new(), jpeg.strip_prefix(START).unwrap_or(jpeg));
    loop {
        let [0xff, marker @ (0xc0..=0xcf | SCAN..=0xfe), high, low, after @ ..] = rest else {
            return None;
        };
        let length = usize::from(u16::from_be_bytes([*high, *low])).checked_sub(2)?;
        let (body, after) = after.split_at_checked(length)?;
        segments.push((*marker, body.to_vec()));
        if *marker == SCAN {
            return Some((segments, after));
        }
        rest = after;
    }
}

/// Each component has tables of its own, and only the first is sampled more finely.
fn segments_from_tags(page: &Directory) -> Option<Vec<Segment>> {
    let count =
        page.number(Tag::SamplesPerPixel).or(page.numbers(DC_TAG).count().try_into().ok())?;
    let count = u8::try_from(count).ok().filter(|count| matches!(count, 1 | 3))?;
    let sampling = match *Vec::from_iter(page.numbers(Tag::ChromaSubsampling).take(2)) {
        _ if count == 1 => 0x11,
        [across @ 1..=4, down @ 1..=4] => (across << 4 | down) as u8,
        _ => 0x22,
    };
    let mut segments = Vec::new();
    let (mut frame, mut scan) = (vec![8, 0, 0, 0, 0, count], vec![count]);
    for id in 0..count {
        let table = |tag| {
            let offset = page.numbers(tag).take(usize::from(id) + 1).filter(|at| *at > 0).last()?;
            page.file.get(offset as usize..)
        };
        segments.push((QUANTIZATION, [&[id], table(QUANTIZATION_TAG)?.get(..64)?].concat()));
        for (class, codes) in [(0x00, table(DC_TAG)?), (0x10, table(AC_TAG)?)] {
            let symbols: usize = codes.get(..16)?.iter().copied().map(usize::from).sum();
            segments.push((HUFFMAN, [&[class | id], codes.get(..16 + symbols)?].concat()));
        }
        frame.extend([id, if id == 0 { sampling } else { 0x11 }, id]);
        scan.extend([id, id << 4 | id]);
    }
    if let Some(interval) = page.number(RESTART_INTERVAL_TAG) {
        segments.push((RESTART_INTERVAL, u16::try_from(interval).ok()?.to_be_bytes().into()));
    }
    scan.extend([0, 63, 0]);
    segments.extend([(EXTENDED, frame), (SCAN, scan)]);
    Some(segments)
}

/// Has the frame span all the strips, and the decoder start anew at each.
fn fitted(mut segments: Vec<Segment>, size: Size, strip_rows: Option<u32>) -> Option<Vec<Segment>> {
    let is_frame = |marker| matches!(marker, BASELINE | EXTENDED | PROGRESSIVE);
    let (_, frame) = segments.iter_mut().find(|(marker, _)| is_frame(*marker))?;
    let [_, h1, h0, w1, w0, count, _, sampling, ..] = &mut frame[..] else { return None };
    if strip_rows.is_some() || [*h1, *h0] == [0, 0] {
        [*h1, *h0] = u16::try_from(size.height).ok()?.to_be_bytes();
    }
    if [*w1, *w0] == [0, 0] {
        [*w1, *w0] = u16::try_from(size.width).ok()?.to_be_bytes();
    }
    let width = u32::from(u16::from_be_bytes([*w1, *w0]));
    let factors = if *count == 1 { [1, 1] } else { [*sampling >> 4, *sampling & 15] };
    let [across, down] = factors.map(|factor| 8 * u32::from(factor.max(1)));

    segments.retain(|(marker, body)| *marker != RESTART_INTERVAL || body != &[0, 0]);
    let has_restarts = segments.iter().any(|(marker, _)| *marker == RESTART_INTERVAL);
    if let Some(rows) = strip_rows.filter(|_| !has_restarts) {
        let units = width.div_ceil(across).checked_mul(rows / down)?;
        let units = u16::try_from(units).ok().filter(|_| rows.is_multiple_of(down))?;
        segments.insert(segments.len() - 1, (RESTART_INTERVAL, units.to_be_bytes().into()));
    }
    Some(segments)
}

fn join(segments: Vec<Segment>, strips: &[&[u8]]) -> Vec<u8> {
    let mut jpeg = START.to_vec();
    for (marker, body) in segments {
        jpeg.extend([0xff, marker].into_iter().chain((body.len() as u16 + 2).to_be_bytes()));
        jpeg.extend(body);
    }
    for (index, strip) in strips.iter().enumerate() {
        if let Some(before) = index.checked_sub(1) {
            jpeg.extend([0xff, FIRST_RESTART + (before % 8) as u8]);
        }
        jpeg.extend(blocks_of(strip));
    }
    jpeg.extend(END);
    jpeg
}

/// A strip without the headers and markers that some writers put around its blocks.
fn blocks_of(strip: &[u8]) -> &[u8] {
    let mut blocks = split(strip).map_or(strip, |(_, blocks)| blocks);
    if let [0xff, 0xd0..=0xd7, rest @ ..] = blocks {
        blocks = rest;
    }
    match blocks {
        [rest @ .., 0xff, 0xd0..=0xd9] => rest,
        _ => blocks,
    }
}

fn unusual() -> Error {
    error::unsupported("this kind of old-style JPEG in a TIFF cannot be read")
}
