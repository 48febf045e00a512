//! Resizes rows of whole pixels, putting transparency on white first.

use pulp::Arch;

use super::{Coding, Decoded, Inversion, Profile, Resizer, YccMatrix, kernels::vectorized};
use crate::geometry::Size;

/// The bytes of one pixel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Channels {
    Grey,
    GreyAlpha,
    Rgb,
    Rgba,
    /// RGBA whose colours have been multiplied by its alpha.
    Premultiplied,
    Cmyk,
    Ycc,
}

impl Channels {
    pub fn count(self) -> usize {
        match self {
            Self::Grey => 1,
            Self::GreyAlpha => 2,
            Self::Rgb | Self::Ycc => 3,
            Self::Rgba | Self::Premultiplied | Self::Cmyk => 4,
        }
    }

    fn coding(self) -> Coding {
        match self {
            Self::Grey | Self::GreyAlpha => Coding::Grey,
            Self::Rgb | Self::Rgba | Self::Premultiplied => Coding::Rgb,
            Self::Cmyk => Coding::Cmyk(Inversion::No),
            Self::Ycc => Coding::Ycc(YccMatrix::JFIF),
        }
    }
}

pub struct Interleaved {
    channels: Channels,
    resizers: Vec<Resizer>,
    /// One channel of the row being read.
    line: Vec<u8>,
}

impl Interleaved {
    pub fn new(from: Size, channels: Channels, to: Size) -> Self {
        let resizers = (0..channels.coding().planes()).map(|_| Resizer::new(from, to)).collect();
        Self { channels, resizers, line: vec![0; from.width as usize] }
    }

    /// Resizes a picture that is all there.
    pub fn resize(
        from: Size,
        channels: Channels,
        pixels: &[u8],
        to: Size,
        profile: Profile,
    ) -> Decoded {
        let mut resizer = Self::new(from, channels, to);
        pixels
            .chunks_exact(from.width as usize * channels.count())
            .for_each(|row| resizer.push(row));
        resizer.finish(profile)
    }

    pub fn push(&mut self, row: &[u8]) {
        let on_white = |sample: u8, alpha: u8| {
            255 - ((u16::from(255 - sample) * u16::from(alpha) + 127) / 255) as u8
        };
        match self.channels {
            Channels::Grey => self.resizers[0].push(row),
            Channels::GreyAlpha => self.split(row, |[grey, alpha], _| on_white(grey, alpha)),
            Channels::Rgb | Channels::Ycc => {
                self.split(row, |pixel: [u8; 3], channel| pixel[channel])
            }
            Channels::Rgba => {
                self.split(row, |pixel: [u8; 4], channel| on_white(pixel[channel], pixel[3]))
            }
            Channels::Premultiplied => self.split(row, |pixel: [u8; 4], channel| {
                pixel[channel].saturating_add(255 - pixel[3])
            }),
            Channels::Cmyk => self.split(row, |pixel: [u8; 4], channel| pixel[channel]),
        }
    }

    pub fn is_complete(&self) -> bool {
        self.resizers.iter().all(Resizer::is_complete)
    }

    pub fn finish(self, profile: Profile) -> Decoded {
        Decoded {
            planes: self.resizers.into_iter().map(Resizer::finish).collect(),
            coding: self.channels.coding(),
            profile,
        }
    }

    fn split<const N: usize>(&mut self, row: &[u8], sample: impl Fn([u8; N], usize) -> u8) {
        for (channel, resizer) in self.resizers.iter_mut().enumerate() {
            let pairs = self.line.iter_mut().zip(row.as_chunks::<N>().0);
            vectorized(
                Arch::new(),
                #[inline(always)]
                // A constant channel is what lets each loop be vectorized.
                || match channel {
                    0 => pairs.for_each(|(into, pixel)| *into = sample(*pixel, 0)),
                    1 => pairs.for_each(|(into, pixel)| *into = sample(*pixel, 1)),
                    2 => pairs.for_each(|(into, pixel)| *into = sample(*pixel, 2)),
                    _ => pairs.for_each(|(into, pixel)| *into = sample(*pixel, N - 1)),
                },
            );
            resizer.push(&self.line);
        }
    }
}
