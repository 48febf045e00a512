//! A page as an image.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use hayro::{
    PixmapSettings, RenderCache, RenderSettings,
    hayro_interpret::{InterpreterSettings, InterpreterWarning},
    hayro_syntax::page::Page,
    vello_cpu::color::palette::css::WHITE,
};

use crate::{
    error::{self, Result},
    normalize::{Prepared, Target, image},
};

const POINTS_PER_INCH: f32 = 72.0;

/// Enough for small print. Under `LEGIBLE_DPI`, the user is told.
const DPI: f32 = 200.0;
const LEGIBLE_DPI: f32 = 140.0;

/// A scan is sometimes put on a page of a few points, so the page's size is no guide to its detail.
const MIN_LONG_SIDE: f32 = 1600.0;

/// A page this many times longer than wide, such as a till roll, is left to be cut into tiles.
const LONG: f32 = 2.5;

/// What is ever drawn, whatever the page claims to measure.
const MAX_SIDE: f32 = 30_000.0;
const MAX_PIXELS: f32 = 32e6;

/// `has_text` says that the page's text goes too, so that the image is not all there is.
pub(super) fn page<'a>(
    page: &'a Page<'a>,
    has_text: bool,
    target: &Target,
    cache: &RenderCache<'a>,
) -> Result<Prepared> {
    let points = page.render_dimensions();
    let (width, height) = pixels(points, target)?;
    let image_failed = Arc::new(AtomicBool::new(false));
    let failed = image_failed.clone();
    let warning_sink = Arc::new(move |warning| {
        failed
            .fetch_or(matches!(warning, InterpreterWarning::ImageDecodeFailure), Ordering::Relaxed);
    });
    // The renderer rounds the size down.
    let (x_scale, y_scale) = ((width as f32 + 0.01) / points.0, (height as f32 + 0.01) / points.1);
    let pixmap = hayro::render(
        page,
        cache,
        &InterpreterSettings { warning_sink, ..InterpreterSettings::default() },
        &RenderSettings::default(),
        &PixmapSettings { x_scale, y_scale, bg_color: WHITE },
    );
    let rgb: Vec<[u8; 3]> = pixmap.data().iter().map(|pixel| [pixel.r, pixel.g, pixel.b]).collect();
    let (width, height) = (pixmap.width().into(), pixmap.height().into());
    drop(pixmap);

    let image_failed = image_failed.load(Ordering::Relaxed);
    if image_failed && !has_text && rgb.iter().all(|pixel| *pixel == [u8::MAX; 3]) {
        return Err(error::corrupt("its image cannot be decoded"));
    }
    let mut prepared = image::prepare_rgb(width, height, rgb.into_flattened(), target)?;
    prepared
        .notes
        .extend(image_failed.then(|| crate::note::Note::left_out("a damaged image is missing")));
    let dpi = x_scale * POINTS_PER_INCH;
    if dpi < LEGIBLE_DPI && !has_text {
        prepared.notes.push(format!("rendered at {dpi:.0} dpi, to fit the model").into());
    }
    Ok(prepared)
}

/// The size to draw a page at.
fn pixels((width, height): (f32, f32), target: &Target) -> Result<(u32, u32)> {
    let (long, short) = (width.max(height), width.min(height));
    if !(width * height).is_normal() {
        return Err(error::corrupt(format!("it claims to measure {width} by {height} points")));
    }
    let wanted = (DPI / POINTS_PER_INCH).max(MIN_LONG_SIDE / long);
    let scale = wanted.min(MAX_SIDE / long).min((MAX_PIXELS / (width * height)).sqrt());
    let [width, height] = [width, height].map(|side| ((side * scale).round() as u32).max(1));
    if long > LONG * short && !target.preparation.no_tiles {
        return Ok((width, height));
    }
    Ok(image::fitted_size(width, height, &target.limits))
}
