//! A page as pixels.

use std::{
    f64::consts::FRAC_PI_2,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use hayro::{
    RenderCache, RenderSettings,
    hayro_interpret::{InterpreterSettings, InterpreterWarning, TransformExt},
    hayro_syntax::page::Page,
    kurbo::{Affine, Vec2},
    vello_cpu::{
        Pixmap, RasterizerSettings, RenderContext, Resources, TargetInit,
        color::palette::css::WHITE,
    },
};
use medialens_document::{Bounds, Unread};

use crate::{Error, File, PageReading, Result};

const POINTS_PER_INCH: f32 = 72.0;

/// Enough for small print.
const DPI: f32 = 200.0;

/// OCR gains nothing from more.
const MAX_OCR_DPI: f32 = 300.0;

/// In points.
const A4_HEIGHT: f32 = 842.0;

/// A scan is sometimes put on a page of a few points, so the page's size is no guide to its detail.
const MIN_LONG_SIDE: f32 = 1600.0;

/// What is ever drawn, whatever the page claims to measure.
const MAX_SIDE: f32 = 30_000.0;
const MAX_PIXELS: f32 = 32e6;

/// Draws the pages of a file. Each thread needs its own.
pub struct Renderer<'a> {
    file: &'a File,
    cache: RenderCache<'a>,
}

/// A page, or a part of one, on white.
pub struct Bitmap {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Rows of sRGB pixels, three bytes each.
    pub rgb: Vec<u8>,
    /// Its pixels to an inch of the page.
    pub dpi: f32,
    /// Whether an image is missing from it, because that cannot be decoded.
    pub lacks_image: bool,
}

impl<'a> Renderer<'a> {
    /// A renderer with an empty cache.
    pub fn new(file: &'a File) -> Self {
        Self { file, cache: RenderCache::new() }
    }

    /// The page, upright. `fit` is given the size at which small print is legible, and returns
    /// the size to draw at.
    pub fn page(
        &self,
        page: &PageReading,
        fit: impl FnOnce([u32; 2]) -> [u32; 2],
    ) -> Result<Bitmap> {
        self.draw(page, Bounds::PAGE, fit(pixels(page, DPI / POINTS_PER_INCH)))
    }

    /// What needs OCR, if anything does: the [`area`](Unread::area) of the unread regions, and
    /// white between them. [`Sheet::merge`](medialens_document::Sheet::merge) takes its words.
    pub fn unread(&self, page: &PageReading) -> Result<Option<Bitmap>> {
        let Some(area) = page.unread.area() else { return Ok(None) };
        let mut picture = self.draw_at(page, area, ocr_scale(page))?;
        if let Unread::Regions(regions) = &page.unread {
            picture.keep(regions.iter().map(|region| region.relative_to(area)));
        }
        Ok(Some(picture))
    }

    /// A part of the page, fine enough to decode a QR code.
    pub fn part(&self, page: &PageReading, area: Bounds) -> Result<Bitmap> {
        self.draw_at(page, area, MAX_OCR_DPI / POINTS_PER_INCH)
    }

    /// The page as a viewer shows it, small.
    pub(crate) fn as_shown(&self, number: u32) -> Result<Bitmap> {
        let page = self.file.page(number)?;
        let (width, height) = page.render_dimensions();
        let scale = A4_HEIGHT / width.max(height);
        let transform = page.initial_transform(true).to_kurbo().then_scale(scale.into());
        let size = [width, height].map(|side| ((side * scale) as u16).max(1));
        Ok(self.paint(page, transform, size, scale * POINTS_PER_INCH))
    }

    fn draw_at(&self, page: &PageReading, area: Bounds, scale: f32) -> Result<Bitmap> {
        let [width, height] = pixels(page, scale).map(|side| side as f32);
        let size = [width * area.width(), height * area.height()].map(|side| side.ceil() as u32);
        self.draw(page, area, size)
    }

