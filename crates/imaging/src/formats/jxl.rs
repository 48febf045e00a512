//! JPEG XL.

use jxl_oxide::{EnumColourEncoding, JxlImage, PixelFormat, RenderingIntent};
use medialens_plugin_api::Result;

use super::{ContentHint, Header, ImageFile, Scale};
use crate::{
    error,
    geometry::Size,
    pixels::{Channels, Decoded, Interleaved, Profile},
};

pub struct Jxl(JxlImage);

impl Jxl {
    pub fn open(bytes: &[u8]) -> Result<Self> {
        let image = JxlImage::builder().read(bytes).map_err(error::corrupt)?;
        if image.is_loading_done() { Ok(Self(image)) } else { Err(error::cut_short()) }
    }
}

impl ImageFile for Jxl {
    /// The decoder turns the picture upright itself.
    fn header(&self) -> Header {
        let size = Size::new(self.0.width(), self.0.height());
        Header {
            frames: self.0.num_loaded_keyframes() as u32,
            bytes_per_pixel: 32,
            ..Header::still(size, ContentHint::Unknown)
        }
    }

    fn decode(&mut self, scale: Scale) -> Result<Decoded> {
        let size = self.header().size;
        let image = &mut self.0;
        // The decoder converts between the colours that it has names for, but not from a profile.
        if image.original_icc().is_none() && !image.pixel_format().is_grayscale() {
            image.request_color_encoding(EnumColourEncoding::srgb(RenderingIntent::Relative));
        }
        let extras = &image.image_header().metadata.ec_info;
        let is_premultiplied = extras.iter().any(|extra| extra.alpha_associated() == Some(true));
        let channels = match image.pixel_format() {
            PixelFormat::Gray => Channels::Grey,
            PixelFormat::Graya => Channels::GreyAlpha,
            PixelFormat::Rgb => Channels::Rgb,
            PixelFormat::Rgba if is_premultiplied => Channels::Premultiplied,
            PixelFormat::Rgba => Channels::Rgba,
            PixelFormat::Cmyk | PixelFormat::Cmyka => {
                return Err(error::unsupported("a CMYK JPEG XL cannot be read"));
            }
        };
        let frame = image.render_frame(0).map_err(error::corrupt)?;
        let (mut stream, mut resizer) =
            (frame.stream(), Interleaved::new(size, channels, scale.size));
        let mut row = vec![0_u8; size.width as usize * channels.count()];
        while !resizer.is_complete() {
            if stream.write_to_buffer(&mut row) < row.len() {
                return Err(error::cut_short());
            }
            resizer.push(&row);
        }
        Ok(resizer.finish(Profile::Icc(image.rendered_icc())))
    }
}
