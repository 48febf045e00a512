//! Whisper's input: the log-mel spectrogram of one window.

use std::f32::consts::PI;

use medialens_plugin_api::Result;
use realfft::RealFftPlanner;

use super::SAMPLE_RATE;
use crate::failure::failed;

const FFT_SIZE: usize = 400;
pub const HOP: usize = 160;

/// The spectrogram as (frames, bands), padded with silence.
pub fn spectrogram(samples: &[f32], frames: usize, bands: usize) -> Result<Vec<f32>> {
    let (filters, mut levels) = (filters(bands), Vec::with_capacity(frames * bands));
    each_spectrum(samples, frames, |powers| {
        let power = |filter: &Vec<(usize, f32)>| {
            filter.iter().map(|(bin, weight)| powers[*bin] * weight).sum::<f32>()
        };
        levels.extend(filters.iter().map(|filter| power(filter).max(1e-10).log10()));
    })?;
    let floor = levels.iter().copied().fold(f32::MIN, f32::max) - 8.0;
    Ok(levels.into_iter().map(|level| (level.max(floor) + 4.0) / 4.0).collect())
}

/// Hands `take` the power in each bin, frame by frame.
pub fn each_spectrum(
    samples: &[f32],
    frames: usize,
    mut take: impl FnMut(&mut [f32]),
) -> Result<()> {
    let fft = RealFftPlanner::<f32>::new().plan_fft_forward(FFT_SIZE);
    let (mut frame, mut spectrum) = (fft.make_input_vec(), fft.make_output_vec());
    let hann: Vec<f32> =
        (0..FFT_SIZE).map(|index| (PI * index as f32 / FFT_SIZE as f32).sin().powi(2)).collect();
    for centre in (0..frames).map(|frame| frame * HOP) {
        for (index, (value, weight)) in frame.iter_mut().zip(&hann).enumerate() {
            // The signal is mirrored before its start.
            *value = samples.get((centre + index).abs_diff(FFT_SIZE / 2)).unwrap_or(&0.0) * weight;
        }
        fft.process(&mut frame, &mut spectrum).map_err(failed)?;
        take(&mut Vec::from_iter(spectrum.iter().map(|bin| bin.norm_sqr())));
    }
    Ok(())
}

/// Triangles of equal area on Slaney's mel scale, as the bins and weights of each.
fn filters(bands: usize) -> Vec<Vec<(usize, f32)>> {
    // The scale is linear up to 1,000 Hz, which is 15 mels, and logarithmic above.
    let step = 6.4_f32.ln() / 27.0;
    let top = 15.0 + (SAMPLE_RATE as f32 / 2000.0).ln() / step;
    let edge = |index: usize| match top * index as f32 / (bands + 1) as f32 {
        mel if mel < 15.0 => mel * 1000.0 / 15.0,
        mel => 1000.0 * (step * (mel - 15.0)).exp(),
    };
    let triangle = |band: usize| {
        let (low, peak, high) = (edge(band), edge(band + 1), edge(band + 2));
        let weight = |bin: usize| {
            let hertz = (bin * SAMPLE_RATE / FFT_SIZE) as f32;
            ((hertz - low) / (peak - low)).min((high - hertz) / (high - peak)) * 2.0 / (high - low)
        };
        (0..=FFT_SIZE / 2)
            .map(|bin| (bin, weight(bin)))
            .filter(|(_, weight)| *weight > 0.0)
            .collect()
    };
    (0..bands).map(triangle).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_match_the_published_ones() {
        // Three values of `mel_filters` in Whisper's preprocessor_config.json.
        let filters = filters(80);
        for (band, bin, expected) in [(0, 1, 0.024863), (40, 43, 0.014736), (79, 192, 0.003165)] {
            let (_, weight) = filters[band].iter().find(|(other, _)| *other == bin).unwrap();
            assert!((weight - expected).abs() < 1e-5, "band {band}: {weight}");
        }
    }
}
