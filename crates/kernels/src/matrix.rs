//! The product of rows of inputs and a matrix of weights.
//!
//! The weights lie in *panels* of three vectors of outputs. A *tile* is a few rows by one panel,
//! and its sums stay in registers from the first input to the last.

use std::cell::Cell;

use rten_simd::{Isa, ops::BitOps};

use crate::{
    Aligned, Level,
    level::{Kernel, Unit, Vector, load, store},
};

/// The networks' channels come in multiples of 48, which is this many of the widest vectors.
const PANEL_VECTORS: usize = 3;

/// The rows that pass through one panel before the next is read. They stay in the cache.
const ROW_BLOCK: usize = 64;

thread_local! {
    /// A block of rows as `bf16`. It is kept, since clearing a new one takes as long as filling it.
    static ROUNDED: Cell<Aligned> = Cell::default();
}

/// A `bf16` as it lies in a file.
pub type Bf16 = [u8; 2];

/// A number that weights are given as.
pub trait Weight: Copy + Default {
    /// Exactly.
    fn to_f32(self) -> f32;
    /// The bits of the nearest `bf16`.
    fn to_bf16(self) -> u16;
}

impl Weight for f32 {
    #[inline(always)]
    fn to_f32(self) -> f32 {
        self
    }

    #[inline(always)]
    fn to_bf16(self) -> u16 {
        let bits = self.to_bits();
        (bits.wrapping_add(0x7FFF + (bits >> 16 & 1)) >> 16) as u16
    }
}

impl Weight for Bf16 {
    #[inline(always)]
    fn to_f32(self) -> f32 {
        f32::from_bits(u32::from(self.to_bf16()) << 16)
    }

    #[inline(always)]
    fn to_bf16(self) -> u16 {
        u16::from_le_bytes(self)
    }
}

/// Weights and their biases, laid out for one level.
pub struct Packed {
    level: Level,
    inputs: usize,
    outputs: usize,
    panels: Aligned,
    bias: Vec<f32>,
}

impl Packed {
    /// `weights` has a row of so many `inputs` for each output. `bias` may be empty.
    ///
    /// # Panics
    /// If there are no inputs.
    pub fn new(level: Level, weights: &[impl Weight], inputs: usize, bias: &[f32]) -> Self {
        let (format, outputs) = (level.format(), weights.len() / inputs);
        let depth = depth(inputs, format.is_bf16);
        let mut panels = Aligned::zeros(outputs.next_multiple_of(format.lanes) * depth);
        let widest = PANEL_VECTORS * format.lanes;
        for (panel, rows) in panels.chunks_mut(widest * depth).zip(weights.chunks(widest * inputs))
        {
            if format.is_bf16 {
                transpose(rows, inputs, panel, |[first, second]| {
                    f32::from_bits(u32::from(first.to_bf16()) | u32::from(second.to_bf16()) << 16)
                });
            } else {
                transpose(rows, inputs, panel, |[weight]| weight.to_f32());
            }
        }
        let mut bias = bias.to_vec();
        bias.resize(outputs, 0.0);
        Self { level, inputs, outputs, panels, bias }
    }

    /// The length of a row of inputs.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The length of a row of outputs.
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// Fills a row of `outputs` for each row of `inputs`.
    ///
    /// # Panics
    /// If they have different numbers of rows.
    pub fn multiply(&self, inputs: &[f32], outputs: &mut [f32]) {
        assert_eq!(inputs.len() * self.outputs, outputs.len() * self.inputs);
        if !outputs.is_empty() {
            self.level.run(Product { weights: self, inputs, outputs });
        }
    }
}

/// The words that a row of inputs takes.
fn depth(inputs: usize, is_bf16: bool) -> usize {
    if is_bf16 { inputs.div_ceil(2) } else { inputs }
}

/// Writes each row as a column of the panel, with `N` weights in a word.
fn transpose<W: Weight, const N: usize>(
    rows: &[W],
    inputs: usize,
    panel: &mut [f32],
    word: impl Fn([W; N]) -> f32,
) {
    /// So many words of each row are moved at once, so that both sides stay in the cache.
    const RUN: usize = 64;
    let width = panel.len() / inputs.div_ceil(N);
    for (run, lines) in panel.chunks_mut(RUN * width).enumerate() {
        for (column, row) in rows.chunks_exact(inputs).enumerate() {
            let (whole, rest) = row[run * RUN * N..].as_chunks::<N>();
            let mut lines = lines.chunks_exact_mut(width);
            whole.iter().zip(&mut lines).for_each(|(it, line)| line[column] = word(*it));
            if let Some(line) = lines.next() {
                let mut padded = [W::default(); N];
                padded[..rest.len()].copy_from_slice(rest);
                line[column] = word(padded);
            }
        }
    }
}

