//! Multi-head attention, and the keys and values that it looks at.

use candle_core::{DType, Device, Tensor};
use rayon::prelude::*;

use super::{Linear, Weights, kernels, layers::edit, product::small_product};
use crate::failure::Outcome;

/// Queries taken at once. Their scores then stay in the processor's cache.
const QUERY_BLOCK: usize = 128;

pub struct Attention {
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
    head_size: usize,
}

/// Keys and values as (heads, room, head size), of which the first `length` are in use.
#[derive(Default)]
pub struct Memory {
    stored: Option<[Tensor; 2]>,
    length: usize,
}

impl Attention {
    pub fn load(weights: &Weights, head_size: usize) -> Outcome<Self> {
        let output = if weights.has("o_proj.weight") { "o_proj" } else { "out_proj" };
        Ok(Self {
            query: Linear::load(weights, "q_proj")?,
            key: Linear::load(weights, "k_proj")?,
            value: Linear::load(weights, "v_proj")?,
            output: Linear::load(weights, output)?,
            head_size,
        })
    }

    /// Lets every token look at all of them.
    pub fn over_all(&self, input: &Tensor) -> Outcome<Tensor> {
        self.across(input, &self.memorize(input)?)
    }

    /// What [`across`](Self::across) needs to look at `source`.
    pub fn memorize(&self, source: &Tensor) -> Outcome<Memory> {
        let stored = [self.heads(&self.key, source)?, self.heads(&self.value, source)?];
        Ok(Memory { stored: Some(stored), length: source.dim(0)? })
    }

    /// Lets every token look at all that is in `memory`.
    pub fn across(&self, input: &Tensor, memory: &Memory) -> Outcome<Tensor> {
        self.attend(&self.heads(&self.query, input)?, memory, false)
    }

    /// Adds the tokens to `memory`, and lets each look at those up to itself. `position` is
    /// applied to queries and keys.
    pub fn causal(
        &self,
        input: &Tensor,
        memory: &mut Memory,
        position: impl Fn(Tensor) -> Outcome<Tensor>,
    ) -> Outcome<Tensor> {
        memory
            .append([position(self.heads(&self.key, input)?)?, self.heads(&self.value, input)?])?;
        self.attend(&position(self.heads(&self.query, input)?)?, memory, true)
    }

    /// Projects to (heads, tokens, head size).
    fn heads(&self, projection: &Linear, input: &Tensor) -> Outcome<Tensor> {
        let projected = projection.forward(input)?.reshape((input.dim(0)?, (), self.head_size))?;
        Ok(projected.transpose(0, 1)?.contiguous()?)
    }

    fn attend(&self, queries: &Tensor, memory: &Memory, is_causal: bool) -> Outcome<Tensor> {
        let Some([keys, values]) = &memory.stored else { return Ok(queries.clone()) };
        let ((heads, tokens, size), shared_heads) = (queries.dims3()?, keys.dim(0)?);
        // Several heads of queries may share one head of keys and values.
        let group = heads / shared_heads;
        let block = |head: usize, first: usize| -> Outcome<Tensor> {
            let count = QUERY_BLOCK.min(tokens - first);
            let visible = |row: usize| {
                if is_causal {
                    memory.length - tokens + first + row % count + 1
                } else {
                    memory.length
                }
            };
            let seen = visible(count - 1);
            let queries = queries
                .narrow(0, head * group, group)?
                .narrow(1, first, count)?
                .reshape(((), size))?;
            let scores = small_product(&queries, &keys.get(head)?.narrow(0, 0, seen)?.t()?)?;
            edit(&scores, |scores| {
                kernels::softmax(scores, seen, (size as f32).sqrt().recip(), visible)
            })?;
            let mixed = small_product(&scores, &values.get(head)?.narrow(0, 0, seen)?)?;
            Ok(mixed.reshape((group, count, size))?.transpose(0, 1)?.reshape((count, ()))?)
        };
        let head = |head: usize| -> Outcome<Tensor> {
            let blocks =
                (0..tokens).into_par_iter().step_by(QUERY_BLOCK).map(|first| block(head, first));
            Ok(Tensor::cat(&blocks.collect::<Outcome<Vec<_>>>()?, 0)?)
        };
        let mixed: Vec<Tensor> =
            (0..shared_heads).into_par_iter().map(head).collect::<Outcome<_>>()?;
        self.output.forward(&Tensor::cat(&mixed, 1)?)
    }
}

impl Memory {
    pub fn len(&self) -> usize {
        self.length
    }

    /// Forgets all but the first `length` tokens.
    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    fn append(&mut self, new: [Tensor; 2]) -> Outcome<()> {
        const SPARE_ROOM: usize = 256;
        let (heads, tokens, size) = new[0].dims3()?;
        let stored = match self.stored.take() {
            Some(stored) if stored[0].dim(1)? >= self.length + tokens => stored,
            old => {
                let room = || {
                    Tensor::zeros(
                        (heads, self.length + tokens + SPARE_ROOM, size),
                        DType::F32,
                        &Device::Cpu,
                    )
                };
                let grown = [room()?, room()?];
                for (grown, old) in grown.iter().zip(old.iter().flatten()) {
                    grown.slice_set(&old.narrow(1, 0, self.length)?.contiguous()?, 1, 0)?;
                }
                grown
            }
        };
        for (stored, new) in stored.iter().zip(&new) {
            stored.slice_set(new, 1, self.length)?;
        }
        (self.stored, self.length) = (Some(stored), self.length + tokens);
        Ok(())
    }
}
