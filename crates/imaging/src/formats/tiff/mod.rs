//! TIFF, page by page.

mod fax;
mod samples;

use std::{borrow::Cow, io::Cursor};

use medialens_plugin_api::{Error, Result};
use tiff::{
    TiffError,
    decoder::{Limits, ifd::Value},
    tags::{ByteOrder, Tag},
};

use super::{Content, Header, Scale, Source};
use crate::{
    error,
    geometry::{Orientation, Resolution, Size},
    pixels::{Channels, Interleaved, Profile, Stored},
};

type Decoder<'a> = tiff::decoder::Decoder<Cursor<&'a [u8]>>;

const WHITE_IS_ZERO: u32 = 0;
const BLACK_IS_ZERO: u16 = 1;
const PALETTE: u32 = 3;

const JPEG: u32 = 7;

const MAX_PAGES: usize = 10_000;

pub struct Tiff<'a> {
    bytes: &'a [u8],
    /// The directory of the page.
    directory: usize,
    header: Header,
}

impl<'a> Tiff<'a> {
    pub fn open(bytes: &'a [u8], page: u32) -> Result<Self> {
        let pages = pages(bytes)?;
        let directory = *pages
            .get(page as usize)
            .ok_or_else(|| error::corrupt(format!("it has no page {}", page + 1)))?;
        let mut decoder = decoder(bytes, directory)?;
        let (width, height) = decoder.dimensions().map_err(damaged)?;
        let header = Header {
            orientation: Orientation::from_exif(
                number(&mut decoder, Tag::Orientation).unwrap_or(1),
            ),
            resolution: Resolution {
                across: fraction(&mut decoder, Tag::XResolution),
                down: fraction(&mut decoder, Tag::YResolution),
            },
            frames: pages.len() as u32,
            is_paged: true,
            is_preview: is_thumbnail_or_mask(&mut decoder),
            bytes_per_pixel: decoder.colortype().map_or(1, |colour| {
                (u64::from(colour.bit_depth()) * u64::from(colour.num_samples())).div_ceil(8)
            }),
            ..Header::still(Size::new(width, height), Content::Unknown)
        };
        Ok(Self { bytes, directory, header })
    }
}

impl Source for Tiff<'_> {
    fn header(&self) -> Header {
        self.header
    }

    fn decode(&mut self, scale: Scale) -> Result<Stored> {
        let (size, mut page) = (self.header.size, decoder(self.bytes, self.directory)?);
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
            let mut file = in_usual_bit_order(self.bytes, &mut page)?;
            let mut palette = None;
            if number(&mut page, Tag::PhotometricInterpretation) == Some(PALETTE) {
                palette = Some(page.get_tag_u16_vec(Tag::ColorMap).map_err(damaged)?);
                relabel_as_grey(file.to_mut(), &mut page)
                    .ok_or_else(|| error::unsupported("this palette cannot be read"))?;
            }
            samples::decode(
                &mut decoder(&file, self.directory)?,
                size,
                palette.as_deref(),
                scale.size,
            )?
        };
        if resizer.is_complete() { Ok(resizer.finish(profile)) } else { Err(error::cut_short()) }
    }
}

fn decoder(bytes: &[u8], directory: usize) -> Result<Decoder<'_>> {
    let mut limits = Limits::default();
    // The size has been checked by the time that pixels are read.
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (2 << 30, 2 << 30);
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(damaged)?.with_limits(limits);
    if directory > 0 {
        decoder.seek_to_image(directory).map_err(damaged)?;
    }
    Ok(decoder)
}

/// The directories that are pages, and not thumbnails or masks.
fn pages(bytes: &[u8]) -> Result<Vec<usize>> {
    let (mut decoder, mut pages) = (decoder(bytes, 0)?, Vec::new());
    for directory in 0..MAX_PAGES {
        if !is_thumbnail_or_mask(&mut decoder) {
            pages.push(directory);
        }
        if !decoder.more_images() {
            return Ok(if pages.is_empty() { vec![0] } else { pages });
        }
        decoder.next_image().map_err(damaged)?;
    }
    Err(error::too_large(format!("it has over {MAX_PAGES} pages")))
}

fn is_thumbnail_or_mask(page: &mut Decoder) -> bool {
    number(page, Tag::NewSubfileType).unwrap_or(0) & 0b101 != 0
}

/// Fax software stores the bits of each byte backwards, whatever the coding, and the `tiff` crate
/// overlooks the tag that says so.
fn in_usual_bit_order<'a>(bytes: &'a [u8], page: &mut Decoder) -> Result<Cow<'a, [u8]>> {
    if !is_bit_reversed(page) || number(page, Tag::Compression) == Some(JPEG) {
        return Ok(bytes.into());
    }
    let mut chunks = chunks(page)?;
    // Chunks may share their bytes, and none may be reversed twice.
    chunks.sort_unstable();
    let (mut copy, mut done) = (bytes.to_vec(), 0);
    for (offset, length) in chunks {
        let start = offset.max(done);
        done = offset.saturating_add(length).max(start);
        let chunk = copy.get_mut(start as usize..done as usize).ok_or_else(error::cut_short)?;
        chunk.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
    }
    Ok(copy.into())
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
fn relabel_as_grey(bytes: &mut [u8], page: &mut Decoder) -> Option<()> {
    let is_little = page.byte_order() == ByteOrder::LittleEndian;
    let word = |value: u16| if is_little { value.to_le_bytes() } else { value.to_be_bytes() };
    let is_big_tiff = bytes.get(2..4)? == word(43);
    let (count_bytes, entry_bytes, value_at) = if is_big_tiff { (8, 20, 12) } else { (2, 12, 8) };

    let mut entries = bytes
        .get_mut(page.ifd_pointer()?.0 as usize + count_bytes..)?
        .chunks_exact_mut(entry_bytes);
    let entry =
        entries.find(|entry| entry[..2] == word(Tag::PhotometricInterpretation.to_u16()))?;
    entry[value_at..value_at + 2].copy_from_slice(&word(BLACK_IS_ZERO));
    Some(())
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
