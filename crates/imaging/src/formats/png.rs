//! PNG and APNG.

use std::{borrow::Cow, io::Cursor};

use image::{AnimationDecoder, codecs::png::PngDecoder};
use medialens_plugin_api::{Error, Result};
use png::{BitDepth, ColorType, Decoder, DecodingError, Reader, Transformations};

use super::{ContentHint, Header, ImageFile, Scale, raster};
use crate::{
    Encoded, Format, Spec, encode, error,
    geometry::{Orientation, Resolution, Size},
    pixels::{Channels, Decoded, Interleaved, Profile},
};

const SIGNATURE_BYTES: usize = 8;
const END: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";

pub struct Png<'a> {
    bytes: &'a [u8],
    /// Each chunk whole: its length, type, data and checksum.
    chunks: Vec<&'a [u8]>,
    header: Header,
    profile: Profile,
    is_converted: bool,
}

impl<'a> Png<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let ihdr = Decoder::new(Cursor::new(bytes)).read_header_info().map_err(damaged)?.size();
        let size = Size::new(ihdr.0, ihdr.1);
        let chunks = chunks(bytes);
        let data_of = |name: &[u8]| {
            chunks.iter().find(|chunk| &chunk[4..8] == name).map(|chunk| &chunk[8..chunk.len() - 4])
        };
        let header = Header {
            // The chunk may come after the pixels, where the decoder would find it too late.
            orientation: data_of(b"eXIf").map(Orientation::from_exif_block).unwrap_or_default(),
            resolution: data_of(b"pHYs").map(resolution).unwrap_or_default(),
            frames: data_of(b"acTL")
                .and_then(|data| data.first_chunk())
                .map_or(1, |count| u32::from_be_bytes(*count).max(1)),
            ..Header::still(size, ContentHint::Png)
        };
        let profile = match data_of(b"cICP") {
            Some(&[primaries, transfer, ..]) => Profile::Coded { primaries, transfer },
            _ if size.check().is_err() => Profile::Srgb,
            _ => Profile::from_icc(reader(bytes)?.info().icc_profile.as_deref().map(Vec::from)),
        };
        Ok(Self { bytes, chunks, header, profile, is_converted: false })
    }

    /// A PNG that only carries another file's pixels.
    pub fn converted(bytes: &'a [u8], original: Option<Header>) -> Result<Self> {
        let png = Self::open(bytes)?;
        let Header { content, frames, is_paged, .. } =
            original.unwrap_or(Header::still(png.header.size, ContentHint::Unknown));
        Ok(Self {
            header: Header { content, frames, is_paged, ..png.header },
            is_converted: true,
            ..png
        })
    }

    /// Hands over each row, as 8-bit samples.
    fn each_row(
        &self,
        mut reader: Reader<Cursor<&[u8]>>,
        mut take: impl FnMut(&[u8]),
    ) -> Result<()> {
        let damaged = |cause| if self.has_end() { damaged(cause) } else { error::cut_short() };
        if reader.info().interlaced {
            let mut pixels = vec![0; reader.output_buffer_size().unwrap_or(0)];
            let frame = reader.next_frame(&mut pixels).map_err(damaged)?;
            pixels.chunks_exact(frame.line_size).for_each(take);
        } else {
            while let Some(row) = reader.next_row().map_err(damaged)? {
                take(row.data());
            }
        }
        // The later frames of an animation are not decoded, but they should be there.
        if self.header.frames > 1 && !self.has_end() { Err(error::cut_short()) } else { Ok(()) }
    }

    fn has_end(&self) -> bool {
        self.chunks.last().is_some_and(|chunk| &chunk[4..8] == b"IEND")
    }

    /// The file, with an end if it lacks one: the decoder needs it to finish the last row.
    fn ended(&self) -> Cow<'a, [u8]> {
        if self.has_end() {
            return self.bytes.into();
        }
        [&[&self.bytes[..SIGNATURE_BYTES]], self.chunks.as_slice(), &[END]].concat().concat().into()
    }

    /// For an animation whose still image is only a stand-in for old viewers.
    fn first_frame(&self, scale: Scale) -> Result<Decoded> {
        let animation = PngDecoder::new(Cursor::new(self.bytes))
            .and_then(PngDecoder::apng)
            .map_err(raster::damaged)?;
        let frame = animation.into_frames().next().filter(|_| self.has_end());
        let rgba = frame.ok_or_else(error::cut_short)?.map_err(raster::damaged)?.into_buffer();
        let profile = self.profile.clone();
        Ok(Interleaved::resize(self.header.size, Channels::Rgba, &rgba, scale.size, profile))
    }
}

