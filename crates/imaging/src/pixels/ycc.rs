//! From luma and chroma to RGB.

use pulp::Arch;

use super::{Plane, kernels::vectorized};

/// How YCbCr was made from RGB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct YccMatrix {
    /// The shares of red and blue in luma.
    red: f32,
    blue: f32,
    pub is_full_range: bool,
}

impl YccMatrix {
    /// What a JPEG holds.
    pub const JFIF: Self = Self { red: 0.299, blue: 0.114, is_full_range: true };

    /// By its code in ITU-T H.273. An unspecified one is BT.601, as in other readers.
    #[cfg(any(feature = "heic", feature = "avif"))]
    pub fn from_code(code: u16, is_full_range: bool) -> Self {
        let (red, blue) = match code {
            1 => (0.2126, 0.0722),
            4 => (0.30, 0.11),
            7 => (0.212, 0.087),
            9 | 10 => (0.2627, 0.0593),
            _ => (Self::JFIF.red, Self::JFIF.blue),
        };
        Self { red, blue, is_full_range }
    }

    /// Converts planes whose chroma is of full or of half size.
    pub fn to_rgb(self, luma: &Plane, blue: &Plane, red: &Plane) -> Vec<u8> {
        let mut rgb = vec![0; luma.samples.len() * 3];
        self.each_row(luma, blue, red, |index, row| {
            rgb[index * row.len()..][..row.len()].copy_from_slice(row)
        });
        rgb
    }

    /// Hands over each row of RGB while it is still in the processor's cache.
    pub fn each_row(
        self,
        luma: &Plane,
        blue: &Plane,
        red: &Plane,
        mut take: impl FnMut(usize, &[u8]),
    ) {
        let is_subsampled = blue.size() != luma.size();
        let (mut rgb, mut doubled) =
            (vec![0; luma.width * 3], [vec![[0; 2]; blue.width], vec![[0; 2]; red.width]]);
        for (index, lumas) in luma.rows().enumerate() {
            if is_subsampled && index % 2 == 0 {
                for (doubled, plane) in doubled.iter_mut().zip([blue, red]) {
                    doubled
                        .iter_mut()
                        .zip(plane.row(index / 2))
                        .for_each(|(pair, sample)| *pair = [*sample; 2]);
                }
            }
            let (blues, reds) = if is_subsampled {
                (doubled[0].as_flattened(), doubled[1].as_flattened())
            } else {
                (blue.row(index), red.row(index))
            };
            self.convert(lumas, blues, reds, &mut rgb);
            take(index, &rgb);
        }
    }

    fn convert(self, lumas: &[u8], blues: &[u8], reds: &[u8], rgb: &mut [u8]) {
        const BITS: u32 = 16;
        let (black, luma_gain, chroma_gain) =
            if self.is_full_range { (0, 1.0, 1.0) } else { (16, 255.0 / 219.0, 255.0 / 224.0) };
        let (to_red, to_blue) =
            (2.0 * (1.0 - self.red) * chroma_gain, 2.0 * (1.0 - self.blue) * chroma_gain);
        let green = 1.0 - self.red - self.blue;
        let [luma_gain, to_red, to_blue, red_in_green, blue_in_green] =
            [luma_gain, to_red, to_blue, to_red * self.red / green, to_blue * self.blue / green]
                .map(|gain| (gain * (1 << BITS) as f32) as i32);
        vectorized(
            Arch::new(),
            #[inline(always)]
            || {
                for (((pixel, luma), blue), red) in
                    rgb.as_chunks_mut::<3>().0.iter_mut().zip(lumas).zip(blues).zip(reds)
                {
                    let luma = (i32::from(*luma) - black) * luma_gain + (1 << (BITS - 1));
                    let (blue, red) = (i32::from(*blue) - 128, i32::from(*red) - 128);
                    let level = |chroma: i32| ((luma + chroma) >> BITS).clamp(0, 255) as u8;
                    *pixel = [
                        level(to_red * red),
                        level(-red_in_green * red - blue_in_green * blue),
                        level(to_blue * blue),
                    ];
                }
            },
        );
    }
}
