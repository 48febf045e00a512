//! Words that were turned into curves, and so are in no font.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    ops::Range,
};

use hayro::kurbo::{BezPath, PathEl, Point, Rect, Shape};

/// The heights of letters, in points.
const HEIGHTS: Range<f64> = 2.5..90.0;

/// A filled shape of the size of a letter.
pub(crate) struct FilledShape {
    area: Rect,
    /// How many points it has. A dot, a bar or an arrow's head, which have no dents, count none.
    detail: usize,
    /// The same for the same shape in the same place.
    key: u64,
}

/// The closed shapes of a path.
pub(crate) fn contours(path: &BezPath) -> impl Iterator<Item = &[PathEl]> {
    path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)))
}

impl FilledShape {
    pub fn of(contour: &[PathEl]) -> Option<Self> {
        let area = contour.bounding_box();
        if area.height() > HEIGHTS.end || area.width() > 2.0 * HEIGHTS.end {
            return None;
        }
        let mut points = Vec::from_iter(contour.iter().filter_map(PathEl::end_point));
        points.dedup();
        let turn = |[a, b, c]: &[Point; 3]| (*b - *a).cross(*c - *b);
        let turns = || points.array_windows().map(turn);
        let noise = area.area() / 200.0;
        let is_dented = turns().any(|turn| turn > noise) && turns().any(|turn| turn < -noise);
        let is_letter = is_dented && points.len() >= 6 && HEIGHTS.contains(&area.height());
        let is_rule = !is_letter && area.size().max_side() > 15.0 * area.size().min_side();
        let key =
            points.iter().fold(0, |key, at| combine_keys(key, (at.x * 8.0 + at.y * 8192.0) as u64));
        (!is_rule).then_some(Self { area, key, detail: if is_letter { points.len() } else { 0 } })
    }
}

/// The rows of shapes that look like writing, with their keys. A chart's markers are all alike, and
/// letters are not.
pub(crate) fn words(shapes: &[FilledShape]) -> Vec<(Rect, u64)> {
    /// An outlined digit on its own has at least this many points.
    const LONE_DETAIL: usize = 11;

    let mut rows: Vec<(Rect, Vec<&FilledShape>)> = Vec::new();
    for shape in shapes {
        let is_beside = |row: &Rect| {
            let reach = row.height().max(shape.area.height());
            row.inflate(1.5 * reach, reach / 4.0).overlaps(shape.area)
                && row.union(shape.area).height() < HEIGHTS.end
        };
        match rows.last_mut().filter(|(row, _)| is_beside(row)) {
            Some((row, members)) => {
                *row = row.union(shape.area);
                members.push(shape);
            }
            None => rows.push((shape.area, vec![shape])),
        }
    }
    let is_writing = |row: &[&FilledShape]| {
        let most = row.iter().map(|shape| shape.detail).max().unwrap_or(0);
        let are_unlike = row.iter().any(|shape| shape.detail != most);
        (most > 0 && are_unlike) || (most >= LONE_DETAIL && row.len() <= 3)
    };
    let key = |row: &[&FilledShape]| row.iter().fold(0, |key, shape| combine_keys(key, shape.key));
    let rows = rows.iter().filter(|(_, members)| is_writing(members));
    rows.map(|(row, members)| (row.inflate(3.0, 3.0), key(members))).collect()
}

/// A key for two things together.
pub(crate) fn combine_keys(first: u64, second: u64) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one((first, second))
}