impl ImageFile for Png<'_> {
    fn header(&self) -> Header {
        self.header
    }

    fn decode(&mut self, scale: Scale) -> Result<Decoded> {
        let file = self.ended();
        let reader = reader(&file)
            .map_err(|cause| if self.has_end() { cause } else { error::cut_short() })?;
        let info = reader.info();
        if info.animation_control.is_some()
            && info.frame_control.is_none()
            && info.bit_depth != BitDepth::Sixteen
        {
            return self.first_frame(scale);
        }
        let mut resizer = Interleaved::new(self.header.size, channels(&reader), scale.size);
        self.each_row(reader, |row| resizer.push(row))?;
        if resizer.is_complete() {
            Ok(resizer.finish(self.profile.clone()))
        } else {
            Err(error::cut_short())
        }
    }

    fn stripped(&mut self, spec: &Spec) -> Result<Option<Encoded>> {
        let reader = reader(self.bytes)?;
        let (info, channels) = (reader.info(), channels(&reader));
        let has_alpha = matches!(channels, Channels::GreyAlpha | Channels::Rgba);
        let is_plain = info.animation_control.is_none()
            && info.bit_depth != BitDepth::Sixteen
            && self.has_end();
        if spec.format == Format::Jpeg
            || self.is_converted
            || !is_plain
            || !self.profile.is_srgb(channels.count() - usize::from(has_alpha))
        {
            return Ok(None);
        }
        let mut bytes = self.bytes[..SIGNATURE_BYTES].to_vec();
        for chunk in &self.chunks {
            if matches!(&chunk[4..8], b"IHDR" | b"PLTE" | b"IDAT" | b"IEND") {
                bytes.extend_from_slice(chunk);
            }
        }
        if bytes.len() as u64 > spec.max_bytes {
            return Ok(None);
        }
        // Screenshots often have an alpha channel that hides nothing.
        let (mut is_opaque, count) = (true, channels.count());
        self.each_row(reader, |row| {
            is_opaque &= !has_alpha || row.chunks_exact(count).all(|pixel| pixel[count - 1] == 255)
        })?;
        Ok(is_opaque.then_some(Encoded { mime: encode::PNG, size: self.header.size, bytes }))
    }
}

fn reader(bytes: &[u8]) -> Result<Reader<Cursor<&[u8]>>> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    let reader = decoder.read_info().map_err(damaged)?;
    let info = reader.info();
    // The decoder would panic on it.
    let has_partial_colour = info.palette.as_ref().is_some_and(|palette| palette.len() % 3 != 0);
    if info.color_type == ColorType::Indexed && has_partial_colour {
        return Err(error::corrupt("its palette ends in the middle of a colour"));
    }
    Ok(reader)
}

fn channels(reader: &Reader<Cursor<&[u8]>>) -> Channels {
    match reader.output_color_type().0 {
        ColorType::Grayscale => Channels::Grey,
        ColorType::GrayscaleAlpha => Channels::GreyAlpha,
        ColorType::Rgb | ColorType::Indexed => Channels::Rgb,
        ColorType::Rgba => Channels::Rgba,
    }
}

/// Without a unit the figures are often junk, which viewers ignore.
fn resolution(chunk: &[u8]) -> Resolution {
    const METRE: u8 = 1;
    let ([across, down], [METRE]) = chunk.as_chunks() else { return Resolution::default() };
    Resolution {
        across: u32::from_be_bytes(*across).into(),
        down: u32::from_be_bytes(*down).into(),
    }
}

/// The whole chunks up to `IEND`.
fn chunks(bytes: &[u8]) -> Vec<&[u8]> {
    let (mut rest, mut chunks) = (bytes.get(SIGNATURE_BYTES..).unwrap_or_default(), Vec::new());
    while let Some((chunk, after)) = rest
        .first_chunk()
        .and_then(|length| rest.split_at_checked(u32::from_be_bytes(*length) as usize + 12))
    {
        chunks.push(chunk);
        rest = if &chunk[4..8] == b"IEND" { &[] } else { after };
    }
    chunks
}

fn damaged(cause: DecodingError) -> Error {
    match cause {
        DecodingError::IoError(_) => error::cut_short(),
        DecodingError::LimitsExceeded => {
            error::too_large("the PNG has a row or a chunk of over 64 MiB")
        }
        cause => error::corrupt(cause),
    }
}
