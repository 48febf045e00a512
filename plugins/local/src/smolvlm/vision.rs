//! SmolVLM's eyes: a SigLIP encoder, and the connector that makes tokens of its output.

use candle_core::{Device, Tensor};
use image::RgbImage;
use medialens_plugin_api::Host;
use serde::Deserialize;

use crate::{
    failure::Outcome,
    net::{Attention, EncoderLayer, FeedForward, Linear, Matrix, Norm, Weights},
};

/// Published configurations leave out what equals these defaults.
#[derive(Deserialize)]
#[serde(default)]
pub struct Config {
    hidden_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    layer_norm_eps: f32,
    image_size: usize,
    patch_size: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            hidden_size: 768,
            num_attention_heads: 12,
            num_hidden_layers: 12,
            layer_norm_eps: 1e-6,
            image_size: 512,
            patch_size: 16,
        }
    }
}

pub struct Vision {
    patches: Linear,
    positions: Matrix,
    layers: Vec<EncoderLayer>,
    norm: Norm,
    connector: Linear,
    config: Config,
    /// The side of the square of patches that becomes one token.
    shuffle: usize,
}

impl Vision {
    pub fn load(model: &Weights, config: Config, shuffle: usize) -> Outcome<Self> {
        let (weights, epsilon) = (model.under("vision_model"), config.layer_norm_eps);
        let layer = |index| {
            let weights = weights.under("encoder.layers").under(index);
            Ok(EncoderLayer {
                attention_norm: Norm::load(&weights, "layer_norm1", epsilon)?,
                attention: Attention::load(
                    &weights.under("self_attn"),
                    config.hidden_size / config.num_attention_heads,
                )?,
                feed_forward: FeedForward::load(
                    &weights.under("mlp"),
                    Norm::load(&weights, "layer_norm2", epsilon)?,
                )?,
            })
        };
        Ok(Self {
            patches: Linear::load(&weights, "embeddings.patch_embedding")?,
            positions: weights.matrix("embeddings.position_embedding.weight")?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Outcome<_>>()?,
            norm: Norm::load(&weights, "post_layernorm", epsilon)?,
            connector: Linear::load(model, "connector.modality_projection.proj")?,
            config,
            shuffle,
        })
    }

    /// The side of a tile, in pixels.
    pub fn tile_side(&self) -> u32 {
        self.config.image_size as u32
    }

    /// The embeddings of one square tile.
    pub fn see(&self, tile: &RgbImage, host: &Host) -> Outcome<Tensor> {
        let (patch, grid, shuffle) =
            (self.config.patch_size, self.config.image_size / self.config.patch_size, self.shuffle);
        let pixels = tile.iter().map(|&level| f32::from(level) / 127.5 - 1.0).collect();
        // A convolution whose stride is its size is a linear layer over the patches.
        let patches = Tensor::from_vec(pixels, (grid, patch, grid, patch, 3), &Device::Cpu)?;
        let patches = patches.permute((0, 2, 4, 1, 3))?.reshape((grid * grid, ()))?;

        let mut hidden = (self.patches.forward(&patches)? + self.positions.to_tensor()?)?;
        for layer in &self.layers {
            host.check()?;
            hidden = layer.forward(&hidden)?;
        }
        let side = grid / shuffle;
        let squares =
            self.norm.forward(&hidden)?.reshape((side, shuffle, side, ()))?.transpose(1, 2)?;
        self.connector.forward(&squares.reshape((side * side, ()))?)
    }
}
