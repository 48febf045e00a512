//! Words that were turned into curves, and so are in no font.

use std::ops::Range;

use hayro::kurbo::{BezPath, PathEl, Point, Rect, Shape};

/// The heights of letters, in points.
const HEIGHTS: Range<f64> = 2.5..90.0;

/// A filled shape of the size of a letter.
pub(crate) struct Blot {
    area: Rect,
    /// How many points it has. A dot, a bar or an arrow's head, which have no dents, count none.
    detail: usize,
}

/// The closed shapes of a path.
pub(crate) fn contours(path: &BezPath) -> impl Iterator<Item = &[PathEl]> {
    path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)))
}

impl Blot {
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
        Some(Self { area, detail: if is_letter { points.len() } else { 0 } })
    }
}

/// The rows of blots that look like writing: a chart's markers are all alike, and letters are not.
pub(crate) fn words(blots: &[Blot]) -> Vec<Rect> {
    /// An outlined digit on its own has at least this many points.
    const LONE_DETAIL: usize = 11;

    let mut rows: Vec<(Rect, Vec<usize>)> = Vec::new();
    for blot in blots {
        let is_beside = |row: &Rect| {
            let reach = row.height().max(blot.area.height());
            row.inflate(1.5 * reach, reach / 4.0).overlaps(blot.area)
        };
        match rows.last_mut().filter(|(row, _)| is_beside(row)) {
            Some((row, details)) => {
                *row = row.union(blot.area);
                details.push(blot.detail);
            }
            None => rows.push((blot.area, vec![blot.detail])),
        }
    }
    let is_writing = |details: &[usize]| {
        let most = details.iter().copied().max().unwrap_or(0);
        let are_unlike = details.iter().any(|detail| *detail != most);
        (most > 0 && are_unlike) || (most >= LONE_DETAIL && details.len() <= 3)
    };
    let rows = rows.into_iter().filter(|(_, details)| is_writing(details));
    rows.map(|(row, _)| row.inflate(3.0, 3.0)).collect()
}
