//! Whisper's encoder and decoder.

use medialens_plugin_api::{Host, Result};
use serde::Deserialize;

use super::{mel, padding::Places};
use crate::net::{
    Activation, Attention, EncoderLayer, KvCache, Linear, Matrix, Norm, Rows, Weights,
};

const EPSILON: f32 = 1e-5;
const FRAMES_PER_PLACE: usize = 2;

#[derive(Deserialize)]
pub struct Config {
    d_model: usize,
    encoder_attention_heads: usize,
    encoder_layers: usize,
    decoder_layers: usize,
    num_mel_bins: usize,
    #[serde(default)]
    pub suppress_tokens: Vec<usize>,
}

pub struct Model {
    convolutions: [Linear; 2],
    audio_positions: Matrix,
    encoder: Vec<EncoderLayer>,
    encoder_norm: Norm,
    embeddings: Matrix,
    text_positions: Matrix,
    decoder: Vec<DecoderLayer>,
    decoder_norm: Norm,
    head: Linear,
    pub config: Config,
}

/// An encoder layer with cross-attention to the audio.
struct DecoderLayer {
    own: EncoderLayer,
    audio_norm: Norm,
    audio_attention: Attention,
}

/// One window of sound, as the decoder looks at it.
pub struct Heard<'a> {
    model: &'a Model,
    layers: Vec<KvCache>,
}

/// The tokens that the decoder has read, for each of its layers.
#[derive(Clone)]
pub struct Context(Vec<KvCache>);

impl Model {
    pub fn load(root: &Weights, config: Config) -> Result<Self> {
        let (encoder, decoder) = (root.under("model.encoder"), root.under("model.decoder"));
        let head_size = config.d_model / config.encoder_attention_heads;
        let layer = |weights: &Weights| {
            let norm = |name| Norm::load(weights, name, EPSILON);
            let norms = [norm("self_attn_layer_norm")?, norm("final_layer_norm")?];
            EncoderLayer::load(weights, weights, norms, head_size)
        };
        let decoder_layer = |index| {
            let weights = decoder.under("layers").under(index);
            Ok(DecoderLayer {
                own: layer(&weights)?,
                audio_norm: Norm::load(&weights, "encoder_attn_layer_norm", EPSILON)?,
                audio_attention: Attention::load(&weights.under("encoder_attn"), head_size)?,
            })
        };
        Ok(Self {
            convolutions: [Linear::load(&encoder, "conv1")?, Linear::load(&encoder, "conv2")?],
            audio_positions: encoder.matrix("embed_positions.weight")?,
            encoder: (0..config.encoder_layers)
                .map(|index| layer(&encoder.under("layers").under(index)))
                .collect::<Result<_>>()?,
            encoder_norm: Norm::load(&encoder, "layer_norm", EPSILON)?,
            embeddings: decoder.matrix("embed_tokens.weight")?,
            text_positions: decoder.matrix("embed_positions.weight")?,
            decoder: (0..config.decoder_layers).map(decoder_layer).collect::<Result<_>>()?,
            decoder_norm: Norm::load(&decoder, "layer_norm", EPSILON)?,
            head: Linear::load(&decoder, "embed_tokens")?,
            config,
        })
    }

    /// How many tokens the decoder holds.
    pub fn max_tokens(&self) -> usize {
        self.text_positions.rows
    }

