//! Makes decoded planes an upright picture in sRGB.

use medialens_plugin_api::Result;

use super::{
    Coding, Decoded, Inversion, Picture, Plane, YccMatrix, plane::interleave, profile::Conversion,
};
use crate::{error, geometry::Orientation};

impl Decoded {
    pub fn into_picture(
        self,
        orientation: Orientation,
        notes: &mut Vec<String>,
    ) -> Result<Picture> {
        let conversion = self.profile.conversion(self.coding.planes()).unwrap_or_else(|cause| {
            notes.push(format!("ignored its colour profile: {cause}"));
            None
        });
        let mut planes: Vec<Plane> =
            self.planes.into_iter().map(|plane| plane.oriented(orientation)).collect();
        let size = planes.first().ok_or_else(|| error::corrupt("it has no channel"))?.size();
        let converted = |pixels: Vec<u8>, channels: usize| match &conversion {
            Some(conversion) => convert(conversion, &pixels, channels),
            None if channels == 4 => {
                pixels.as_chunks().0.iter().flat_map(|inks| plain_rgb(*inks)).collect()
            }
            None => pixels,
        };
        let rgb = match (self.coding, planes.as_slice(), &conversion) {
            (Coding::Grey, [_], _) => {
                return Ok(Picture::Grey(grey(planes.remove(0), conversion.as_ref())));
            }
            (Coding::Ycc(YccMatrix::JFIF), [luma, blue, _], None) if blue.size() != luma.size() => {
                return Ok(Picture::Ycc420([planes.remove(0), planes.remove(0), planes.remove(0)]));
            }
            (Coding::Ycc(matrix), [luma, blue, red], Some(conversion)) => {
                let mut rgb = vec![0; luma.samples.len() * 3];
                matrix.each_row(luma, blue, red, |index, row| {
                    conversion.apply(row, &mut rgb[index * row.len()..][..row.len()])
                });
                rgb
            }
            (Coding::Ycc(matrix), [luma, blue, red], None) => matrix.to_rgb(luma, blue, red),
            (Coding::Rgb, [red, green, blue], _) => converted(interleave([red, green, blue]), 3),
            (Coding::Cmyk(inversion), [cyan, magenta, yellow, black], _) => {
                converted(inks(interleave([cyan, magenta, yellow, black]), inversion), 4)
            }
            (Coding::Ycck(inversion), [luma, blue, red, black], _) => {
                let negative = YccMatrix::JFIF.to_rgb(luma, blue, red);
                let pixels = negative.as_chunks().0.iter().zip(&black.samples);
                let cmyk = pixels.flat_map(|([r, g, b], black)| [!r, !g, !b, *black]).collect();
                converted(inks(cmyk, inversion), 4)
            }
            _ => return Err(error::corrupt("its channels do not match its colours")),
        };
        Ok(Picture::from_rgb(size, rgb))
    }
}

fn convert(conversion: &Conversion, pixels: &[u8], channels: usize) -> Vec<u8> {
    let mut rgb = vec![0; pixels.len() / channels * 3];
    conversion.apply(pixels, &mut rgb);
    rgb
}

fn grey(mut plane: Plane, conversion: Option<&Conversion>) -> Plane {
    if let Some(conversion) = conversion {
        let table = convert(conversion, &Vec::from_iter(0..=255), 1);
        plane.samples.iter_mut().for_each(|level| *level = table[usize::from(*level) * 3 + 1]);
    }
    plane
}

/// CMYK in which 0 is no ink.
fn inks(mut pixels: Vec<u8>, inversion: Inversion) -> Vec<u8> {
    if inversion == Inversion::Yes
        || (inversion == Inversion::Unknown && looks_inverted(pixels.as_chunks().0))
    {
        pixels.iter_mut().for_each(|ink| *ink = !*ink);
    }
    pixels
}

/// No press prints more than about 340% of ink, and light paper would read as that if it were
/// taken the wrong way round. Failing that, most pictures have little black.
fn looks_inverted(pixels: &[[u8; 4]]) -> bool {
    const MOST_INK: u32 = 255 * 34 / 10;
    let total = |pixel: &[u8; 4]| pixel.iter().copied().map(u32::from).sum::<u32>();
    let too_much = pixels.iter().filter(|pixel| total(pixel) > MOST_INK).count();
    let too_much_if_inverted =
        pixels.iter().filter(|pixel| 4 * 255 - total(pixel) > MOST_INK).count();
    if too_much.abs_diff(too_much_if_inverted) > pixels.len() / 100 {
        return too_much > too_much_if_inverted;
    }
    pixels.iter().filter(|[.., black]| *black >= 128).count() > pixels.len() / 2
}

/// CMYK without a profile.
fn plain_rgb([cyan, magenta, yellow, black]: [u8; 4]) -> [u8; 3] {
    [cyan, magenta, yellow].map(|ink| ((u16::from(!ink) * u16::from(!black) + 127) / 255) as u8)
}
