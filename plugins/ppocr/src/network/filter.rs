//! Convolutions and linear layers, with their bias and activation.

use medialens_kernels::{Activation, Dense, Depthwise, Level, Packed, Window};
use medialens_plugin_api::Result;

use super::{Map, check_shapes, map::Buffers};

/// A filter as it is read, while other layers can still be folded into it.
pub struct Weights {
    pub kind: Kind,
    pub window: Window,
    /// The channels that it takes.
    pub inputs: usize,
    /// For each output: by the window's rows, then its columns, then the channels that it sees.
    pub values: Vec<f32>,
    /// One for each output.
    pub bias: Vec<f32>,
    pub activation: Option<Activation>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Dense,
    Depthwise,
    /// A transposed convolution whose stride is its size: a pixel's outputs are a block of pixels,
    /// so many high and wide.
    Enlarging([usize; 2]),
}

pub struct Filter {
    kernel: Kernel,
    window: Window,
    inputs: usize,
    outputs: usize,
    block: [usize; 2],
    activation: Option<Activation>,
}

enum Kernel {
    Dense(Dense),
    Depthwise(Depthwise),
}

impl Weights {
    /// Multiplies each output channel by its scale, and adds its shift. A short list repeats.
    pub fn fold(&mut self, scales: &[f32], shifts: &[f32]) {
        let length = self.values.len() / self.bias.len();
        let outputs = self.values.chunks_mut(length).zip(&mut self.bias);
        for ((weights, bias), (scale, shift)) in
            outputs.zip(scales.iter().cycle().zip(shifts.iter().cycle()))
        {
            weights.iter_mut().for_each(|weight| *weight *= scale);
            *bias = *bias * scale + shift;
        }
    }

    pub fn pack(self, level: Level) -> Filter {
        let Self { kind, window, inputs, values, bias, activation } = self;
        let length = values.len() / bias.len();
        let kernel = if kind == Kind::Depthwise {
            let by_tap = (0..length).flat_map(|tap| values.iter().skip(tap).step_by(length));
            Kernel::Depthwise(Depthwise::new(
                level,
                window,
                &Vec::from_iter(by_tap.copied()),
                &bias,
            ))
        } else {
            Kernel::Dense(Dense::new(window, Packed::new(level, &values, length, &bias)))
        };
        let block = if let Kind::Enlarging(block) = kind { block } else { [1, 1] };
        Filter { kernel, window, inputs, outputs: bias.len(), block, activation }
    }
}

impl Filter {
    pub fn apply(&self, input: &Map, buffers: &mut Buffers) -> Result<Map> {
        check_shapes(input.channels == self.inputs)?;
        let mut output = buffers.map(self.window.output(input.size), self.outputs);
        buffers.fill(&mut output, |first, pixels| {
            match &self.kernel {
                Kernel::Dense(kernel) => kernel.apply(input.view(), first, pixels),
                Kernel::Depthwise(kernel) => kernel.apply(input.view(), first, pixels),
            }
            self.activation.inspect(|activation| activation.apply(buffers.level, pixels));
        });
        Ok(if self.block == [1, 1] { output } else { depth_to_space(output, self.block, buffers) })
    }
}

/// Spreads the channels of each pixel over a block of pixels.
fn depth_to_space(map: Map, [down, across]: [usize; 2], buffers: &mut Buffers) -> Map {
    let ([height, width], length) = (map.size, map.channels / down);
    let mut spread = buffers.map([height * down, width * across], length / across);
    for (y, row) in spread.chunks_exact_mut((width * length).max(1)).enumerate() {
        let pixels = map[y / down * width * map.channels..].chunks_exact(map.channels);
        for (place, pixel) in row.chunks_exact_mut(length).zip(pixels) {
            place.copy_from_slice(&pixel[y % down * length..][..length]);
        }
    }
    buffers.give_back(map);
    spread
}
