//! The sets of instructions, and running a kernel with one of them.

#[cfg(target_arch = "x86_64")]
mod x86;

#[cfg(target_arch = "aarch64")]
use rten_simd::isa::ArmNeonIsa;
use rten_simd::{
    Isa,
    isa::GenericIsa,
    ops::{BitOps, NumOps},
};

/// A set of instructions that this processor has.
#[derive(Clone, Copy)]
pub struct Level(Instructions);

#[derive(Clone, Copy)]
enum Instructions {
    Portable(GenericIsa),
    #[cfg(target_arch = "x86_64")]
    X86(x86::Extension),
    #[cfg(target_arch = "aarch64")]
    Neon(ArmNeonIsa),
}

impl Level {
    /// All that this processor has, the fastest last.
    pub fn all() -> impl Iterator<Item = Self> {
        let all = [Instructions::Portable(GenericIsa::new())].into_iter();
        #[cfg(target_arch = "x86_64")]
        let all = all.chain(x86::Extension::all().map(Instructions::X86));
        #[cfg(target_arch = "aarch64")]
        let all = all.chain(ArmNeonIsa::new().map(Instructions::Neon));
        all.map(Self)
    }

    /// The fastest that this processor has.
    pub fn best() -> Self {
        Self::all().last().unwrap_or(Self(Instructions::Portable(GenericIsa::new())))
    }

    /// What matrix products round their factors to.
    pub fn word(self) -> Word {
        struct Query;
        impl Kernel for Query {
            type Output = Word;

            fn run<U: Unit>(self, _: U) -> Word {
                U::WORD
            }
        }
        self.run(Query)
    }

    /// Runs a plain loop, compiled for these instructions. Mark the closure `#[inline(always)]`.
    #[inline(always)]
    pub fn vectorized(self, work: impl FnOnce()) {
        struct Plain<F>(F);
        impl<F: FnOnce()> Kernel for Plain<F> {
            type Output = ();

            #[inline(always)]
            fn run<U: Unit>(self, _: U) {
                (self.0)();
            }
        }
        self.run(Plain(work));
    }

    #[inline(always)]
    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Instructions::Portable(isa) => kernel.run(Floats(isa)),
            #[cfg(target_arch = "x86_64")]
            Instructions::X86(extension) => extension.run(kernel),
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon(isa) => kernel.run(Floats(isa)),
        }
    }
}

/// The 32 bits of a factor that one lane multiplies at once. Two numbers take the time of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Word {
    /// One `f32`.
    F32,
    /// Two `bf16`.
    Bf16,
    /// Two `i16`, which count steps of 2⁻¹⁴ to 2⁻¹⁵ of their row's Euclidean length.
    I16,
}

impl Word {
    /// How many hold a row of so many numbers.
    #[inline(always)]
    pub(crate) fn count(self, numbers: usize) -> usize {
        if self == Self::F32 { numbers } else { numbers.div_ceil(2) }
    }
}

/// A loop over vectors. It and all that it calls must be `#[inline(always)]`, or they are compiled
/// without the level's instructions.
pub(crate) trait Kernel {
    type Output;

    fn run<U: Unit>(self, unit: U) -> Self::Output;
}

pub(crate) type Vector<U> = <<U as Unit>::Isa as Isa>::F32;

/// A vector unit. Words and their sums travel as `f32`, whatever their bits mean.
pub(crate) trait Unit: Copy {
    type Isa: Isa;
    const WORD: Word;

    fn isa(self) -> Self::Isa;

    /// Adds the product of each pair of words to `sums`.
    fn multiply_add(self, a: Vector<Self>, b: Vector<Self>, sums: Vector<Self>) -> Vector<Self>;

    /// Writes a row of numbers as words, and returns the number that 1 stands for in them.
    fn to_words(self, row: &[f32], words: &mut [f32]) -> f32;

    /// The numbers that these sums of products are.
    #[inline(always)]
    fn to_floats(self, sums: Vector<Self>) -> Vector<Self> {
        sums
    }
}

/// A unit that multiplies `f32`.
#[derive(Clone, Copy)]
struct Floats<I>(I);

impl<I: Isa> Unit for Floats<I> {
    type Isa = I;
    const WORD: Word = Word::F32;

    #[inline(always)]
    fn isa(self) -> I {
        self.0
    }

    #[inline(always)]
    fn multiply_add(self, a: I::F32, b: I::F32, sums: I::F32) -> I::F32 {
        self.0.f32().mul_add(a, b, sums)
    }

    #[inline(always)]
    fn to_words(self, row: &[f32], words: &mut [f32]) -> f32 {
        words.copy_from_slice(row);
        1.0
    }
}

/// Up to a vector of `values`, and zeros after them.
#[inline(always)]
pub(crate) fn load<I: Isa>(isa: I, values: &[f32]) -> I::F32 {
    let ops = isa.f32();
    if values.len() >= ops.len() { ops.load(values) } else { ops.load_pad(values).0 }
}

/// Writes as much of `vector` as `values` has room for.
#[inline(always)]
pub(crate) fn store<I: Isa>(isa: I, vector: I::F32, values: &mut [f32]) {
    let ops = isa.f32();
    if values.len() >= ops.len() {
        return ops.store(vector, values);
    }
    #[allow(unsafe_code, reason = "a kernel")]
    // SAFETY: the mask lets only the first `values.len()` lanes be written.
    unsafe {
        ops.store_ptr_mask(vector, values.as_mut_ptr(), ops.first_n_mask(values.len()));
    }
}
