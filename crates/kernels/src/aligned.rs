//! Numbers that start on a cache line. A vector that straddles two takes twice as long to load.

use std::ops::{Deref, DerefMut};

const LINE: usize = 64;

/// A buffer of numbers that starts on a cache line.
#[derive(Default)]
pub struct Aligned {
    padded: Vec<f32>,
    start: usize,
    length: usize,
}

impl Aligned {
    /// So many zeros.
    pub fn zeros(length: usize) -> Self {
        let padded = vec![0.0; length + LINE / size_of::<f32>()];
        let start = padded.as_ptr().addr().wrapping_neg() % LINE / size_of::<f32>();
        Self { padded, start, length }
    }

    /// The length up to which it can be [reused](Self::reused) without allocating.
    pub fn capacity(&self) -> usize {
        self.padded.len() - self.start
    }

    /// A buffer of this length, which may hold any numbers.
    #[must_use]
    pub fn reused(self, length: usize) -> Self {
        if length <= self.capacity() { Self { length, ..self } } else { Self::zeros(length) }
    }
}

impl From<&[f32]> for Aligned {
    fn from(values: &[f32]) -> Self {
        let mut aligned = Self::zeros(values.len());
        aligned.copy_from_slice(values);
        aligned
    }
}

impl Deref for Aligned {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        &self.padded[self.start..][..self.length]
    }
}

impl DerefMut for Aligned {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.padded[self.start..][..self.length]
    }
}
