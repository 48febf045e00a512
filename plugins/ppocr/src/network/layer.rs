//! The kinds of layers.

use medialens_kernels::{Activation, Window};
use medialens_plugin_api::Result;
use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use super::{Map, check_shapes, map::Buffers};

pub enum Layer<F> {
    Filter(F),
    InPlace(Change),
    /// Joins the channels of its inputs.
    Concat,
    /// One pixel, which is the mean of all.
    Mean,
    MaxPool(Window),
    AveragePool(Window),
    /// Repeats each pixel so often, down and across.
    Upsample([usize; 2]),
    Attention {
        heads: usize,
    },
}

/// A layer that changes the values of a map, and not its shape.
pub enum Change {
    /// A scale and a shift for each channel. A short list repeats.
    Affine {
        scales: Vec<f32>,
        shifts: Vec<f32>,
    },
    Activation(Activation),
    Add,
    Multiply,
    /// Gives each pixel's channels a mean of 0 and a variance of 1.
    Normalize {
        epsilon: f32,
    },
    Softmax,
}

impl<F> Layer<F> {
    pub fn with_filter<G>(self, change: impl FnOnce(F) -> G) -> Layer<G> {
        match self {
            Self::Filter(filter) => Layer::Filter(change(filter)),
            Self::InPlace(change) => Layer::InPlace(change),
            Self::Concat => Layer::Concat,
            Self::Mean => Layer::Mean,
            Self::MaxPool(window) => Layer::MaxPool(window),
            Self::AveragePool(window) => Layer::AveragePool(window),
            Self::Upsample(factors) => Layer::Upsample(factors),
            Self::Attention { heads } => Layer::Attention { heads },
        }
    }
}

impl Change {
    /// `other` is the second input of those that have one: a map of the same size, or one pixel.
    pub fn apply(&self, map: &mut Map, other: &Map, buffers: &Buffers) -> Result<()> {
        let channels = map.channels;
        if matches!(self, Self::Add | Self::Multiply) {
            check_shapes(other.channels == channels && [map.size, [1, 1]].contains(&other.size))?;
        }
        buffers.fill(map, |first, block| match self {
            Self::Activation(activation) => activation.apply(buffers.level, block),
            Self::Add => combine(block, first, other, buffers, |a, b| a + b),
            Self::Multiply => combine(block, first, other, buffers, |a, b| a * b),
            Self::Affine { scales, shifts } => block.chunks_mut(channels).for_each(|pixel| {
                let changes = scales.iter().cycle().zip(shifts.iter().cycle());
                pixel.iter_mut().zip(changes).for_each(|(x, (by, plus))| *x = *x * by + plus);
            }),
            Self::Normalize { epsilon } => {
                block.chunks_mut(channels).for_each(|pixel| normalize(pixel, *epsilon));
            }
            Self::Softmax => block.chunks_mut(channels).for_each(|pixel| {
                Softmax::new_mut(pixel).dispatch();
            }),
        });
        Ok(())
    }
}

fn combine(
    block: &mut [f32],
    first: usize,
    other: &Map,
    buffers: &Buffers,
    combine: impl Fn(f32, f32) -> f32,
) {
    let others = if other.size == [1, 1] { other } else { &other[first * other.channels..] };
    buffers.level.vectorized(
        #[inline(always)]
        || {
            for values in block.chunks_mut(others.len()) {
                values.iter_mut().zip(others).for_each(|(a, b)| *a = combine(*a, *b));
            }
        },
    );
}

fn normalize(pixel: &mut [f32], epsilon: f32) {
    let count = pixel.len() as f32;
    let mean = pixel.iter().sum::<f32>() / count;
    let variance = pixel.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / count;
    let scale = (variance + epsilon).sqrt().recip();
    pixel.iter_mut().for_each(|x| *x = (*x - mean) * scale);
}
