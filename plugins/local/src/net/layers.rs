//! Linear layers and normalization.

use medialens_kernels::{Level, Word};
use medialens_plugin_api::Result;

use super::{
    Activation, Matrix, Rows, Weights, check_shapes,
    dots::dot_rows,
    kernels,
    product::{Factor, bf16_product},
    quantized::Quantized,
    stored::RawWeights,
};

/// Up to this many tokens, the time goes into reading the weights and not into multiplying them.
const FEW_TOKENS: usize = 16;

pub struct Linear {
    weight: Matrix,
    /// What is used in place of `f32` weights.
    quantized: Option<Quantized>,
    /// Empty if there is none.
    bias: Vec<f32>,
}

impl Linear {
    pub fn load(weights: &Weights, name: &str) -> Result<Self> {
        let weights = weights.under(name);
        let bias = if weights.has("bias") { weights.vector("bias")? } else { Vec::new() };
        let weight = weights.matrix("weight")?;
        let is_wide = matches!(weight.stored(), RawWeights::F32(_));
        Ok(Self { quantized: is_wide.then(|| Quantized::load(&weight)).transpose()?, weight, bias })
    }

    pub fn forward(&self, input: &Rows) -> Result<Rows> {
        self.activated(input, Activation::None)
    }

    pub fn activated(&self, input: &Rows, activation: Activation) -> Result<Rows> {
        let Matrix { rows, columns, .. } = self.weight;
        check_shapes(input.width() == columns)?;
        let mut output = match (input.count(), &self.quantized, self.weight.stored()) {
            (1..=FEW_TOKENS, Some(weights), _) => weights.dot_rows(input),
            (_, Some(weights), _) => weights.product(input)?,
            (1..=FEW_TOKENS, _, RawWeights::Bf16(weights)) => dot_rows(weights, input),
            (_, _, RawWeights::Bf16(weights)) if Level::best().word() != Word::F32 => {
                bf16_product(weights, input)
            }
            (.., weights) => {
                Factor::of_columns(&weights.widen(), columns)?.after(input.values())?
            }
        };
        if !self.bias.is_empty() || !matches!(activation, Activation::None) {
            kernels::activate(&mut output, rows, &self.bias, activation);
        }
        Rows::new(output, rows)
    }
}

/// Layer normalization, or RMS normalization where the weights have no bias.
pub struct Norm {
    weight: Vec<f32>,
    bias: Option<Vec<f32>>,
    epsilon: f32,
}

impl Norm {
    pub fn load(weights: &Weights, name: &str, epsilon: f32) -> Result<Self> {
        let weights = weights.under(name);
        Ok(Self {
            weight: weights.vector("weight")?,
            bias: weights.has("bias").then(|| weights.vector("bias")).transpose()?,
            epsilon,
        })
    }

    pub fn forward(&self, input: &Rows) -> Result<Rows> {
        check_shapes(input.width() == self.weight.len())?;
        let mut output = input.clone();
        kernels::normalize(output.values_mut(), &self.weight, self.bias.as_deref(), self.epsilon);
        Ok(output)
    }
}
