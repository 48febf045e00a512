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
    /// `mlp` holds `fc1` and `fc2`. The norms are those before the attention and before these.
    pub fn load(
        weights: &Weights,
        mlp: &Weights,
        norms: [Norm; 2],
        head_size: usize,
    ) -> Result<Self> {
        let [attention_norm, norm] = norms;
        let attention = Attention::load(&weights.under("self_attn"), head_size)?;
        let (expand, contract) = (Linear::load(mlp, "fc1")?, Linear::load(mlp, "fc2")?);
        Ok(Self { attention_norm, attention, feed_forward: FeedForward { norm, expand, contract } })
    }

    /// `counts` is that of [`Attention::cache_for`].
    pub fn forward(&self, input: &Rows, counts: &[f32]) -> Result<Rows> {
        let normed = self.attention_norm.forward(input)?;
        let attended =
            self.attention.across(&normed, &self.attention.cache_for(&normed, counts)?)?;
        self.feed_forward.forward(&attended.plus(input)?)
    }
}

impl FeedForward {
    pub fn forward(&self, input: &Rows) -> Result<Rows> {
        let expanded = self.expand.activated(&self.norm.forward(input)?, Activation::Gelu)?;
        self.contract.forward(&expanded)?.plus(input)
    }
}
