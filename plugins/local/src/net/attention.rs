//! Multi-head attention, and the keys and values that it looks at.

use medialens_plugin_api::Result;
use rayon::prelude::*;

use super::{Linear, Rows, Weights, check_shapes, kernels, product::Factor};

/// Queries taken at once. Their scores then stay in the processor's cache.
const QUERY_BLOCK: usize = 96;

/// Up to this many queries, laying out the keys for a matrix product costs more than it saves.
const FEW_QUERIES: usize = 4;

pub struct Attention {
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
    head_size: usize,
}

/// The keys and values of the tokens so far, for each head.
#[derive(Clone, Default)]
pub struct KvCache {
    heads: Vec<Head>,
    length: usize,
    /// Added to the score of each token. Empty if there is none.
    bias: Vec<f32>,
}

/// One row of each for every token.
#[derive(Clone, Default)]
struct Head {
    keys: Vec<f32>,
    values: Vec<f32>,
}

impl Attention {
    pub fn load(weights: &Weights, head_size: usize) -> Result<Self> {
        let output = if weights.has("o_proj.weight") { "o_proj" } else { "out_proj" };
        Ok(Self {
            query: Linear::load(weights, "q_proj")?,
            key: Linear::load(weights, "k_proj")?,
            value: Linear::load(weights, "v_proj")?,
            output: Linear::load(weights, output)?,
            head_size,
        })
    }

    /// What [`across`](Self::across) needs to look at `source`. If `counts` is not empty, each
    /// token stands for so many like it.
    pub fn cache_for(&self, source: &Rows, counts: &[f32]) -> Result<KvCache> {
        let bias = counts.iter().map(|count| count.ln()).collect();
        let mut cache = KvCache { bias, ..KvCache::default() };
        cache.append(&self.key.forward(source)?, &self.value.forward(source)?, self.head_size)?;
        Ok(cache)
    }

    /// Lets every token look at all that is in `cache`.
    pub fn across(&self, input: &Rows, cache: &KvCache) -> Result<Rows> {
        self.output.forward(&cache.attend(&self.query.forward(input)?, self.head_size, false)?)
    }

    /// Adds the tokens to `cache`, and lets each look at those up to itself. `position` is
    /// applied to queries and keys.
    pub fn causal(
        &self,
        input: &Rows,
        cache: &mut KvCache,
        position: impl Fn(Rows) -> Rows,
    ) -> Result<Rows> {
        let keys = position(self.key.forward(input)?);
        cache.append(&keys, &self.value.forward(input)?, self.head_size)?;
        let queries = position(self.query.forward(input)?);
        self.output.forward(&cache.attend(&queries, self.head_size, true)?)
    }

    /// The same for several texts at once, each with its cache and an equal share of the rows. The
    /// weights are then read once for all.
    pub fn causal_each<'a>(
        &self,
        input: &Rows,
        caches: impl ExactSizeIterator<Item = &'a mut KvCache>,
    ) -> Result<Rows> {
        let [queries, keys, values] =
            [&self.query, &self.key, &self.value].map(|it| it.forward(input));
        let (all, count) = ([queries?, keys?, values?], input.count() / caches.len());
        let attend = |(index, cache): (usize, &mut KvCache)| {
            let [queries, keys, values] = all.each_ref().map(|it| it.slice(index * count, count));
            cache.append(&keys, &values, self.head_size)?;
            cache.attend(&queries, self.head_size, true)
        };
        self.output
            .forward(&Rows::stacked(&caches.enumerate().map(attend).collect::<Result<Vec<_>>>()?)?)
    }
}

impl KvCache {
    pub fn len(&self) -> usize {
        self.length
    }

    /// Forgets all but the first `length` tokens.
    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    fn append(&mut self, keys: &Rows, values: &Rows, size: usize) -> Result<()> {
        check_shapes(keys.width() == values.width() && keys.width().is_multiple_of(size))?;
        self.heads.resize(keys.width() / size, Head::default());
        for (index, head) in self.heads.iter_mut().enumerate() {
            for (kept, new) in [(&mut head.keys, keys), (&mut head.values, values)] {
                kept.truncate(self.length * size);
                kept.reserve(new.count() * size);
                new.iter().for_each(|row| kept.extend_from_slice(&row[index * size..][..size]));
            }
        }
        self.length += keys.count();
        Ok(())
    }

