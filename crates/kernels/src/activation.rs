//! The functions that follow a layer.

use rten_simd::{
    Isa, SimdUnaryOp,
    ops::{BitOps, NumOps},
};
use rten_vecmath::{Sigmoid, Silu};

use crate::{
    Level,
    level::{Kernel, Unit, load, store},
};

/// A function of one value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "they have their usual names")]
pub enum Activation {
    Relu,
    /// Within 0.0003 of the exact one.
    Gelu,
    Sigmoid,
    Silu,
    HardSigmoid {
        slope: f32,
        offset: f32,
    },
    HardSwish,
}

impl Activation {
    /// Replaces each value with the function's.
    pub fn apply(self, level: Level, values: &mut [f32]) {
        match self {
            Self::Relu => level.run(Each(Relu, values)),
            Self::Gelu => level.run(Each(Gelu, values)),
            Self::Sigmoid => level.run(Each(Sigmoid {}, values)),
            Self::Silu => level.run(Each(Silu {}, values)),
            Self::HardSigmoid { slope, offset } => level.run(Each(Ramp { slope, offset }, values)),
            Self::HardSwish => level.run(Each(HardSwish, values)),
        }
    }
}

struct Each<'a, F>(F, &'a mut [f32]);

impl<F: SimdUnaryOp<f32>> Kernel for Each<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<U: Unit>(self, unit: U) {
        let (Self(function, values), isa) = (self, unit.isa());
        let mut whole = values.chunks_exact_mut(isa.f32().len());
        for values in &mut whole {
            store(isa, function.eval(isa, load(isa, values)), values);
        }
        let rest = whole.into_remainder();
        store(isa, function.eval(isa, load(isa, rest)), rest);
    }
}

struct Relu;

impl SimdUnaryOp<f32> for Relu {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        isa.f32().max(x, isa.f32().zero())
    }
}

struct Ramp {
    slope: f32,
    offset: f32,
}

impl SimdUnaryOp<f32> for Ramp {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        let ops = isa.f32();
        let ramp = ops.mul_add(x, ops.splat(self.slope), ops.splat(self.offset));
        ops.clamp(ramp, ops.zero(), ops.one())
    }
}

struct HardSwish;

impl SimdUnaryOp<f32> for HardSwish {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        isa.f32().mul(x, Ramp { slope: 1.0 / 6.0, offset: 0.5 }.eval(isa, x))
    }
}

/// By a polynomial, which takes a third of the steps that an exponential and a division do.
struct Gelu;

impl Gelu {
    /// Beyond this the normal distribution is taken for 0 or 1.
    const RANGE: f32 = 4.0;

    /// Of `(Φ(x) - 0.5) / x` in `x²`, the highest power first: a minimax fit that meets 0.5 at
    /// [`Self::RANGE`].
    const COEFFICIENTS: [f32; 7] = [
        2.258821e-8,
        -1.5888273e-6,
        4.776389e-5,
        -8.121875e-4,
        8.763691e-3,
        -6.4554416e-2,
        3.9787027e-1,
    ];
}

impl SimdUnaryOp<f32> for Gelu {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        let ops = isa.f32();
        let above = ops.max(x, ops.splat(-Self::RANGE));
        let within = ops.min(above, ops.splat(Self::RANGE));
        let square = ops.mul(within, within);
        let mut sum = ops.splat(Self::COEFFICIENTS[0]);
        for coefficient in &Self::COEFFICIENTS[1..] {
            sum = ops.mul_add(sum, square, ops.splat(*coefficient));
        }
        ops.mul(above, ops.mul_add(sum, within, ops.splat(0.5)))
    }
}
