//! Whisper's encoder and decoder.

use candle_core::{Device, Tensor};
use medialens_plugin_api::Host;
use serde::Deserialize;

use super::mel;
use crate::{
    failure::Outcome,
    net::{
        Activation, Attention, EncoderLayer, FeedForward, Linear, Matrix, Memory, Norm, Weights,
    },
};

const EPSILON: f32 = 1e-5;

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

/// An encoder layer that also listens.
struct DecoderLayer {
    own: EncoderLayer,
    audio_norm: Norm,
    audio_attention: Attention,
}

/// One window of sound, and the tokens read about it so far.
pub struct Listener<'a> {
    model: &'a Model,
    heard: Vec<Memory>,
    read: Vec<Memory>,
}

impl Model {
    pub fn load(root: &Weights, config: Config) -> Outcome<Self> {
        let (encoder, decoder) = (root.under("model.encoder"), root.under("model.decoder"));
        let head_size = config.d_model / config.encoder_attention_heads;
        let layer = |weights: &Weights| {
            Ok(EncoderLayer {
                attention_norm: Norm::load(weights, "self_attn_layer_norm", EPSILON)?,
                attention: Attention::load(&weights.under("self_attn"), head_size)?,
                feed_forward: FeedForward::load(
                    weights,
                    Norm::load(weights, "final_layer_norm", EPSILON)?,
                )?,
            })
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
                .collect::<Outcome<_>>()?,
            encoder_norm: Norm::load(&encoder, "layer_norm", EPSILON)?,
            embeddings: decoder.matrix("embed_tokens.weight")?,
            text_positions: decoder.matrix("embed_positions.weight")?,
            decoder: (0..config.decoder_layers).map(decoder_layer).collect::<Outcome<_>>()?,
            decoder_norm: Norm::load(&decoder, "layer_norm", EPSILON)?,
            head: Linear::load(&decoder, "embed_tokens")?,
            config,
        })
    }

    /// How many tokens the decoder holds.
    pub fn max_tokens(&self) -> usize {
        self.text_positions.rows
    }

    pub fn listen(&self, samples: &[f32], host: &Host) -> Outcome<Listener<'_>> {
        let bands = self.config.num_mel_bins;
        let mut hidden = Tensor::from_vec(
            mel::spectrogram(samples, bands)?,
            (mel::FRAMES, bands),
            &Device::Cpu,
        )?;
        for (convolution, stride) in self.convolutions.iter().zip([1, 2]) {
            hidden = convolution.activated(&neighbourhoods(&hidden, stride)?, Activation::Gelu)?;
        }
        hidden = (hidden + self.audio_positions.to_tensor()?)?;
        for layer in &self.encoder {
            host.check()?;
            hidden = layer.forward(&hidden)?;
        }
        let sound = self.encoder_norm.forward(&hidden)?;
        let heard = self
            .decoder
            .iter()
            .map(|layer| layer.audio_attention.memorize(&sound))
            .collect::<Outcome<_>>()?;
        Ok(Listener {
            model: self,
            heard,
            read: self.decoder.iter().map(|_| Memory::default()).collect(),
        })
    }
}

impl Listener<'_> {
    pub fn len(&self) -> usize {
        self.read.first().map_or(0, Memory::len)
    }

    /// Reads tokens, and scores each possible next one.
    pub fn read(&mut self, tokens: &[u32]) -> Outcome<Vec<f32>> {
        let model = self.model;
        let positions = model.text_positions.select((self.len() as u32..).take(tokens.len()))?;
        let mut hidden = (model.embeddings.select(tokens.iter().copied())? + positions)?;
        for ((layer, heard), read) in model.decoder.iter().zip(&self.heard).zip(&mut self.read) {
            hidden = (layer.own.attention.causal(
                &layer.own.attention_norm.forward(&hidden)?,
                read,
                Ok,
            )? + hidden)?;
            hidden = (layer.audio_attention.across(&layer.audio_norm.forward(&hidden)?, heard)?
                + hidden)?;
            hidden = layer.own.feed_forward.forward(&hidden)?;
        }
        let last = model.decoder_norm.forward(&hidden.narrow(0, tokens.len() - 1, 1)?)?;
        Ok(model.head.forward(&last)?.flatten_all()?.to_vec1()?)
    }
}

/// Each frame with the one before and the one after, so that a convolution is a linear layer.
fn neighbourhoods(frames: &Tensor, stride: usize) -> Outcome<Tensor> {
    let (count, padded) = (frames.dim(0)?, frames.pad_with_zeros(0, 1, 1)?);
    let shifted = |by| {
        padded
            .narrow(0, by, count)?
            .reshape((count / stride, stride, ()))?
            .narrow(1, 0, 1)?
            .squeeze(1)
    };
    Ok(Tensor::stack(&[shifted(0)?, shifted(1)?, shifted(2)?], 2)?.reshape((count / stride, ()))?)
}