struct Product<'a> {
    weights: &'a Packed,
    inputs: &'a [f32],
    outputs: &'a mut [f32],
}

impl Kernel for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn run<U: Unit>(self, unit: U) {
        // The sums, a panel's vectors and one input must fit: AVX-512 and NEON have 32 registers.
        let has_32_registers = cfg!(target_arch = "aarch64") || unit.isa().f32().len() == 16;
        if has_32_registers { self.by_tiles::<U, 8>(unit) } else { self.by_tiles::<U, 4>(unit) }
    }
}

impl Product<'_> {
    #[inline(always)]
    fn by_tiles<U: Unit, const ROWS: usize>(self, unit: U) {
        let Packed { inputs: row_length, outputs: stride, .. } = *self.weights;
        let (lanes, depth) = (unit.isa().f32().len(), depth(row_length, U::IS_BF16));
        let mut rounded = ROUNDED.take();
        let blocks = self.inputs.chunks(ROW_BLOCK * row_length);
        for (mut block, outputs) in blocks.zip(self.outputs.chunks_mut(ROW_BLOCK * stride)) {
            if U::IS_BF16 {
                rounded = rounded.reused(block.len() / row_length * depth);
                for (row, words) in block.chunks(row_length).zip(rounded.chunks_mut(depth)) {
                    unit.to_words(row, words);
                }
                block = &rounded;
            }
            let widest = PANEL_VECTORS * lanes;
            let panels = self.weights.panels.chunks(widest * depth);
            for (index, (panel, bias)) in panels.zip(self.weights.bias.chunks(widest)).enumerate() {
                let tiles = block.chunks(ROWS * depth).zip(outputs.chunks_mut(ROWS * stride));
                for (rows, outputs) in tiles {
                    let outputs = &mut outputs[index * widest..];
                    let tile = Tile { rows, depth, panel, bias, outputs, stride };
                    match bias.len().div_ceil(lanes) {
                        1 => tile.fill::<U, ROWS, 1>(unit),
                        2 => tile.fill::<U, ROWS, 2>(unit),
                        _ => tile.fill::<U, ROWS, PANEL_VECTORS>(unit),
                    }
                }
            }
        }
        ROUNDED.set(rounded);
    }
}

struct Tile<'a> {
    rows: &'a [f32],
    depth: usize,
    panel: &'a [f32],
    /// One for each of the panel's outputs.
    bias: &'a [f32],
    outputs: &'a mut [f32],
    stride: usize,
}

impl Tile<'_> {
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "these loops are unrolled into registers")]
    fn fill<U: Unit, const ROWS: usize, const VECTORS: usize>(self, unit: U) {
        let Self { rows, depth, panel, bias, outputs, stride } = self;
        let (isa, ops) = (unit.isa(), unit.isa().f32());
        let lanes = ops.len();

        // A tile that is short of rows repeats its last one, and drops those sums.
        let mut inputs = [rows; ROWS];
        for row in 0..ROWS {
            inputs[row] = &rows[(row * depth).min(rows.len() - depth)..][..depth];
        }
        let mut vectors: [Vector<U>; VECTORS] = [ops.zero(); VECTORS];
        for at in 0..VECTORS {
            vectors[at] = load(isa, &bias[at * lanes..]);
        }
        let mut sums = [vectors; ROWS];
        for (word, line) in (0..depth).zip(panel.chunks_exact(VECTORS * lanes)) {
            for at in 0..VECTORS {
                vectors[at] = ops.load(&line[at * lanes..]);
            }
            for row in 0..ROWS {
                let input = ops.splat(inputs[row][word]);
                for at in 0..VECTORS {
                    sums[row][at] = unit.multiply_add(input, vectors[at], sums[row][at]);
                }
            }
        }
        for row in 0..ROWS {
            if let Some(outputs) = outputs.get_mut(row * stride..row * stride + bias.len()) {
                for at in 0..VECTORS {
                    store(isa, sums[row][at], &mut outputs[at * lanes..]);
                }
            }
        }
    }
}
