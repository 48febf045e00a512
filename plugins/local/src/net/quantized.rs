//! Weights as 8-bit integers.
//!
//! A few features of a transformer are far larger than the rest, and would take all 256 levels. So
//! weights and inputs both go through one Hadamard transform first, which spreads each feature over
//! its block and leaves their product as it was.

use std::array;

use medialens_plugin_api::Result;
use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, QuantParams};

use super::{
    Matrix, Rows,
    dots::{TASK, Weight, dot_rows},
    kernels::{nearest, vectorized},
    product::matrix,
};
use crate::failure::failed;

/// The most features that are mixed with each other.
const BLOCK: usize = 256;
const LANES: usize = 16;

/// Rows of the input that are taken at once. Their sums then stay in the processor's cache.
const TOKEN_BLOCK: usize = 64;

/// Without these, a block's mean would end up in one feature.
static SIGNS: [f32; BLOCK] = {
    let (mut signs, mut index) = ([1.0; BLOCK], 0);
    while index < BLOCK {
        if (index as u32).pow(3).wrapping_mul(0x9E37_79B9) >> 31 == 1 {
            signs[index] = -1.0;
        }
        index += 1;
    }
    signs
};

/// Each weight is a multiple of its row's step.
pub struct Quantized {
    multiples: Vec<i8>,
    steps: Vec<f32>,
}

impl Weight for i8 {
    #[inline(always)]
    fn value(self) -> f32 {
        self.into()
    }
}

impl Quantized {
    pub fn load(weights: &Matrix) -> Result<Self> {
        Self::new(weights.rows, weights.columns, |first, values| weights.read(first, values))
    }

    /// `read` fills a buffer with the rows from one on.
    fn new(
        rows: usize,
        columns: usize,
        read: impl Fn(usize, &mut [f32]) -> Result<()> + Sync,
    ) -> Result<Self> {
        let (mut multiples, mut steps) = (vec![0; rows * columns], vec![0.0; rows]);
        let rows_per_task = (TASK / columns.max(1)).max(1);
        let tasks = multiples.par_chunks_mut((rows_per_task * columns).max(1));
        tasks.zip(steps.par_chunks_mut(rows_per_task)).enumerate().try_for_each_init(
            Vec::new,
            |values, (task, (multiples, steps))| {
                values.resize(multiples.len(), 0.0);
                read(task * rows_per_task, values)?;
                quantize(values, 127, |multiple| multiple as i8, multiples, steps);
                // The transform lengthens a row by the root of this, and an input too.
                steps.iter_mut().for_each(|step| *step /= block_size(columns) as f32);
                Result::Ok(())
            },
        )?;
        Ok(Self { multiples, steps })
    }

    /// The product with each of a few rows, which stay as precise as they are.
    pub fn dot_rows(&self, inputs: &Rows) -> Vec<f32> {
        let mut inputs = inputs.clone();
        vectorized(
            #[inline(always)]
            || inputs.iter_mut().for_each(transform),
        );
        let mut products = dot_rows(&self.multiples, &inputs);
        for products in products.chunks_mut(self.steps.len()) {
            products.iter_mut().zip(&self.steps).for_each(|(product, step)| *product *= step);
        }
        products
    }

    /// The product with each of many rows, which are quantized too.
    pub fn product(&self, inputs: &Rows) -> Result<Vec<f32>> {
        let (rows, columns) = (self.steps.len(), inputs.width());
        let gemm = GemmExecutor::<u8, i8, i32>::new();
        // Some processors add two products in 16 bits.
        let zero = if gemm.may_saturate() { 64 } else { 128 };
        let zeros = [zero as u8; TOKEN_BLOCK];
        let weights = gemm.prepack_b(matrix(&self.multiples, columns)?.transposed());
        let multiply = |(products, inputs): (&mut [f32], &[f32])| {
            let count = inputs.len() / columns;
            let (mut multiples, mut steps) = (vec![0; inputs.len()], vec![0.0; count]);
            let shifted = |multiple| (multiple + zero) as u8;
            quantize(&mut inputs.to_vec(), zero - 1, shifted, &mut multiples, &mut steps);
            let a_quant = Some(QuantParams { zero_point: &zeros[..count] });
            let mut sums = vec![0; products.len()];
            let left = GemmInputA::Unpacked(matrix(&multiples, columns)?);
            let options = GemmOptions { a_quant, ..GemmOptions::default() };
            gemm.gemm(&mut sums, left, GemmInputB::Packed(&weights), options).map_err(failed)?;
            vectorized(
                #[inline(always)]
                || {
                    let tokens = products.chunks_mut(rows).zip(sums.chunks(rows));
                    for ((products, sums), own) in tokens.zip(steps) {
                        for ((product, sum), step) in products.iter_mut().zip(sums).zip(&self.steps)
                        {
                            *product = *sum as f32 * step * own;
                        }
                    }
                },
            );
            Result::Ok(())
        };
        let mut products = vec![0.0; inputs.count() * rows];
        let blocks = inputs.values().par_chunks(TOKEN_BLOCK * columns);
        products.par_chunks_mut(TOKEN_BLOCK * rows).zip(blocks).try_for_each(multiply)?;
        Ok(products)
    }
}

