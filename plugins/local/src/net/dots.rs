//! Dot products with weights as they are stored. A decoder spends most of its time here.

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::Rows;

/// Values that are worth a thread's while.
pub const TASK: usize = 32 << 10;
/// Sums that run side by side: two AVX-512 registers, or four of AVX2.
const LANES: usize = 32;

/// A number as it is stored.
pub trait Weight: Copy + Sync {
    fn value(self) -> f32;
}

impl Weight for f32 {
    #[inline(always)]
    fn value(self) -> f32 {
        self
    }
}

/// The dot product of each row of `inputs` with each row of `weights`, as (input, weight row).
/// The weights are read once, however many inputs there are.
pub fn dot_rows(weights: &[impl Weight], inputs: &Rows) -> Vec<f32> {
    let (count, columns, inputs) = (inputs.count(), inputs.width(), inputs.values());
    let rows_per_task = (TASK / columns).max(1);
    let mut products = vec![0.0; weights.len() / columns * count];
    products
        .par_chunks_mut(rows_per_task * count)
        .zip(weights.par_chunks(rows_per_task * columns))
        .for_each(|(products, weights)| Dots { weights, inputs, columns, products }.fill());
    if count == 1 {
        return products;
    }
    (0..count).flat_map(|input| products.iter().skip(input).step_by(count)).copied().collect()
}

/// The same on one thread, as (weight row, input).
pub struct Dots<'a, W> {
    pub weights: &'a [W],
    pub inputs: &'a [f32],
    pub columns: usize,
    pub products: &'a mut [f32],
}

impl<W: Weight> Dots<'_, W> {
    pub fn fill(self) {
        Arch::new().dispatch(self);
    }
}

impl<W: Weight> WithSimd for Dots<'_, W> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { weights, inputs, columns, products } = self;
        let count = inputs.len() / columns;
        let input = |index: usize| &inputs[index * columns..][..columns];
        for (products, row) in products.chunks_mut(count).zip(weights.chunks(columns)) {
            let (fours, rest) = products.as_chunks_mut::<4>();
            for (index, four) in fours.iter_mut().enumerate() {
                *four = dots(simd, row, [0, 1, 2, 3].map(|offset| input(index * 4 + offset)));
            }
            for (index, one) in rest.iter_mut().enumerate() {
                [*one] = dots(simd, row, [input(count / 4 * 4 + index)]);
            }
        }
    }
}

/// The vectors are spelled out, because the compiler's own are a third as fast for integer weights.
#[inline(always)]
fn dots<S: Simd, const N: usize>(simd: S, row: &[impl Weight], inputs: [&[f32]; N]) -> [f32; N] {
    let (blocks, rest) = row.as_chunks::<LANES>();
    let input_blocks = inputs.map(|input| &input.as_chunks::<LANES>().0[..blocks.len()]);
    let mut sums = [[0.0; LANES]; N];
    for (index, block) in blocks.iter().enumerate() {
        let mut widened = [0.0; LANES];
        for lane in 0..LANES {
            widened[lane] = block[lane].value();
        }
        for (sums, input) in sums.iter_mut().zip(input_blocks) {
            let (weights, input) = (S::as_simd_f32s(&widened).0, S::as_simd_f32s(&input[index]).0);
            for (at, sum) in S::as_mut_simd_f32s(sums).0.iter_mut().enumerate() {
                *sum = simd.mul_add_e_f32s(weights[at], input[at], *sum);
            }
        }
    }
    let mut totals = [0.0; N];
    for ((total, sums), input) in totals.iter_mut().zip(&sums).zip(inputs) {
        let mut sum = simd.splat_f32s(0.0);
        for part in S::as_simd_f32s(sums).0 {
            sum = simd.add_f32s(sum, *part);
        }
        let tail = rest.iter().zip(&input[blocks.len() * LANES..]);
        *total = simd.reduce_sum_f32s(sum) + tail.map(|(a, b)| a.value() * b).sum::<f32>();
    }
    totals
}
