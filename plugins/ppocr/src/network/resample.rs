//! Layers without weights that give a map of another shape.

use medialens_kernels::Window;
use medialens_plugin_api::Result;

use super::{Map, check_shapes, map::Buffers};

pub fn concat(inputs: &[&Map], buffers: &mut Buffers) -> Result<Map> {
    let (size, channels) = (inputs[0].size, inputs.iter().map(|input| input.channels).sum());
    check_shapes(inputs.iter().all(|input| input.size == size))?;
    let mut output = buffers.map(size, channels);
    buffers.fill(&mut output, |first, block| {
        let mut start = 0;
        for input in inputs {
            let own = input[first * input.channels..].chunks_exact(input.channels);
            for (pixel, own) in block.chunks_exact_mut(channels).zip(own) {
                pixel[start..][..own.len()].copy_from_slice(own);
            }
            start += input.channels;
        }
    });
    Ok(output)
}

pub fn mean(input: &Map, buffers: &mut Buffers) -> Map {
    let mut output = Map::zeros([1, 1], input.channels);
    let sums = &mut output[..];
    buffers.level.vectorized(
        #[inline(always)]
        || {
            for pixel in input.chunks_exact(sums.len()) {
                sums.iter_mut().zip(pixel).for_each(|(sum, value)| *sum += value);
            }
        },
    );
    sums.iter_mut().for_each(|sum| *sum /= (input.size[0] * input.size[1]) as f32);
    output
}

pub fn max_pool(input: &Map, window: Window, buffers: &mut Buffers) -> Map {
    pool(input, window, buffers, f32::MIN, |most, value, _| if value > most { value } else { most })
}

pub fn average_pool(input: &Map, window: Window, buffers: &mut Buffers) -> Map {
    pool(input, window, buffers, 0.0, |sum, value, count| sum + value / count)
}

/// Folds the pixels in each window into `start`. `fold` is told their number.
fn pool(
    input: &Map,
    window: Window,
    buffers: &mut Buffers,
    start: f32,
    fold: impl Fn(f32, f32, f32) -> f32 + Sync,
) -> Map {
    let (mut output, input) =
        (buffers.map(window.output(input.size), input.channels), input.view());
    buffers.fill(&mut output, |first, block| {
        block.fill(start);
        let pixels = block.chunks_exact_mut(input.channels).zip(window.places(input.size, first));
        buffers.level.vectorized(
            #[inline(always)]
            || {
                for (pixel, [down, across]) in pixels {
                    let (rows, columns) = (down.taps.len(), across.taps.len());
                    for y in down.first..down.first + rows {
                        for x in across.first..across.first + columns {
                            for (kept, value) in pixel.iter_mut().zip(input.pixels(y, x, 1)) {
                                *kept = fold(*kept, *value, (rows * columns) as f32);
                            }
                        }
                    }
                }
            },
        );
    });
    output
}

pub fn upsample(input: &Map, [down, across]: [usize; 2], buffers: &mut Buffers) -> Map {
    let (input, width) = (input.view(), input.size[1] * across);
    let mut output = buffers.map([input.size[0] * down, width], input.channels);
    buffers.fill(&mut output, |first, block| {
        for (pixel, at) in block.chunks_exact_mut(input.channels).zip(first..) {
            pixel.copy_from_slice(input.pixels(at / width / down, at % width / across, 1));
        }
    });
    output
}
