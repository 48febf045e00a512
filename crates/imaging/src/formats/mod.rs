//! One decoder for each format, behind one trait.

#[cfg(any(feature = "heic", feature = "avif"))]
mod heif;
mod jpeg;
mod jpeg2000;
#[cfg(feature = "jxl")]
mod jxl;
mod png;
mod raster;
#[cfg(feature = "svg")]
mod svg;
mod tiff;

use medialens_plugin_api::Result;

pub use self::{png::Png, tiff::pages as tiff_pages};
use crate::{
    Encoded, Page, Spec, error,
    geometry::{Orientation, Resolution, Size},
    pixels::{Channels, Decoded, Interleaved, Profile},
};

/// A file whose header has been read, and nothing more.
pub trait ImageFile {
    fn header(&self) -> Header;

    /// Decodes the picture. A file that is not whole is an error, never a part of a picture.
    fn decode(&mut self, scale: Scale) -> Result<Decoded>;

    /// The file without its metadata, if its pixels can be sent as they are. It has been checked
    /// to be whole.
    fn stripped(&mut self, _: &Spec) -> Result<Option<Encoded>> {
        Ok(None)
    }
}

#[derive(Clone, Copy)]
pub struct Header {
    /// As stored.
    pub size: Size,
    pub resolution: Resolution,
    pub orientation: Orientation,
    pub frames: u32,
    pub is_paged: bool,
    /// The real picture is in a form that is not read, as in a camera's raw file.
    pub is_preview: bool,
    pub content: ContentHint,
    /// The memory that decoding takes for each pixel.
    pub bytes_per_pixel: u64,
    /// It takes a decoder that is young and has much `unsafe`, unlike most files of its type.
    pub is_risky: bool,
}

/// What a format suggests about its picture.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ContentHint {
    /// It was compressed with loss, so a JPEG suits it.
    Photo,
    /// It is a PNG or a drawing, and stays a PNG while that fits.
    Png,
    /// The pixels will tell.
    Unknown,
}

/// What to decode to.
#[derive(Clone, Copy)]
pub struct Scale {
    /// In the stored orientation.
    pub size: Size,
    /// Whether chroma at half size will do, as it does for a JPEG.
    pub half_chroma: bool,
    #[cfg_attr(not(any(feature = "heic", feature = "avif")), allow(dead_code))]
    pub threads: usize,
}

impl Header {
    /// One upright picture that is decoded whole.
    fn still(size: Size, content: ContentHint) -> Self {
        Self {
            size,
            resolution: Resolution::default(),
            orientation: Orientation::default(),
            frames: 1,
            is_paged: false,
            is_preview: false,
            content,
            bytes_per_pixel: 5,
            is_risky: false,
        }
    }

    pub fn upright_size(&self) -> Size {
        self.orientation.apply_to(self.resolution.squared(self.size))
    }

    pub fn has_square_pixels(&self) -> bool {
        self.resolution.squared(self.size) == self.size
    }
}

pub fn open<'a>(bytes: &'a [u8], mime: &str, page: Page) -> Result<Box<dyn ImageFile + 'a>> {
    let left_out = |feature: &str| {
        Err(error::unsupported(format!(
            "{mime} needs the `{feature}` feature, which this build lacks"
        )))
    };
    Ok(match mime {
        "image/jpeg" => Box::new(jpeg::Jpeg::open(bytes)?),
        "image/png" | "image/apng" => Box::new(Png::open(bytes)?),
        "image/tiff" => tiff::open(bytes, page)?,
        "image/jp2" => Box::new(jpeg2000::Jpeg2000::open(bytes)?),
        "image/gif" => Box::new(raster::Raster::gif(bytes)?),
        "image/webp" => Box::new(raster::Raster::webp(bytes)?),
        "image/bmp" => Box::new(raster::Raster::bmp(bytes)?),
        "image/vnd.microsoft.icon" | "image/x-icon" => match raster::png_icon(bytes) {
            Some(png) => Box::new(Png::open(png)?),
            None => Box::new(raster::Raster::ico(bytes)?),
        },
        "image/heic" | "image/heif" if !cfg!(feature = "heic") => return left_out("heic"),
        "image/avif" if !cfg!(feature = "avif") => return left_out("avif"),
        "image/jxl" if !cfg!(feature = "jxl") => return left_out("jxl"),
        "image/svg+xml" if !cfg!(feature = "svg") => return left_out("svg"),
        #[cfg(any(feature = "heic", feature = "avif"))]
        "image/heic" | "image/heif" | "image/avif" => Box::new(heif::Heif::open(bytes)?),
        #[cfg(feature = "jxl")]
        "image/jxl" => Box::new(jxl::Jxl::open(bytes)?),
        #[cfg(feature = "svg")]
        "image/svg+xml" => Box::new(svg::Svg::open(bytes)?),
        _ => return Err(error::unsupported(format!("there is no built-in decoder for {mime}"))),
    })
}

/// Pixels that something else has drawn.
pub struct RawRgb<'a> {
    pub size: Size,
    pub rgb: &'a [u8],
}

impl ImageFile for RawRgb<'_> {
    fn header(&self) -> Header {
        Header::still(self.size, ContentHint::Unknown)
    }

    fn decode(&mut self, scale: Scale) -> Result<Decoded> {
        if self.rgb.len() as u64 != self.size.pixels() * 3 {
            return Err(error::cut_short());
        }
        Ok(Interleaved::resize(self.size, Channels::Rgb, self.rgb, scale.size, Profile::Srgb))
    }
}
