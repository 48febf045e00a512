//! A decoded picture, and parts of it in the form that the networks take.

use std::io::Cursor;

use image::{DynamicImage, ImageError, ImageReader, Rgb, RgbImage};
use medialens_plugin_api::{Error, ErrorKind, Result};

use crate::geometry::{Point, Rect};

/// A receipt of two and a half metres, at 300 dpi.
pub const MAX_SIDE: u32 = 30_000;

/// A3 at 300 dpi, with room to spare.
pub const MAX_PIXELS: u64 = 20_000_000;

pub struct Picture(RgbImage);

/// The blue, green and red planes of a picture, from 0 to 1.
pub struct Planes {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
}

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

    /// What `rect` covers, made level and scaled. Beyond the picture its edge goes on.
    pub fn sample(&self, rect: Rect, width: usize, height: usize) -> Planes {
        // Where the picture shrinks, each value is the mean of a grid, or thin strokes would vanish.
        let grid = (rect.height / height as f32 - 0.25).ceil().max(1.0) as usize;
        let (columns, rows) = ((width * grid) as f32, (height * grid) as f32);
        let (sin, cos) = rect.angle.sin_cos();
        let step = [cos * rect.width / columns, sin * rect.width / columns];
        let share = 1.0 / (255 * grid * grid) as f32;

        let mut values = vec![0.0; 3 * width * height];
        for row in 0..height * grid {
            let [x, y] = rect.at(0.5 / columns, (row as f32 + 0.5) / rows);
            for column in 0..width {
                let mut sum = [0.0; 3];
                for steps in (column * grid..(column + 1) * grid).map(|steps| steps as f32) {
                    let colour = self.colour_at([x + steps * step[0], y + steps * step[1]]);
                    sum = [0, 1, 2].map(|channel| sum[channel] + colour[channel]);
                }
                for (plane, sum) in sum.into_iter().rev().enumerate() {
                    values[(plane * height + row / grid) * width + column] += sum * share;
                }
            }
        }
        Planes { width, height, values }
    }

    /// Blends the four nearest pixels.
    fn colour_at(&self, [x, y]: Point) -> [f32; 3] {
        let neighbours = |at: f32, length: u32| {
            let at = (at - 0.5).clamp(0.0, (length - 1) as f32);
            let before = at as u32;
            (before as usize, (before + 1).min(length - 1) as usize, at - before as f32)
        };
        let (left, right, across) = neighbours(x, self.0.width());
        let (top, bottom, down) = neighbours(y, self.0.height());
        let (pixels, _) = self.0.as_raw().as_chunks::<3>();
        let pixel = |x: usize, y: usize| pixels[y * self.0.width() as usize + x].map(f32::from);
        let blend = |a: [f32; 3], b: [f32; 3], by| [0, 1, 2].map(|c| a[c] + (b[c] - a[c]) * by);
        let row = |y| blend(pixel(left, y), pixel(right, y), across);
        blend(row(top), row(bottom), down)
    }
}

impl Planes {
    /// Subtracts a mean from each plane, and divides it by a deviation.
    pub fn standardized(mut self, means: [f32; 3], deviations: [f32; 3]) -> Self {
        let planes = self.values.chunks_mut(self.width * self.height);
        for ((plane, mean), deviation) in planes.zip(means).zip(deviations) {
            plane.iter_mut().for_each(|value| *value = (*value - mean) / deviation);
        }
        self
    }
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
        let values = picture.sample(upwards, 2, 1).values;
        let rounded: Vec<_> = values.iter().map(|value| (value * 100.0).round()).collect();
        assert_eq!(rounded, [100.0, 100.0, 0.0, 0.0, 100.0, 0.0]);
    }

    #[test]
    fn a_hairline_survives_shrinking() {
        let picture = Picture(RgbImage::from_fn(4, 4, |x, _| Rgb([255 * u8::from(x > 0); 3])));
        let values = picture.sample(Rect::level([0.0; 2], 4.0, 4.0), 1, 1).values;
        assert!((values[0] - 0.75).abs() < 1e-4, "{values:?}");
    }

    #[test]
    fn what_is_transparent_is_paper() {
        let image = image::RgbaImage::from_fn(2, 1, |x, _| [0, 0, 0, 255 * x as u8].into());
        assert_eq!(on_white(image.into()).into_raw(), [255, 255, 255, 0, 0, 0]);
    }
}
