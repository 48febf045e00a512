//! Multi-head self-attention.

use medialens_kernels::Packed;
use medialens_plugin_api::Result;
use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use super::{Map, check_shapes, map::Buffers};

/// Each pixel of `input` holds the queries of all heads, then their keys, then their values.
pub fn attend(input: &Map, heads: usize, buffers: &mut Buffers) -> Result<Map> {
    let tokens = input.size[0] * input.size[1];
    check_shapes(tokens > 0 && input.channels.is_multiple_of(3 * heads))?;
    let size = input.channels / (3 * heads);
    let mut output = buffers.map(input.size, heads * size);
    let (mut scores, mut mixed) = (vec![0.0; tokens * tokens], vec![0.0; tokens * size]);
    for head in 0..heads {
        let part = |part: usize| {
            let pixels = input.chunks_exact(input.channels);
            pixels.map(move |pixel| &pixel[(part * heads + head) * size..][..size])
        };
        let scale = (size as f32).sqrt().recip();
        let queries = Vec::from_iter(part(0).flatten().map(|query| query * scale));
        let keys = Vec::from_iter(part(1)).concat();
        let values = Vec::from_iter((0..size).flat_map(|at| part(2).map(move |value| value[at])));

        Packed::new(buffers.level, &keys, size, &[]).multiply(&queries, &mut scores);
        for row in scores.chunks_mut(tokens) {
            Softmax::new_mut(row).dispatch();
        }
        Packed::new(buffers.level, &values, tokens, &[]).multiply(&scores, &mut mixed);
        for (pixel, mixed) in output.chunks_mut(heads * size).zip(mixed.chunks(size)) {
            pixel[head * size..][..size].copy_from_slice(mixed);
        }
    }
    Ok(output)
}