    pub fn encode(&self, samples: &[f32], host: &Host) -> Result<Heard<'_>> {
        let bands = self.config.num_mel_bins;
        let sounding = samples.len().div_ceil(FRAMES_PER_PLACE * mel::HOP);
        let Places { dense, positions, counts } = Places::of(sounding, self.audio_positions.rows);
        let frames = FRAMES_PER_PLACE * self.audio_positions.rows.min(dense + 2);
        let mut hidden = Rows::new(mel::spectrogram(samples, frames, bands)?, bands)?;
        for (convolution, stride) in self.convolutions.iter().zip([1, FRAMES_PER_PLACE]) {
            hidden = convolution.activated(&neighbourhoods(&hidden, stride)?, Activation::Gelu)?;
        }
        // Until it is given its position, one place of silence is like another.
        let silence = hidden.iter().nth(dense).into_iter().cycle();
        let places = hidden.iter().take(dense).chain(silence).take(positions.len());
        hidden = Rows::new(places.flatten().copied().collect(), hidden.width())?;
        hidden = hidden.plus(&self.audio_positions.select(positions)?)?;
        for layer in &self.encoder {
            host.check()?;
            hidden = layer.forward(&hidden, &counts)?;
        }
        let sound = self.encoder_norm.forward(&hidden)?;
        let cache = |layer: &DecoderLayer| layer.audio_attention.cache_for(&sound, &counts);
        Ok(Heard { model: self, layers: self.decoder.iter().map(cache).collect::<Result<_>>()? })
    }
}

impl Heard<'_> {
    /// Reads the first tokens of a text, and scores each possible next one.
    pub fn start(&self, tokens: &[u32]) -> Result<(Context, Vec<f32>)> {
        let mut contexts = [Context(vec![KvCache::default(); self.layers.len()])];
        let scores = self.scores(&self.read(&mut contexts, tokens)?.last(1))?;
        let [context] = contexts;
        Ok((context, scores.into_values()))
    }

    /// The same for one more token of each of some texts, which are equally long.
    pub fn step(&self, contexts: &mut [Context], tokens: &[u32]) -> Result<Rows> {
        self.scores(&self.read(contexts, tokens)?)
    }

    fn read(&self, contexts: &mut [Context], tokens: &[u32]) -> Result<Rows> {
        let (model, each) = (self.model, tokens.len() / contexts.len());
        let first = contexts[0].0.first().map_or(0, KvCache::len);
        let positions =
            model.text_positions.select((0..tokens.len()).map(|at| (first + at % each) as u32))?;
        let mut hidden = model.embeddings.select(tokens.iter().copied())?.plus(&positions)?;
        for (index, (layer, heard)) in model.decoder.iter().zip(&self.layers).enumerate() {
            let normed = layer.own.attention_norm.forward(&hidden)?;
            let caches = contexts.iter_mut().map(|context| &mut context.0[index]);
            hidden = hidden.plus(&layer.own.attention.causal_each(&normed, caches)?)?;
            let normed = layer.audio_norm.forward(&hidden)?;
            hidden = hidden.plus(&layer.audio_attention.across(&normed, heard)?)?;
            hidden = layer.own.feed_forward.forward(&hidden)?;
        }
        Ok(hidden)
    }

    fn scores(&self, hidden: &Rows) -> Result<Rows> {
        self.model.head.forward(&self.model.decoder_norm.forward(hidden)?)
    }
}

/// Each frame with the one before and the one after, so that a convolution is a linear layer.
fn neighbourhoods(frames: &Rows, stride: usize) -> Result<Rows> {
    let silence = vec![0.0; frames.width()];
    let padded: Vec<&[f32]> =
        [&silence[..]].into_iter().chain(frames.iter()).chain([&silence[..]]).collect();
    let mut values = Vec::with_capacity(3 * frames.values().len() / stride);
    for three in padded.windows(3).step_by(stride) {
        values.extend((0..frames.width()).flat_map(|band| [0, 1, 2].map(|at| three[at][band])));
    }
    Rows::new(values, 3 * frames.width())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_neighbourhood_goes_band_by_band_with_silence_at_the_ends() {
        let frames = Rows::new(vec![1.0, -1.0, 2.0, -2.0, 3.0, -3.0], 2).unwrap();
        let expected = vec![0.0, 1.0, 2.0, 0.0, -1.0, -2.0, 2.0, 3.0, 0.0, -2.0, -3.0, 0.0];
        assert_eq!(neighbourhoods(&frames, 2).unwrap(), Rows::new(expected, 6).unwrap());
    }
}
