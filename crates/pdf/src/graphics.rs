//! Finds what may be figures: images, and strokes and shapes that lie together.

use hayro::kurbo::Rect;
use medialens_document::GraphicKind;

use crate::drawing::Drawing;

/// In points: shapes that are nearer lie together.
const GAP: f64 = 12.0;

/// In points: what is smaller is an icon.
const MIN_SIDE: f64 = 36.0;

/// What takes more of the page is its background or its scan.
const MAX_COVER: f64 = 0.85;

/// More than a page has figures. A map may have any number of scattered shapes.
const MAX_CLUSTERS: usize = 256;

pub(crate) fn find(page: Rect, images: &[Rect], drawing: &Drawing) -> Vec<(Rect, GraphicKind)> {
    let signs = drawing.signs_of_charts();
    let kind = |area: Rect| match signs.iter().any(|sign| area.contains(sign.center())) {
        true => (area, GraphicKind::Chart),
        false => (area, GraphicKind::Lines),
    };
    let drawn = clusters(drawing.areas(), page).into_iter().filter(is_sized(page)).map(kind);
    let images =
        images.iter().copied().filter(is_sized(page)).map(|area| (area, GraphicKind::Image));
    let mut all = Vec::from_iter(drawn.chain(images));
    all.sort_by(|a, b| a.0.y0.total_cmp(&b.0.y0));
    all
}

fn is_sized(page: Rect) -> impl Fn(&Rect) -> bool {
    move |area| area.size().min_side() >= MIN_SIDE && area.area() < MAX_COVER * page.area()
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
