//! The silence that fills a short sound up to a whole window.
//!
//! Whisper repeats itself if that is cut off. But its places are so alike that one can stand for
//! its neighbours, if attention counts it as often.

/// The places of the silence that are all kept, which are a second.
const MARGIN: usize = 50;

/// How many places each further one stands for.
const STRIDE: usize = 13;

/// The places in a window that the encoder works on.
pub struct Places {
    /// How many of the first follow each other.
    pub dense: usize,
    pub positions: Vec<u32>,
    /// How many places each stands for.
    pub counts: Vec<f32>,
}

impl Places {
    /// For a sound that takes `sounding` of `all` places.
    pub fn of(sounding: usize, all: usize) -> Self {
        let dense = (sounding + MARGIN).min(all);
        let sparse = (dense..all).step_by(STRIDE).map(|start| start..all.min(start + STRIDE));
        let spans = (0..dense).map(|at| at..at + 1).chain(sparse);
        let (positions, counts) =
            spans.map(|span| (span.start.midpoint(span.end) as u32, span.len() as f32)).unzip();
        Self { dense, positions, counts }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_places_stand_for_the_whole_window_and_keep_all_of_the_sound() {
        for sounding in [0, 1, 100, 1437, 1449, 1450, 1500] {
            let Places { dense, positions, counts } = Places::of(sounding, 1500);
            assert_eq!(counts.iter().sum::<f32>(), 1500.0);
            assert!(dense >= sounding && positions[..dense].iter().copied().eq(0..dense as u32));
            assert!(positions.is_sorted_by(|a, b| a < b) && positions[positions.len() - 1] < 1500);
            assert!(positions.len() <= sounding + 170);
        }
    }
}
