//! SmolVLM's language model: a Llama, and one conversation with it.

use candle_core::{Device, Tensor};
use medialens_plugin_api::{Error, ErrorKind, Host};
use serde::Deserialize;

use crate::{
    failure::Outcome,
    net::{Activation, Attention, Linear, Matrix, Memory, Norm, Weights, log_softmax},
};

#[derive(Deserialize)]
pub struct Config {
    head_dim: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    rms_norm_eps: f32,
    rope_theta: f32,
}

pub struct Language {
    embeddings: Matrix,
    layers: Vec<Layer>,
    norm: Norm,
    head: Linear,
    config: Config,
}

struct Layer {
    attention_norm: Norm,
    attention: Attention,
    mlp_norm: Norm,
    gate: Linear,
    up: Linear,
    down: Linear,
}

/// What the model has read so far.
pub struct Context<'a> {
    model: &'a Language,
    pub host: &'a Host<'a>,
    memories: Vec<Memory>,
}

impl Language {
    pub fn load(root: &Weights, config: Config) -> Outcome<Self> {
        let weights = root.under("model.text_model");
        let layer = |index| {
            let weights = weights.under("layers").under(index);
            Ok(Layer {
                attention_norm: Norm::load(&weights, "input_layernorm", config.rms_norm_eps)?,
                attention: Attention::load(&weights.under("self_attn"), config.head_dim)?,
                mlp_norm: Norm::load(&weights, "post_attention_layernorm", config.rms_norm_eps)?,
                gate: Linear::load(&weights, "mlp.gate_proj")?,
                up: Linear::load(&weights, "mlp.up_proj")?,
                down: Linear::load(&weights, "mlp.down_proj")?,
            })
        };
        Ok(Self {
            embeddings: weights.matrix("embed_tokens.weight")?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Outcome<_>>()?,
            norm: Norm::load(&weights, "norm", config.rms_norm_eps)?,
            head: Linear::load(root, "lm_head")?,
            config,
        })
    }

    pub fn vocabulary_size(&self) -> usize {
        self.embeddings.rows
    }

    pub fn embed(&self, tokens: &[u32]) -> Outcome<Tensor> {
        self.embeddings.select(tokens.iter().copied())
    }

    pub fn start<'a>(&'a self, host: &'a Host) -> Context<'a> {
        Context {
            model: self,
            host,
            memories: self.layers.iter().map(|_| Memory::default()).collect(),
        }
    }

    /// The cosines and sines of the rotary position embedding.
    fn rotation(&self, first: usize, tokens: usize) -> Outcome<(Tensor, Tensor)> {
        let half = self.config.head_dim / 2;
        let frequency = |index: usize| self.config.rope_theta.powf(-(index as f32) / half as f32);
        let angles = (first..first + tokens)
            .flat_map(|position| (0..half).map(move |index| position as f32 * frequency(index)));
        let angles = Tensor::from_iter(angles, &Device::Cpu)?.reshape((tokens, half))?;
        Ok((angles.cos()?, angles.sin()?))
    }
}

impl Context<'_> {
    pub fn len(&self) -> usize {
        self.memories.first().map_or(0, Memory::len)
    }

    /// Goes back to when it had read `length` tokens, so that a long prefix is read only once.
    pub fn rewind(&mut self, length: usize) {
        self.memories.iter_mut().for_each(|memory| memory.truncate(length));
    }

    /// Reads tokens, and scores each possible next one.
    pub fn read_tokens(&mut self, tokens: &[u32]) -> Outcome<Vec<f32>> {
        self.read(self.model.embed(tokens)?)
    }

    /// Reads embeddings, and scores each possible next token.
    pub fn read(&mut self, embeddings: Tensor) -> Outcome<Vec<f32>> {
        let hidden = self.forward(embeddings)?;
        let last = hidden.narrow(0, hidden.dim(0)? - 1, 1)?;
        Ok(self.model.head.forward(&self.model.norm.forward(&last)?)?.flatten_all()?.to_vec1()?)
    }

    /// Reads tokens, and gives the log probabilities of what follows each of the last `count`.
    pub fn read_each(&mut self, tokens: &[u32], count: usize) -> Outcome<Vec<Vec<f32>>> {
        let hidden =
            self.forward(self.model.embed(tokens)?)?.narrow(0, tokens.len() - count, count)?;
        let mut rows = self.model.head.forward(&self.model.norm.forward(&hidden)?)?.to_vec2()?;
        rows.iter_mut().for_each(|scores| log_softmax(scores));
        Ok(rows)
    }

    fn forward(&mut self, mut hidden: Tensor) -> Outcome<Tensor> {
        let (tokens, limit) = (hidden.dim(0)?, self.model.config.max_position_embeddings);
        if self.len() + tokens > limit {
            let message = format!(
                "{} tokens are more than the {limit} that the model holds",
                self.len() + tokens
            );
            return Err(Error::new(ErrorKind::TooLarge, message)
                .with_hint("choose fewer pages, or a larger model")
                .into());
        }
        let (cos, sin) = self.model.rotation(self.len(), tokens)?;
        let rotate = |heads: Tensor| {
            Ok(candle_nn::rotary_emb::rope(&heads.unsqueeze(0)?, &cos, &sin)?.squeeze(0)?)
        };
        for (index, (layer, memory)) in self.model.layers.iter().zip(&mut self.memories).enumerate()
        {
            if tokens > 1 || index == 0 {
                self.host.check()?;
            }
            hidden = (layer.attention.causal(
                &layer.attention_norm.forward(&hidden)?,
                memory,
                rotate,
            )? + hidden)?;
            let normed = layer.mlp_norm.forward(&hidden)?;
            let gated =
                (layer.gate.activated(&normed, Activation::Silu)? * layer.up.forward(&normed)?)?;
            hidden = (layer.down.forward(&gated)? + hidden)?;
        }
        Ok(hidden)
    }
}
