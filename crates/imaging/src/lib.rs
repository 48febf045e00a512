//! The image pipeline of medialens. It is the host's own, and promises no stable interface.
//!
//! A picture is decoded once, as planes, and each plane is resized while its rows arrive. Turning,
//! colour conversion and encoding then work on the small result.

mod barcodes;
mod cutout;
mod encode;
mod error;
mod formats;
mod geometry;
mod iso;
mod layout;
mod pixels;
mod scan;
mod search;

pub use barcodes::{Barcode, Symbols};
pub use cutout::cut_out;
use formats::{ContentHint, Header, Scale};
pub use geometry::{Size, fitted_size};
pub use iso::BoxHeader;
use layout::Layout;
use medialens_plugin_api::{Limits, Result};
use pixels::Picture;
pub use scan::{Drawing, Scan, dividers, turns_to_upright};
use serde::{Deserialize, Serialize};

/// The most pixels that an input may have.
pub const MAX_PIXELS: u64 = 256_000_000;

/// The type of the images that come out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    /// PNG for screenshots and drawings while it fits, and JPEG otherwise.
    #[default]
    Auto,
    /// Always JPEG.
    Jpeg,
    /// Always PNG.
    Png,
}

/// What an image is to be fitted to.
#[derive(Clone, Debug)]
pub struct Spec<'a> {
    /// The types, sides, pixels and patches allowed.
    pub limits: &'a Limits,
    /// The raw bytes of one image.
    pub max_bytes: u64,
    /// The raw bytes of all the tiles together.
    pub max_total_bytes: u64,
    /// How many tiles a very long picture may become.
    pub max_tiles: u32,
    /// The type wanted.
    pub format: Format,
    /// The JPEG quality to start from. Setting it rules out passing a JPEG through.
    pub quality: Option<u8>,
    /// The threads that one decoder may use.
    pub threads: usize,
}

/// What a file's header says.
#[derive(Clone, Copy)]
pub struct Info {
    /// The upright size of the first picture.
    pub size: Size,
    /// The frames of an animation, or the pictures or pages in the file.
    pub frames: u32,
    /// Whether the frames are pages, each of which should be read.
    pub is_paged: bool,
    header: Header,
}

impl Info {
    /// False for a picture that is stretched to its true shape, such as a fax.
    pub fn has_square_pixels(&self) -> bool {
        self.header.has_square_pixels()
    }
}

/// What decoding a file calls for.
#[derive(Clone, Copy, Default)]
pub struct Demands {
    /// Roughly the memory that it takes.
    pub working_bytes: u64,
    /// Whether its decoder is one to keep in another process: an interpreter, a video codec, or a
    /// young one with much `unsafe`.
    pub is_risky: bool,
}

impl Demands {
    /// For a file whose header only a risky decoder can read.
    pub const UNKNOWN: Self = Self { working_bytes: 128 << 20, is_risky: true };
}

/// Where a page lies in its file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Page {
    directory: Option<u64>,
}

impl Page {
    /// The first or only one.
    pub const FIRST: Self = Self { directory: None };
}

/// A JPEG or PNG file.
#[derive(Clone, Debug)]
pub struct Encoded {
    /// `image/jpeg` or `image/png`.
    pub mime: &'static str,
    /// Its width and height.
    pub size: Size,
    /// The file.
    pub bytes: Vec<u8>,
}

/// One picture, fitted.
#[derive(Clone, Debug)]
pub struct Fitted {
    /// One image, or overlapping tiles in reading order.
    pub images: Vec<Encoded>,
    /// Whether tiles run from top to bottom, and not from left to right.
    pub is_tall: bool,
    /// What the file holds that the images do not show.
    pub left_out: Option<String>,
    /// What was changed.
    pub notes: Vec<String>,
}

/// Reads the header of a file of this type.
pub fn probe(bytes: &[u8], mime: &str) -> Result<Info> {
    let header = formats::open(bytes, mime, Page::FIRST)?.header();
    let frames = if header.is_paged { pages(bytes, mime)?.len() as u32 } else { header.frames };
    Ok(Info { size: header.upright_size(), frames, is_paged: header.is_paged, header })
}

/// Looks at the first picture, but with no risky decoder. A file that cannot be read demands nothing.
pub fn demands(bytes: &[u8], mime: &str) -> Demands {
    let of_header = || {
        let header = formats::open(bytes, mime, Page::FIRST).ok()?.header();
        let working_bytes = header.size.pixels().saturating_mul(header.bytes_per_pixel);
        Some(Demands { working_bytes, is_risky: header.is_risky })
    };
    match mime {
        "image/svg+xml" | "image/jxl" | "image/jp2" => Demands::UNKNOWN,
        "image/heic" | "image/heif" | "image/avif" => {
            Demands { is_risky: true, ..of_header().unwrap_or_default() }
        }
        _ => of_header().unwrap_or_default(),
    }
}

