//! GIF, WebP, BMP and ICO, through the `image` crate.

use std::io::Cursor;

use image::{
    ColorType, ImageDecoder, ImageError,
    codecs::{bmp::BmpDecoder, gif::GifDecoder, ico::IcoDecoder, webp::WebPDecoder},
};
use medialens_plugin_api::{Error, Result};

use super::{ContentHint, Header, ImageFile, Scale};
use crate::{
    error,
    geometry::{Orientation, Size},
    pixels::{Channels, Decoded, Interleaved, Profile},
};

pub struct Raster<'a> {
    /// Decoding uses it up.
    decoder: Option<Box<dyn ImageDecoder + 'a>>,
    header: Header,
}

impl<'a> Raster<'a> {
    pub fn gif(bytes: &'a [u8]) -> Result<Self> {
        let mut gif = Self::new(GifDecoder::new(Cursor::new(bytes)))?;
        gif.header.frames = gif_frames(bytes)?;
        Ok(gif)
    }

    pub fn webp(bytes: &'a [u8]) -> Result<Self> {
        // A lossy stream that is cut short decodes to grey without complaint.
        let declared = bytes
            .get(4..)
            .and_then(|rest| rest.first_chunk())
            .map_or(0, |length| u32::from_le_bytes(*length));
        if declared as usize + 7 > bytes.len() {
            return Err(error::cut_short());
        }
        let mut webp = Self::new(WebPDecoder::new(Cursor::new(bytes)))?;
        let mut container =
            image_webp::WebPDecoder::new(Cursor::new(bytes)).map_err(error::corrupt)?;
        container.set_memory_limit(bytes.len());
        let exif = container.exif_metadata().ok().flatten();
        webp.header.orientation =
            exif.as_deref().map(Orientation::from_exif_block).unwrap_or_default();
        webp.header.frames = container.num_frames().max(1);
        webp.header.content =
            if container.is_lossy() { ContentHint::Photo } else { ContentHint::Unknown };
        Ok(webp)
    }

    pub fn bmp(bytes: &'a [u8]) -> Result<Self> {
        Self::new(BmpDecoder::new(Cursor::new(bytes)))
    }

    /// The largest of its icons.
    pub fn ico(bytes: &'a [u8]) -> Result<Self> {
        let mut ico = Self::new(IcoDecoder::new(Cursor::new(bytes)))?;
        ico.header.content = ContentHint::Png;
        Ok(ico)
    }

    fn new(decoder: Result<impl ImageDecoder + 'a, ImageError>) -> Result<Self> {
        let decoder = decoder.map_err(damaged)?;
        let (width, height) = decoder.dimensions();
        Ok(Self {
            header: Header::still(Size::new(width, height), ContentHint::Unknown),
            decoder: Some(Box::new(decoder)),
        })
    }
}

impl ImageFile for Raster<'_> {
    fn header(&self) -> Header {
        self.header
    }

    fn decode(&mut self, scale: Scale) -> Result<Decoded> {
        let mut decoder = self.decoder.take().ok_or_else(error::cut_short)?;
        let channels = match decoder.color_type() {
            ColorType::L8 => Channels::Grey,
            ColorType::La8 => Channels::GreyAlpha,
            ColorType::Rgb8 => Channels::Rgb,
            ColorType::Rgba8 => Channels::Rgba,
            other => {
                return Err(error::unsupported(format!("pixels of type {other:?} cannot be read")));
            }
        };
        let profile = Profile::from_icc(decoder.icc_profile().ok().flatten());
        let mut pixels = vec![0; decoder.total_bytes() as usize];
        decoder.read_image_boxed(&mut pixels).map_err(damaged)?;
        Ok(Interleaved::resize(self.header.size, channels, &pixels, scale.size, profile))
    }
}

/// The largest icon of an ICO, if it is a PNG. The `image` crate refuses those that are not RGBA.
pub fn png_icon(ico: &[u8]) -> Option<&[u8]> {
    let [_, _, _, _, low, high, directory @ ..] = ico else { return None };
    let entries =
        directory.as_chunks::<16>().0.iter().take(u16::from_le_bytes([*low, *high]).into());
    // A side of 256 is written as 0.
    let side = |byte: u8| u32::from(byte.wrapping_sub(1)) + 1;
    let largest = entries.max_by_key(|[width, height, _, _, _, _, bits, ..]| {
        (side(*width) * side(*height), *bits)
    })?;
    let offset = u32::from_le_bytes(*largest.last_chunk()?);
    ico.get(offset as usize..).filter(|icon| icon.starts_with(b"\x89PNG"))
}

/// Counts the frames without decoding them, which also shows that the file is whole.
fn gif_frames(bytes: &[u8]) -> Result<u32> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    options.allow_unknown_blocks(true);
    let (mut decoder, mut frames) = (options.read_info(bytes).map_err(error::corrupt)?, 0);
    loop {
        match decoder.next_frame_info() {
            Ok(Some(_)) => frames += 1,
            Ok(None) => return Ok(frames),
            // Many writers leave off the trailer, after a last frame that is whole.
            Err(_) if frames > 0 && bytes.ends_with(&[0]) => return Ok(frames),
            Err(gif::DecodingError::Format(cause)) => return Err(error::corrupt(cause)),
            Err(_) => return Err(error::cut_short()),
        }
    }
}

pub fn damaged(cause: ImageError) -> Error {
    match cause {
        ImageError::IoError(_) => error::cut_short(),
        ImageError::Limits(cause) => error::too_large(cause),
        ImageError::Unsupported(cause) => error::unsupported(cause),
        cause => error::corrupt(cause),
    }
}
