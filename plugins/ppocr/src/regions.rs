//! From the detector's score for each pixel to the outlines of lines.

use std::mem;

use crate::geometry::{Point, convex_hull};

/// A pixel with a higher score belongs to some line.
const PIXEL_SCORE: f32 = 0.2;

/// The mean score under which a region is no text.
const REGION_SCORE: f32 = 0.45;

const MIN_PIXELS: usize = 8;

/// The convex outline of each connected region. `scores` holds rows of `width`.
pub fn outlines(mut scores: Vec<f32>, width: usize) -> Vec<Vec<Point>> {
    let height = scores.len() / width;
    let mut outlines = Vec::new();
    for start in 0..scores.len() {
        if scores[start] <= PIXEL_SCORE {
            continue;
        }
        let (mut corners, mut pixels, mut sum) = (Vec::new(), 0, 0.0);
        // Fills whole runs of a row at a time, and clears what it has seen.
        let mut seeds = vec![(start % width, start / width)];
        while let Some((x, y)) = seeds.pop() {
            let row = &mut scores[y * width..][..width];
            let is_text = |score: &&f32| **score > PIXEL_SCORE;
            let right = x + row[x..].iter().take_while(is_text).count();
            if right == x {
                continue;
            }
            let left = x - row[..x].iter().rev().take_while(is_text).count();
            sum += row[left..right].iter_mut().map(mem::take).sum::<f32>();
            pixels += right - left;
            let run = [(left, y), (right, y), (left, y + 1), (right, y + 1)];
            corners.extend(run.map(|(x, y)| [x as f32, y as f32]));
            for y in [y.wrapping_sub(1), y + 1].into_iter().filter(|y| *y < height) {
                let is_text = |x| scores[y * width + x] > PIXEL_SCORE;
                let starts =
                    (left..right).filter(|&x| is_text(x) && (x == left || !is_text(x - 1)));
                seeds.extend(starts.map(|x| (x, y)));
            }
        }
        if pixels >= MIN_PIXELS && sum >= REGION_SCORE * pixels as f32 {
            outlines.push(convex_hull(corners));
        }
    }
    outlines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Rect;

    #[test]
    fn keeps_sure_regions_whole_and_drops_faint_ones_and_specks() {
        let map = ["9..9..3333.9", "9..9..3333..", "9999..3333..", "............", "..9999999999"];
        let score = |c: char| c.to_digit(10).map_or(0.0, |tenths| tenths as f32 / 10.0);
        let found = outlines(map.concat().chars().map(score).collect(), 12);
        let rects: Vec<_> = found.iter().map(|outline| Rect::around(outline, 0.0)).collect();
        assert_eq!(rects, [Rect::level([0.0, 0.0], 4.0, 3.0), Rect::level([2.0, 4.0], 10.0, 1.0)]);
    }
}
