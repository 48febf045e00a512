//! A TIFF page's samples, of any depth and arrangement, as rows of 8-bit pixels.

use medialens_plugin_api::Result;
use tiff::{ColorType, decoder::DecodingResult, tags::Tag};

use super::{Decoder, SEPARATE_PLANES, damaged, number};
use crate::{
    error,
    geometry::Size,
    pixels::{Channels, Interleaved},
};

const ASSOCIATED_ALPHA: u32 = 1;

/// `palette` has all the reds, then the greens, then the blues.
pub fn decode(
    decoder: &mut Decoder,
    size: Size,
    palette: Option<&[u16]>,
    to: Size,
) -> Result<Interleaved> {
    let colour = decoder.colortype().map_err(damaged)?;
    let extra =
        decoder.find_tag_unsigned_vec::<u32>(Tag::ExtraSamples).ok().flatten().unwrap_or_default();
    let channels = match colour {
        _ if palette.is_some() => Channels::Rgb,
        ColorType::Multiband { num_samples: 2, .. } | ColorType::GrayA(_) => Channels::GreyAlpha,
        ColorType::Gray(_) | ColorType::Multiband { .. } => Channels::Grey,
        ColorType::RGB(_) => Channels::Rgb,
        ColorType::RGBA(_) if extra.first() == Some(&ASSOCIATED_ALPHA) => Channels::Premultiplied,
        ColorType::RGBA(_) => Channels::Rgba,
        ColorType::CMYK(_) | ColorType::CMYKA(_) => Channels::Cmyk,
        ColorType::YCbCr(_) => Channels::Ycc,
        other => return Err(error::unsupported(format!("a TIFF in {other:?} cannot be read"))),
    };

    // The `tiff` crate panics when the tiles of separate planes reach past the bottom.
    let overhangs =
        number(decoder, Tag::TileLength).is_some_and(|rows| !size.height.is_multiple_of(rows));
    if overhangs
        && colour.num_samples() > 1
        && number(decoder, Tag::PlanarConfiguration) == Some(SEPARATE_PLANES)
    {
        return Err(error::unsupported("a TIFF that is both tiled and planar cannot be read"));
    }

    let mut data = DecodingResult::U8(Vec::new());
    let layout = decoder.read_image_to_buffer(&mut data).map_err(damaged)?;
    let (bits, samples) = (usize::from(colour.bit_depth()), usize::from(colour.num_samples()));
    let (planes, width) = (layout.planes.max(1), size.width as usize);
    let row_bits = (width * samples / planes * bits).next_multiple_of(8);
    let levels = Levels::of(&data, bits, palette.is_some())?;

    let mut resizer = Interleaved::new(size, channels, to);
    let mut pixels = Vec::new();
    for row in 0..size.height as usize {
        if let (DecodingResult::U8(bytes), 8, 1, true) =
            (&data, bits, planes, samples == channels.count())
        {
            let pixels = bytes.get(row * row_bits / 8..(row + 1) * row_bits / 8);
            resizer.push(pixels.ok_or_else(error::cut_short)?);
            continue;
        }
        let sample = |x: usize, channel: usize| {
            let (plane, place) = if planes > 1 { (channel, x) } else { (0, x * samples + channel) };
            levels
                .at((plane * size.height as usize + row) * row_bits / bits + place)
                .ok_or_else(error::cut_short)
        };
        pixels.clear();
        for x in 0..width {
            for channel in 0..channels.count() {
                pixels.push(match palette {
                    Some(palette) => palette
                        .get(channel * palette.len() / 3 + usize::from(sample(x, 0)?))
                        .map_or(0, |level| (level >> 8) as u8),
                    None => sample(x, channel)?,
                });
            }
        }
        resizer.push(&pixels);
    }
    Ok(resizer)
}

/// Reads any sample as a level from 0 to 255, or as an index into a palette.
enum Levels<'a> {
    Packed { bytes: &'a [u8], bits: usize, gain: u8 },
    Sixteen { words: &'a [u16], shift: u32 },
    Float(&'a [f32]),
}

impl<'a> Levels<'a> {
    fn of(data: &'a DecodingResult, bits: usize, are_indices: bool) -> Result<Self> {
        Ok(match (data, bits) {
            (DecodingResult::U8(bytes), 1 | 2 | 4 | 8) => Self::Packed {
                bytes,
                bits,
                gain: if are_indices { 1 } else { (255 / ((1_u16 << bits) - 1)) as u8 },
            },
            (DecodingResult::U16(words), 16) => {
                // Scanners and microscopes store 10 or 12 bits in 16, which would come out black.
                let used = 16 - words.iter().max().map_or(0, |brightest| brightest.leading_zeros());
                Self::Sixteen { words, shift: if used <= 12 { used.saturating_sub(8) } else { 8 } }
            }
            (DecodingResult::F32(floats), _) => Self::Float(floats),
            _ => {
                return Err(error::unsupported(format!(
                    "a TIFF with this kind of {bits}-bit sample cannot be read"
                )));
            }
        })
    }

    fn at(&self, index: usize) -> Option<u8> {
        match *self {
            Self::Packed { bytes, bits, gain } => {
                Some((bytes.get(index * bits / 8)? << (index * bits % 8) >> (8 - bits)) * gain)
            }
            Self::Sixteen { words, shift } => Some((words.get(index)? >> shift) as u8),
            Self::Float(floats) => Some((floats.get(index)? * 255.0 + 0.5) as u8),
        }
    }
}
