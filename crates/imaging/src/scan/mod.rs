//! A picture of a page, made easy for OCR: evenly lit, dark on light, and level.

mod dividers;
mod drawing;
mod orientation;

pub use self::dividers::dividers;
pub use drawing::Drawing;
use medialens_plugin_api::Result;
pub use orientation::turns_to_upright;

use crate::{
    Page,
    formats::{self, Scale},
    geometry::{Orientation, Size},
    pixels::{Plane, Resizer},
};

/// The most that a page is turned to make its lines level, in degrees.
const MAX_SKEW: f32 = 15.0;

/// OCR copes with this much skew, and turning blurs.
const HARMLESS_SKEW: f32 = 0.5;

/// The size at which skew is measured.
const MEASURING_SIDE: u32 = 1000;

/// A grey page.
pub struct Scan {
    page: Plane,
    turns: u8,
    /// The slope that the lines had, in degrees clockwise.
    skew: f32,
    /// The size that the page had then.
    upright: Size,
}

impl Scan {
    /// Reads an upright JPEG or PNG, and takes out its shadows.
    pub fn open(bytes: &[u8], mime: &str) -> Result<Self> {
        let mut grey = grey(bytes, mime)?;
        if is_light_on_dark(&grey) {
            grey.samples.iter_mut().for_each(|level| *level = !*level);
        }
        Ok(Self::of(evenly_lit(grey)))
    }

    fn of(page: Plane) -> Self {
        Self { upright: page.size(), page, turns: 0, skew: 0.0 }
    }

    /// Its width and height.
    pub fn size(&self) -> Size {
        self.page.size()
    }

    /// The page after some quarter turns clockwise, with its lines made level.
    #[must_use]
    pub fn turned(&self, quarters: u8) -> Self {
        let page = turned(self.page.clone(), quarters);
        Self::levelled(skew(&page), page, quarters)
    }

    /// `page` has been given these turns already.
    fn levelled(skew: f32, page: Plane, quarters: u8) -> Self {
        let upright = page.size();
        let page = if skew.abs() < HARMLESS_SKEW { page } else { rotated(&page, skew) };
        Self { page, turns: quarters % 4, skew, upright }
    }

    /// The quarter turns that it was given.
    pub fn turns(&self) -> u8 {
        self.turns
    }

    /// The slope that its lines had before they were made level, in radians clockwise.
    pub fn skew(&self) -> f32 {
        self.skew.to_radians()
    }

    /// Moves a box of pixels to where its centre was before the lines were made level, and gives
    /// it as fractions of that picture. Both are left, top, right and bottom.
    pub fn on_upright_picture(&self, [left, top, right, bottom]: [f32; 4]) -> [f32; 4] {
        let (sin, cos) = if self.skew.abs() < HARMLESS_SKEW { 0.0 } else { self.skew() }.sin_cos();
        let x = (left + right - self.page.width as f32) / 2.0;
        let y = (top + bottom - self.page.height as f32) / 2.0;
        let ends = |from_middle: f32, length: f32, side: u32| {
            [-0.5, 0.5]
                .map(|end| (0.5 + (from_middle + end * length) / side as f32).clamp(0.0, 1.0))
        };
        let [left, right] = ends(x * cos - y * sin, right - left, self.upright.width);
        let [top, bottom] = ends(x * sin + y * cos, bottom - top, self.upright.height);
        [left, top, right, bottom]
    }

    /// The parts of the page in these boxes of the upright picture, each under the one before.
    #[must_use]
    pub fn strips(&self, boxes: &[[f32; 4]]) -> Self {
        /// White pixels around each.
        const MARGIN: usize = 12;
        let (sin, cos) = if self.skew.abs() < HARMLESS_SKEW { 0.0 } else { self.skew() }.sin_cos();
        let (width, height) = (self.upright.width as f32, self.upright.height as f32);
        let on_page = |[left, top, right, bottom]: &[f32; 4]| {
            let (x, y) = ((left + right - 1.0) * width / 2.0, (top + bottom - 1.0) * height / 2.0);
            let range = |from_middle: f32, length: f32, side: usize| {
                let [start, end] =
                    [-0.5, 0.5].map(|end| side as f32 / 2.0 + from_middle + end * length);
                (start as usize).min(side)..(end.max(start) as usize).min(side)
            };
            let columns = range(x * cos + y * sin, (right - left) * width, self.page.width);
            (columns, range(y * cos - x * sin, (bottom - top) * height, self.page.height))
        };
        let parts = Vec::from_iter(boxes.iter().map(on_page));
        let length = parts.iter().map(|(columns, _)| columns.len()).max().unwrap_or(0) + 2 * MARGIN;
        let mut samples = vec![u8::MAX; length * MARGIN];
        for (columns, rows) in parts {
            for y in rows {
                let row = &self.page.samples[y * self.page.width..][columns.clone()];
                let start = samples.len() + MARGIN;
                samples.resize(samples.len() + length, u8::MAX);
                samples[start..][..row.len()].copy_from_slice(row);
            }
            samples.resize(samples.len() + length * MARGIN, u8::MAX);
        }
        Self::of(Plane { width: length, height: samples.len() / length, samples })
    }

