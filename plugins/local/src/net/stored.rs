//! The number formats that weights are kept in.

use std::ops::Range;

use super::{dots::Weight, kernels};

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

#[cfg(test)]
mod tests {
    use super::{
        super::{
            Rows,
            dots::dot_rows,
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
        }
    }
}
