//! Where a page may show a QR code, so that nothing else has to be drawn to find one.

use hayro::kurbo::{BezPath, PathEl, Rect};
use rustc_hash::FxHashMap;

/// In points: the side of a square of the grid, and that of the smallest code.
const SQUARE: f64 = 24.0;
/// So many corners of paths make a square dense. The rules of a table have fewer.
const DENSE: u32 = 10;
/// A code's image is as wide as it is high, but for a caption.
const MAX_ASPECT: f64 = 1.5;
/// From this share of the page, an image may be a payment slip or a scan.
const SLIP_COVER: f64 = 0.08;
/// In points, the white that a decoder needs around a code.
const QUIET_ZONE: f64 = 12.0;
const MAX_AREAS: usize = 8;

/// How many corners of paths lie in each square of a grid.
#[derive(Default)]
pub(crate) struct Corners(FxHashMap<[i16; 2], u32>);

impl Corners {
    pub fn add(&mut self, path: &BezPath, page: Rect) {
        let corners = path.elements().iter().filter_map(PathEl::end_point);
        for at in corners.filter(|at| page.contains(*at)) {
            *self.0.entry([at.x, at.y].map(|it| (it / SQUARE) as i16)).or_default() += 1;
        }
    }

    /// The boxes around dense squares that lie two by two.
    fn clusters(&self) -> Vec<Rect> {
        let is_dense = |square: [i16; 2]| self.0.get(&square).is_some_and(|it| *it >= DENSE);
        let mut squares = Vec::from_iter(self.0.keys().copied());
        squares.sort_unstable();
        let mut clusters = Vec::<Rect>::new();
        for [x, y] in squares {
            let [right, below] = [x, y].map(|it| it.saturating_add(1));
            if ![[x, y], [right, y], [x, below], [right, below]].into_iter().all(is_dense) {
                continue;
            }
            let [x, y] = [x, y].map(|it| f64::from(it) * SQUARE);
            // The squares along a code's edge hold too little of it to be dense.
            let block = Rect::new(x - SQUARE, y - SQUARE, x + 3.0 * SQUARE, y + 3.0 * SQUARE);
            match clusters.iter_mut().take(MAX_AREAS).find(|it| it.overlaps(block)) {
                Some(cluster) => *cluster = cluster.union(block),
                None => clusters.push(block),
            }
        }
        clusters
    }
}

/// A large image counts only on a page that `has_amounts`, since it takes long to draw.
pub(crate) fn find(page: Rect, corners: &Corners, images: &[Rect], has_amounts: bool) -> Vec<Rect> {
    let may_be_code = |image: &&Rect| match image.size() {
        size if size.area() >= SLIP_COVER * page.area() => has_amounts,
        size => size.min_side() >= SQUARE && size.max_side() <= MAX_ASPECT * size.min_side(),
    };
    let mut areas = corners.clusters();
    areas.extend(images.iter().filter(may_be_code).map(|it| it.inflate(QUIET_ZONE, QUIET_ZONE)));
    if areas.len() > MAX_AREAS { vec![page] } else { areas }
}
