//! Finding the lines of a picture.

use std::{ops::Range, path::Path};

use medialens_plugin_api::Result;

use crate::{
    geometry::{Point, Rect, quantile},
    network::{Map, Network, Threads, failed},
    picture::{Picture, standardized},
    regions,
    threads::{self, CancelCheck},
};

/// The pixels of a first look, which is enough for all but small print.
const FIRST_PIXELS: f32 = 0.8e6;

/// A long receipt is looked at no narrower than this, however long it is.
const MIN_SHORT_SIDE: f32 = 480.0;

const MAX_PIXELS: f32 = 10e6;

/// Lines that the detector sees thinner than this, in pixels, run together or get lost.
const THIN_LINE: f32 = 12.0;

/// How thick they are made for a second look.
const CLEAR_LINE: f32 = 18.0;

/// The network takes multiples of this.
const STRIDE: usize = 32;

/// The network's memory grows with its input, so a larger picture goes through it in tiles.
const TILE_SIDE: usize = 1408;

/// What a tile shows of its neighbours.
const TILE_MARGIN: usize = 2 * STRIDE;

/// The network marks the core of a line. This much of its area over its perimeter is missing.
const SHRINKAGE: f32 = 1.4;

/// Only a line this many times as long as it is thick shows its own direction.
const ELONGATED: f32 = 3.0;

pub struct Detector(Network);

/// What one look at a picture found.
pub struct Lines {
    pub rects: Vec<Rect>,
    /// The angle that most of them have.
    pub skew: f32,
    /// By which the picture was enlarged.
    scale: f32,
}

impl Detector {
    pub fn load(path: &Path) -> Result<Self> {
        Network::load(path).map(Self)
    }

    pub fn find(&self, picture: &Picture, check: CancelCheck) -> Result<Lines> {
        let [width, height] = picture.size();
        let usual = (FIRST_PIXELS / (width * height)).sqrt().min(1.5);
        let scale = usual.max((MIN_SHORT_SIDE / width.min(height)).min(1.0));
        let first = self.look(picture, scale, check)?;
        first.closer_scale().map_or(Ok(first), |closer| self.look(picture, closer, check))
    }

    fn look(&self, picture: &Picture, scale: f32, check: CancelCheck) -> Result<Lines> {
        let size = picture.size();
        let scale = scale.min((MAX_PIXELS / (size[0] * size[1])).sqrt());
        let [width, height] =
            size.map(|side| ((side * scale).ceil() as usize).next_multiple_of(STRIDE));
        let mut scores = vec![0.0; width * height];
        for rows in TileSpan::all(height) {
            for columns in TileSpan::all(width) {
                check()?;
                let tile = self.score(picture, scale, &columns.seen, &rows.seen)?;
                for y in rows.kept.clone() {
                    let row = &tile[(y - rows.seen.start) * columns.seen.len()..];
                    let kept = &row[columns.kept.start - columns.seen.start..];
                    scores[y * width..][columns.kept.clone()]
                        .copy_from_slice(&kept[..columns.kept.len()]);
                }
            }
        }
        let mut outlines = regions::outlines(scores, width);
        outlines.iter_mut().flatten().flatten().for_each(|place| *place /= scale);
        Ok(Lines::around(&outlines, scale))
    }

    fn score(
        &self,
        picture: &Picture,
        scale: f32,
        columns: &Range<usize>,
        rows: &Range<usize>,
    ) -> Result<Map> {
        let [left, top, width, height] =
            [columns.start, rows.start, columns.len(), rows.len()].map(|at| at as f32 / scale);
        let tile =
            picture.sample(Rect::level([left, top], width, height), columns.len(), rows.len());
        let tile = standardized(tile, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]);
        match threads::run(|| self.0.run(tile, Threads::All))? {
            scores if scores.size == [rows.len(), columns.len()] && scores.channels == 1 => {
                Ok(scores)
            }
            _ => Err(failed("the detector gives no score for each pixel")),
        }
    }
}

