//! HEVC, by `hpvcd`, which also joins the tiles of a grid and decodes them in parallel.

use hpvcd::{ChromaFormat, DecodeError, Decoder, PlanarImage, PlaneBuffer, YuvBuffer};
use medialens_plugin_api::{Error, Result};

use super::frame::{Colour, YuvFrame};
use crate::{MAX_PIXELS, error, geometry::Size, pixels::Plane};

/// The primary picture, neither cropped nor turned.
pub fn decode(file: &[u8], threads: usize) -> Result<YuvFrame> {
    let decoder = Decoder::new().primary_only().with_threads(threads);
    let decoded = decoder
        .with_max_pixels(MAX_PIXELS)
        .with_max_dimension(1 << 16)
        .decode_yuv(file)
        .map_err(damaged)?;
    let bits = u32::from(decoded.bit_depth.bits());
    let (luma, chroma) = match decoded.planes {
        YuvBuffer::U8(image) => planes(image, eight_bits)?,
        YuvBuffer::U16(image) => planes(image, |plane| Ok(narrowed(&plane, bits)))?,
    };
    let colour = match decoded.color.cicp {
        Some(cicp) => Colour {
            primaries: cicp.primaries as u8,
            transfer: cicp.transfer as u8,
            matrix: cicp.matrix as u16,
            is_full_range: cicp.full_range,
        },
        None => {
            Colour { primaries: 1, transfer: 13, matrix: Colour::UNSPECIFIED, is_full_range: true }
        }
    };
    let chroma = chroma.filter(|_| decoded.chroma != ChromaFormat::Monochrome);
    Ok(YuvFrame {
        luma,
        chroma,
        step: (decoded.chroma.sub_w() as u32, decoded.chroma.sub_h() as u32),
        colour,
    })
}

fn planes<T>(
    image: PlanarImage<T>,
    convert: impl Fn(PlaneBuffer<T>) -> Result<Plane>,
) -> Result<(Plane, Option<[Plane; 2]>)> {
    let chroma = match image.cb.zip(image.cr) {
        Some((blue, red)) => Some([convert(blue)?, convert(red)?]),
        None => None,
    };
    Ok((convert(image.y)?, chroma))
}

fn eight_bits(plane: PlaneBuffer<u8>) -> Result<Plane> {
    Ok(Plane::new(size_of(&plane), plane.into_tight().map_err(damaged)?))
}

fn narrowed(plane: &PlaneBuffer<u16>, bits: u32) -> Plane {
    Plane::new(
        size_of(plane),
        plane.rows().flatten().map(|sample| Colour::narrow(*sample, bits)).collect(),
    )
}

fn size_of<T>(plane: &PlaneBuffer<T>) -> Size {
    Size::new(plane.width() as u32, plane.height() as u32)
}

fn damaged(cause: DecodeError) -> Error {
    match cause.to_string() {
        cause if cause.to_lowercase().contains("unsupported") => {
            error::unsupported(format!("this HEIC cannot be read: {cause}"))
        }
        cause => error::corrupt(cause),
    }
}
