//! Images: upright, and within a model's limits.

use std::io::Cursor;

use bytes::Bytes;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use medialens_plugin_api::MediaKind;

use super::{Facts, Part, Prepared, Target};
use crate::{
    error::{self, Result},
    fetch::Media,
};

pub(super) fn working_bytes(media: &Media) -> u64 {
    media.content.len() * 16
}

pub(super) fn inspect(bytes: &Bytes, _mime: &str) -> Result<Facts> {
    let picture = decode(bytes)?;
    Ok(Facts { width: Some(picture.width()), height: Some(picture.height()), ..Facts::default() })
}

pub(super) fn prepare(bytes: &Bytes, _mime: &str, target: &Target) -> Result<Prepared> {
    let (mut picture, side) = (decode(bytes)?, target.limits.max_side);
    if picture.width().max(picture.height()) > side {
        picture = picture.resize(side, side, image::imageops::Lanczos3);
    }
    let mut jpeg = Cursor::new(Vec::new());
    picture.to_rgb8().write_to(&mut jpeg, ImageFormat::Jpeg).map_err(error::corrupt)?;
    let part = Part::new(MediaKind::Image, "image/jpeg", jpeg.into_inner());
    Ok(Prepared::of(Part { size: Some((picture.width(), picture.height())), ..part }))
}

fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    let reader =
        ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(error::corrupt)?;
    let mut decoder = reader.into_decoder().map_err(error::corrupt)?;
    let orientation = decoder.orientation().map_err(error::corrupt)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(error::corrupt)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}
