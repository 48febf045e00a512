//! The encoder layer that SmolVLM's vision tower and Whisper have in common.

use medialens_plugin_api::Result;

use super::{Activation, Attention, Linear, Norm, Rows, Weights};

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
    pub fn forward(&self, input: &Rows) -> Result<Rows> {
        let attended = self.attention.over_all(&self.attention_norm.forward(input)?)?;
        self.feed_forward.forward(&attended.plus(input)?)
    }
}

impl FeedForward {
    pub fn load(weights: &Weights, norm: Norm) -> Result<Self> {
        Ok(Self {
            norm,
            expand: Linear::load(weights, "fc1")?,
            contract: Linear::load(weights, "fc2")?,
        })
    }

    pub fn forward(&self, input: &Rows) -> Result<Rows> {
        let expanded = self.expand.activated(&self.norm.forward(input)?, Activation::Gelu)?;
        self.contract.forward(&expanded)?.plus(input)
    }
}
