//! The weights of a Lanczos3 filter along one axis.

use std::{f64::consts::PI, sync::LazyLock};

use super::kernels::WEIGHT_BITS;

const LOBES: f64 = 3.0;

#[derive(Clone, Copy)]
pub struct Axis {
    pub from: usize,
    pub to: usize,
    /// Input samples for each output sample.
    pub ratio: f64,
}

/// For each output sample, the first input sample that counts and the weights from there on.
pub struct Filter {
    pub taps: usize,
    pub starts: Vec<usize>,
    pub weights: Vec<i16>,
}

impl Filter {
    pub fn new(Axis { from, to, ratio }: Axis) -> Self {
        let stretch = ratio.max(1.0);
        let taps = ((2.0 * LOBES * stretch).ceil() as usize).min(from);
        let (mut starts, mut weights) = (Vec::with_capacity(to), Vec::with_capacity(to * taps));
        let (lanczos, mut exact) = (Lanczos::get(), vec![0.0; taps]);
        for index in 0..to {
            let centre = (index as f64 + 0.5) * ratio - 0.5;
            let start = ((centre - LOBES * stretch + 1.0).max(0.0) as usize).min(from - taps);
            for (tap, weight) in exact.iter_mut().enumerate() {
                *weight = lanczos.at(((start + tap) as f64 - centre) / stretch);
            }
            // Rounding the running sum makes the weights add up to exactly one.
            let (scale, mut sum, mut given) =
                (f64::from(1 << WEIGHT_BITS) / exact.iter().sum::<f64>(), 0.0, 0);
            for weight in &exact {
                sum += weight * scale;
                let rounded = (sum + 65_536.5) as i32 - 65_536;
                weights.push((rounded - given) as i16);
                given = rounded;
            }
            starts.push(start);
        }
        Self { taps, starts, weights }
    }

    pub fn of(&self, index: usize) -> (usize, &[i16]) {
        (self.starts[index], &self.weights[index * self.taps..][..self.taps])
    }
}

/// The filter's curve as a table, because a large picture needs a hundred thousand weights.
struct Lanczos(Vec<f64>);

impl Lanczos {
    const STEPS: f64 = 256.0;

    fn get() -> &'static Self {
        static TABLE: LazyLock<Lanczos> = LazyLock::new(|| {
            let sinc = |x: f64| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
            let places =
                (0..=(LOBES * Lanczos::STEPS) as u32).map(|step| f64::from(step) / Lanczos::STEPS);
            Lanczos(places.map(|x| sinc(x) * sinc(x / LOBES)).collect())
        });
        &TABLE
    }

    fn at(&self, x: f64) -> f64 {
        let place = x.abs() * Self::STEPS;
        let step = place as usize;
        match self.0.get(step..step + 2) {
            Some(&[before, after]) => before + (after - before) * (place - step as f64),
            _ => 0.0,
        }
    }
}
