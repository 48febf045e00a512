//! Colour profiles, and conversion from them to sRGB.

use std::sync::Arc;

use moxcms::{
    CicpColorPrimaries, CicpProfile, CmsError, ColorProfile, Layout, MatrixCoefficients,
    ToneReprCurve, TransferCharacteristics, Transform8BitExecutor, TransformOptions,
};

/// What a file says about its colours.
#[derive(Clone, Default)]
pub enum Profile {
    #[default]
    Srgb,
    Icc(Vec<u8>),
    /// Codes of ITU-T H.273.
    Coded {
        primaries: u8,
        transfer: u8,
    },
}

/// Converts pixels of some number of channels to sRGB.
pub struct Conversion(Arc<Transform8BitExecutor>);

const PQ: u8 = 16;
const HLG: u8 = 18;

impl Profile {
    pub fn from_icc(icc: Option<Vec<u8>>) -> Self {
        icc.map_or(Self::Srgb, Self::Icc)
    }

    /// The conversion for pixels of 1, 3 or 4 (CMYK) channels; `None` if it would change nothing.
    pub fn conversion(&self, channels: usize) -> Result<Option<Conversion>, CmsError> {
        let source = match *self {
            Self::Icc(ref icc) => ColorProfile::new_from_slice(icc)?,
            Self::Coded { primaries, transfer } if channels == 3 => {
                match coded(primaries, transfer)? {
                    Some(profile) => profile,
                    None => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        let layout = match channels {
            1 => Layout::Gray,
            3 => Layout::Rgb,
            _ => Layout::Rgba,
        };
        if source.color_space.check_layout(layout).is_err()
            || (channels == 1) != source.gray_trc.is_some()
        {
            // Editors often leave the profile of the picture that this one was made from.
            return Ok(None);
        }
        let transform = source.create_transform_8bit(
            layout,
            &ColorProfile::new_srgb(),
            Layout::Rgb,
            TransformOptions::default(),
        )?;
        Ok(Some(Conversion(transform)).filter(|conversion| !conversion.changes_nothing(channels)))
    }

    /// Whether pixels can be sent as they are, without the profile.
    pub fn is_srgb(&self, channels: usize) -> bool {
        !matches!(self.conversion(channels), Ok(Some(_)))
    }
}

impl Conversion {
    pub fn apply(&self, pixels: &[u8], rgb: &mut [u8]) {
        // It fails only for slices of different pixel counts.
        let outcome = self.0.transform(pixels, rgb);
        debug_assert!(outcome.is_ok());
    }

    /// sRGB goes by many names, so it is recognized by what it does.
    fn changes_nothing(&self, channels: usize) -> bool {
        const LEVELS: [u8; 5] = [32, 80, 128, 176, 224];
        let probes: Vec<[u8; 3]> = match channels {
            1 => LEVELS.map(|level| [level; 3]).into(),
            3 => (0..125)
                .map(|index| [LEVELS[index % 5], LEVELS[index / 5 % 5], LEVELS[index / 25]])
                .collect(),
            _ => return false,
        };
        let mut converted = vec![0; probes.len() * 3];
        self.apply(if channels == 1 { &LEVELS } else { probes.as_flattened() }, &mut converted);
        probes
            .as_flattened()
            .iter()
            .zip(converted)
            .all(|(probe, converted)| probe.abs_diff(converted) <= 2)
    }
}

/// Every usual transfer curve but the two for HDR is shown as sRGB's, as other viewers do.
fn coded(primaries: u8, transfer: u8) -> Result<Option<ColorProfile>, CmsError> {
    let (is_hdr, is_wide) = (matches!(transfer, PQ | HLG), matches!(primaries, 9 | 11 | 12));
    if !is_hdr && !is_wide {
        return Ok(None);
    }
    let mut profile = ColorProfile::new_from_cicp(CicpProfile {
        color_primaries: CicpColorPrimaries::try_from(if is_wide { primaries } else { 1 })?,
        transfer_characteristics: TransferCharacteristics::Srgb,
        matrix_coefficients: MatrixCoefficients::Bt709,
        full_range: true,
    });
    if is_hdr {
        let curve =
            (0..=255).map(|level| (tone_map(transfer, f64::from(level) / 255.0) * 65_535.0) as u16);
        let curve = Some(ToneReprCurve::Lut(curve.collect()));
        (profile.red_trc, profile.green_trc, profile.blue_trc, profile.cicp) =
            (curve.clone(), curve.clone(), curve, None);
    }
    Ok(Some(profile))
}

/// An HDR signal as linear light on an ordinary screen. Paper white is 203 nits (ITU-R BT.2408),
/// and what is brighter rolls off.
fn tone_map(transfer: u8, signal: f64) -> f64 {
    let nits = if transfer == PQ {
        let power = signal.powf(1.0 / 78.843_75);
        10_000.0
            * ((power - 0.835_937_5).max(0.0) / (18.851_562_5 - 18.687_5 * power))
                .powf(1.0 / 0.159_301_757_8)
    } else {
        let scene = if signal <= 0.5 {
            signal * signal / 3.0
        } else {
            (((signal - 0.559_910_73) / 0.178_832_77).exp() + 0.284_668_92) / 12.0
        };
        1000.0 * scene.powf(1.2)
    };
    const KNEE: f64 = 0.6;
    match nits / 203.0 {
        light if light <= KNEE => light,
        light => KNEE + (1.0 - KNEE) * ((light - KNEE) / (1.0 - KNEE)).tanh(),
    }
}