    fn draw(&self, reading: &PageReading, area: Bounds, size: [u32; 2]) -> Result<Bitmap> {
        let page = self.file.page(reading.sheet.number)?;
        let [width, height] = size.map(|side| side.clamp(1, u16::MAX.into()) as u16);
        let (shown, middle) = (page.render_dimensions(), Vec2::new(0.5, 0.5));
        let scale = [f32::from(width) / area.width(), f32::from(height) / area.height()];
        // Rounded, so that level lines stay exactly level.
        let turn = Affine::rotate(FRAC_PI_2 * f64::from(reading.sheet.turns)).as_coeffs();
        let transform = (page.initial_transform(true).to_kurbo())
            .then_scale_non_uniform(1.0 / f64::from(shown.0), 1.0 / f64::from(shown.1))
            .then_translate(-middle);
        let transform = (Affine::new(turn.map(f64::round)) * transform)
            .then_translate(middle - Vec2::new(area.left.into(), area.top.into()))
            .then_scale_non_uniform(scale[0].into(), scale[1].into());
        let dpi = scale[0] / reading.sheet.size[0] * POINTS_PER_INCH;
        let bitmap = self.paint(page, transform, [width, height], dpi);
        if bitmap.lacks_image && !reading.has_text && bitmap.rgb.iter().all(|it| *it == u8::MAX) {
            return Err(Error::corrupt("its image cannot be decoded"));
        }
        Ok(bitmap)
    }

    fn paint(
        &self,
        page: &'a Page<'a>,
        transform: Affine,
        [width, height]: [u16; 2],
        dpi: f32,
    ) -> Bitmap {
        let image_failed = Arc::new(AtomicBool::new(false));
        let failed = image_failed.clone();
        let warning_sink = Arc::new(move |warning| {
            let is_of_image = matches!(warning, InterpreterWarning::ImageDecodeFailure);
            failed.fetch_or(is_of_image, Ordering::Relaxed);
        });
        let settings = InterpreterSettings { warning_sink, ..InterpreterSettings::default() };
        let (mut context, quality) = (RenderContext::new(width, height), RenderSettings::default());
        hayro::render_into(page, &self.cache, &settings, &quality, &mut context, transform);
        context.flush();
        let mut pixmap = Pixmap::new(width, height);
        let on_white =
            RasterizerSettings { target_init: TargetInit::Clear(WHITE), ..Default::default() };
        context.render_with(&mut pixmap, &mut Resources::default(), on_white);
        let rgb = Vec::from_iter(pixmap.data().iter().map(|pixel| [pixel.r, pixel.g, pixel.b]));
        let (rgb, lacks_image) = (rgb.into_flattened(), image_failed.load(Ordering::Relaxed));
        Bitmap { width: width.into(), height: height.into(), rgb, dpi, lacks_image }
    }
}

impl Bitmap {
    /// Paints all else white.
    fn keep(&mut self, regions: impl Iterator<Item = Bounds>) {
        let span = |from: f32, to: f32, pixels: u32| {
            let pixel = |share: f32| (share.clamp(0.0, 1.0) * pixels as f32).round() as usize;
            pixel(from)..pixel(to.max(from))
        };
        let mut kept = vec![u8::MAX; self.rgb.len()];
        for region in regions {
            let columns = span(region.left, region.right, self.width);
            for row in span(region.top, region.bottom, self.height) {
                let start = row * self.width as usize;
                let bytes = 3 * (start + columns.start)..3 * (start + columns.end);
                kept[bytes.clone()].copy_from_slice(&self.rgb[bytes]);
            }
        }
        self.rgb = kept;
    }
}

/// A scan keeps its detail, and is not enlarged because its page claims to be a poster.
fn ocr_scale(page: &PageReading) -> f32 {
    let (usual, long_side) = (DPI / POINTS_PER_INCH, page.sheet.size[0].max(page.sheet.size[1]));
    match page.unread {
        Unread::Page if page.resolution > 0.0 => page
            .resolution
            .max(usual * (A4_HEIGHT / long_side).min(1.0))
            .min(MAX_OCR_DPI / POINTS_PER_INCH),
        _ => usual,
    }
}

/// The page's size at `wanted` pixels to a point, within limits.
fn pixels(page: &PageReading, wanted: f32) -> [u32; 2] {
    let [width, height] = page.sheet.size;
    let wanted = wanted.max(MIN_LONG_SIDE / width.max(height));
    let scale =
        wanted.min(MAX_SIDE / width.max(height)).min((MAX_PIXELS / (width * height)).sqrt());
    [width, height].map(|side| ((side * scale).round() as u32).max(1))
}
