//! Where a line has ink. The recognizer's steps place a character only roughly, and this exactly.

use std::ops::Range;

use crate::{geometry::quantile, network::Map};

/// Keeps the noise of a dark area from counting as contrast. White is 3.
const BLACK: f32 = 0.3;

/// For each column of pixels along a line, whether something is printed in it.
pub struct Ink(Vec<bool>);

impl Ink {
    pub fn of(line: &Map) -> Self {
        let ([height, width], (pixels, _)) = (line.size, line.as_chunks::<3>());
        let grey = |at: usize| pixels[at].iter().sum::<f32>();
        let margin = height / 5;
        let contrast = |x: usize| {
            // Each column has its own paper, since a shadow may fall across the line. The margins
            // may also hold an underline, or parts of the lines above and below.
            let column = |y: usize| grey(y * width + x);
            let edges = (0..margin / 2).flat_map(|y| [y, height - 1 - y]);
            let paper = quantile(0.5, edges.map(|y| (column(y), 1.0))).unwrap_or(0.0);
            let contrast = |grey: f32| (grey - paper).abs() / (grey.max(paper) + BLACK);
            (margin..height - margin).map(column).map(contrast).fold(0.0, f32::max)
        };
        let contrasts: Vec<f32> = (0..width).map(contrast).collect();
        let strongest = |range: &[f32]| range.iter().copied().fold(0.0, f32::max);
        let floor = 0.2 * strongest(&contrasts);
        let is_ink = |x: usize| {
            let near = strongest(&contrasts[x.saturating_sub(height)..width.min(x + height)]);
            contrasts[x] > floor.max(0.4 * near)
        };
        Self((0..width).map(is_ink).collect())
    }

    /// The widest stretch without ink that reaches between two places, all as fractions of the
    /// line's length.
    pub fn widest_gap(&self, between: Range<f32>) -> Option<Range<f32>> {
        let length = self.0.len() as f32;
        let [from, to] =
            [between.start, between.end].map(|at| ((at * length) as usize).min(self.0.len()));
        let (mut start, mut widest) = (from, 0..0);
        for run in self.0.get(from..to)?.chunk_by(|a, b| a == b) {
            if !run[0] && run.len() > widest.len() {
                widest = start..start + run.len();
            }
            start += run.len();
        }
        if widest.is_empty() {
            return None;
        }
        let start = self.0[..widest.start].iter().rposition(|ink| *ink).map_or(0, |at| at + 1);
        let end = widest.end + self.0[widest.end..].iter().take_while(|ink| !**ink).count();
        Some(start as f32 / length..end as f32 / length)
    }
}

#[cfg(test)]
impl Ink {
    /// Ink wherever the pattern has no space.
    pub fn like(pattern: &str) -> Self {
        Self(pattern.chars().map(|c| c != ' ').collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_strokes_in_light_and_shade_and_in_negative() {
        let (width, height) = (400, 20);
        let is_stroke = |x: usize| x % 10 < 3;
        for negative in [false, true] {
            let value = |at: usize| {
                let light = if at % width < 205 { 1.0 } else { 0.3 };
                let is_inked = is_stroke(at % width) && (4..16).contains(&(at / width % height));
                light * if is_inked == negative { 0.9 } else { 0.2 }
            };
            let mut line = Map::zeros([height, width], 3);
            line.chunks_mut(3).enumerate().for_each(|(at, pixel)| pixel.fill(value(at)));
            assert_eq!(Ink::of(&line).0, (0..width).map(is_stroke).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_gap_is_given_whole() {
        let ink = Ink::like("## #    ########");
        assert_eq!(ink.widest_gap(0.0..0.4), Some(0.25..0.5));
        assert_eq!(ink.widest_gap(0.5..1.0), None);
    }
}
