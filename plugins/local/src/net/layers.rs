//! Linear layers and normalization.

use candle_core::{CpuStorage, Device, InplaceOp1, Layout, Tensor};

use super::{Activation, Matrix, Weights, kernels, product::product};
use crate::failure::Outcome;

/// Up to this many tokens, reading the weights as they are beats widening them for candle.
const FEW_TOKENS: usize = 16;

pub struct Linear {
    weight: Matrix,
    /// Empty if there is none.
    bias: Vec<f32>,
}

impl Linear {
    pub fn load(weights: &Weights, name: &str) -> Outcome<Self> {
        let weights = weights.under(name);
        let bias = if weights.has("bias") { weights.vector("bias")? } else { Vec::new() };
        Ok(Self { weight: weights.matrix("weight")?, bias })
    }

    pub fn forward(&self, input: &Tensor) -> Outcome<Tensor> {
        self.activated(input, Activation::None)
    }

    pub fn activated(&self, input: &Tensor, activation: Activation) -> Outcome<Tensor> {
        let Matrix { rows, columns, .. } = self.weight;
        let output = match input.dims2()? {
            (tokens @ 1..=FEW_TOKENS, features) if features == columns => {
                let products =
                    self.weight.stored().dot_rows(&input.flatten_all()?.to_vec1()?, columns);
                Tensor::from_vec(products, (rows, tokens), &Device::Cpu)?.t()?.contiguous()?
            }
            _ => product(input, &self.weight.to_tensor()?.t()?)?,
        };
        if !self.bias.is_empty() || !matches!(activation, Activation::None) {
            edit(&output, |values| kernels::activate(values, rows, &self.bias, activation))?;
        }
        Ok(output)
    }
}

/// Layer normalization, or RMS normalization where the weights have no bias.
pub struct Norm {
    weight: Tensor,
    bias: Option<Tensor>,
    epsilon: f32,
}

impl Norm {
    pub fn load(weights: &Weights, name: &str, epsilon: f32) -> Outcome<Self> {
        let weights = weights.under(name);
        let tensor = |name| Outcome::Ok(Tensor::new(weights.vector(name)?, &Device::Cpu)?);
        Ok(Self {
            weight: tensor("weight")?,
            bias: weights.has("bias").then(|| tensor("bias")).transpose()?,
            epsilon,
        })
    }

    pub fn forward(&self, input: &Tensor) -> Outcome<Tensor> {
        Ok(match &self.bias {
            Some(bias) => candle_nn::ops::layer_norm(input, &self.weight, bias, self.epsilon),
            None => candle_nn::ops::rms_norm(input, &self.weight, self.epsilon),
        }?)
    }
}

/// Runs a kernel on the values of a tensor that was just made.
pub(super) fn edit(tensor: &Tensor, kernel: impl Fn(&mut [f32])) -> Outcome<()> {
    struct Edit<F>(F);

    impl<F: Fn(&mut [f32])> InplaceOp1 for Edit<F> {
        fn name(&self) -> &'static str {
            "edit"
        }

        fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> candle_core::Result<()> {
            let (CpuStorage::F32(values), Some((start, end))) =
                (storage, layout.contiguous_offsets())
            else {
                candle_core::bail!("a kernel needs contiguous f32 values")
            };
            self.0(&mut values[start..end]);
            Ok(())
        }
    }

    Ok(tensor.inplace_op1(&Edit(kernel))?)
}