    /// A PGM file of the page at another scale. Softening joins the dots of a receipt printer.
    pub fn to_pgm(&self, scale: f64, soften: bool) -> Vec<u8> {
        let size = self
            .size()
            .with_long_side((f64::from(self.size().long()) * scale).round().max(1.0) as u32);
        let mut page = resized(&self.page, size);
        if soften {
            page = softened(&page);
        }
        [format!("P5 {} {} 255\n", size.width, size.height).into_bytes(), page.samples].concat()
    }
}

fn grey(bytes: &[u8], mime: &str) -> Result<Plane> {
    let mut source = formats::open(bytes, mime, Page::FIRST)?;
    let size = source.header().size;
    size.check()?;
    let decoded = source.decode(Scale { size, half_chroma: true, threads: 1 })?;
    Ok(decoded.into_picture(Orientation::default(), &mut Vec::new())?.into_grey())
}

fn turned(plane: Plane, quarters: u8) -> Plane {
    plane.oriented(Orientation::from_turns(quarters))
}

fn resized(plane: &Plane, to: Size) -> Plane {
    Resizer::new(plane.size(), to).resize(plane.rows()).into_plane()
}

/// The darkest, mean and lightest level of each square of a grid, and the grid's size. A square is
/// larger than a letter's stroke.
fn squares(page: &Plane) -> (Vec<[u8; 3]>, Size) {
    let side = (page.size().short() / 40).max(8);
    let grid = page.size().subsampled((side, side));
    let mut levels = Vec::new();
    for band in page.samples.chunks(page.width * side as usize) {
        for left in (0..page.width).step_by(side as usize) {
            let samples = band
                .chunks(page.width)
                .flat_map(|row| &row[left..page.width.min(left + side as usize)]);
            let (darkest, lightest, sum, count) =
                samples.fold((255, 0, 0_u64, 0), |(darkest, lightest, sum, count), &level| {
                    (level.min(darkest), level.max(lightest), sum + u64::from(level), count + 1)
                });
            levels.push([darkest, (sum / count) as u8, lightest]);
        }
    }
    (levels, grid)
}

/// Around text there is more paper than ink, so the mean lies nearer to the paper's level.
fn is_light_on_dark(page: &Plane) -> bool {
    let (levels, _) = squares(page);
    let with_contrast = levels.iter().filter(|[darkest, _, lightest]| lightest - darkest > 64);
    let dark =
        with_contrast.clone().filter(|[darkest, mean, lightest]| mean - darkest < lightest - mean);
    dark.count() * 3 > with_contrast.count() * 2
}

/// Divides the page by the level of its paper, so that one threshold suits all of it.
fn evenly_lit(mut page: Plane) -> Plane {
    /// What is darker than this all over is the table under the page, and stays dark.
    const DARKEST_PAPER: u8 = 48;
    let (levels, grid) = squares(&page);
    let (width, height) = (grid.width as usize, grid.height as usize);
    let around = |at: usize, length: usize| at.saturating_sub(1)..length.min(at + 2);
    let paper_at = |at: usize| {
        let neighbours = around(at / width, height)
            .flat_map(|y| around(at % width, width).map(move |x| y * width + x));
        neighbours.map(|at| levels[at][2]).fold(DARKEST_PAPER, u8::max)
    };
    let paper = resized(
        &softened(&Plane::new(grid, (0..levels.len()).map(paper_at).collect())),
        page.size(),
    );
    for (level, paper) in page.samples.iter_mut().zip(paper.samples) {
        *level = (f32::from(*level) * 255.0 / f32::from(paper.max(1))) as u8;
    }
    page
}

/// Blurs by the weights 1, 2, 1 each way.
fn softened(page: &Plane) -> Plane {
    let blur = |before: u8, here: u8, after: u8| {
        ((u16::from(before) + 2 * u16::from(here) + u16::from(after) + 2) / 4) as u8
    };
    let mut samples = Vec::with_capacity(page.samples.len());
    for y in 0..page.height {
        let [above, here, below] =
            [y.saturating_sub(1), y, (y + 1).min(page.height - 1)].map(|y| page.row(y));
        let row: Vec<u8> = (0..page.width).map(|x| blur(above[x], here[x], below[x])).collect();
        samples.extend(
            (0..page.width)
                .map(|x| blur(row[x.saturating_sub(1)], row[x], row[(x + 1).min(page.width - 1)])),
        );
    }
    Plane::new(page.size(), samples)
}

