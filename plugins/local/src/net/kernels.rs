//! The loops in which candle's own are too slow: it multiplies no `bf16` on the CPU, and its
//! exponentials are scalar.
//!
//! They are plain Rust, written so that the compiler vectorizes them. `pulp` compiles each for
//! every SIMD level and picks one at run time.

use std::ops::Range;

use pulp::Arch;
use rayon::prelude::*;

/// Values that are worth a thread's while.
const TASK: usize = 32 << 10;

/// Sums that run side by side: one AVX-512 register, or two of AVX2.
const LANES: usize = 16;

/// Weights as they lie in a file: little-endian, and perhaps unaligned.
#[derive(Clone, Copy)]
pub enum Stored<'a> {
    Bf16(&'a [[u8; 2]]),
    F32(&'a [[u8; 4]]),
}

trait Weight: Copy + Sync {
    fn value(self) -> f32;
}

impl Weight for [u8; 2] {
    #[inline(always)]
    fn value(self) -> f32 {
        f32::from_bits(u32::from(u16::from_le_bytes(self)) << 16)
    }
}

impl Weight for [u8; 4] {
    #[inline(always)]
    fn value(self) -> f32 {
        f32::from_le_bytes(self)
    }
}

impl Stored<'_> {
    pub fn get(self, range: Range<usize>) -> Option<Self> {
        match self {
            Self::Bf16(weights) => weights.get(range).map(Self::Bf16),
            Self::F32(weights) => weights.get(range).map(Self::F32),
        }
    }

    pub fn widen(self) -> Vec<f32> {
        fn widen(weights: &[impl Weight]) -> Vec<f32> {
            weights.par_iter().with_min_len(TASK).map(|weight| weight.value()).collect()
        }
        match self {
            Self::Bf16(weights) => widen(weights),
            Self::F32(weights) => widen(weights),
        }
    }

    /// The dot product of each row of weights with each row of `inputs`, as (weight row, input).
    /// The weights are read once, however many inputs there are.
    pub fn dot_rows(self, inputs: &[f32], columns: usize) -> Vec<f32> {
        match self {
            Self::Bf16(weights) => dot_rows(weights, inputs, columns),
            Self::F32(weights) => dot_rows(weights, inputs, columns),
        }
    }
}

fn dot_rows(weights: &[impl Weight], inputs: &[f32], columns: usize) -> Vec<f32> {
    let (count, rows_per_task) = (inputs.len() / columns, (TASK / columns).max(1));
    let mut products = vec![0.0; weights.len() / columns * count];
    let tasks = products
        .par_chunks_mut(rows_per_task * count)
        .zip(weights.par_chunks(rows_per_task * columns));
    tasks.for_each(|(products, weights)| {
        vectorized(
            #[inline(always)]
            || {
                for (products, row) in products.chunks_mut(count).zip(weights.chunks(columns)) {
                    let input = |index: usize| &inputs[index * columns..][..columns];
                    let (fours, rest) = products.as_chunks_mut::<4>();
                    for (index, four) in fours.iter_mut().enumerate() {
                        *four = dots(row, [0, 1, 2, 3].map(|offset| input(index * 4 + offset)));
                    }
                    for (index, one) in rest.iter_mut().enumerate() {
                        [*one] = dots(row, [input(count / 4 * 4 + index)]);
                    }
                }
            },
        );
    });
    products
}

#[inline(always)]
fn dots<const N: usize>(row: &[impl Weight], inputs: [&[f32]; N]) -> [f32; N] {
    const WIDE: usize = 2 * LANES;
    let (blocks, rest) = row.as_chunks::<WIDE>();
    let input_blocks = inputs.map(|input| &input.as_chunks::<WIDE>().0[..blocks.len()]);
    let mut sums = [[0.0; WIDE]; N];
    for (index, block) in blocks.iter().enumerate() {
        for (sums, input) in sums.iter_mut().zip(input_blocks) {
            for lane in 0..WIDE {
                sums[lane] += block[lane].value() * input[index][lane];
            }
        }
    }
    let mut totals = [0.0; N];
    for ((total, sums), input) in totals.iter_mut().zip(sums).zip(inputs) {
        let tail = rest
            .iter()
            .zip(&input[blocks.len() * WIDE..])
            .map(|(weight, input)| weight.value() * input);
        *total = reduce(&sums, 0.0, |a, b| a + b) + tail.sum::<f32>();
    }
    totals
}

#[derive(Clone, Copy)]
pub enum Activation {
    None,
    /// By its tanh form, which is within 0.001 of the exact one.
    Gelu,
    Silu,
}

/// Adds `bias` to each row, if there is one, and applies the activation.
pub fn activate(values: &mut [f32], columns: usize, bias: &[f32], activation: Activation) {
    each_row(
        values,
        columns,
        #[inline(always)]
        |_, row| {
            row.iter_mut().zip(bias).for_each(|(value, bias)| *value += bias);
            match activation {
                Activation::None => {}
                Activation::Silu => row.iter_mut().for_each(|x| *x /= 1.0 + exp(-*x)),
                Activation::Gelu => row
                    .iter_mut()
                    .for_each(|x| *x /= 1.0 + exp(-1.595_769 * (*x + 0.044_715 * *x * *x * *x))),
            }
        },
    );
}

