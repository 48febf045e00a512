//! The loops besides matrix products and dot products.
//!
//! Exponentials and sums are `rten-vecmath`'s. The rest is plain Rust that the compiler vectorizes:
//! `pulp` compiles each loop for every SIMD level and picks one at run time.

use pulp::Arch;
use rayon::prelude::*;
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{ApproxGelu, Silu, Softmax, Sum};

use super::dots::{Dots, TASK, Weight};

pub fn widen(weights: &[impl Weight]) -> Vec<f32> {
    let mut values = vec![0.0; weights.len()];
    each_row(
        &mut values,
        TASK,
        #[inline(always)]
        |index, values| {
            let stored = &weights[index * TASK..];
            values.iter_mut().zip(stored).for_each(|(value, weight)| *value = weight.value());
        },
    );
    values
}

/// The rows of `values`, mixed by how well each row of `keys` matches `query`.
pub fn attend(query: &[f32], keys: &[f32], values: &[f32], scale: f32, bias: &[f32]) -> Vec<f32> {
    let (mut scores, mut mixed) = (vec![0.0; keys.len() / query.len()], vec![0.0; query.len()]);
    Dots { weights: keys, inputs: query, columns: query.len(), products: &mut scores }.fill();
    vectorized(
        #[inline(always)]
        || {
            softmax_row(&mut scores, scale, bias);
            for (share, value) in scores.iter().zip(values.chunks_exact(query.len())) {
                mixed.iter_mut().zip(value).for_each(|(sum, value)| *sum += share * value);
            }
        },
    );
    mixed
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
                Activation::Silu => Silu {}.map_mut(row),
                Activation::Gelu => ApproxGelu {}.map_mut(row),
            }
        },
    );
}

/// Turns each row, times `scale` and plus any `bias`, into probabilities over its first `visible(row)` columns.
pub fn softmax(
    values: &mut [f32],
    columns: usize,
    scale: f32,
    bias: &[f32],
    visible: impl Fn(usize) -> usize + Sync,
) {
    each_row(
        values,
        columns,
        #[inline(always)]
        |index, row| {
            let (row, hidden) = row.split_at_mut(visible(index));
            hidden.fill(0.0);
            softmax_row(row, scale, bias);
        },
    );
}

#[inline(always)]
fn softmax_row(row: &mut [f32], scale: f32, bias: &[f32]) {
    row.iter_mut().for_each(|x| *x *= scale);
    row.iter_mut().zip(bias).for_each(|(x, bias)| *x += bias);
    Softmax::new_mut(row).dispatch();
}

/// Brings each row to a root mean square of 1, and multiplies it by `weight`. With a `bias`, the
/// row's mean is taken away first, and the bias is added last.
pub fn normalize(values: &mut [f32], weight: &[f32], bias: Option<&[f32]>, epsilon: f32) {
    each_row(
        values,
        weight.len(),
        #[inline(always)]
        |_, row| {
            if bias.is_some() {
                let mean = Sum::new(row).dispatch() / row.len() as f32;
                row.iter_mut().for_each(|x| *x -= mean);
            }
            let mut squares = [0.0];
            Dots { weights: row, inputs: row, columns: row.len(), products: &mut squares }.fill();
            let scale = (squares[0] / row.len() as f32 + epsilon).sqrt().recip();
            row.iter_mut().zip(weight).for_each(|(x, weight)| *x *= scale * weight);
            row.iter_mut().zip(bias.unwrap_or_default()).for_each(|(x, bias)| *x += bias);
        },
    );
}

/// Runs `work` compiled for the best SIMD level of this processor. The bound matters: a closure that
/// is inferred to be `Fn` gets called through a shim, which is compiled without that level.
#[inline(always)]
pub fn vectorized(work: impl FnOnce()) {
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

/// Adding this rounds to an integer, and leaves it in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// The nearest integer to an `x` below 2²². Unlike `round`, it vectorizes at every SIMD level.
#[inline(always)]
pub fn nearest(x: f32) -> i32 {
    (x + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()).cast_signed()
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn wave(length: usize) -> Vec<f32> {
        (0..length).map(|index| (index as f32 * 0.37).sin() * 6.0).collect()
    }

    #[track_caller]
    pub fn assert_close(ours: &[f32], expected: &[f32], tolerance: f32) {
        assert_eq!(ours.len(), expected.len());
        for (ours, expected) in ours.iter().zip(expected) {
            assert!((ours - expected).abs() <= tolerance, "{ours} is not {expected}");
        }
    }

    #[test]
    fn activations_match_their_definitions() {
        let gelu = |x: f32| 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x.powi(3))).tanh());
        let silu = |x: f32| x / (1.0 + (-x).exp());
        let (input, bias) = (wave(2000 * 37), wave(37));
        for (activation, defined) in
            [(Activation::Gelu, gelu as fn(f32) -> f32), (Activation::Silu, silu)]
        {
            let expected = input.iter().zip(bias.iter().cycle()).map(|(x, bias)| defined(x + bias));
            let mut values = input.clone();
            activate(&mut values, 37, &bias, activation);
            assert_close(&values, &expected.collect::<Vec<_>>(), 1e-4);
        }
    }

    #[test]
    fn softmax_matches_its_definition_and_hides_the_rest() {
        let mut values = wave(2000 * 37);
        let defined = |row: &[f32]| {
            let raised: Vec<f32> = row[..30].iter().map(|x| (x * 5.0).exp()).collect();
            let total: f32 = raised.iter().sum();
            raised.into_iter().map(move |x| x / total).chain([0.0; 7])
        };
        let expected: Vec<f32> = values.chunks(37).flat_map(defined).collect();
        softmax(&mut values, 37, 5.0, &[], |_| 30);
        assert_close(&values, &expected, 1e-5);
    }

    #[test]
    fn only_a_norm_with_a_bias_centres_its_rows() {
        let normalized = |bias| {
            let mut values = [1.0, 7.0, -2.0, 2.0];
            normalize(&mut values, &[1.0, 10.0], bias, 0.0);
            values
        };
        assert_close(&normalized(None), &[0.2, 14.0, -1.0, 10.0], 1e-5);
        assert_close(&normalized(Some(&[0.5, 0.0])), &[-0.5, 10.0, -0.5, 10.0], 1e-5);
    }
}
