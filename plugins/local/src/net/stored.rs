//! The number formats that weights are kept in.

use std::ops::Range;

use super::{
    Rows,
    dots::{Weight, dot_rows},
    kernels,
};

/// Weights as they lie in a file: little-endian, and perhaps unaligned.
#[derive(Clone, Copy)]
pub enum RawWeights<'a> {
    Bf16(&'a [[u8; 2]]),
    F32(&'a [[u8; 4]]),
}

impl Weight for [u8; 2] {
    #[inline(always)]
    fn value(self) -> f32 {
        f32::from_bits(u32::from(u16::from_le_bytes(self)) << 16)
    }
}

impl Weight for [u8; 4] {
    #[inline(always)]
    fn value(self) -> f32 {
        f32::from_le_bytes(self)
    }
}

impl Weight for i16 {
    #[inline(always)]
    fn value(self) -> f32 {
        self.into()
    }
}

impl RawWeights<'_> {
    pub fn get(self, range: Range<usize>) -> Option<Self> {
        match self {
            Self::Bf16(weights) => weights.get(range).map(Self::Bf16),
            Self::F32(weights) => weights.get(range).map(Self::F32),
        }
    }

    pub fn widen(self) -> Vec<f32> {
        match self {
            Self::Bf16(weights) => kernels::widen(weights),
            Self::F32(weights) => kernels::widen(weights),
        }
    }
}

/// `f32` weights as 16-bit integers, each a multiple of its row's step. That errs less than
/// the 16-bit floats that such models are trained in.
pub struct Quantized {
    multiples: Vec<i16>,
    steps: Vec<f32>,
}

impl Quantized {
    pub fn new(weights: &[[u8; 4]], columns: usize) -> Self {
        let (mut multiples, mut steps) = (Vec::with_capacity(weights.len()), Vec::new());
        for row in weights.chunks(columns) {
            let largest = row.iter().map(|weight| weight.value().abs()).fold(1e-30, f32::max);
            let per_step = f32::from(i16::MAX) / largest;
            let multiple = |weight: &[u8; 4]| kernels::nearest(weight.value() * per_step) as i16;
            multiples.extend(row.iter().map(multiple));
            steps.push(per_step.recip());
        }
        Self { multiples, steps }
    }

    /// As [`dot_rows`].
    pub fn dot_rows(&self, inputs: &Rows) -> Vec<f32> {
        let mut products = dot_rows(&self.multiples, inputs);
        for products in products.chunks_mut(self.steps.len()) {
            products.iter_mut().zip(&self.steps).for_each(|(product, step)| *product *= step);
        }
        products
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::{
            kernels::tests::{assert_close, wave},
            product::Factor,
        },
        *,
    };

    #[test]
    fn every_format_gives_the_product_of_the_widened_weights() {
        let (rows, columns) = (700, 75);
        let bf16 = |x: &f32| ((x.to_bits() >> 16) as u16).to_le_bytes();
        let mut halves: Vec<[u8; 2]> = wave(rows * columns).iter().map(bf16).collect();
        halves[..columns].fill([0; 2]);
        let weights = RawWeights::Bf16(&halves).widen();
        let wholes: Vec<[u8; 4]> = weights.iter().map(|x| x.to_le_bytes()).collect();
        assert_eq!(RawWeights::F32(&wholes).widen(), weights);
        for count in [1, 4, 7] {
            let inputs = Rows::new(wave(count * columns), columns).unwrap();
            let expected =
                Factor::of_columns(&weights, columns).unwrap().after(inputs.values()).unwrap();
            assert_close(&dot_rows(&halves, &inputs), &expected, 0.01);
            assert_close(&Quantized::new(&wholes, columns).dot_rows(&inputs), &expected, 0.02);
        }
    }
}