/// Turns each row, times `scale`, into probabilities over its first `visible(row)` columns.
pub fn softmax(
    values: &mut [f32],
    columns: usize,
    scale: f32,
    visible: impl Fn(usize) -> usize + Sync,
) {
    each_row(
        values,
        columns,
        #[inline(always)]
        |index, row| {
            let (row, hidden) = row.split_at_mut(visible(index));
            hidden.fill(0.0);
            let peak = reduce(row, f32::NEG_INFINITY, |a, b| if a > b { a } else { b });
            row.iter_mut().for_each(|x| *x = exp((*x - peak) * scale));
            let share = 1.0 / reduce(row, 0.0, |a, b| a + b);
            row.iter_mut().for_each(|x| *x *= share);
        },
    );
}

/// Runs `work` compiled for the best SIMD level of this processor. The bound matters: a closure that
/// is inferred to be `Fn` gets called through a shim, which is compiled without that level.
#[inline(always)]
fn vectorized(work: impl FnOnce()) {
    Arch::new().dispatch(work);
}

fn each_row(values: &mut [f32], columns: usize, work: impl Fn(usize, &mut [f32]) + Sync) {
    let rows_per_task = (TASK / columns).max(1);
    values.par_chunks_mut(rows_per_task * columns).enumerate().for_each(|(task, rows)| {
        vectorized(
            #[inline(always)]
            || {
                for (index, row) in rows.chunks_mut(columns).enumerate() {
                    work(task * rows_per_task + index, row);
                }
            },
        );
    });
}

#[inline(always)]
fn reduce(values: &[f32], start: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let (blocks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for block in blocks {
        for lane in 0..LANES {
            lanes[lane] = combine(lanes[lane], block[lane]);
        }
    }
    // By halves, since one long chain would make each step wait for the last.
    for width in [LANES / 2, LANES / 4] {
        for lane in 0..width {
            lanes[lane] = combine(lanes[lane], lanes[lane + width]);
        }
    }
    let whole = combine(combine(lanes[0], lanes[2]), combine(lanes[1], lanes[3]));
    rest.iter().copied().fold(whole, combine)
}

/// e^x as 2^n times a polynomial. The range is cut well short of subnormal numbers, which would
/// slow every product that they took part in.
#[inline(always)]
fn exp(x: f32) -> f32 {
    /// Adding this rounds to an integer, and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = x.clamp(-50.0, 50.0);
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * std::f32::consts::LN_2;
    let series =
        1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0)))));
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

#[cfg(test)]
mod tests {
    use candle_core::{Device, Tensor};

    use super::*;

    fn wave(length: usize) -> Vec<f32> {
        (0..length).map(|index| (index as f32 * 0.37).sin() * 6.0).collect()
    }

    fn tensor(values: &[f32], columns: usize) -> Tensor {
        Tensor::from_vec(values.to_vec(), ((), columns), &Device::Cpu).unwrap()
    }

    #[track_caller]
    fn assert_close(ours: &[f32], candles: &Tensor, tolerance: f32) {
        let candles: Vec<f32> = candles.flatten_all().unwrap().to_vec1().unwrap();
        assert_eq!(ours.len(), candles.len());
        for (ours, theirs) in ours.iter().zip(candles) {
            assert!((ours - theirs).abs() <= tolerance, "{ours} is not {theirs}");
        }
    }

    #[test]
    fn products_match_candle() {
        let (rows, columns) = (700, 75);
        let halves: Vec<[u8; 2]> = wave(rows * columns)
            .iter()
            .map(|x| ((x.to_bits() >> 16) as u16).to_le_bytes())
            .collect();
        let weights = Stored::Bf16(&halves).widen();
        let wholes: Vec<[u8; 4]> = weights.iter().map(|x| x.to_le_bytes()).collect();
        for count in [1, 4, 7] {
            let inputs = wave(count * columns);
            let expected =
                tensor(&weights, columns).matmul(&tensor(&inputs, columns).t().unwrap()).unwrap();
            assert_close(&Stored::Bf16(&halves).dot_rows(&inputs, columns), &expected, 0.01);
            assert_close(&Stored::F32(&wholes).dot_rows(&inputs, columns), &expected, 0.01);
        }
    }

    #[test]
    fn activations_match_candle() {
        let (input, bias) = (wave(2000 * 37), wave(37));
        let biased = tensor(&input, 37).broadcast_add(&tensor(&bias, 37)).unwrap();
        for (activation, expected) in
            [(Activation::Gelu, biased.gelu()), (Activation::Silu, biased.silu())]
        {
            let mut values = input.clone();
            activate(&mut values, 37, &bias, activation);
            assert_close(&values, &expected.unwrap(), 1e-4);
        }
    }

    #[test]
    fn softmax_matches_candle_and_hides_the_rest() {
        let mut values = wave(2000 * 37);
        let visible = (tensor(&values, 37).narrow(1, 0, 30).unwrap() * 5.0).unwrap();
        let expected =
            candle_nn::ops::softmax(&visible, 1).unwrap().pad_with_zeros(1, 0, 7).unwrap();
        softmax(&mut values, 37, 5.0, |_| 30);
        assert_close(&values, &expected, 1e-5);
    }
}
