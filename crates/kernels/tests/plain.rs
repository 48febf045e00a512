//! Each kernel, at each level that this processor has, against a plain loop.

use fastrand::Rng;
use medialens_kernels::{
    Activation, Dense, Depthwise, FeatureMap, Level, Packed, Padding, Window, Word,
};

/// Eighths, which every word holds and whose sums are exact in any order.
fn eighths(random: &mut Rng, count: usize) -> Vec<f32> {
    (0..count).map(|_| f32::from(random.i8(-16..=16)) / 8.0).collect()
}

fn product(inputs: &[f32], weights: &[f32], length: usize, bias: &[f32]) -> Vec<f32> {
    let row = |row: &[f32]| -> Vec<f32> {
        let dot = |weights: &[f32]| row.iter().zip(weights).map(|(a, b)| a * b).sum::<f32>();
        weights.chunks(length).zip(bias).map(|(weights, bias)| dot(weights) + bias).collect()
    };
    inputs.chunks(length).flat_map(row).collect()
}

#[test]
fn products_are_exact_in_any_shape() {
    let mut random = Rng::with_seed(1);
    for _ in 0..200 {
        let [rows, length, outputs] = [80, 300, 120].map(|most| random.usize(1..most));
        let [inputs, weights, bias] =
            [rows * length, outputs * length, outputs].map(|count| eighths(&mut random, count));
        let narrow: Vec<_> =
            weights.iter().map(|it| ((it.to_bits() >> 16) as u16).to_le_bytes()).collect();
        let expected = product(&inputs, &weights, length, &bias);
        for (index, level) in Level::all().enumerate() {
            let wide = Packed::new(level, &weights, length, &bias);
            for packed in [wide, Packed::new(level, &narrow, length, &bias)] {
                let mut found = vec![f32::NAN; rows * outputs];
                packed.multiply(&inputs, &mut found);
                assert!(found == expected, "level {index}: {rows} by {length} by {outputs}");
            }
        }
    }
}

#[test]
fn factors_are_rounded_to_the_nearest_on_both_sides() {
    for level in Level::all() {
        let step = match level.word() {
            Word::F32 => f32::EPSILON,
            Word::Bf16 => 1.0 / 128.0,
            Word::I16 => 1.0 / 16384.0,
        };
        let (mut found, factors) = ([0.0; 4], [1.0 + 0.6 * step, 1.0 + 0.4 * step]);
        Packed::new(level, &factors, 1, &[]).multiply(&factors, &mut found);
        let above = 1.0 + step;
        assert_eq!(found, [above * above, above, above, 1.0]);
    }
}

#[test]
fn no_sum_overflows_at_any_length_or_size() {
    for (length, level) in [1, 7, 64, 5000, 70_000]
        .into_iter()
        .flat_map(|length| Level::all().map(move |it| (length, it)))
    {
        for value in [0.0, 1e-12, 0.999_999, -1.414, 1.999_999, 3e8f32] {
            let (row, mut found) = (vec![value; length], [f32::NAN]);
            Packed::new(level, &row, length, &[]).multiply(&row, &mut found);
            let expected = value * value * length as f32;
            assert!((found[0] - expected).abs() <= 0.02 * expected, "{length} of {value}");
        }
    }
}

/// A random window, with its padding before the input and the size of its output.
fn window(random: &mut Rng, input: [usize; 2]) -> (Window, [usize; 2], [usize; 2]) {
    let mut pair = |least, most| [random.usize(least..=most), random.usize(least..=most)];
    let (size, stride, before, after) = (pair(1, 7), pair(1, 3), pair(0, 3), pair(0, 3));
    match random.u8(..5) {
        0 => (Window::POINT, [0, 0], input),
        1 => {
            let output = [0, 1].map(|axis| input[axis].div_ceil(stride[axis]));
            let reach = |axis: usize| (output[axis] - 1) * stride[axis] + size[axis];
            let before = [0, 1].map(|axis| reach(axis).saturating_sub(input[axis]) / 2);
            (Window { size, stride, padding: Padding::Same }, before, output)
        }
        _ => {
            let output = [0, 1].map(|axis| {
                let padded = before[axis] + input[axis] + after[axis];
                (0..padded).step_by(stride[axis]).filter(|at| at + size[axis] <= padded).count()
            });
            (Window { size, stride, padding: Padding::Fixed(before, after) }, before, output)
        }
    }
}

