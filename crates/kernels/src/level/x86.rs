//! AVX2, AVX-512, and AVX-512 with products of `bf16`.
#![allow(unsafe_code, reason = "kernels")]

use std::{
    arch::x86_64::{__m512, __m512bh, _mm512_cvtne2ps_pbh, _mm512_dpbf16_ps},
    mem::transmute,
};

use rten_simd::isa::{Avx2Isa, Avx512Isa};

use super::{Floats, Kernel, Unit, Vector, load, store};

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
            kernel.run(Floats(isa))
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

/// A unit that multiplies pairs of `bf16`.
#[derive(Clone, Copy)]
pub struct Pairs(Avx512Isa);

impl Unit for Pairs {
    type Isa = Avx512Isa;
    const IS_BF16: bool = true;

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
    fn to_words(self, row: &[f32], words: &mut [f32]) {
        let (whole, rest) = row.as_chunks::<32>();
        for (numbers, words) in whole.iter().zip(words.as_chunks_mut::<16>().0) {
            self.round(numbers, words);
        }
        self.round(rest, &mut words[whole.len() * 16..]);
    }
}

impl Pairs {
    /// Writes up to two vectors of numbers as one of words.
    #[inline(always)]
    fn round(self, numbers: &[f32], words: &mut [f32]) {
        let (first, second) = numbers.split_at(numbers.len().min(16));
        let (first, second) = (load(self.0, first).0, load(self.0, second).0);
        // SAFETY: `self` shows that the instruction exists, and any 512 bits are a vector.
        let pairs = unsafe { transmute::<__m512bh, __m512>(_mm512_cvtne2ps_pbh(second, first)) };
        store(self.0, pairs.into(), words);
    }
}
