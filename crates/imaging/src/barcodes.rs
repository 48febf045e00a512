//! The QR codes in a picture, and the barcode of a separator sheet.

use medialens_plugin_api::{Result, abi::guard};
use rxing::{
    BarcodeFormat, BinaryBitmap, DecodeHints, Luma8LuminanceSource, RXingResult, Reader,
    common::HybridBinarizer, multi::MultipleBarcodeReader, oned::MultiFormatOneDReader,
    qrcode::cpp_port::QrReader,
};
use serde::{Deserialize, Serialize};

use crate::{
    Page, Size,
    formats::{self, ImageFile, RawRgb, Scale},
    pixels::{Plane, Resizer},
};

/// That of an A4 page at 300 dpi.
const MAX_SIDE: u32 = 3_600;

/// A code that was decoded.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Barcode {
    /// What it holds.
    pub text: String,
    /// Its left, top, right and bottom, as fractions of the picture.
    pub bounds: [f32; 4],
}

/// Which codes to look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Symbols {
    /// Those alone.
    QrCodes,
    /// Also one of Code 39 or Code 128, which takes longer.
    WithBars,
}

impl Symbols {
    /// Those on a page of a picture.
    pub fn find(self, bytes: &[u8], mime: &str, page: Page) -> Result<Vec<Barcode>> {
        self.find_in(formats::open(bytes, mime, page)?.as_mut())
    }

    /// Those in rows of sRGB pixels, three bytes each.
    pub fn find_in_rgb(self, size: Size, rgb: &[u8]) -> Result<Vec<Barcode>> {
        self.find_in(&mut RawRgb { size, rgb })
    }

    fn find_in(self, source: &mut dyn ImageFile) -> Result<Vec<Barcode>> {
        let (header, upright) = (source.header(), source.header().upright_size());
        upright.check()?;
        let size = upright.with_long_side(upright.long().min(MAX_SIDE));
        let scale =
            Scale { size: header.orientation.apply_to(size), half_chroma: true, threads: 1 };
        let picture = source.decode(scale)?.into_picture(header.orientation, &mut Vec::new())?;
        let grey = picture.into_grey();
        // Halving evens out the grain of a photo, and the gaps between a till's dots.
        let half = || Resizer::new(size, size.subsampled((2, 2))).resize(grey.rows()).into_plane();
        let found = self.decode(&grey);
        Ok(if found.is_empty() { self.decode(&half()) } else { found })
    }

    fn decode(self, grey: &Plane) -> Vec<Barcode> {
        let Size { width, height } = grey.size();
        let Ok(luma) = Luma8LuminanceSource::new(grey.samples.clone(), width, height) else {
            return Vec::new();
        };
        let mut bitmap = BinaryBitmap::new(HybridBinarizer::new(luma));
        let hints = |formats: &[BarcodeFormat]| DecodeHints {
            TryHarder: Some(true),
            PossibleFormats: Some(formats.iter().copied().collect()),
            ..DecodeHints::default()
        };
        // A panic on one odd symbol must not cost the page its words.
        let found = guard(|| {
            let (qr, bars) =
                ([BarcodeFormat::QR_CODE], [BarcodeFormat::CODE_39, BarcodeFormat::CODE_128]);
            let mut all =
                QrReader.decode_multiple_with_hints(&mut bitmap, &hints(&qr)).unwrap_or_default();
            if self == Self::WithBars {
                let hints = hints(&bars);
                all.extend(
                    MultiFormatOneDReader::new(&hints).decode_with_hints(&mut bitmap, &hints),
                );
            }
            Ok(all)
        });
        let barcode = |found: &RXingResult| {
            let points =
                found.getPoints().iter().map(|it| (it.x / width as f32, it.y / height as f32));
            let bounds =
                points.fold([1.0_f32, 1.0, 0.0, 0.0], |[left, top, right, bottom], (x, y)| {
                    [left.min(x), top.min(y), right.max(x), bottom.max(y)]
                });
            Barcode { text: found.getText().into(), bounds: bounds.map(|it| it.clamp(0.0, 1.0)) }
        };
        found.iter().flatten().map(barcode).collect()
    }
}
