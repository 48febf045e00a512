//! TIFF, page by page.

mod directory;
mod fax;
mod old_jpeg;
mod patched;
mod raw;
mod samples;
mod wrapped;

use directory::Directory;
use medialens_plugin_api::{Error, Result};
use patched::Patched;
use tiff::{
    TiffError,
    decoder::{Limits, ifd::Value},
    tags::Tag,
};

use super::{ContentHint, Header, ImageFile, Scale};
use crate::{
    Page, error,
    geometry::{Orientation, Resolution, Size},
    pixels::{Channels, Decoded, Interleaved, Profile},
};

type Decoder<'a> = tiff::decoder::Decoder<Patched<'a>>;

const WHITE_IS_ZERO: u32 = 0;
const BLACK_IS_ZERO: u64 = 1;
const PALETTE: u32 = 3;

const SEPARATE_PLANES: u32 = 2;
const THUMBNAIL_OR_MASK: u32 = 0b101;

const OLD_JPEG: u32 = 6;
const JPEG: u32 = 7;

/// Where a JPEG file lies within the TIFF.
const INTERCHANGE: Tag = Tag::Unknown(513);
const INTERCHANGE_LENGTH: Tag = Tag::Unknown(514);

const MAX_PAGES: usize = 10_000;

pub fn open(bytes: &[u8], page: Page) -> Result<Box<dyn ImageFile + '_>> {
    if page == Page::FIRST && raw::is_raw(bytes) {
        return raw::largest_preview(bytes);
    }
    let page = if page == Page::FIRST { pages(bytes, 1)?[0] } else { page };
    let directory = page.directory.and_then(|at| Directory::at(bytes, at.try_into().ok()?));
    Ok(match directory.filter(old_jpeg::is_used_by) {
        Some(directory) => Box::new(old_jpeg::open(&directory)?),
        None => Box::new(Tiff::open(bytes, page)?),
    })
}

struct Tiff<'a> {
    bytes: &'a [u8],
    page: Page,
    header: Header,
}

impl<'a> Tiff<'a> {
    fn open(bytes: &'a [u8], page: Page) -> Result<Self> {
        let mut decoder = decoder(bytes, page)?;
        let (width, height) = decoder.dimensions().map_err(damaged)?;
        let header = Header {
            orientation: Orientation::from_exif(
                number(&mut decoder, Tag::Orientation).unwrap_or(1),
            ),
            resolution: Resolution {
                across: fraction(&mut decoder, Tag::XResolution),
                down: fraction(&mut decoder, Tag::YResolution),
            },
            is_paged: true,
            is_preview: is_thumbnail_or_mask(&mut decoder),
            bytes_per_pixel: decoder.colortype().map_or(1, |colour| {
                (u64::from(colour.bit_depth()) * u64::from(colour.num_samples())).div_ceil(8)
            }),
            ..Header::still(Size::new(width, height), ContentHint::Unknown)
        };
        Ok(Self { bytes, page, header })
    }
}

impl ImageFile for Tiff<'_> {
    fn header(&self) -> Header {
        self.header
    }

    fn decode(&mut self, scale: Scale) -> Result<Decoded> {
        let (size, mut page) = (self.header.size, decoder(self.bytes, self.page)?);
        let profile = Profile::from_icc(page.get_tag_u8_vec(Tag::IccProfile).ok());
        // The other codings run out of data, but JPEG's decoder goes on in grey.
        let is_cut = |(offset, length): &(u64, u64)| {
            offset.saturating_add(*length) > self.bytes.len() as u64
        };
        if number(&mut page, Tag::Compression) == Some(JPEG)
            && chunks(&mut page)?.iter().any(is_cut)
        {
            return Err(error::cut_short());
        }
        let resizer = if let Some(coding) = fax::coding(&mut page) {
            let mut resizer = Interleaved::new(size, Channels::Grey, scale.size);
            fax::decode(self.bytes, &mut page, size, coding, &mut resizer)?;
            resizer
        } else {
            restore_bit_order(self.bytes, &mut page)?;
            let mut palette = None;
            if number(&mut page, Tag::PhotometricInterpretation) == Some(PALETTE) {
                palette = Some(page.get_tag_u16_vec(Tag::ColorMap).map_err(damaged)?);
                relabel_as_grey(self.bytes, &mut page)
                    .ok_or_else(|| error::unsupported("this palette cannot be read"))?;
            }
            samples::decode(&mut page, size, palette.as_deref(), scale.size)?
        };
        if resizer.is_complete() { Ok(resizer.finish(profile)) } else { Err(error::cut_short()) }
    }
}

/// A decoder that takes the page for the first, since it would reach any other only by a walk.
fn decoder(bytes: &[u8], page: Page) -> Result<Decoder<'_>> {
    let mut file = Patched::new(bytes);
    if let Some(directory) = page.directory {
        let width = if is_big_tiff(bytes) { 8 } else { 4 };
        file.patch(width as u64, field(bytes, directory, width));
    }
    let mut limits = Limits::default();
    // The size has been checked by the time that pixels are read.
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (2 << 30, 2 << 30);
    Ok(Decoder::new(file).map_err(damaged)?.with_limits(limits))
}

