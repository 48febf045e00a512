//! One channel of a picture.

use pulp::Arch;

use super::kernels::{BLOCK, transpose, vectorized};
use crate::geometry::{Orientation, Rectangle, Size};

#[derive(Clone)]
pub struct Plane {
    pub width: usize,
    pub height: usize,
    pub samples: Vec<u8>,
}

impl Plane {
    pub fn new(size: Size, samples: Vec<u8>) -> Self {
        Self { width: size.width as usize, height: size.height as usize, samples }
    }

    pub fn size(&self) -> Size {
        Size::new(self.width as u32, self.height as u32)
    }

    pub fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.samples.chunks_exact(self.width)
    }

    pub fn row(&self, index: usize) -> &[u8] {
        &self.samples[index * self.width..][..self.width]
    }

    /// The rows of a region, in a plane that has one sample for every `step` pixels.
    pub fn region(
        &self,
        region: Rectangle,
        (across, down): (u32, u32),
    ) -> impl Iterator<Item = &[u8]> {
        let (left, size) =
            ((region.left / across) as usize, region.size.subsampled((across, down)));
        let rows = self.rows().skip((region.top / down) as usize).take(size.height as usize);
        rows.map(move |row| &row[left..left + size.width as usize])
    }

    pub fn crop(&self, region: Rectangle, step: u32) -> Self {
        let size = region.size.subsampled((step, step));
        Self::new(size, self.region(region, (step, step)).collect::<Vec<_>>().concat())
    }

    pub fn oriented(self, orientation: Orientation) -> Self {
        let mut plane = if orientation.transpose { self.transposed() } else { self };
        vectorized(
            Arch::new(),
            #[inline(always)]
            || {
                if orientation.flip_top_bottom {
                    plane.samples.reverse();
                }
                // Reversing all the samples has flipped the rows too.
                if orientation.flip_left_right != orientation.flip_top_bottom {
                    for row in plane.samples.chunks_exact_mut(plane.width) {
                        row.reverse();
                    }
                }
            },
        );
        plane
    }

    fn transposed(&self) -> Self {
        let Self { width, height, ref samples } = *self;
        let mut turned = vec![0; samples.len()];
        if width < BLOCK || height < BLOCK {
            turned
                .iter_mut()
                .enumerate()
                .for_each(|(at, sample)| *sample = samples[at % height * width + at / height]);
            return Self::new(self.size().transposed(), turned);
        }
        // The last square of a row or column overlaps the one before.
        let starts =
            |length: usize| (0..length).step_by(BLOCK).map(move |start| start.min(length - BLOCK));
        vectorized(
            Arch::new(),
            #[inline(always)]
            || {
                // Whole cache lines are read and written, since rows tend to evict each other.
                let (mut rows, mut columns) = ([[0; BLOCK]; BLOCK], [[0; BLOCK]; BLOCK]);
                for left in starts(width) {
                    for top in starts(height) {
                        for (index, row) in rows.iter_mut().enumerate() {
                            row.copy_from_slice(&samples[(top + index) * width + left..][..BLOCK]);
                        }
                        transpose(&rows, &mut columns);
                        for (index, column) in columns.iter().enumerate() {
                            turned[(left + index) * height + top..][..BLOCK]
                                .copy_from_slice(column);
                        }
                    }
                }
            },
        );
        Self::new(self.size().transposed(), turned)
    }
}

pub(super) fn interleave<const N: usize>(planes: [&Plane; N]) -> Vec<u8> {
    let count = planes[0].samples.len();
    let (planes, mut pixels) = (planes.map(|plane| &plane.samples[..count]), vec![[0; N]; count]);
    vectorized(
        Arch::new(),
        #[inline(always)]
        || {
            (0..count).for_each(|index| {
                pixels[index] = std::array::from_fn(|channel| planes[channel][index])
            })
        },
    );
    pixels.into_flattened()
}

#[cfg(test)]
mod tests {
    use image::{DynamicImage, GrayImage, metadata};

    use super::*;

    #[test]
    fn every_orientation_agrees_with_an_independent_library() {
        for (width, height) in [(3, 5), (137, 70), (64, 128)] {
            let decoded = GrayImage::from_fn(width, height, |x, y| [(x * 7 + y * 13) as u8].into());
            for value in 1..=8 {
                let mut expected = DynamicImage::from(decoded.clone());
                expected.apply_orientation(metadata::Orientation::from_exif(value).unwrap());
                let plane = Plane::new(Size::new(width, height), decoded.to_vec());
                assert_eq!(
                    plane.oriented(Orientation::from_exif(value.into())).samples,
                    expected.into_bytes()
                );
            }
        }
    }
}
