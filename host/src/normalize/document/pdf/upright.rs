//! Scans that are stored sideways or on their heads, with no rotation set.

use medialens_document::Unread;
use medialens_imaging::{Size, turns_to_upright};
use medialens_pdf::{Bitmap, PageReading, Renderer};

/// The quarter turns that a page needs, by a picture of it, if it is a scan that has no text layer.
pub(super) fn turns(page: &PageReading, picture: &Bitmap) -> Option<u8> {
    is_bare_scan(page)
        .then(|| turns_to_upright(Size::new(picture.width, picture.height), &picture.rgb))?
}

/// Whether one of the first scans among these pages needs turning. A scanner turns all alike.
pub(super) fn any_is_turned(pages: &[PageReading], renderer: &Renderer) -> bool {
    let is_turned = |page: &PageReading| {
        renderer.page(page, |size| size).is_ok_and(|it| turns(page, &it).is_some())
    };
    pages.iter().filter(|page| is_bare_scan(page)).take(2).any(is_turned)
}

fn is_bare_scan(page: &PageReading) -> bool {
    !page.has_text && page.unread == Unread::Page
}