/// The pages of a file: at least one. Finding them takes a walk through all, and preparing one none.
pub fn pages(bytes: &[u8], mime: &str) -> Result<Vec<Page>> {
    if mime == "image/tiff" {
        formats::tiff_pages(bytes, usize::MAX)
    } else {
        Ok(vec![Page::FIRST])
    }
}

/// Makes a picture upright, sRGB and opaque, and fits it to `spec`.
pub fn prepare(bytes: &[u8], mime: &str, page: Page, spec: &Spec) -> Result<Fitted> {
    fit(formats::open(bytes, mime, page)?.as_mut(), spec)
}

/// Fits a PNG that another program made of the real input, whose header was `original`.
pub fn prepare_converted(png: &[u8], original: Option<Info>, spec: &Spec) -> Result<Fitted> {
    fit(&mut formats::Png::converted(png, original.map(|info| info.header))?, spec)
}

/// Fits rows of sRGB pixels, three bytes each.
pub fn prepare_rgb(size: Size, rgb: &[u8], spec: &Spec) -> Result<Fitted> {
    fit(&mut formats::RawRgb { size, rgb }, spec)
}

fn fit(source: &mut dyn formats::ImageFile, spec: &Spec) -> Result<Fitted> {
    let (header, format) = (source.header(), spec.accepted_format()?);
    let upright = header.upright_size();
    upright.check()?;
    let layout = Layout::plan(upright, header.content, spec);
    let mut notes = notes(&header, &layout);
    let left_out = (header.frames > 1 && !header.is_paged)
        .then(|| format!("used only the first frame of {}", header.frames));

    if layout.size == upright
        && layout.tiles.is_empty()
        && header.orientation.is_upright()
        && header.has_square_pixels()
        && let Some(file) = source.stripped(&Spec { format, ..*spec })?
    {
        return Ok(Fitted { images: vec![file], is_tall: false, left_out, notes });
    }

    let scale = Scale {
        size: header.orientation.apply_to(layout.size),
        half_chroma: format == Format::Jpeg
            || (format == Format::Auto && header.content == ContentHint::Photo),
        threads: spec.threads,
    };
    let picture = source.decode(scale)?.into_picture(header.orientation, &mut notes)?;
    let encode = |picture: &Picture| {
        let max_bytes = spec.max_bytes.min(spec.max_total_bytes / layout.tiles.len().max(1) as u64);
        search::best_within(picture, header.content, &Spec { format, max_bytes, ..*spec })
    };
    let found = match layout.tiles.as_slice() {
        [] => vec![encode(&picture)?],
        tiles => tiles.iter().map(|tile| encode(&picture.crop(*tile))).collect::<Result<_>>()?,
    };
    notes.extend(found.iter().find_map(|(_, concession)| concession.clone()));
    Ok(Fitted {
        images: found.into_iter().map(|(image, _)| image).collect(),
        is_tall: upright.height >= upright.width,
        left_out,
        notes,
    })
}

fn notes(header: &Header, layout: &Layout) -> Vec<String> {
    let upright = header.upright_size();
    let notes = [
        header.is_preview.then(|| "used only the preview of this raw picture".into()),
        (!header.has_square_pixels())
            .then(|| format!("stretched to {upright}, since its two resolutions differ")),
        (layout.size != upright).then(|| format!("resized from {upright} to {}", layout.size)),
        (!layout.tiles.is_empty())
            .then(|| format!("cut into {} overlapping tiles", layout.tiles.len())),
    ];
    notes.into_iter().flatten().collect()
}

impl Spec<'_> {
    /// The format, narrowed to what the model takes.
    fn accepted_format(&self) -> Result<Format> {
        match (self.format, self.limits.takes(encode::JPEG), self.limits.takes(encode::PNG)) {
            (Format::Auto, true, true) => Ok(Format::Auto),
            (Format::Auto | Format::Jpeg, true, _) => Ok(Format::Jpeg),
            (Format::Auto | Format::Png, _, true) => Ok(Format::Png),
            (Format::Auto, ..) => Err(error::unsupported("the model takes neither JPEG nor PNG")),
            _ => Err(error::unsupported("the model does not take the type that --format asks for")),
        }
    }
}
