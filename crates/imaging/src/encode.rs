//! Pictures to JPEG and PNG, with no metadata.

use libjpeg_turbo_rs::{PixelFormat, Subsampling};
use medialens_plugin_api::Result;

use crate::{Encoded, error, pixels::Picture};

pub const JPEG: &str = "image/jpeg";
pub const PNG: &str = "image/png";

pub fn jpeg(picture: &Picture, quality: u8) -> Result<Encoded> {
    let size = picture.size();
    let (width, height) = (size.width as usize, size.height as usize);
    let planes = |planes: &[crate::pixels::Plane], subsampling| {
        let samples: Vec<&[u8]> = planes.iter().map(|plane| plane.samples.as_slice()).collect();
        let (widths, heights): (Vec<_>, Vec<_>) =
            planes.iter().map(|plane| (plane.width, plane.height)).unzip();
        libjpeg_turbo_rs::compress_raw(
            &samples,
            &widths,
            &heights,
            width,
            height,
            quality,
            subsampling,
        )
    };
    let bytes = match picture {
        Picture::Grey(grey) => planes(std::slice::from_ref(grey), Subsampling::S444),
        Picture::Ycc420(ycc) => planes(ycc, Subsampling::S420),
        Picture::Rgb(_, rgb) => libjpeg_turbo_rs::compress(
            rgb,
            width,
            height,
            PixelFormat::Rgb,
            quality,
            Subsampling::S420,
        ),
    };
    Ok(Encoded { mime: JPEG, size, bytes: bytes.map_err(error::unsupported)? })
}

pub fn png(picture: &Picture, compression: png::Compression) -> Result<Encoded> {
    let (size, mut bytes) = (picture.size(), Vec::new());
    let (colour, samples) = match picture {
        Picture::Grey(grey) => (png::ColorType::Grayscale, grey.samples.as_slice().into()),
        picture => (png::ColorType::Rgb, picture.rgb()),
    };
    let mut encoder = png::Encoder::new(&mut bytes, size.width, size.height);
    encoder.set_color(colour);
    encoder.set_compression(compression);
    let written = encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&samples).and(writer.finish()));
    written.map_err(error::unsupported)?;
    Ok(Encoded { mime: PNG, size, bytes })
}
