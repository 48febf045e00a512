//! The white space that runs down through rows.

use std::ops::Range;

use super::TextRow;

/// It has words on both sides, in some of its rows.
#[derive(Clone)]
pub(super) struct Strip {
    pub left: f32,
    pub right: f32,
    pub rows: Range<usize>,
}

/// The stretches of a row that are white, from the left, margins included.
fn spaces(row: &TextRow, min_width: f32) -> Vec<(f32, f32)> {
    let table = row.table.as_ref().map(|_| row.at);
    let (mut spaces, mut edge) = (Vec::new(), f32::MIN);
    for at in row.pieces.iter().map(|piece| piece.at).chain(table) {
        spaces.extend((at.left - edge >= min_width).then_some((edge, at.left)));
        edge = edge.max(at.right);
    }
    spaces.push((edge, f32::MAX));
    spaces
}

/// Each is as long as it can be, and as wide as that leaves it.
pub(super) fn of(rows: &[TextRow], min_width: f32) -> Vec<Strip> {
    let spaces = Vec::from_iter(rows.iter().map(|row| spaces(row, min_width)));
    let narrowed = |strip: &Strip, &(left, right): &(f32, f32)| {
        let (left, right) = (left.max(strip.left), right.min(strip.right));
        (right - left >= min_width).then(|| Strip { left, right, rows: strip.rows.clone() })
    };
    let near = |strip: &Strip, row: usize| {
        let from = spaces[row].partition_point(|space| space.1 <= strip.left);
        from..spaces[row].partition_point(|space| space.0 < strip.right).max(from)
    };
    let (mut open, mut ended): (Vec<Strip>, _) = Default::default();
    for (row, here) in spaces.iter().enumerate() {
        let (mut next, mut is_used) = (Vec::new(), vec![false; here.len()]);
        for mut strip in open {
            let before = next.len();
            strip.rows.end = row + 1;
            for at in near(&strip, row) {
                let part = narrowed(&strip, &here[at]);
                is_used[at] |= part.is_some();
                next.extend(part);
            }
            strip.rows.end = row;
            Vec::extend(&mut ended, (next.len() == before).then_some(strip));
        }
        let fresh = here.iter().zip(is_used).filter(|(_, is_used)| !is_used);
        next.extend(fresh.map(|(&(left, right), _)| Strip { left, right, rows: row..row + 1 }));
        open = next;
    }
    ended.append(&mut open);
    ended.retain(|it| it.rows.len() > 1 && it.left > f32::MIN && it.right < f32::MAX);
    // Another strip, which came to nothing, may have had its place in the rows above.
    for strip in &mut ended {
        while let Some(row) = strip.rows.start.checked_sub(1)
            && let Some(part) =
                spaces[row][near(strip, row)].iter().find_map(|it| narrowed(strip, it))
        {
            *strip = Strip { rows: row..strip.rows.end, ..part };
        }
    }
    ended
}
