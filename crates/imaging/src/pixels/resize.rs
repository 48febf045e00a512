//! A Lanczos3 resizer for one plane that takes its rows one by one, so that the plane need never
//! exist at full size.
//!
//! Rows are blended down as they arrive. Each strip of the result is transposed, which lets the
//! same kernel blend across. What comes out is therefore transposed: for a photo that was stored
//! sideways, that is most of its turn.

use pulp::Arch;

use super::{
    Plane,
    filter::{Axis, Filter},
    kernels::{BLOCK, Block, CENTRE, blend, transpose, vectorized},
};
use crate::geometry::{Orientation, Size};

/// Beyond this, a filter has too many weights for their precision, so rows and columns are first
/// averaged in groups.
const LARGEST_RATIO: f64 = 12.0;

pub struct Resizer {
    from: Size,
    rows_read: usize,
    work: Work,
}

enum Work {
    Copy(Vec<u8>),
    Filter(Box<Filtering>),
    Average(Box<Averaging>),
}

/// A plane that may still have to be transposed.
pub struct Resized {
    plane: Plane,
    is_transposed: bool,
}

impl Resizer {
    pub fn new(from: Size, to: Size) -> Self {
        Self::subsampled(from, (1, 1), to, 1)
    }

    /// For a plane that has one sample for so many pixels of a picture of size `from`, and is to
    /// have one for every `to_step` pixels each way of a picture of size `to`.
    pub fn subsampled(from: Size, (across, down): (u32, u32), to: Size, to_step: u32) -> Self {
        let axis = |from: u32, step: u32, to: u32| Axis {
            from: from.div_ceil(step) as usize,
            to: to.div_ceil(to_step) as usize,
            ratio: f64::from(from) / f64::from(step) / (f64::from(to) / f64::from(to_step)),
        };
        Self::along(axis(from.width, across, to.width), axis(from.height, down, to.height))
    }

    fn along(across: Axis, down: Axis) -> Self {
        let work = if across.ratio == 1.0 && down.ratio == 1.0 {
            Work::Copy(Vec::with_capacity(across.from * down.from))
        } else if across.ratio.max(down.ratio) > LARGEST_RATIO {
            Work::Average(Box::new(Averaging::new(across, down)))
        } else {
            Work::Filter(Box::new(Filtering::new(across, down, Arch::new())))
        };
        Self { from: Size::new(across.from as u32, down.from as u32), rows_read: 0, work }
    }

    /// Takes the next row. Padding after it, and rows after the last, are ignored.
    pub fn push(&mut self, row: &[u8]) {
        if self.is_complete() {
            return;
        }
        let row = &row[..self.from.width as usize];
        self.rows_read += 1;
        match &mut self.work {
            Work::Copy(samples) => samples.extend_from_slice(row),
            Work::Filter(filtering) => filtering.push(row, self.rows_read),
            Work::Average(averaging) => {
                averaging.push(row, self.rows_read == self.from.height as usize)
            }
        }
    }

    pub fn is_complete(&self) -> bool {
        self.rows_read == self.from.height as usize
    }

    /// Call it once every row has been pushed.
    pub fn finish(self) -> Resized {
        match self.work {
            Work::Copy(samples) => {
                Resized { plane: Plane::new(self.from, samples), is_transposed: false }
            }
            Work::Filter(filtering) => Resized { plane: filtering.transposed, is_transposed: true },
            Work::Average(averaging) => averaging.next.finish(),
        }
    }

    pub fn resize<'a>(mut self, rows: impl Iterator<Item = &'a [u8]>) -> Resized {
        rows.for_each(|row| self.push(row));
        self.finish()
    }
}

impl Resized {
    pub fn oriented(self, orientation: Orientation) -> Plane {
        let undo = Orientation { transpose: self.is_transposed, ..Orientation::default() };
        self.plane.oriented(undo.then(orientation))
    }

    pub fn into_plane(self) -> Plane {
        self.oriented(Orientation::default())
    }
}

struct Filtering {
    arch: Arch,
    down: Filter,
    across: Filter,
    /// The last `down.taps` input rows, as a ring for each block of columns.
    recent: Vec<Block>,
    /// Up to `BLOCK` rows that have been blended down, by block of columns.
    strip: Vec<[Block; BLOCK]>,
    /// The strip, transposed.
    columns: Vec<Block>,
    rows_made: usize,
    transposed: Plane,
}

impl Filtering {
    fn new(across: Axis, down: Axis, arch: Arch) -> Self {
        let (blocks, size) =
            (across.from.div_ceil(BLOCK), Size::new(down.to as u32, across.to as u32));
        let (down, across) = (Filter::new(down), Filter::new(across));
        Self {
            arch,
            recent: vec![[0; BLOCK]; blocks * down.taps],
            strip: vec![[[0; BLOCK]; BLOCK]; blocks],
            columns: vec![[0; BLOCK]; blocks * BLOCK],
            rows_made: 0,
            transposed: Plane::new(size, vec![0; size.pixels() as usize]),
            down,
            across,
        }
    }

