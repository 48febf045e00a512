//! An upright, opaque picture in sRGB, in whichever form is cheapest to encode.

use std::borrow::Cow;

use super::{Channels, Interleaved, Plane, Profile, Resizer, YccMatrix, plane::interleave};
use crate::geometry::{Rectangle, Size};

pub enum Picture {
    Grey(Plane),
    /// A JPEG's own planes, with chroma at half size.
    Ycc420([Plane; 3]),
    Rgb(Size, Vec<u8>),
}

impl Picture {
    /// A page of black text is a third of the work as grey.
    pub fn from_rgb(size: Size, rgb: Vec<u8>) -> Self {
        let pixels = rgb.as_chunks::<3>().0;
        if pixels.iter().all(|[red, green, blue]| red == green && green == blue) {
            return Self::Grey(Plane::new(size, pixels.iter().map(|pixel| pixel[0]).collect()));
        }
        Self::Rgb(size, rgb)
    }

    pub fn size(&self) -> Size {
        match self {
            Self::Grey(plane) | Self::Ycc420([plane, ..]) => plane.size(),
            Self::Rgb(size, _) => *size,
        }
    }

    pub fn rgb(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Grey(grey) => interleave([grey; 3]).into(),
            Self::Ycc420([luma, blue, red]) => YccMatrix::JFIF.to_rgb(luma, blue, red).into(),
            Self::Rgb(_, rgb) => rgb.into(),
        }
    }

    pub fn into_grey(self) -> Plane {
        let luma = |[red, green, blue]: &[u8; 3]| {
            ((77 * u32::from(*red) + 150 * u32::from(*green) + 29 * u32::from(*blue)) >> 8) as u8
        };
        match self {
            Self::Grey(plane) | Self::Ycc420([plane, ..]) => plane,
            Self::Rgb(size, rgb) => Plane::new(size, rgb.as_chunks().0.iter().map(luma).collect()),
        }
    }

    pub fn crop(&self, region: Rectangle) -> Self {
        match self {
            Self::Grey(grey) => Self::Grey(grey.crop(region, 1)),
            Self::Ycc420([luma, blue, red]) => {
                Self::Ycc420([luma.crop(region, 1), blue.crop(region, 2), red.crop(region, 2)])
            }
            Self::Rgb(size, rgb) => {
                let (left, width) = (region.left as usize * 3, region.size.width as usize * 3);
                let rows = rgb.chunks_exact(size.width as usize * 3).skip(region.top as usize);
                let rows = rows.take(region.size.height as usize).map(|row| &row[left..][..width]);
                Self::Rgb(region.size, Vec::from_iter(rows).concat())
            }
        }
    }

    pub fn resized(&self, to: Size) -> Self {
        let from = self.size();
        let resize = |plane: &Plane, step| {
            Resizer::subsampled(from, (step, step), to, step).resize(plane.rows()).into_plane()
        };
        match self {
            Self::Grey(grey) => Self::Grey(resize(grey, 1)),
            Self::Ycc420([luma, blue, red]) => {
                Self::Ycc420([resize(luma, 1), resize(blue, 2), resize(red, 2)])
            }
            Self::Rgb(_, rgb) => {
                let planes =
                    Interleaved::resize(from, Channels::Rgb, rgb, to, Profile::Srgb).planes;
                let planes: Vec<Plane> =
                    planes.into_iter().map(|plane| plane.into_plane()).collect();
                Self::Rgb(to, interleave([&planes[0], &planes[1], &planes[2]]))
            }
        }
    }

    /// Whether it is a screenshot, a drawing or a clean page. Unlike a photo's, many of their
    /// pixels are the same as the next.
    pub fn is_mostly_flat(&self) -> bool {
        let (samples, channels) = match self {
            Self::Grey(plane) | Self::Ycc420([plane, ..]) => (&plane.samples, 1),
            Self::Rgb(_, rgb) => (rgb, 3),
        };
        // A prime stride does not fall into step with the rows.
        let runs = samples.chunks_exact(channels * 4).step_by(7);
        let is_flat = |run: &&[u8]| run[channels..] == run[..channels * 3];
        runs.clone().filter(is_flat).count() * 3 >= runs.count()
    }
}
