//! How many parts one request holds.

use medialens_plugin_api::MediaKind;

use crate::{
    error::{self, Result},
    normalize::{Part, Target},
    text,
};

/// Splits parts into the fewest requests that the limits allow, keeping a page's parts together
/// where they fit in one.
pub(crate) fn group<'a>(parts: &'a [Part], target: &Target) -> Result<Vec<&'a [Part]>> {
    let (mut groups, mut start, mut end) = (Vec::new(), 0, 0);
    let pages = parts.chunk_by(|a, b| a.page.is_some() && a.page == b.page);
    let units = pages
        .flat_map(|page| page.chunks(if excess(page, target).is_some() { 1 } else { page.len() }));
    for unit in units {
        if let Some(excess) = excess(unit, target) {
            return Err(error::too_large(excess));
        }
        if excess(&parts[start..end + unit.len()], target).is_some() {
            groups.push(&parts[start..end]);
            start = end;
        }
        end += unit.len();
    }
    groups.push(&parts[start..]);
    Ok(groups)
}

/// Why these parts do not fit in one request, if they do not.
pub(crate) fn excess(parts: &[Part], target: &Target) -> Option<String> {
    let limits = &target.limits;
    let images = parts.iter().filter(|part| part.kind == MediaKind::Image).count() as u64;
    let characters: usize =
        parts.iter().filter_map(Part::as_text).map(|text| text.chars().count()).sum();
    let bytes: u64 = parts.iter().map(|part| part.bytes.len() as u64).sum();
    let over = |actual: u64, limit: Option<u64>, setting: &str, show: &dyn Fn(u64) -> String| {
        let limit = limit.filter(|limit| actual > *limit)?;
        Some(format!(
            "{} are more than the {} that one request holds (`limits.{setting}`)",
            show(actual),
            show(limit)
        ))
    };
    over(images, Some(limits.max_images.into()), "max_images", &|n| {
        text::count(n as usize, "image")
    })
    .or_else(|| {
        over(characters as u64, limits.max_text_chars, "max_text_chars", &|n| {
            text::count(n as usize, "character")
        })
    })
    .or_else(|| over(bytes, target.request_bytes(), "max_request_bytes", &text::size))
}