    fn push(&mut self, row: &[u8], rows_read: usize) {
        vectorized(
            self.arch,
            #[inline(always)]
            || {
                self.remember(row, (rows_read - 1) % self.down.taps);
                while self
                    .down
                    .starts
                    .get(self.rows_made)
                    .is_some_and(|start| start + self.down.taps == rows_read)
                {
                    self.blend_down();
                    if self.rows_made.is_multiple_of(BLOCK)
                        || self.rows_made == self.transposed.width
                    {
                        self.blend_across();
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn remember(&mut self, row: &[u8], slot: usize) {
        let (whole, rest) = row.as_chunks::<BLOCK>();
        let mut last = [0; BLOCK];
        last[..rest.len()].copy_from_slice(rest);
        for (ring, samples) in
            self.recent.chunks_exact_mut(self.down.taps).zip(whole.iter().chain([&last]))
        {
            let mut centred = *samples;
            centred.iter_mut().for_each(|sample| *sample ^= CENTRE);
            ring[slot] = centred;
        }
    }

    #[inline(always)]
    fn blend_down(&mut self) {
        let (start, taps) = (self.down.starts[self.rows_made], self.down.taps);
        // Turning the weights to match the ring is cheaper than walking the ring in order.
        let weights = &mut self.down.weights[self.rows_made * taps..][..taps];
        weights.rotate_right(start % taps);
        for (ring, strip) in self.recent.chunks_exact(taps).zip(&mut self.strip) {
            strip[self.rows_made % BLOCK] = blend(weights, ring.iter());
        }
        self.rows_made += 1;
    }

    #[inline(always)]
    fn blend_across(&mut self) {
        for (square, columns) in self.strip.iter().zip(self.columns.as_chunks_mut::<BLOCK>().0) {
            transpose(square, columns);
        }
        let first = (self.rows_made - 1) / BLOCK * BLOCK;
        for (index, output) in
            self.transposed.samples.chunks_exact_mut(self.transposed.width).enumerate()
        {
            let (start, weights) = self.across.of(index);
            let mut samples = blend(weights, self.columns[start..].iter());
            samples.iter_mut().for_each(|sample| *sample ^= CENTRE);
            match output[first..].first_chunk_mut() {
                Some(whole) => *whole = samples,
                None => output[first..].copy_from_slice(&samples[..self.rows_made - first]),
            }
        }
    }
}

/// Averages groups of samples, and leaves a ratio of four or more to the filter.
struct Averaging {
    group: (usize, usize),
    sums: Vec<u32>,
    rows_summed: usize,
    next: Resizer,
}

impl Averaging {
    fn new(across: Axis, down: Axis) -> Self {
        let group = |axis: Axis| (axis.ratio as usize / 4).max(1);
        let rest = |axis: Axis| Axis {
            from: axis.from.div_ceil(group(axis)),
            ratio: axis.ratio / group(axis) as f64,
            ..axis
        };
        let next = Resizer::along(rest(across), rest(down));
        Self {
            group: (group(across), group(down)),
            sums: vec![0; across.from],
            rows_summed: 0,
            next,
        }
    }

    fn push(&mut self, row: &[u8], is_last: bool) {
        self.sums.iter_mut().zip(row).for_each(|(sum, sample)| *sum += u32::from(*sample));
        self.rows_summed += 1;
        if self.rows_summed == self.group.1 || is_last {
            let mean = |sums: &[u32]| {
                let count = (sums.len() * self.rows_summed) as u64;
                ((sums.iter().copied().map(u64::from).sum::<u64>() + count / 2) / count) as u8
            };
            self.next.push(&self.sums.chunks(self.group.0).map(mean).collect::<Vec<_>>());
            self.sums.fill(0);
            self.rows_summed = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use image::{GrayImage, imageops};

    use super::*;

    fn scene(size: Size) -> GrayImage {
        let wave = |at: u32, of: u32| (at as f32 / of as f32 * 9.0).sin() * 50.0;
        GrayImage::from_fn(size.width, size.height, |x, y| {
            [(128.0 + wave(x, size.width) + wave(y, size.height)) as u8].into()
        })
    }

    fn resize(image: &GrayImage, to: Size) -> Vec<u8> {
        let from = Size::new(image.width(), image.height());
        Resizer::new(from, to).resize(image.chunks(from.width as usize)).into_plane().samples
    }

    #[test]
    fn agrees_with_an_independent_lanczos() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let from = Size::new(random.u32(1..400), random.u32(1..400));
            let to =
                Size::new(random.u32(1..=from.width * 3 / 2), random.u32(1..=from.height * 3 / 2));
            let theirs = imageops::resize(&scene(from), to.width, to.height, imageops::Lanczos3);
            let ours = resize(&scene(from), to);
            assert_eq!(ours.len(), theirs.len());
            let worst =
                ours.iter().zip(theirs.iter()).map(|(ours, theirs)| ours.abs_diff(*theirs)).max();
            assert!(
                worst <= Some(if to.short() < 8 { 6 } else { 2 }),
                "{from} to {to} is off by {worst:?}"
            );
        }
    }

    #[test]
    fn a_flat_plane_keeps_its_level() {
        for level in 0..=255 {
            for side in [599, 300, 150, 51, 20] {
                let flat = GrayImage::from_pixel(600, 90, [level].into());
                let samples = resize(&flat, Size::new(600, 90).with_long_side(side));
                assert!(samples.iter().all(|sample| *sample == level), "level {level} at {side}");
            }
        }
    }

    #[test]
    fn simd_gives_exactly_what_its_portable_twin_does() {
        let mut random = fastrand::Rng::with_seed(2);
        let rows: Vec<Vec<u8>> =
            (0..333).map(|_| (0..501).map(|_| random.u8(..)).collect()).collect();
        let [detected, portable] = [Arch::new(), Arch::Scalar].map(|arch| {
            let axis = |from: usize, to: usize| Axis { from, to, ratio: from as f64 / to as f64 };
            let mut filtering = Filtering::new(axis(501, 170), axis(333, 140), arch);
            rows.iter().zip(1..).for_each(|(row, read)| filtering.push(row, read));
            filtering.transposed.samples
        });
        assert_eq!(detected, portable);
    }
}