impl Lines {
    fn around(outlines: &[Vec<Point>], scale: f32) -> Self {
        let least: Vec<Rect> = outlines.iter().map(|outline| Rect::least_around(outline)).collect();
        let grown =
            |core: Rect| core.grown(SHRINKAGE * core.area() / (2.0 * (core.width + core.height)));
        let directed = least.iter().filter(|core| is_elongated(grown(**core)));
        let skew = quantile(0.5, directed.map(|core| (core.angle, core.length()))).unwrap_or(0.0);
        let rect = |(outline, least): (&Vec<Point>, Rect)| match grown(least) {
            rect if is_elongated(rect) => rect,
            _ => grown(Rect::around(outline, skew)),
        };
        Self { rects: outlines.iter().zip(least).map(rect).collect(), skew, scale }
    }

    /// Whether most of the text runs up or down.
    pub fn are_sideways(&self) -> bool {
        self.rects.iter().map(|rect| rect.height - rect.width).sum::<f32>()
            > self.rects.iter().map(|rect| rect.thickness()).sum::<f32>()
    }

    /// The scale for a second look, if much of the print was too small for this one.
    fn closer_scale(&self) -> Option<f32> {
        let letters = |rect: &Rect| (rect.thickness(), rect.length() / rect.thickness());
        let thin = quantile(0.2, self.rects.iter().map(letters))?;
        let closer = (CLEAR_LINE / thin).min(2.0);
        (thin * self.scale < THIN_LINE && closer > 1.25 * self.scale).then_some(closer)
    }
}

fn is_elongated(rect: Rect) -> bool {
    rect.length() >= ELONGATED * rect.thickness()
}

/// A tile's extent along one side of the picture.
struct TileSpan {
    seen: Range<usize>,
    kept: Range<usize>,
}

impl TileSpan {
    fn all(length: usize) -> impl Iterator<Item = Self> {
        let step = length.div_ceil(length.div_ceil(TILE_SIDE)).next_multiple_of(STRIDE);
        (0..length).step_by(step).map(move |start| Self {
            seen: start.saturating_sub(TILE_MARGIN)..length.min(start + step + TILE_MARGIN),
            kept: start..length.min(start + step),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(cores: &[Rect], scale: f32) -> Lines {
        let corners = [(0., 0.), (1., 0.), (1., 1.), (0., 1.)];
        let outline = |core: &Rect| corners.map(|(x, y)| core.at(x, y)).to_vec();
        Lines::around(&cores.iter().map(outline).collect::<Vec<_>>(), scale)
    }

    fn core(width: f32, height: f32, angle: f32) -> Rect {
        Rect { centre: [500.0; 2], width, height, angle }
    }

    #[test]
    fn tiles_cover_a_side_once_and_stay_small() {
        for length in (STRIDE..40_000).step_by(STRIDE) {
            let mut end = 0;
            for TileSpan { seen, kept } in TileSpan::all(length) {
                assert!(kept.start == end && seen.start <= kept.start && kept.end <= seen.end);
                assert!(seen.len() % STRIDE == 0 && seen.len() <= TILE_SIDE + 2 * TILE_MARGIN);
                end = kept.end;
            }
            assert_eq!(end, length);
        }
    }

    #[test]
    fn a_lone_figure_takes_the_angle_of_the_long_lines() {
        let found = lines(&[core(300.0, 10.0, 0.1), core(8.0, 12.0, -0.6)], 1.0);
        assert!((found.skew - 0.1).abs() < 1e-3 && found.rects[1].angle == found.skew);
    }

    #[test]
    fn lone_figures_do_not_put_a_page_on_its_side() {
        assert!(!lines(&[core(6.0, 14.0, 0.0); 9], 1.0).are_sideways());
        assert!(lines(&[core(10.0, 200.0, 0.0), core(40.0, 10.0, 0.0)], 1.0).are_sideways());
    }

    #[test]
    fn only_small_print_gets_a_second_look() {
        assert_eq!(lines(&[core(900.0, 20.0, 0.0)], 0.4).closer_scale(), None);
        assert!(lines(&[core(900.0, 9.0, 0.0)], 0.4).closer_scale().unwrap() > 0.7);
    }
}