#[test]
fn convolutions_are_exact_in_any_shape_and_from_any_pixel() {
    let mut random = Rng::with_seed(2);
    for _ in 0..150 {
        let size = [random.usize(1..9), random.usize(1..12)];
        let (channels, outputs) = (random.usize(1..170), random.usize(1..20));
        let (window, before, output) = window(&mut random, size);
        assert_eq!(window.output(size), output, "{window:?}");
        let values = eighths(&mut random, size[0] * size[1] * channels);
        let input = FeatureMap { values: &values, size, channels };

        let pixels = output[0] * output[1];
        let (first, length) = (random.usize(..=pixels), window.size[0] * window.size[1] * channels);
        let mut patches = Vec::new();
        for pixel in first..pixels {
            for tap in 0..length / channels {
                let [y, x] = [
                    (pixel / output[1] * window.stride[0] + tap / window.size[1]),
                    (pixel % output[1] * window.stride[1] + tap % window.size[1]),
                ];
                let [y, x] = [y.wrapping_sub(before[0]), x.wrapping_sub(before[1])];
                let is_inside = y < size[0] && x < size[1];
                let value =
                    |c| if is_inside { values[(y * size[1] + x) * channels + c] } else { 0. };
                patches.extend((0..channels).map(value));
            }
        }

        let [weights, bias] = [outputs * length, 170].map(|count| eighths(&mut random, count));
        let dense = product(&patches, &weights, length, &bias);
        let own = |patch: &[f32], channel: usize| {
            let taps = (channel..length).step_by(channels);
            taps.map(|at| patch[at] * weights[at]).sum::<f32>() + bias[channel]
        };
        let depthwise: Vec<f32> = (patches.chunks(length))
            .flat_map(|patch| (0..channels).map(move |channel| own(patch, channel)))
            .collect();
        for (index, level) in Level::all().enumerate() {
            let mut found = vec![f32::NAN; dense.len()];
            let packed = Packed::new(level, &weights, length, &bias[..outputs]);
            Dense::new(window, packed).apply(input, first, &mut found);
            assert!(found == dense, "dense, level {index}: {window:?} on {size:?}");

            let mut found = vec![f32::NAN; depthwise.len()];
            let filter = Depthwise::new(level, window, &weights[..length], &bias[..channels]);
            filter.apply(input, first, &mut found);
            assert!(found == depthwise, "depthwise, level {index}: {window:?} on {size:?}");
        }
    }
}

/// The normal distribution, as the integral of its density.
fn normal(x: f64) -> f64 {
    let step = x.clamp(-8.0, 8.0) / 2000.0;
    let density = |at: i32| (-((f64::from(at) + 0.5) * step).powi(2) / 2.0).exp();
    0.5 + (0..2000).map(density).sum::<f64>() * step / std::f64::consts::TAU.sqrt()
}

#[test]
fn activations_are_near_their_definitions() {
    let inputs: Vec<f32> = (-300..=300).map(|x| x as f32 / 50.0).chain([-60.0, 60.0]).collect();
    for activation in [
        Activation::Relu,
        Activation::Gelu,
        Activation::Sigmoid,
        Activation::Silu,
        Activation::HardSigmoid { slope: 0.25, offset: 0.5 },
        Activation::HardSwish,
    ] {
        let (exact, tolerance): (fn(f64) -> f64, _) = match activation {
            Activation::Relu => (|x| x.max(0.0), 0.0),
            Activation::Gelu => (|x| x * normal(x), 3e-4),
            Activation::Sigmoid => (|x| 1.0 / (1.0 + (-x).exp()), 1e-6),
            Activation::Silu => (|x| x / (1.0 + (-x).exp()), 1e-5),
            Activation::HardSigmoid { .. } => (|x| (x / 4.0 + 0.5).clamp(0.0, 1.0), 1e-6),
            Activation::HardSwish => (|x| x * (x / 6.0 + 0.5).clamp(0.0, 1.0), 1e-5),
        };
        for level in Level::all() {
            let mut found = inputs.clone();
            activation.apply(level, &mut found);
            for (x, found) in inputs.iter().zip(found) {
                let error = (f64::from(found) - exact(f64::from(*x))).abs();
                assert!(error <= tolerance, "{activation:?} of {x} is {found}");
            }
        }
    }
}
