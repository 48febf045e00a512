//! Finds the best encoding within a byte limit, by lowering the quality and then the size.

use medialens_plugin_api::Result;
use png::Compression;

use crate::{Encoded, Format, Spec, encode, error, formats::ContentHint, pixels::Picture};

const DEFAULT_QUALITY: u8 = 85;

/// Below this, a smaller picture looks better than a worse one.
const LOWEST_QUALITY: u8 = 40;

const QUALITY_STEP: usize = 5;

const SIDES: [u32; 17] =
    [6144, 4096, 3072, 2048, 1536, 1280, 1024, 800, 640, 512, 400, 320, 256, 192, 128, 96, 64];

/// The most that trying harder has been seen to shrink a PNG by.
const BEST_PNG_GAIN: u64 = 8;

/// The image, and a note if the limit cost it anything.
pub fn best_within(
    picture: &Picture,
    content: ContentHint,
    spec: &Spec,
) -> Result<(Encoded, Option<String>)> {
    let max_bytes = spec.max_bytes;
    let is_drawing = || {
        content == ContentHint::Png || (content == ContentHint::Unknown && picture.is_mostly_flat())
    };
    let mut wants_png = spec.format == Format::Png || (spec.format == Format::Auto && is_drawing());
    let (best_quality, mut smallest) = (spec.quality.unwrap_or(DEFAULT_QUALITY), u64::MAX);
    let mut fits = |image: &Encoded| {
        smallest = smallest.min(image.bytes.len() as u64);
        image.bytes.len() as u64 <= max_bytes
    };

    let smaller = SIDES.into_iter().filter(|side| *side < picture.size().long());
    for side in std::iter::once(None).chain(smaller.map(Some)) {
        let resized = side.map(|side| picture.resized(picture.size().with_long_side(side)));
        let candidate = resized.as_ref().unwrap_or(picture);
        let note = |how: &str| {
            Some(format!("reduced to {how} at {} to fit in {max_bytes} bytes", candidate.size()))
        };

        if wants_png && let Some(image) = png_within(candidate, max_bytes, &mut fits)? {
            return Ok((image, side.and_then(|_| note("a PNG"))));
        }
        if spec.format != Format::Png
            && let Some((image, quality)) = jpeg_within(candidate, best_quality, &mut fits)?
        {
            let is_best = side.is_none() && quality == best_quality && !wants_png;
            return Ok((image, note(&format!("a JPEG of quality {quality}")).filter(|_| !is_best)));
        }
        // A tiny drawing can be smaller as a PNG than a JPEG's tables are.
        wants_png = spec.format == Format::Png || (spec.format == Format::Auto && max_bytes < 4096);
    }
    Err(error::too_large(format!(
        "the smallest usable image has {smallest} bytes, over the limit of {max_bytes}"
    ))
    .with_hint("raise --max-bytes, or the provider's `limits.max_image_bytes`"))
}

fn png_within(
    picture: &Picture,
    max_bytes: u64,
    fits: &mut impl FnMut(&Encoded) -> bool,
) -> Result<Option<Encoded>> {
    let quick = encode::png(picture, Compression::Fast)?;
    if fits(&quick) {
        return Ok(Some(quick));
    }
    if quick.bytes.len() as u64 / BEST_PNG_GAIN > max_bytes && !picture.is_mostly_flat() {
        return Ok(None);
    }
    Ok(Some(encode::png(picture, Compression::Balanced)?).filter(fits))
}

/// The highest quality that fits, by bisection.
fn jpeg_within(
    picture: &Picture,
    best: u8,
    fits: &mut impl FnMut(&Encoded) -> bool,
) -> Result<Option<(Encoded, u8)>> {
    let qualities: Vec<u8> =
        (LOWEST_QUALITY.min(best)..=best).rev().step_by(QUALITY_STEP).collect();
    let (mut untried, mut found) = (0..qualities.len(), None);
    // The best usually fits; and if the worst does not, nothing between them is worth a try.
    let mut first_tries = [0, qualities.len() - 1].into_iter();
    while !untried.is_empty() {
        let index = first_tries.next().unwrap_or(untried.start.midpoint(untried.end));
        let image = encode::jpeg(picture, qualities[index])?;
        if fits(&image) {
            (untried.end, found) = (index, Some((image, qualities[index])));
        } else {
            untried.start = index + 1;
        }
    }
    Ok(found)
}
