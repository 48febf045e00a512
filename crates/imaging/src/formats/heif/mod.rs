//! HEIC and AVIF: one container, and two codecs.
//!
//! The container's own crop, turn and mirror are what count. An EXIF orientation only repeats them.

#[cfg(feature = "avif")]
mod av1;
mod boxes;
mod container;
mod frame;
#[cfg(feature = "avif")]
mod grid;
#[cfg(feature = "heic")]
mod hevc;

use boxes::BoxReader;
use container::{Alpha, Container, Item};
use frame::{Colour, YuvFrame};
use medialens_plugin_api::Result;

use super::{ContentHint, Header, ImageFile, Scale};
use crate::{
    error,
    geometry::{Orientation, Rectangle, Size},
    pixels::{Channels, Decoded, Plane, Profile},
};

pub struct Heif<'a> {
    container: Container<'a>,
    coded_size: Size,
    crop: Rectangle,
    orientation: Orientation,
}

impl<'a> Heif<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let container = Container::read(bytes)?;
        let primary = container.primary()?;
        let mut extent =
            primary.property(b"ispe").ok_or_else(|| error::corrupt("it does not give its size"))?;
        extent.version()?;
        let coded_size = Size::new(extent.either(true)?, extent.either(true)?);

        let (mut crop, mut orientation) =
            (Rectangle { left: 0, top: 0, size: coded_size }, Orientation::default());
        for (name, mut body) in primary.properties.iter().copied() {
            match &name {
                // Anticlockwise quarter turns, as EXIF orientations.
                b"irot" => {
                    orientation = orientation
                        .then(Orientation::from_exif([1, 8, 3, 6][body.number(1)? as usize & 3]))
                }
                b"imir" => {
                    orientation = orientation
                        .then(Orientation::from_exif([4, 2][body.number(1)? as usize & 1]))
                }
                b"clap" => crop = clean_aperture(body, orientation, coded_size)?.unwrap_or(crop),
                _ => {}
            }
        }
        Ok(Self { container, coded_size, crop, orientation })
    }

    /// The primary item, or the first tile of its grid.
    fn first_coded(&self) -> Result<&Item<'a>> {
        let primary = self.container.primary()?;
        match primary.referred(b"dimg").next() {
            Some(tile) if &primary.kind == b"grid" => self.container.item(tile),
            _ => Ok(primary),
        }
    }

    fn decode_frame(&self, threads: usize) -> Result<(YuvFrame, Option<Plane>)> {
        let alpha = self.container.alpha()?;
        match &self.first_coded()?.kind {
            #[cfg(feature = "heic")]
            b"hvc1" => {
                if self.container.has_hole() {
                    return Err(error::corrupt("a part of it is filled with zeros"));
                }
                let decode = |alpha| match alpha {
                    // The decoder drops an alpha plane that is a grid, but reads it as a picture.
                    Alpha::Whole(id) => hevc::decode(&self.container.with_primary(id), threads),
                    Alpha::OfTiles(_) => {
                        Err(error::unsupported("a HEIC with alpha on each tile cannot be read"))
                    }
                };
                let alpha = alpha.map(decode).transpose()?;
                let frame = hevc::decode(self.container.file.0, threads)?;
                Ok((frame, alpha.map(|alpha| alpha.luma)))
            }
            #[cfg(feature = "avif")]
            b"av01" => {
                let (container, primary) = (&self.container, self.container.primary()?);
                let decode = |alpha| match alpha {
                    Alpha::Whole(id) => grid::decode(container, container.item(id)?, threads),
                    Alpha::OfTiles(ids) => grid::join(container, primary, ids, threads),
                };
                let mut alpha = alpha.map(decode).transpose()?;
                if let Some(alpha) = alpha.as_mut().filter(|it| !it.colour.is_full_range) {
                    frame::widen_range(&mut alpha.luma);
                }
                Ok((grid::decode(container, primary, threads)?, alpha.map(|alpha| alpha.luma)))
            }
            kind => Err(error::unsupported(format!(
                "a HEIF picture of kind `{}` cannot be read",
                kind.escape_ascii()
            ))),
        }
    }

    /// The container's word on colour, which overrides the stream's; and its ICC profile.
    fn colour(&self, mut colour: Colour) -> Result<(Colour, Option<Vec<u8>>)> {
        let mut icc = None;
        let properties =
            self.first_coded()?.properties.iter().chain(&self.container.primary()?.properties);
        for (_, mut body) in properties.filter(|(name, _)| name == b"colr").copied() {
            if &body.name()? != b"nclx" {
                icc = Some(body.0.to_vec());
                continue;
            }
            (colour.primaries, colour.transfer) =
                (body.either(false)? as u8, body.either(false)? as u8);
            let (matrix, range) = (body.either(false)? as u16, body.number(1)?);
            if matrix != Colour::UNSPECIFIED {
                (colour.matrix, colour.is_full_range) = (matrix, range & 0x80 != 0);
            }
        }
        Ok((colour, icc))
    }
}

impl ImageFile for Heif<'_> {
    fn header(&self) -> Header {
        Header {
            orientation: self.orientation,
            frames: self.container.frames(),
            ..Header::still(self.crop.size, ContentHint::Photo)
        }
    }

    fn decode(&mut self, scale: Scale) -> Result<Decoded> {
        self.coded_size.check()?;
        let (frame, alpha) = self.decode_frame(scale.threads)?;
        let (colour, icc) = self.colour(frame.colour)?;
        let profile = icc.map_or(
            Profile::Coded { primaries: colour.primaries, transfer: colour.transfer },
            Profile::Icc,
        );
        let is_premultiplied = [self.container.primary()?, self.first_coded()?]
            .iter()
            .any(|item| item.referred(b"prem").next().is_some());
        let alpha = alpha.map(|plane| {
            (plane, if is_premultiplied { Channels::Premultiplied } else { Channels::Rgba })
        });
        YuvFrame { colour, ..frame }.resize(self.crop, alpha, scale, profile)
    }
}

/// The crop in the stored picture. It should come before any turn, but some writers put it after.
/// One that does not lie inside the picture is ignored, as other readers do.
fn clean_aperture(
    mut body: BoxReader,
    turned: Orientation,
    stored: Size,
) -> Result<Option<Rectangle>> {
    let mut fraction =
        || Result::Ok(f64::from(body.either(true)?.cast_signed()) / f64::from(body.either(true)?));
    let (mut width, mut height, mut right, mut down) =
        (fraction()?.round(), fraction()?.round(), fraction()?, fraction()?);
    right *= if turned.flip_left_right { -1.0 } else { 1.0 };
    down *= if turned.flip_top_bottom { -1.0 } else { 1.0 };
    if turned.transpose {
        (width, height, right, down) = (height, width, down, right);
    }
    // The offsets are those of the crop's centre from the picture's.
    let start = |whole: u32, length: f64, offset: f64| {
        let start = ((f64::from(whole) - length) / 2.0 + offset).floor();
        (length >= 1.0 && start >= 0.0 && start + length <= f64::from(whole))
            .then_some(start as u32)
    };
    let corner = start(stored.width, width, right).zip(start(stored.height, height, down));
    Ok(corner.map(|(left, top)| Rectangle {
        left,
        top,
        size: Size::new(width as u32, height as u32),
    }))
}
