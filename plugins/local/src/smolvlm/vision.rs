//! SmolVLM's vision tower: a SigLIP encoder, and the connector that makes tokens of its output.

use image::RgbImage;
use medialens_plugin_api::{Host, Result};
use serde::Deserialize;

use crate::net::{EncoderLayer, Linear, Matrix, Norm, Rows, Weights, check_shapes};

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
    pub fn load(model: &Weights, config: Config, shuffle: usize) -> Result<Self> {
        let (weights, epsilon) = (model.under("vision_model"), config.layer_norm_eps);
        let layer = |index| {
            let weights = weights.under("encoder.layers").under(index);
            let norm = |name| Norm::load(&weights, name, epsilon);
            let norms = [norm("layer_norm1")?, norm("layer_norm2")?];
            let head_size = config.hidden_size / config.num_attention_heads;
            EncoderLayer::load(&weights, &weights.under("mlp"), norms, head_size)
        };
        Ok(Self {
            patches: Linear::load(&weights, "embeddings.patch_embedding")?,
            positions: weights.matrix("embeddings.position_embedding.weight")?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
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
    pub fn encode(&self, tile: &RgbImage, host: &Host) -> Result<Rows> {
        let Config { image_size, patch_size, .. } = self.config;
        // A convolution whose stride is its size is a linear layer over the patches.
        let mut levels = Vec::with_capacity(tile.len());
        for pixels in squares(image_size, patch_size)? {
            for channel in 0..3 {
                let level = |pixel: &usize| f32::from(tile.as_raw()[pixel * 3 + channel]);
                levels.extend(pixels.iter().map(|pixel| level(pixel) / 127.5 - 1.0));
            }
        }
        let patches = Rows::new(levels, 3 * patch_size * patch_size)?;

        let mut hidden = self.patches.forward(&patches)?.plus(&self.positions.to_rows()?)?;
        for layer in &self.layers {
            host.check()?;
            hidden = layer.forward(&hidden, &[])?;
        }
        let seen = self.norm.forward(&hidden)?;
        let patches: Vec<&[f32]> = seen.iter().collect();
        let shuffled = squares(image_size / patch_size, self.shuffle)?.flatten();
        let values = shuffled.flat_map(|patch| patches[patch]).copied().collect();
        self.connector.forward(&Rows::new(values, self.shuffle * self.shuffle * seen.width())?)
    }
}

/// Cuts a square grid into squares, and gives the cells of each. All is counted row by row.
fn squares(grid: usize, side: usize) -> Result<impl Iterator<Item = Vec<usize>>> {
    check_shapes(side > 0 && grid.is_multiple_of(side))?;
    let across = grid / side;
    Ok((0..across * across).map(move |square| {
        let corner = (square / across * grid + square % across) * side;
        (0..side * side).map(|cell| corner + cell / side * grid + cell % side).collect()
    }))
}

#[cfg(test)]
mod tests {
    use super::squares;

    #[test]
    fn squares_and_their_cells_go_row_by_row() {
        let expected = [[0, 1, 4, 5], [2, 3, 6, 7], [8, 9, 12, 13], [10, 11, 14, 15]];
        assert_eq!(squares(4, 2).unwrap().collect::<Vec<_>>(), expected);
        assert!(squares(4, 3).is_err());
    }
}
