//! Images, through the imaging crate: from a target to its spec, and from its result to parts.

mod backend;

use std::borrow::Cow;

pub(crate) use backend::Backend;
use medialens_imaging::{self as imaging, Fitted, Page, Size, Spec};
use medialens_plugin_api::{Limits, MediaKind};

use super::{Facts, Part, Prepared, Target};
use crate::{error::Result, note::Note, text};

const SVG: &str = "image/svg+xml";

pub(super) fn inspect(bytes: &[u8], mime: &str) -> Result<Facts> {
    let info = imaging::probe(&in_utf8(bytes, mime), mime)?;
    Ok(Facts {
        width: Some(info.size.width),
        height: Some(info.size.height),
        frames: Some(info.frames),
        pages: (info.is_paged && info.frames > 1).then_some(info.frames),
        ..Facts::default()
    })
}

pub(super) fn prepare(
    bytes: &[u8],
    mime: &str,
    pages: &[Page],
    target: &Target,
) -> Result<Prepared> {
    let bytes = in_utf8(bytes, mime);
    let fit = |index, spec: &Spec| imaging::prepare(&bytes, mime, pages[index as usize], spec);
    let mut prepared = each_page(pages.len() as u32, target, fit)?;
    if mime == SVG {
        prepared.notes.extend(svg_notes(&String::from_utf8_lossy(&bytes)));
    }
    Ok(prepared)
}

/// Notes on what a browser would draw, and the renderer does not.
fn svg_notes(svg: &str) -> impl Iterator<Item = Note> {
    let is_linked = |after: &str| after.split('>').next().is_some_and(|tag| !tag.contains("data:"));
    let notes = [
        svg.contains("<foreignObject")
            .then(|| Note::left_out("left out the HTML in it, which may be its labels")),
        svg.contains("var(--").then(|| "ignored its CSS variables, so colours may be wrong".into()),
        svg.split("<image")
            .skip(1)
            .any(is_linked)
            .then(|| Note::left_out("left out the pictures that it links to")),
    ];
    notes.into_iter().flatten()
}

/// Fits rows of sRGB pixels, three bytes each.
pub(super) fn prepare_rgb(
    width: u32,
    height: u32,
    rgb: Vec<u8>,
    target: &Target,
) -> Result<Prepared> {
    imaging::prepare_rgb(Size::new(width, height), &rgb, &spec(target)).map(parts)
}

/// The size at which the model would look at a picture.
pub(super) fn fitted_size(width: u32, height: u32, limits: &Limits) -> (u32, u32) {
    let size = imaging::fitted_size(Size::new(width, height), limits);
    (size.width, size.height)
}

/// Fits the chosen pages of a picture. `fit` counts them from 0.
fn each_page(
    total: u32,
    target: &Target,
    fit: impl Fn(u32, &Spec) -> Result<Fitted>,
) -> Result<Prepared> {
    if total == 1 {
        return fit(0, &spec(target)).map(parts);
    }
    let (pages, left_out) = target.preparation.select_pages(total)?;
    let share = target.share(pages.len().min(target.limits.max_images as usize));
    let mut all = Prepared { notes: Vec::from_iter(left_out), ..Prepared::default() };
    for page in pages {
        let fitted =
            fit(page - 1, &spec(&share)).map_err(|cause| cause.context(format!("page {page}")))?;
        all.append(parts(fitted).on_page(page));
    }
    Ok(all)
}

fn spec(target: &Target) -> Spec<'_> {
    Spec {
        limits: &target.limits,
        max_bytes: target.image_bytes(),
        max_total_bytes: target.request_bytes().unwrap_or(u64::MAX),
        max_tiles: if target.preparation.no_tiles { 1 } else { target.limits.max_images },
        format: target.preparation.format,
        quality: target.preparation.quality,
        threads: target.threads,
    }
}

fn parts(Fitted { images, is_tall, left_out, notes }: Fitted) -> Prepared {
    let count = images.len();
    let part = |(index, image): (usize, imaging::Encoded)| Part {
        size: Some((image.size.width, image.size.height)),
        label: (count > 1).then(|| format!("Tile {} of {count}", index + 1)),
        ..Part::new(MediaKind::Image, image.mime, image.bytes)
    };
    let guidance = (count > 1).then(|| {
        let order = if is_tall { "top to bottom" } else { "left to right" };
        format!("One long image was cut into {count} overlapping tiles, in order from {order}. Read them as one, and count what is repeated at their edges once.")
    });
    let notes = notes.into_iter().map(Note::from);
    Prepared {
        parts: images.into_iter().enumerate().map(part).collect(),
        notes: left_out.map(Note::left_out).into_iter().chain(notes).collect(),
        guidance: Vec::from_iter(guidance),
        ..Prepared::default()
    }
}

/// An SVG is text, and may have been saved in any encoding.
fn in_utf8<'a>(bytes: &'a [u8], mime: &str) -> Cow<'a, [u8]> {
    if mime == SVG {
        text::decode(bytes).trim_start().as_bytes().to_vec().into()
    } else {
        bytes.into()
    }
}