/// The directories that are pages, and not thumbnails or masks: at least one, and at most `wanted`.
pub fn pages(bytes: &[u8], wanted: usize) -> Result<Vec<Page>> {
    if raw::is_raw(bytes) {
        return Ok(vec![Page::FIRST]);
    }
    if let Some(first) = Directory::first(bytes).filter(old_jpeg::is_used_by) {
        return pages_from(first, wanted);
    }
    let here = |decoder: &mut Decoder| Page { directory: decoder.ifd_pointer().map(|at| at.0) };
    let (mut decoder, mut pages) = (decoder(bytes, Page::FIRST)?, Vec::new());
    let first = here(&mut decoder);
    for _ in 0..MAX_PAGES {
        if !is_thumbnail_or_mask(&mut decoder) {
            pages.push(here(&mut decoder));
        }
        if pages.len() == wanted || !decoder.more_images() {
            return Ok(if pages.is_empty() { vec![first] } else { pages });
        }
        decoder.next_image().map_err(damaged)?;
    }
    Err(too_many_pages())
}

/// The same, for directories that the `tiff` crate might refuse.
fn pages_from(first: Directory, wanted: usize) -> Result<Vec<Page>> {
    let (mut directory, mut pages) = (first, Vec::new());
    for _ in 0..MAX_PAGES {
        if directory.number(Tag::NewSubfileType).unwrap_or(0) & THUMBNAIL_OR_MASK == 0 {
            pages.push(directory.page());
        }
        if pages.len() == wanted || directory.link() == Some(0) {
            return Ok(if pages.is_empty() { vec![first.page()] } else { pages });
        }
        directory = directory.next().ok_or_else(error::cut_short)?;
    }
    Err(too_many_pages())
}

fn too_many_pages() -> Error {
    error::too_large(format!("it has over {MAX_PAGES} pages"))
}

fn is_big_tiff(bytes: &[u8]) -> bool {
    bytes.starts_with(b"II+\0") || bytes.starts_with(b"MM\0+")
}

/// A number as this file would store it in `width` bytes.
fn field(bytes: &[u8], number: u64, width: usize) -> Vec<u8> {
    match bytes {
        [b'I', ..] => number.to_le_bytes()[..width].into(),
        _ => number.to_be_bytes()[8 - width..].into(),
    }
}

fn is_thumbnail_or_mask(page: &mut Decoder) -> bool {
    number(page, Tag::NewSubfileType).unwrap_or(0) & THUMBNAIL_OR_MASK != 0
}

/// Fax software stores the bits of each byte backwards, whatever the coding, and the `tiff` crate
/// overlooks the tag that says so.
fn restore_bit_order(bytes: &[u8], page: &mut Decoder) -> Result<()> {
    if !is_bit_reversed(page) || number(page, Tag::Compression) == Some(JPEG) {
        return Ok(());
    }
    let mut chunks = chunks(page)?;
    // Chunks may share their bytes, and none may be reversed twice.
    chunks.sort_unstable();
    let mut done = 0;
    for (offset, length) in chunks {
        let start = offset.max(done);
        done = offset.saturating_add(length).max(start);
        let chunk = bytes.get(start as usize..done as usize).ok_or_else(error::cut_short)?;
        page.inner().patch(start, chunk.iter().map(|byte| byte.reverse_bits()).collect());
    }
    Ok(())
}

/// The offset and length of each strip or tile.
fn chunks(page: &mut Decoder) -> Result<Vec<(u64, u64)>> {
    let (offsets, lengths) = match number(page, Tag::TileWidth) {
        Some(_) => (Tag::TileOffsets, Tag::TileByteCounts),
        None => (Tag::StripOffsets, Tag::StripByteCounts),
    };
    let offsets = page.get_tag_u64_vec(offsets).map_err(damaged)?;
    Ok(offsets.into_iter().zip(page.get_tag_u64_vec(lengths).map_err(damaged)?).collect())
}

fn is_bit_reversed(page: &mut Decoder) -> bool {
    number(page, Tag::FillOrder) == Some(2)
}

/// The `tiff` crate refuses palettes, but reads the same bytes as grey levels: the indices.
fn relabel_as_grey(bytes: &[u8], page: &mut Decoder) -> Option<()> {
    let (count_bytes, entry_bytes, value_at) =
        if is_big_tiff(bytes) { (8, 20, 12) } else { (2, 12, 8) };
    let start = page.ifd_pointer()?.0 as usize + count_bytes;
    let tag = field(bytes, Tag::PhotometricInterpretation.to_u16().into(), 2);
    let mut entries = bytes.get(start..)?.chunks_exact(entry_bytes);
    let entry = start + entry_bytes * entries.position(|entry| entry.starts_with(&tag))?;
    page.inner().patch((entry + value_at) as u64, field(bytes, BLACK_IS_ZERO, 2));
    page.seek_to_image(0).ok()
}

fn number(decoder: &mut Decoder, tag: Tag) -> Option<u32> {
    decoder.find_tag_unsigned(tag).ok().flatten()
}

/// Zero if it is missing.
fn fraction(decoder: &mut Decoder, tag: Tag) -> f64 {
    match decoder.find_tag(tag) {
        Ok(Some(Value::Rational(above, below))) => f64::from(above) / f64::from(below),
        _ => 0.0,
    }
}

fn damaged(cause: TiffError) -> Error {
    match cause {
        TiffError::IoError(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof => {
            error::cut_short()
        }
        TiffError::UnsupportedError(cause) => {
            error::unsupported(format!("this TIFF cannot be read: {cause}"))
        }
        TiffError::LimitsExceeded => error::too_large("the TIFF needs over 2 GiB to decode"),
        cause => error::corrupt(cause),
    }
}
