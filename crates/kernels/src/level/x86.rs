//! AVX2 with products of `i16`, AVX-512, and AVX-512 with products of `bf16`.
#![allow(unsafe_code, reason = "kernels")]

use std::{arch::x86_64::*, mem::transmute};

use rten_simd::{
    Isa,
    isa::{Avx2Isa, Avx512Isa},
    ops::{BitOps, NumOps},
};

use super::{Floats, Kernel, Unit, Vector, Word, load, store};

#[derive(Clone, Copy)]
pub enum Extension {
    Avx2(Avx2Isa),
    Avx512(Avx512Isa),
    Bf16(Pairs),
}

impl Extension {
    pub fn all() -> impl Iterator<Item = Self> {
        let avx512 = Avx512Isa::new();
        let pairs = avx512.filter(|_| is_x86_feature_detected!("avx512bf16")).map(Pairs);
        [Avx2Isa::new().map(Self::Avx2), avx512.map(Self::Avx512), pairs.map(Self::Bf16)]
            .into_iter()
            .flatten()
    }

    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[target_feature(enable = "avx2,fma,f16c")]
        fn avx2<K: Kernel>(kernel: K, isa: Avx2Isa) -> K::Output {
            kernel.run(Integers(isa))
        }
        #[target_feature(enable = "avx512f,avx512vl,avx512bw,avx512dq,f16c")]
        fn avx512<K: Kernel>(kernel: K, isa: Avx512Isa) -> K::Output {
            kernel.run(Floats(isa))
        }
        #[target_feature(enable = "avx512f,avx512vl,avx512bw,avx512dq,f16c,avx512bf16")]
        fn bf16<K: Kernel>(kernel: K, pairs: Pairs) -> K::Output {
            kernel.run(pairs)
        }
        // SAFETY: each variant holds a value that is made only once its features are detected.
        unsafe {
            match self {
                Self::Avx2(isa) => avx2(kernel, isa),
                Self::Avx512(isa) => avx512(kernel, isa),
                Self::Bf16(pairs) => bf16(kernel, pairs),
            }
        }
    }
}

/// A unit that multiplies pairs of `i16`.
#[derive(Clone, Copy)]
struct Integers(Avx2Isa);

impl Unit for Integers {
    type Isa = Avx2Isa;
    const WORD: Word = Word::I16;

    #[inline(always)]
    fn isa(self) -> Avx2Isa {
        self.0
    }

    #[inline(always)]
    fn multiply_add(self, a: Vector<Self>, b: Vector<Self>, sums: Vector<Self>) -> Vector<Self> {
        // SAFETY: `self` shows that the instructions exist.
        unsafe {
            let products = _mm256_madd_epi16(_mm256_castps_si256(a.0), _mm256_castps_si256(b.0));
            _mm256_castsi256_ps(_mm256_add_epi32(_mm256_castps_si256(sums.0), products)).into()
        }
    }

    /// Each row gets a length under 2¹⁵. A dot product is at most that of the two lengths, so no
    /// sum overflows, however long the rows are.
    #[inline(always)]
    fn to_words(self, row: &[f32], words: &mut [f32]) -> f32 {
        let (ops, (whole, rest)) = (self.0.f32(), row.as_chunks::<16>());
        let mut squares = [ops.zero(); 2];
        for numbers in whole {
            self.add_squares(numbers, &mut squares);
        }
        if !rest.is_empty() {
            self.add_squares(rest, &mut squares);
        }
        let squared_length = ops.sum(ops.add(squares[0], squares[1]));
        // The step is a power of two, so that scaling rounds nothing.
        let exponent = i32::from((squared_length.to_bits() >> 23) as u8) - 127;
        let step = (exponent >> 1) + 1 - 15;
        let power = |exponent: i32| f32::from_bits(((exponent + 127) as u32) << 23);
        let factor = ops.splat(power(-step));
        for (numbers, words) in whole.iter().zip(words.as_chunks_mut::<8>().0) {
            self.round(numbers, factor, words);
        }
        if !rest.is_empty() {
            self.round(rest, factor, &mut words[whole.len() * 8..]);
        }
        power(step)
    }

    #[inline(always)]
    fn to_floats(self, sums: Vector<Self>) -> Vector<Self> {
        // SAFETY: `self` shows that the instructions exist.
        unsafe { _mm256_cvtepi32_ps(_mm256_castps_si256(sums.0)).into() }
    }
}

impl Integers {
    #[inline(always)]
    fn add_squares(self, numbers: &[f32], [left, right]: &mut [Vector<Self>; 2]) {
        let (ops, [first, second]) = (self.0.f32(), load_two(self.0, numbers));
        (*left, *right) = (ops.mul_add(first, first, *left), ops.mul_add(second, second, *right));
    }

    /// Writes up to two vectors of numbers, times `factor`, as one of words.
    #[inline(always)]
    fn round(self, numbers: &[f32], factor: Vector<Self>, words: &mut [f32]) {
        let [first, second] = load_two(self.0, numbers);
        // SAFETY: `self` shows that the instructions exist.
        let pairs = unsafe {
            let first = _mm256_cvtps_epi32(_mm256_mul_ps(first.0, factor.0));
            let second = _mm256_cvtps_epi32(_mm256_mul_ps(second.0, factor.0));
            // Packing goes by halves, so the two middle quarters change places.
            let packed = _mm256_packs_epi32(first, second);
            _mm256_castsi256_ps(_mm256_permute4x64_epi64::<0b11_01_10_00>(packed))
        };
        store(self.0, pairs.into(), words);
    }
}

/// A unit that multiplies pairs of `bf16`.
#[derive(Clone, Copy)]
pub struct Pairs(Avx512Isa);

impl Unit for Pairs {
    type Isa = Avx512Isa;
    const WORD: Word = Word::Bf16;

    #[inline(always)]
    fn isa(self) -> Avx512Isa {
        self.0
    }

    #[inline(always)]
    fn multiply_add(self, a: Vector<Self>, b: Vector<Self>, sums: Vector<Self>) -> Vector<Self> {
        // SAFETY: `self` shows that the instruction exists, and any 512 bits are a vector.
        unsafe {
            let [a, b] = transmute::<[__m512; 2], [__m512bh; 2]>([a.0, b.0]);
            _mm512_dpbf16_ps(sums.0, a, b).into()
        }
    }

    #[inline(always)]
    fn to_words(self, row: &[f32], words: &mut [f32]) -> f32 {
        let (whole, rest) = row.as_chunks::<32>();
        for (numbers, words) in whole.iter().zip(words.as_chunks_mut::<16>().0) {
            self.round(numbers, words);
        }
        self.round(rest, &mut words[whole.len() * 16..]);
        1.0
    }
}

impl Pairs {
    /// Writes up to two vectors of numbers as one of words.
    #[inline(always)]
    fn round(self, numbers: &[f32], words: &mut [f32]) {
        let [first, second] = load_two(self.0, numbers);
        // SAFETY: `self` shows that the instruction exists, and any 512 bits are a vector.
        let pairs =
            unsafe { transmute::<__m512bh, __m512>(_mm512_cvtne2ps_pbh(second.0, first.0)) };
        store(self.0, pairs.into(), words);
    }
}

#[inline(always)]
fn load_two<I: Isa>(isa: I, numbers: &[f32]) -> [I::F32; 2] {
    let (first, second) = numbers.split_at(numbers.len().min(isa.f32().len()));
    [load(isa, first), load(isa, second)]
}