/// Transforms each row of `values`, and writes it as multiples of its step, up to `most` in size.
fn quantize<T>(
    values: &mut [f32],
    most: i32,
    stored: impl Fn(i32) -> T,
    multiples: &mut [T],
    steps: &mut [f32],
) {
    let columns = values.len() / steps.len();
    vectorized(
        #[inline(always)]
        || {
            let rows = values.chunks_mut(columns).zip(multiples.chunks_mut(columns));
            for ((row, multiples), step) in rows.zip(steps) {
                transform(row);
                // Sizes sort as their bits do, and a maximum of integers vectorizes.
                let largest = row.iter().fold(0, |largest, x| x.abs().to_bits().max(largest));
                *step = f32::from_bits(largest).max(1e-30) / most as f32;
                let per_step = step.recip();
                for (multiple, value) in multiples.iter_mut().zip(row) {
                    *multiple = stored(nearest(*value * per_step));
                }
            }
        },
    );
}

fn block_size(columns: usize) -> usize {
    if columns.is_multiple_of(LANES) { BLOCK.min(1 << columns.trailing_zeros()) } else { 1 }
}

/// The Hadamard transform of each block, after [`SIGNS`].
#[inline(always)]
fn transform(row: &mut [f32]) {
    let size = block_size(row.len());
    for block in row.chunks_exact_mut(size) {
        let vectors = block.as_chunks_mut::<LANES>().0;
        for (vector, signs) in vectors.iter_mut().zip(SIGNS.as_chunks::<LANES>().0) {
            let signed = array::from_fn(|lane| vector[lane] * signs[lane]);
            *vector =
                butterflies::<8>(butterflies::<4>(butterflies::<2>(butterflies::<1>(signed))));
        }
        for distance in (0..vectors.len().max(1).ilog2()).map(|level| 1 << level) {
            for pair in vectors.chunks_exact_mut(2 * distance) {
                let (lower, upper) = pair.split_at_mut(distance);
                for (a, b) in lower.iter_mut().zip(upper) {
                    (*a, *b) = (array::from_fn(|i| a[i] + b[i]), array::from_fn(|i| a[i] - b[i]));
                }
            }
        }
    }
}

#[inline(always)]
fn butterflies<const DISTANCE: usize>(x: [f32; LANES]) -> [f32; LANES] {
    array::from_fn(|lane| x[lane ^ DISTANCE] + x[lane] * [1.0, -1.0][lane / DISTANCE % 2])
}

#[cfg(test)]
mod tests {
    use super::{super::product::Factor, *};

    fn noise(length: usize, seed: u64) -> Vec<f32> {
        let mut random = fastrand::Rng::with_seed(seed);
        (0..length).map(|_| random.f32() - 0.5).collect()
    }

    fn size(values: impl Iterator<Item = f32>) -> f32 {
        values.map(|value| value * value).sum::<f32>().sqrt()
    }

    /// The error of both products, as a share of the exact one's size.
    fn errors(weights: &[f32], inputs: &Rows) -> [f32; 2] {
        let columns = inputs.width();
        let read = |first: usize, values: &mut [f32]| {
            values.copy_from_slice(&weights[first * columns..][..values.len()]);
            Ok(())
        };
        let quantized = Quantized::new(weights.len() / columns, columns, read).unwrap();
        let exact = Factor::of_columns(weights, columns).unwrap().after(inputs.values()).unwrap();
        [quantized.dot_rows(inputs), quantized.product(inputs).unwrap()].map(|products| {
            assert_eq!(products.len(), exact.len());
            size(products.iter().zip(&exact).map(|(a, b)| a - b)) / size(exact.iter().copied())
        })
    }

    #[test]
    fn products_are_near_the_exact_ones_in_any_shape() {
        for (count, rows, columns) in [(1, 9, 75), (65, 301, 240), (150, 70, 768), (129, 33, 384)] {
            let mut weights = noise(rows * columns, 1);
            weights[..columns].fill(0.0);
            let inputs = Rows::new(noise(count * columns, 2), columns).unwrap();
            let errors = errors(&weights, &inputs);
            assert!(errors.iter().all(|error| *error < 0.025), "{columns} columns: {errors:?}");
        }
    }

    #[test]
    fn one_large_feature_does_not_drown_the_others() {
        let (mut weights, mut inputs) = (noise(40 * 256, 1), noise(70 * 256, 2));
        weights.iter_mut().step_by(256).for_each(|weight| *weight = 0.0);
        inputs.iter_mut().step_by(256).for_each(|input| *input = 30.0);
        // Without the transform, it is a fifth.
        let [_, error] = errors(&weights, &Rows::new(inputs, 256).unwrap());
        assert!(error < 0.1, "{error}");
    }
}