/// The slope of the lines, in degrees clockwise: the one along which the upper edges of the ink
/// pile up most sharply.
fn skew(page: &Plane) -> f32 {
    let small = resized(page, page.size().with_long_side(page.size().long().min(MEASURING_SIDE)));
    let is_edge = |at: &usize| small.samples[*at] < 160 && small.samples[*at - small.width] >= 160;
    let edges: Vec<(f32, f32)> = (small.width..small.samples.len())
        .filter(is_edge)
        .map(|at| ((at % small.width) as f32, (at / small.width) as f32))
        .collect();
    let sharpness = |degrees: f32| {
        let (slope, mut piles) =
            (degrees.to_radians().tan(), vec![0_u32; small.height + 2 * small.width + 1]);
        edges.iter().for_each(|(x, y)| piles[(y - x * slope + small.width as f32) as usize] += 1);
        piles.windows(2).map(|pair| u64::from(pair[0] + pair[1]).pow(2)).sum::<u64>()
    };
    let best = |centre: f32, step: f32, steps: i32| {
        let candidates = (-steps..=steps).map(|index| (index, centre + index as f32 * step));
        candidates
            .max_by_key(|(index, degrees)| (sharpness(*degrees), -index.abs()))
            .map_or(centre, |(_, degrees)| degrees)
    };
    best(best(0.0, 0.5, (MAX_SKEW / 0.5) as i32), 0.1, 4)
}

/// Turns the page anticlockwise about its centre, on white paper that holds all of it.
fn rotated(page: &Plane, degrees: f32) -> Plane {
    let ((sin, cos), width, height) =
        (degrees.to_radians().sin_cos(), page.width as f32, page.height as f32);
    let size = Size::new(
        (width * cos + height * sin.abs()) as u32,
        (height * cos + width * sin.abs()) as u32,
    );
    let level = |x: f32, y: f32| {
        let is_inside = x >= 0.0 && y >= 0.0 && x < width && y < height;
        if is_inside {
            f32::from(page.samples[y as usize * page.width + x as usize])
        } else {
            255.0
        }
    };
    let sample = |x: u32, y: u32| {
        let (x, y) = (x as f32 - size.width as f32 / 2.0, y as f32 - size.height as f32 / 2.0);
        let (x, y) = (x * cos - y * sin + width / 2.0, x * sin + y * cos + height / 2.0);
        let across = |y: f32| level(x, y) + (level(x + 1.0, y) - level(x, y)) * x.fract();
        (across(y) + (across(y + 1.0) - across(y)) * y.fract() + 0.5) as u8
    };
    Plane::new(
        size,
        (0..size.height).flat_map(|y| (0..size.width).map(move |x| sample(x, y))).collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Dashed lines that stand for text.
    fn page(ink: u8, paper: impl Fn(usize) -> u8) -> Plane {
        let is_ink = |x: usize, y: usize| y % 30 < 4 && x % 12 < 8 && (40..560).contains(&x);
        Plane::new(
            Size::new(600, 400),
            (0..600 * 400)
                .map(|at| if is_ink(at % 600, at / 600) { ink } else { paper(at % 600) })
                .collect(),
        )
    }

    #[test]
    fn levels_a_page_that_is_askew_either_way() {
        for degrees in [-7.0, 3.2] {
            let askew = rotated(&page(0, |_| 255), degrees);
            assert!(
                (skew(&askew) + degrees).abs() < 0.25,
                "{degrees} was measured as {}",
                skew(&askew)
            );
            assert!(skew(&Scan::of(askew).turned(0).page).abs() < 0.25);
        }
    }

    #[test]
    fn a_box_on_the_level_page_is_found_on_the_picture() {
        let mut askew = rotated(&page(100, |_| 255), -6.0);
        let (x, y) = (500, 90);
        (y - 2..=y + 2).for_each(|y| askew.samples[y * askew.width + x - 2..][..5].fill(0));
        let (width, height) = (askew.width as f32, askew.height as f32);

        let level = Scan::of(askew).turned(0);
        let blot = level.page.samples.iter().position(|level| *level == 0).unwrap();
        let (left, top) = ((blot % level.page.width) as f32, (blot / level.page.width) as f32);
        let [left, top, right, _] = level.on_upright_picture([left, top, left + 20.0, top + 4.0]);
        assert!((level.skew().to_degrees() - 6.0).abs() < 0.25);
        assert!((left * width - x as f32).abs() < 4.0 && (top * height - y as f32).abs() < 4.0);
        assert!(((right - left) * width - 20.0).abs() < 0.01);
    }

    #[test]
    fn takes_out_a_shadow_and_keeps_the_ink() {
        let lit = evenly_lit(page(20, |x| 90 + (x / 4) as u8));
        assert!(lit.row(15).iter().all(|level| *level > 230), "{:?}", lit.row(15));
        assert!(lit.row(31)[48] < 70);
    }

    #[test]
    fn tells_light_text_from_dark() {
        assert!(is_light_on_dark(&page(230, |_| 25)));
        assert!(!is_light_on_dark(&page(25, |_| 230)));
    }
}
