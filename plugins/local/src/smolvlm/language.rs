//! SmolVLM's language model: a Llama, and one conversation with it.

use medialens_plugin_api::{Error, ErrorKind, Host, Result};
use serde::Deserialize;

use crate::net::{Activation, Attention, KvCache, Linear, Matrix, Norm, Rows, Weights};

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
    caches: Vec<KvCache>,
}

impl Language {
    pub fn load(root: &Weights, config: Config) -> Result<Self> {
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
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            norm: Norm::load(&weights, "norm", config.rms_norm_eps)?,
            head: Linear::load(root, "lm_head")?,
            config,
        })
    }

    pub fn vocabulary_size(&self) -> usize {
        self.embeddings.rows
    }

    pub fn embed(&self, tokens: &[u32]) -> Result<Rows> {
        self.embeddings.select(tokens.iter().copied())
    }

    pub fn start<'a>(&'a self, host: &'a Host) -> Context<'a> {
        Context {
            model: self,
            host,
            caches: self.layers.iter().map(|_| KvCache::default()).collect(),
        }
    }

    /// The rotary position embedding: turns each head of the tokens from `first` on.
    fn rotation(&self, first: usize, tokens: usize) -> impl Fn(Rows) -> Rows + use<> {
        let half = (self.config.head_dim / 2).max(1);
        let frequency = |index: usize| self.config.rope_theta.powf(-(index as f32) / half as f32);
        let turns: Vec<(f32, f32)> = (first..first + tokens)
            .flat_map(|position| (0..half).map(move |index| position as f32 * frequency(index)))
            .map(f32::sin_cos)
            .collect();
        move |mut rows| {
            for (row, turns) in rows.iter_mut().zip(turns.chunks(half)) {
                for head in row.chunks_exact_mut(2 * half) {
                    let (xs, ys) = head.split_at_mut(half);
                    for ((x, y), (sin, cos)) in xs.iter_mut().zip(ys).zip(turns) {
                        (*x, *y) = (*x * cos - *y * sin, *x * sin + *y * cos);
                    }
                }
            }
            rows
        }
    }
}

impl Context<'_> {
    pub fn len(&self) -> usize {
        self.caches.first().map_or(0, KvCache::len)
    }

    /// Goes back to when it had read `length` tokens, so that a long prefix is read only once.
    pub fn rewind(&mut self, length: usize) {
        self.caches.iter_mut().for_each(|cache| cache.truncate(length));
    }

    /// Reads tokens, and scores each possible next one.
    pub fn read_tokens(&mut self, tokens: &[u32]) -> Result<Vec<f32>> {
        self.read(self.model.embed(tokens)?)
    }

    /// Reads embeddings, and scores each possible next token.
    pub fn read(&mut self, embeddings: Rows) -> Result<Vec<f32>> {
        let hidden = self.forward(embeddings)?.last(1);
        Ok(self.model.head.forward(&self.model.norm.forward(&hidden)?)?.into_values())
    }

    fn forward(&mut self, mut hidden: Rows) -> Result<Rows> {
        let (tokens, limit) = (hidden.count(), self.model.config.max_position_embeddings);
        if self.len() + tokens > limit {
            let message = format!(
                "{} tokens are more than the {limit} that the model holds",
                self.len() + tokens
            );
            return Err(Error::new(ErrorKind::TooLarge, message)
                .with_hint("choose fewer pages, or a larger model"));
        }
        let rotate = self.model.rotation(self.len(), tokens);
        for (index, (layer, cache)) in self.model.layers.iter().zip(&mut self.caches).enumerate() {
            if tokens > 1 || index == 0 {
                self.host.check()?;
            }
            let normed = layer.attention_norm.forward(&hidden)?;
            hidden = hidden.plus(&layer.attention.causal(&normed, cache, &rotate)?)?;
            let normed = layer.mlp_norm.forward(&hidden)?;
            let gate = layer.gate.activated(&normed, Activation::Silu)?;
            hidden =
                hidden.plus(&layer.down.forward(&gate.times(&layer.up.forward(&normed)?)?)?)?;
        }
        Ok(hidden)
    }
}
