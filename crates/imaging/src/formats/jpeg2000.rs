//! JPEG 2000, in its container or as a bare codestream.

use hayro_jpeg2000::{
    ColorSpace, DecodeError, DecodeSettings, DecoderContext, FormatError, Image, MarkerError,
};
use medialens_plugin_api::{Error, Result};

use super::{ContentHint, Header, ImageFile, Scale};
use crate::{
    BoxHeader, error,
    geometry::Size,
    pixels::{Channels, Decoded, Interleaved, Profile},
};

const START: &[u8] = b"\xff\x4f";
const END: &[u8] = b"\xff\xd9";

pub struct Jpeg2000<'a> {
    /// The file, up to the end of its picture.
    bytes: &'a [u8],
    /// Read leniently, which mends a wrong list of channels.
    described: Image<'a>,
}

impl<'a> Jpeg2000<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self> {
        let bytes = up_to_end(file).ok_or_else(error::cut_short)?;
        let described = Image::new(bytes, &DecodeSettings::default()).map_err(damaged)?;
        Ok(Self { bytes, described })
    }

    fn channels(&self) -> Result<Channels> {
        Ok(match (self.described.color_space().num_channels(), self.described.has_alpha()) {
            (1, false) => Channels::Grey,
            // A bare codestream cannot say that its second channel is alpha.
            (1, true) | (2, false) => Channels::GreyAlpha,
            (3, false) => Channels::Rgb,
            (3, true) => Channels::Rgba,
            // Nor that its fourth is, which is far more usual than black ink.
            (4, false) if self.bytes.starts_with(START) => Channels::Rgba,
            (4, false) => Channels::Cmyk,
            (colours, has_alpha) => {
                let count = u16::from(colours) + u16::from(has_alpha);
                return Err(error::unsupported(format!(
                    "a JPEG 2000 of {count} channels cannot be read"
                )));
            }
        })
    }
}

impl ImageFile for Jpeg2000<'_> {
    fn header(&self) -> Header {
        Header {
            bytes_per_pixel: 24,
            ..Header::still(dimensions(&self.described), ContentHint::Unknown)
        }
    }

    fn decode(&mut self, scale: Scale) -> Result<Decoded> {
        let channels = self.channels()?;
        let settings = DecodeSettings {
            // Otherwise it leaves out what it cannot parse, without a word.
            strict: true,
            // It skips the levels of detail that the resizer would only throw away.
            target_resolution: Some((scale.size.width, scale.size.height)),
            ..DecodeSettings::default()
        };
        let image = Image::new(self.bytes, &settings).map_err(damaged)?;
        let pixels = image.decode(&mut DecoderContext::default()).map_err(damaged)?.data_u8();
        let size = dimensions(&image);
        if pixels.len() as u64 != size.pixels() * channels.count() as u64 {
            return Err(error::corrupt("its channels do not match its colours"));
        }
        let profile = match self.described.color_space() {
            ColorSpace::Icc { profile, .. } => Profile::Icc(profile.clone()),
            _ => Profile::Srgb,
        };
        Ok(Interleaved::resize(size, channels, &pixels, scale.size, profile))
    }
}

/// The file without what follows its codestream, if that is whole. Any start of one would decode,
/// to a blurred picture.
fn up_to_end(file: &[u8]) -> Option<&[u8]> {
    let (mut end, mut is_codestream) = (0, file.starts_with(START));
    if is_codestream {
        end = file.len();
    }
    while !is_codestream {
        let rest = file.get(end..)?;
        let BoxHeader { name, body } = BoxHeader::read(rest, rest.len() as u64)?;
        (end, is_codestream) = (end.checked_add(body.end as usize)?, &name == b"jp2c");
    }
    let file = file.get(..end)?;
    let padding = file.iter().rev().take_while(|byte| **byte == 0).count();
    file[..end - padding].ends_with(END).then_some(file)
}

fn dimensions(image: &Image) -> Size {
    Size::new(image.width(), image.height())
}

fn damaged(cause: DecodeError) -> Error {
    match cause {
        DecodeError::Format(FormatError::Unsupported)
        | DecodeError::Marker(MarkerError::Unsupported) => {
            error::unsupported(format!("this JPEG 2000 cannot be read: {cause}"))
        }
        cause => error::corrupt(cause),
    }
}
