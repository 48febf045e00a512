//! Finds what may be figures: images, and strokes and shapes that lie together.

use hayro::kurbo::Rect;

use crate::drawing::Drawing;

/// In points: shapes that are nearer lie together.
const GAP: f64 = 12.0;

/// In points: what is smaller is an icon.
const MIN_SIDE: f64 = 40.0;

/// The shares of the page under which a graphic is a logo or a signature, and over which it is the
/// page's background or its scan.
const COVER: std::ops::Range<f64> = 0.015..0.85;

/// More than a page has figures. A map may have any number of scattered shapes.
const MAX_CLUSTERS: usize = 256;

/// Each with whether it is an image.
pub(crate) fn find(page: Rect, images: &[Rect], drawing: &Drawing) -> Vec<(Rect, bool)> {
    let is_sized = |area: &Rect| {
        area.size().min_side() >= MIN_SIDE && COVER.contains(&(area.area() / page.area()))
    };
    let signs = drawing.signs_of_charts();
    let mut drawn = if signs.is_empty() { Vec::new() } else { clusters(drawing.areas(), page) };
    drawn.retain(|area| is_sized(area) && signs.iter().any(|sign| area.contains(sign.center())));
    let images = images.iter().filter(|area| is_sized(area)).map(|area| (*area, true));
    let mut all = Vec::from_iter(drawn.into_iter().map(|area| (area, false)).chain(images));
    all.sort_by(|a, b| a.0.y0.total_cmp(&b.0.y0));
    all
}

fn clusters(areas: impl Iterator<Item = Rect>, page: Rect) -> Vec<Rect> {
    let mut clusters = Vec::<Rect>::new();
    // A frame or a background of the page would join them all.
    for mut area in
        areas.filter(|area| area.area() < page.area() / 2.0 && area.height() < page.height() * 0.7)
    {
        while let Some(near) = clusters.iter().position(|it| it.inflate(GAP, GAP).overlaps(area)) {
            area = area.union(clusters.swap_remove(near));
        }
        if clusters.len() < MAX_CLUSTERS {
            clusters.push(area);
        }
    }
    clusters
}
