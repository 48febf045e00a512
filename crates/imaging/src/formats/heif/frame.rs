//! A decoded HEVC or AV1 picture at 8 bits, and its way into the resizers.

use medialens_plugin_api::Result;

use crate::{
    error,
    formats::Scale,
    geometry::{Rectangle, Size},
    pixels::{Channels, Coding, Decoded, Interleaved, Plane, Profile, Resized, Resizer, YccMatrix},
};

pub struct YuvFrame {
    pub luma: Plane,
    pub chroma: Option<[Plane; 2]>,
    /// Pixels for each chroma sample, across and down.
    pub step: (u32, u32),
    pub colour: Colour,
}

/// Codes of ITU-T H.273.
#[derive(Clone, Copy)]
pub struct Colour {
    pub primaries: u8,
    pub transfer: u8,
    pub matrix: u16,
    pub is_full_range: bool,
}

/// The "matrix" of planes that are green, blue and red.
const IDENTITY: u16 = 0;

impl Colour {
    pub const UNSPECIFIED: u16 = 2;

    /// Drops a sample of more bits to eight. Limited range and neutral chroma scale by shifting.
    pub fn narrow(sample: u16, bits: u32) -> u8 {
        ((u32::from(sample) + (1 << (bits - 8) >> 1)) >> (bits - 8)).min(255) as u8
    }
}

impl YuvFrame {
    pub fn resize(
        mut self,
        crop: Rectangle,
        alpha: Option<(Plane, Channels)>,
        scale: Scale,
        profile: Profile,
    ) -> Result<Decoded> {
        self.check_covers(crop, alpha.as_ref().map(|(plane, _)| plane))?;
        let (colour, step) = (self.colour, self.step);
        let matrix = YccMatrix::from_code(colour.matrix, colour.is_full_range);
        if !colour.is_full_range && (self.chroma.is_none() || colour.matrix == IDENTITY) {
            std::iter::once(&mut self.luma)
                .chain(self.chroma.iter_mut().flatten())
                .for_each(widen_range);
        }
        // Transparency goes on white before resizing, so it needs the picture at its full size.
        let (to, to_step) = match alpha {
            Some(_) => (crop.size, 1),
            None => {
                (scale.size, if scale.half_chroma && colour.matrix != IDENTITY { 2 } else { 1 })
            }
        };
        let resize = |plane: &Plane, step, to_step| {
            Resizer::subsampled(crop.size, step, to, to_step).resize(plane.region(crop, step))
        };
        let luma = resize(&self.luma, (1, 1), 1);
        let chroma = self.chroma.map(|both| both.map(|plane| resize(&plane, step, to_step)));
        let (planes, coding) = match chroma {
            None => (vec![luma], Coding::Grey),
            Some([blue, red]) if colour.matrix == IDENTITY => (vec![red, luma, blue], Coding::Rgb),
            Some([blue, red]) => (vec![luma, blue, red], Coding::Ycc(matrix)),
        };
        Ok(match alpha {
            Some((alpha, channels)) => {
                on_white(planes, coding, alpha.region(crop, (1, 1)), channels, scale.size)
                    .finish(profile)
            }
            None => Decoded { planes, coding, profile },
        })
    }

    fn check_covers(&self, crop: Rectangle, alpha: Option<&Plane>) -> Result<()> {
        let covers = |plane: &Plane, (across, down): (u32, u32)| {
            crop.left / across + crop.size.width.div_ceil(across) <= plane.size().width
                && crop.top / down + crop.size.height.div_ceil(down) <= plane.size().height
        };
        let mut full_size = std::iter::once(&self.luma).chain(alpha);
        if full_size.all(|plane| covers(plane, (1, 1)))
            && self.chroma.iter().flatten().all(|plane| covers(plane, self.step))
        {
            return Ok(());
        }
        Err(error::corrupt(format!(
            "its picture is {}, not the {} that it declares",
            self.luma.size(),
            crop.size
        )))
    }
}

/// From video's 16 to 235, to 0 to 255.
pub fn widen_range(plane: &mut Plane) {
    plane.samples.iter_mut().for_each(|level| {
        *level = ((u32::from(level.saturating_sub(16)) * 255 + 109) / 219).min(255) as u8
    });
}

fn on_white<'a>(
    planes: Vec<Resized>,
    coding: Coding,
    alpha: impl Iterator<Item = &'a [u8]>,
    channels: Channels,
    to: Size,
) -> Interleaved {
    let planes: Vec<Plane> = planes.into_iter().map(Resized::into_plane).collect();
    let rgb = match coding {
        Coding::Ycc(matrix) => matrix.to_rgb(&planes[0], &planes[1], &planes[2]),
        _ => (0..planes[0].samples.len())
            .flat_map(|at| [0, 1, 2].map(|channel| planes[channel % planes.len()].samples[at]))
            .collect(),
    };
    let mut resizer = Interleaved::new(planes[0].size(), channels, to);
    for (rgb, alpha) in rgb.as_chunks::<3>().0.chunks(planes[0].width).zip(alpha) {
        let rgba = |(&[red, green, blue], &alpha): (&[u8; 3], &u8)| [red, green, blue, alpha];
        resizer.push(&Vec::from_iter(rgb.iter().zip(alpha).flat_map(rgba)));
    }
    resizer
}
