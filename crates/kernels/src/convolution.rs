//! Convolutions over feature maps.

use std::cell::Cell;

use rten_simd::{
    Isa,
    ops::{BitOps, NumOps},
};

use crate::{
    Aligned, Level, Packed, Window,
    level::{Kernel, Unit, load, store},
    window::Span,
};

thread_local! {
    /// What the window sees of the input, as a row for each output.
    static PATCHES: Cell<Aligned> = Cell::default();
}

/// Pixels, row by row, each with all its channels.
#[derive(Clone, Copy)]
pub struct FeatureMap<'a> {
    /// As many as the size and the channels call for.
    pub values: &'a [f32],
    /// The height and the width.
    pub size: [usize; 2],
    /// The values of one pixel.
    pub channels: usize,
}

impl FeatureMap<'_> {
    /// The channels of so many pixels side by side.
    #[inline(always)]
    pub fn pixels(&self, y: usize, x: usize, count: usize) -> &[f32] {
        &self.values[(y * self.size[1] + x) * self.channels..][..count * self.channels]
    }
}

impl Window {
    /// Where the window lies, down and across, for each output pixel from `first` on.
    #[inline(always)]
    pub fn places(&self, input: [usize; 2], first: usize) -> impl Iterator<Item = [Span; 2]> {
        let width = self.output(input)[1].max(1);
        let (down, across) = (self.spans(0, input[0]), self.spans(1, input[1]));
        let (mut y, mut x) = (first / width, first % width);
        std::iter::repeat_with(
            #[inline(always)]
            move || {
                let place = [down(y), across(x)];
                (y, x) = if x + 1 < width { (y, x + 1) } else { (y + 1, 0) };
                place
            },
        )
    }
}

/// A convolution in which each output channel looks at all input channels.
pub struct Dense {
    window: Window,
    weights: Packed,
}

impl Dense {
    /// The weights of an output go by the window's rows, then its columns, then the channels.
    pub fn new(window: Window, weights: Packed) -> Self {
        Self { window, weights }
    }

    /// Fills `outputs` with the pixels from `first` on.
    pub fn apply(&self, input: FeatureMap, first: usize, outputs: &mut [f32]) {
        let (count, length) = (outputs.len() / self.weights.outputs(), self.weights.inputs());
        if self.window == Window::POINT {
            return self.weights.multiply(input.pixels(0, first, count), outputs);
        }
        let mut patches = PATCHES.take().reused(count * length);
        let places = self.window.places(input.size, first);
        for (patch, [down, across]) in patches.chunks_exact_mut(length).zip(places) {
            if [down.taps.len(), across.taps.len()] != self.window.size {
                patch.fill(0.0);
            }
            for (tap, y) in down.taps.zip(down.first..) {
                let seen = input.pixels(y, across.first, across.taps.len());
                let start = (tap * self.window.size[1] + across.taps.start) * input.channels;
                patch[start..][..seen.len()].copy_from_slice(seen);
            }
        }
        self.weights.multiply(&patches, outputs);
        PATCHES.set(patches);
    }
}

/// A convolution in which each channel looks only at itself.
pub struct Depthwise {
    level: Level,
    window: Window,
    weights: Aligned,
    bias: Aligned,
}

impl Depthwise {
    /// The weights go by the window's rows, then its columns, then the channels.
    pub fn new(level: Level, window: Window, weights: &[f32], bias: &[f32]) -> Self {
        Self { level, window, weights: weights.into(), bias: bias.into() }
    }

    /// Fills `outputs` with the pixels from `first` on.
    pub fn apply(&self, input: FeatureMap, first: usize, outputs: &mut [f32]) {
        self.level.run(Pixels { filter: self, input, first, outputs });
    }
}

struct Pixels<'a> {
    filter: &'a Depthwise,
    input: FeatureMap<'a>,
    first: usize,
    outputs: &'a mut [f32],
}

impl Kernel for Pixels<'_> {
    type Output = ();

    #[inline(always)]
    fn run<U: Unit>(self, unit: U) {
        let Self { filter, input, first, outputs } = self;
        let (isa, lanes) = (unit.isa(), unit.isa().f32().len());
        let (weights, bias) = (&filter.weights[..], &filter.bias[..]);
        let places = filter.window.places(input.size, first);
        for (output, place) in outputs.chunks_exact_mut(input.channels).zip(places) {
            let pixel = Pixel { input, weights, bias, width: filter.window.size[1], place };
            let mut done = 0;
            while done < input.channels {
                done += match (input.channels - done) / lanes {
                    6.. => pixel.fill::<_, 6>(isa, done, 6 * lanes, output),
                    3.. => pixel.fill::<_, 3>(isa, done, 3 * lanes, output),
                    _ => pixel.fill::<_, 1>(isa, done, lanes.min(input.channels - done), output),
                };
            }
        }
    }
}

struct Pixel<'a> {
    input: FeatureMap<'a>,
    weights: &'a [f32],
    bias: &'a [f32],
    /// Of the window.
    width: usize,
    place: [Span; 2],
}

impl Pixel<'_> {
    /// Sums all taps in registers, for `count` channels from the `first` on. Returns `count`.
    #[inline(always)]
    fn fill<I: Isa, const VECTORS: usize>(
        &self,
        isa: I,
        first: usize,
        count: usize,
        output: &mut [f32],
    ) -> usize {
        let (ops, channels, [down, across]) = (isa.f32(), self.input.channels, &self.place);
        let mut sums = [ops.zero(); VECTORS];
        for (at, sum) in sums.iter_mut().enumerate() {
            *sum = load(isa, &self.bias[first..][..count][at * ops.len()..]);
        }
        for (tap, y) in down.taps.clone().zip(down.first..) {
            let seen = self.input.pixels(y, across.first, across.taps.len());
            let weights = &self.weights[(tap * self.width + across.taps.start) * channels..];
            for start in (0..across.taps.len()).map(|tap| tap * channels + first) {
                let (seen, weights) = (&seen[start..][..count], &weights[start..][..count]);
                for (at, sum) in sums.iter_mut().enumerate() {
                    let at = at * ops.len();
                    *sum = ops.mul_add(load(isa, &seen[at..]), load(isa, &weights[at..]), *sum);
                }
            }
        }
        for (at, sum) in sums.into_iter().enumerate() {
            store(isa, sum, &mut output[first..][..count][at * ops.len()..]);
        }
        count
    }
}
