//! A decoded picture, and parts of it in the form that the networks take.

use std::io::Cursor;

use image::{DynamicImage, ImageError, ImageReader, Rgb, RgbImage};
use medialens_plugin_api::{Error, ErrorKind, Result};

use crate::{geometry::Rect, network::Map};

/// A receipt of two and a half metres, at 300 dpi.
pub const MAX_SIDE: u32 = 30_000;

/// A3 at 300 dpi, with room to spare.
pub const MAX_PIXELS: u64 = 20_000_000;

/// A pixel, in fixed point.
const ONE: i64 = 1 << 24;

/// The steps from one pixel to the next that blending tells apart, and the bits of its result.
const BLEND: usize = 64;
const CHANNEL_BITS: u32 = 8 + 2 * BLEND.ilog2();

pub struct Picture(RgbImage);

impl Picture {
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format();
        let decoded = reader.map_err(ImageError::from).and_then(ImageReader::decode);
        decoded.map(|image| Self(on_white(image))).map_err(|cause| {
            let is_large = matches!(cause, ImageError::Limits(_));
            let kind = if is_large { ErrorKind::TooLarge } else { ErrorKind::Corrupt };
            Error::new(kind, format!("the picture cannot be decoded: {cause}"))
        })
    }

    pub fn size(&self) -> [f32; 2] {
        [self.0.width() as f32, self.0.height() as f32]
    }

    /// What `rect` covers, made level and scaled: blue, green and red, from 0 to 1. Beyond the
    /// picture its edge goes on.
    pub fn sample(&self, rect: Rect, width: usize, height: usize) -> Map {
        // Where the picture shrinks, each value is the mean of a grid, or thin strokes would vanish.
        let grid = (rect.height / height as f32 - 0.25).ceil().max(1.0) as usize;
        let (columns, rows) = ((width * grid) as f32, (height * grid) as f32);
        let (sin, cos) = rect.angle.sin_cos();
        let step = [cos, sin].map(|share| fixed(share * rect.width / columns));
        let share = 1.0 / (255 * grid * grid * BLEND * BLEND) as f32;

        let mut sample = Map::zeros([height, width], 3);
        let (pixels, _) = sample.as_chunks_mut::<3>();
        for row in 0..height * grid {
            let mut at =
                rect.at(0.5 / columns, (row as f32 + 0.5) / rows).map(|it| fixed(it - 0.5));
            for pixel in &mut pixels[row / grid * width..][..width] {
                for _ in 0..grid {
                    let colour = self.colour_at(at);
                    *pixel = [0, 1, 2].map(|channel| pixel[channel] + colour[2 - channel] * share);
                    at = [at[0] + step[0], at[1] + step[1]];
                }
            }
        }
        sample
    }

    /// Blends the four nearest pixels, with weights that add up to [`BLEND`] squared.
    fn colour_at(&self, [x, y]: [i64; 2]) -> [f32; 3] {
        let neighbours = |at: i64, length: u32| {
            let at = at.min(i64::from(length - 1) * ONE).max(0) as u64;
            let (before, part) = (at / ONE as u64, at % ONE as u64 * BLEND as u64 / ONE as u64);
            (before as usize, (before + 1).min(u64::from(length - 1)) as usize, part)
        };
        let (left, right, across) = neighbours(x, self.0.width());
        let (top, bottom, down) = neighbours(y, self.0.height());
        let (pixels, _) = self.0.as_raw().as_chunks::<3>();
        // The channels lie side by side in one integer, and are blended at once.
        let pixel = |x: usize, y: usize| {
            let [red, green, blue] = pixels[y * self.0.width() as usize + x].map(u64::from);
            red | green << CHANNEL_BITS | blue << (2 * CHANNEL_BITS)
        };
        let blend = |a: u64, b: u64, by: u64| a * (BLEND as u64 - by) + b * by;
        let row = |y| blend(pixel(left, y), pixel(right, y), across);
        let sums = blend(row(top), row(bottom), down);
        [0, 1, 2].map(|at| ((sums >> (at * CHANNEL_BITS)) % (1 << CHANNEL_BITS)) as i32 as f32)
    }
}

fn fixed(pixels: f32) -> i64 {
    (f64::from(pixels) * ONE as f64).round() as i64
}

/// Subtracts a mean from each channel, and divides it by a deviation.
pub fn standardized(mut sample: Map, means: [f32; 3], deviations: [f32; 3]) -> Map {
    for pixel in sample.as_chunks_mut::<3>().0 {
        *pixel = [0, 1, 2].map(|channel| (pixel[channel] - means[channel]) / deviations[channel]);
    }
    sample
}

fn on_white(image: DynamicImage) -> RgbImage {
    if !image.has_alpha() {
        return image.into_rgb8();
    }
    let image = image.into_rgba8();
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image[(x, y)].0.map(u16::from);
        Rgb([red, green, blue].map(|value| 255 - ((255 - value) * alpha / 255) as u8))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_blue_first_and_in_reading_direction() {
        let picture = Picture(RgbImage::from_fn(1, 2, |_, y| Rgb([255 * y as u8, 0, 255])));
        let upwards = Rect::level([0.0; 2], 1.0, 2.0).turned(1);
        let values = picture.sample(upwards, 2, 1);
        let rounded: Vec<_> = values.iter().map(|value| (value * 100.0).round()).collect();
        assert_eq!(rounded, [100.0, 0.0, 100.0, 100.0, 0.0, 0.0]);
    }

    #[test]
    fn a_hairline_survives_shrinking() {
        let picture = Picture(RgbImage::from_fn(4, 4, |x, _| Rgb([255 * u8::from(x > 0); 3])));
        let values = picture.sample(Rect::level([0.0; 2], 4.0, 4.0), 1, 1);
        assert!((values[0] - 0.75).abs() < 1e-4, "{}", values[0]);
    }

    #[test]
    fn what_is_transparent_is_paper() {
        let image = image::RgbaImage::from_fn(2, 1, |x, _| [0, 0, 0, 255 * x as u8].into());
        assert_eq!(on_white(image.into()).into_raw(), [255, 255, 255, 0, 0, 0]);
    }
}
