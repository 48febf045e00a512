//! The pixels of an input that each pixel of an output is made from.

use std::ops::Range;

/// The geometry of a convolution or a pooling. Each pair is down, then across.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// In pixels.
    pub size: [usize; 2],
    /// From one output to the next.
    pub stride: [usize; 2],
    /// Around the input.
    pub padding: Padding,
}

/// The pixels that are imagined around an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Padding {
    /// So many on the top and left, and so many on the bottom and right.
    Fixed([usize; 2], [usize; 2]),
    /// As many as give one output for each stride. An odd one goes last.
    Same,
}

/// Where a window lies along one side of its input.
pub struct Span {
    /// The positions in the window that are inside the input.
    pub taps: Range<usize>,
    /// The pixel of the input that the first of those is on.
    pub first: usize,
}

impl Window {
    /// Each output is made from the one pixel in its place.
    pub const POINT: Self =
        Self { size: [1, 1], stride: [1, 1], padding: Padding::Fixed([0, 0], [0, 0]) };

    /// The height and width of the output.
    pub fn output(&self, input: [usize; 2]) -> [usize; 2] {
        [0, 1].map(|axis| {
            let padded = input[axis] + self.padding(axis, input[axis]).iter().sum::<usize>();
            padded.checked_sub(self.size[axis]).map_or(0, |room| room / self.stride[axis] + 1)
        })
    }

    /// For each output along an axis of this length.
    pub fn spans(&self, axis: usize, length: usize) -> impl Fn(usize) -> Span + use<> {
        let (size, stride, [before, _]) =
            (self.size[axis], self.stride[axis], self.padding(axis, length));
        #[inline(always)]
        move |output| {
            let start = output * stride;
            let end = size.min((before + length).saturating_sub(start));
            let taps = before.saturating_sub(start).min(end)..end;
            Span { taps, first: start.saturating_sub(before).min(length) }
        }
    }

    fn padding(&self, axis: usize, length: usize) -> [usize; 2] {
        match self.padding {
            Padding::Fixed(before, after) => [before[axis], after[axis]],
            Padding::Same => {
                let last = length.saturating_sub(1) / self.stride[axis] * self.stride[axis];
                let total = (last + self.size[axis]).saturating_sub(length);
                [total / 2, total.div_ceil(2)]
            }
        }
    }
}
