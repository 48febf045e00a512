//! The encoder layer that SmolVLM's vision tower and Whisper have in common.

use candle_core::Tensor;

use super::{Activation, Attention, Linear, Norm, Weights};
use crate::failure::Outcome;

pub struct EncoderLayer {
    pub attention_norm: Norm,
    pub attention: Attention,
    pub feed_forward: FeedForward,
}

/// The second half of a layer, with its normalization and its residual.
pub struct FeedForward {
    norm: Norm,
    expand: Linear,
    contract: Linear,
}

impl EncoderLayer {
    pub fn forward(&self, input: &Tensor) -> Outcome<Tensor> {
        let attended = self.attention.over_all(&self.attention_norm.forward(input)?)?;
        self.feed_forward.forward(&(input + attended)?)
    }
}

impl FeedForward {
    pub fn load(weights: &Weights, norm: Norm) -> Outcome<Self> {
        Ok(Self {
            norm,
            expand: Linear::load(weights, "fc1")?,
            contract: Linear::load(weights, "fc2")?,
        })
    }

    pub fn forward(&self, input: &Tensor) -> Outcome<Tensor> {
        let expanded = self.expand.activated(&self.norm.forward(input)?, Activation::Gelu)?;
        Ok((input + self.contract.forward(&expanded)?)?)
    }
}
