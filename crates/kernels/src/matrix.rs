//! The product of rows of inputs and a matrix of weights.
//!
//! The weights lie in *panels* of three vectors of outputs. A *tile* is a few rows by one panel,
//! and its sums stay in registers from the first input to the last.

use std::cell::Cell;

use rten_simd::{
    Isa,
    ops::{BitOps, NumOps},
};

use crate::{
    Aligned, Level, Word,
    level::{Kernel, Unit, Vector, load, store},
};

/// The networks' channels come in multiples of 48, which is this many of the widest vectors.
const PANEL_VECTORS: usize = 3;

/// The rows that pass through one panel before the next is read: whole tiles, which stay in the cache.
pub const ROW_BLOCK: usize = 72;

thread_local! {
    /// A block of rows as words. It is kept, since clearing a new one takes as long as filling it.
    static ROUNDED: Cell<Aligned> = Cell::default();
}

/// A `bf16` as it lies in a file.
pub type Bf16 = [u8; 2];

/// A number that weights are given as.
pub trait Weight: Copy {
    /// Exactly.
    fn to_f32(self) -> f32;
}

impl Weight for f32 {
    #[inline(always)]
    fn to_f32(self) -> f32 {
        self
    }
}

impl Weight for Bf16 {
    #[inline(always)]
    fn to_f32(self) -> f32 {
        f32::from_bits(u32::from(u16::from_le_bytes(self)) << 16)
    }
}

/// Weights and their biases, laid out for one level.
pub struct Packed {
    level: Level,
    inputs: usize,
    outputs: usize,
    panels: Aligned,
    /// What 1 stands for in the words of each output.
    steps: Vec<f32>,
    bias: Vec<f32>,
}

impl Packed {
    /// `weights` has a row of so many `inputs` for each output. `bias` may be empty.
    ///
    /// # Panics
    /// If there are no inputs.
    pub fn new(level: Level, weights: &[impl Weight], inputs: usize, bias: &[f32]) -> Self {
        let outputs = weights.len() / inputs;
        let (panels, steps) = level.run(Packing { weights, inputs });
        let mut bias = bias.to_vec();
        bias.resize(outputs, 0.0);
        Self { level, inputs, outputs, panels, steps, bias }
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

struct Packing<'a, W> {
    weights: &'a [W],
    inputs: usize,
}

impl<W: Weight> Kernel for Packing<'_, W> {
    /// The panels, and the step of each output.
    type Output = (Aligned, Vec<f32>);

    #[inline(always)]
    fn run<U: Unit>(self, unit: U) -> Self::Output {
        let Self { weights, inputs } = self;
        let (lanes, depth) = (unit.isa().f32().len(), U::WORD.count(inputs));
        let (outputs, widest) = (weights.len() / inputs, PANEL_VECTORS * lanes);
        let mut panels = Aligned::zeros(outputs.next_multiple_of(lanes) * depth);
        let mut steps = Vec::with_capacity(outputs);
        let (mut wide, mut words) = (vec![0.0; inputs], vec![0.0; widest * depth]);
        for (panel, rows) in panels.chunks_mut(widest * depth).zip(weights.chunks(widest * inputs))
        {
            for (row, words) in rows.chunks_exact(inputs).zip(words.chunks_exact_mut(depth)) {
                for (wide, weight) in wide.iter_mut().zip(row) {
                    *wide = weight.to_f32();
                }
                steps.push(unit.to_words(&wide, words));
            }
            transpose(&words[..rows.len() / inputs * depth], depth, panel);
        }
        (panels, steps)
    }
}

/// Writes each row of `depth` words as a column of the panel.
fn transpose(rows: &[f32], depth: usize, panel: &mut [f32]) {
    /// So many words of each row are moved at once, so that both sides stay in the cache.
    const RUN: usize = 64;
    let width = panel.len() / depth;
    for (run, lines) in panel.chunks_mut(RUN * width).enumerate() {
        for (column, row) in rows.chunks_exact(depth).enumerate() {
            let words = row[run * RUN..].iter().zip(lines.chunks_exact_mut(width));
            words.for_each(|(word, line)| line[column] = *word);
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
        // The sums, a panel's vectors, an input and a product must fit into the registers, of which
        // AVX-512 and NEON have 32 and the others 16. One sum in memory halves the speed.
        let has_32_registers = cfg!(target_arch = "aarch64") || unit.isa().f32().len() == 16;
        if has_32_registers { self.by_tiles::<U, 8>(unit) } else { self.by_tiles::<U, 3>(unit) }
    }
}

impl Product<'_> {
    #[inline(always)]
    fn by_tiles<U: Unit, const ROWS: usize>(self, unit: U) {
        let Packed { inputs: row_length, outputs: stride, .. } = *self.weights;
        let (lanes, depth) = (unit.isa().f32().len(), U::WORD.count(row_length));
        let (mut rounded, mut row_steps) = (ROUNDED.take(), [1.0; ROW_BLOCK]);
        let blocks = self.inputs.chunks(ROW_BLOCK * row_length);
        for (mut block, outputs) in blocks.zip(self.outputs.chunks_mut(ROW_BLOCK * stride)) {
            if U::WORD != Word::F32 {
                rounded = rounded.reused(block.len() / row_length * depth);
                let rows = block.chunks(row_length).zip(rounded.chunks_mut(depth));
                for ((row, words), step) in rows.zip(&mut row_steps) {
                    *step = unit.to_words(row, words);
                }
                block = &rounded;
            }
            let widest = PANEL_VECTORS * lanes;
            let panels = self.weights.panels.chunks(widest * depth);
            for (index, (panel, bias)) in panels.zip(self.weights.bias.chunks(widest)).enumerate() {
                let steps = &self.weights.steps[index * widest..][..bias.len()];
                let tiles = block.chunks(ROWS * depth).zip(outputs.chunks_mut(ROWS * stride));
                for ((rows, outputs), row_steps) in tiles.zip(row_steps.chunks(ROWS)) {
                    let outputs = &mut outputs[index * widest..];
                    let tile = Tile { rows, row_steps, depth, panel, steps, bias, outputs, stride };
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
    row_steps: &'a [f32],
    depth: usize,
    panel: &'a [f32],
    /// One for each of the panel's outputs, as the bias has.
    steps: &'a [f32],
    bias: &'a [f32],
    outputs: &'a mut [f32],
    stride: usize,
}

impl Tile<'_> {
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "these loops are unrolled into registers")]
    fn fill<U: Unit, const ROWS: usize, const VECTORS: usize>(self, unit: U) {
        let Self { rows, row_steps, depth, panel, steps, bias, outputs, stride } = self;
        let (isa, ops) = (unit.isa(), unit.isa().f32());
        let lanes = ops.len();

        // A tile that is short of rows repeats its last one, and drops those sums.
        let mut inputs = [rows; ROWS];
        for row in 0..ROWS {
            inputs[row] = &rows[(row * depth).min(rows.len() - depth)..][..depth];
        }
        let mut vectors: [Vector<U>; VECTORS] = [ops.zero(); VECTORS];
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
        for at in 0..VECTORS {
            let (steps, bias) = (load(isa, &steps[at * lanes..]), load(isa, &bias[at * lanes..]));
            for row in 0..ROWS {
                let scaled = ops.mul(unit.to_floats(sums[row][at]), ops.splat(row_steps[row]));
                sums[row][at] = ops.mul_add(scaled, steps, bias);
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
