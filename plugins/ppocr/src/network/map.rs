//! Feature maps, the buffers that hold them, and filling one block by block.

use std::{
    mem,
    ops::{Deref, DerefMut},
};

use medialens_kernels::{Aligned, FeatureMap, Level};
use rayon::prelude::*;

/// Pixels that are made at once. They are still in the cache when their activation is applied.
const BLOCK: usize = medialens_kernels::ROW_BLOCK;

/// Pixels, row by row, each with all its channels.
#[derive(Default)]
pub struct Map {
    values: Aligned,
    /// The height and the width.
    pub size: [usize; 2],
    pub channels: usize,
}

impl Map {
    pub fn zeros(size: [usize; 2], channels: usize) -> Self {
        Self { values: Aligned::zeros(size[0] * size[1] * channels), size, channels }
    }

    pub fn view(&self) -> FeatureMap<'_> {
        FeatureMap { values: self, size: self.size, channels: self.channels }
    }

    pub(super) fn take(&mut self) -> Self {
        mem::take(self)
    }
}

impl Deref for Map {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.values
    }
}

impl DerefMut for Map {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }
}

/// How many threads one run takes.
#[derive(Clone, Copy)]
pub enum Threads {
    One,
    All,
}

/// The buffers of one run. Using them again saves clearing them, and the page faults of new ones.
pub struct Buffers {
    pub level: Level,
    threads: Threads,
    spare: Vec<Aligned>,
}

impl Buffers {
    pub fn new(level: Level, threads: Threads) -> Self {
        Self { level, threads, spare: Vec::new() }
    }

    /// A map whose values are yet to be written.
    pub fn map(&mut self, size: [usize; 2], channels: usize) -> Map {
        let length = size[0] * size[1] * channels;
        // One pixel must not take a buffer that a whole map will need.
        let suits = |it: &Aligned| (length..=length * 64).contains(&it.capacity());
        let spare = (0..self.spare.len()).filter(|at| suits(&self.spare[*at]));
        let smallest = spare.min_by_key(|at| self.spare[*at].capacity());
        let values = smallest.map(|at| self.spare.swap_remove(at)).unwrap_or_default();
        Map { values: values.reused(length), size, channels }
    }

    pub fn copy(&mut self, map: &Map) -> Map {
        let mut copy = self.map(map.size, map.channels);
        copy.copy_from_slice(map);
        copy
    }

    pub fn give_back(&mut self, map: Map) {
        self.spare.push(map.values);
    }

    /// Hands `fill` each block of the map's pixels, with the number of its first.
    pub fn fill(&self, map: &mut Map, fill: impl Fn(usize, &mut [f32]) + Sync) {
        let length = BLOCK * map.channels;
        let fill = |(index, block)| fill(index * BLOCK, block);
        match self.threads {
            Threads::One => map.chunks_mut(length).enumerate().for_each(fill),
            Threads::All => map.par_chunks_mut(length).enumerate().with_min_len(4).for_each(fill),
        }
    }
}