    /// Mixes the values for each query. If `is_causal`, the queries are those of the last tokens.
    fn attend(&self, queries: &Rows, size: usize, is_causal: bool) -> Result<Rows> {
        // Several heads of queries may share one head of keys and values.
        check_shapes(queries.width().is_multiple_of(size * self.heads.len()))?;
        let (tokens, group) = (queries.count(), queries.width() / size / self.heads.len());
        let visible = |token: usize| self.length - if is_causal { tokens - 1 - token } else { 0 };
        let mix = |index: usize| {
            let own = queries.iter().flat_map(|row| &row[index * size..][..size]);
            self.heads[index / group].mix(
                &Rows::new(own.copied().collect(), size)?,
                &self.bias,
                visible,
            )
        };
        let heads = (0..group * self.heads.len()).into_par_iter();
        let mixed: Vec<Vec<f32>> = heads.map(mix).collect::<Result<_>>()?;
        let mut joined = Vec::with_capacity(queries.values().len());
        for token in 0..tokens {
            mixed.iter().for_each(|head| joined.extend_from_slice(&head[token * size..][..size]));
        }
        Rows::new(joined, queries.width())
    }
}

impl Head {
    /// One row for each query, which looks at the first `visible(query)` tokens.
    fn mix(
        &self,
        queries: &Rows,
        bias: &[f32],
        visible: impl Fn(usize) -> usize + Sync,
    ) -> Result<Vec<f32>> {
        let (count, size) = (queries.count(), queries.width());
        let first = |tokens: usize| (&self.keys[..tokens * size], &self.values[..tokens * size]);
        let scale = (size as f32).sqrt().recip();
        if count <= FEW_QUERIES {
            let one = |(index, query)| {
                let (keys, values) = first(visible(index));
                kernels::attend(query, keys, values, scale, bias)
            };
            return Ok(queries.iter().enumerate().flat_map(one).collect());
        }
        let factors = |tokens: usize| -> Result<[Factor; 2]> {
            let (keys, values) = first(tokens);
            Ok([Factor::of_columns(keys, size)?, Factor::of_rows(values, size)?])
        };
        let all = visible(count - 1);
        let packed = factors(all)?.map(Factor::packed);
        let mut mixed = Vec::with_capacity(count * size);
        for (block, queries) in queries.values().chunks(QUERY_BLOCK * size).enumerate() {
            let visible = |row: usize| visible(block * QUERY_BLOCK + row);
            let seen = visible(queries.len() / size - 1);
            let [keys, values] = if seen == all { &packed } else { &factors(seen)? };
            let mut scores = keys.after(queries)?;
            kernels::softmax(&mut scores, seen, scale, bias, visible);
            mixed.extend(values.after(&scores)?);
        }
        Ok(mixed)
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::kernels::tests::{assert_close, wave},
        *,
    };

    const SIZE: usize = 8;

    fn rows(count: usize, heads: usize, skip: usize) -> Rows {
        let values = wave(skip + count * heads * SIZE).into_iter().skip(skip);
        Rows::new(values.map(|x| x / 4.0).collect(), heads * SIZE).unwrap()
    }

    /// From the definition, for two heads of queries to each head of keys.
    fn defined(query: &[f32], keys: &Rows, values: &Rows, visible: usize) -> Vec<f32> {
        let mut mixed = Vec::new();
        for (head, query) in query.chunks(SIZE).enumerate() {
            let at = head / 2 * SIZE;
            let dot = |key: &[f32]| query.iter().zip(&key[at..]).map(|(q, k)| q * k).sum::<f32>();
            let weight = |key| (dot(key) / (SIZE as f32).sqrt()).exp();
            let weights: Vec<f32> = keys.iter().take(visible).map(weight).collect();
            mixed.extend((at..at + SIZE).map(|feature| {
                let weighted = weights.iter().zip(values.iter()).map(|(w, row)| w * row[feature]);
                weighted.sum::<f32>() / weights.iter().sum::<f32>()
            }));
        }
        mixed
    }

    #[test]
    fn few_and_many_queries_mix_as_defined_after_a_rewind() {
        let (keys, values) = (rows(250, 2, 1), rows(250, 2, 5));
        let mut cache = KvCache::default();
        cache.append(&rows(9, 2, 0), &rows(9, 2, 0), SIZE).unwrap();
        cache.truncate(0);
        cache.append(&keys, &values, SIZE).unwrap();
        for (count, is_causal) in [(1, true), (3, true), (3, false), (200, true), (200, false)] {
            let queries = rows(count, 4, 3);
            let expected = queries.iter().enumerate().flat_map(|(token, query)| {
                defined(query, &keys, &values, if is_causal { 251 - count + token } else { 250 })
            });
            let mixed = cache.attend(&queries, SIZE, is_causal).unwrap();
            assert_close(mixed.values(), &expected.collect::<Vec<_>>(), 1e-4);
        }
    }
}
