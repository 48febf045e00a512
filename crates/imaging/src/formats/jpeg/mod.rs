//! JPEG: each row of blocks goes from the decoder straight into the resizers, as planes.

mod segments;

use std::borrow::Cow;

use medialens_plugin_api::{Error, Result};
use segments::Segments;
use zune_jpeg::{
    JpegDecoder, RawImcuRowStatus,
    errors::DecodeErrors,
    zune_core::{bytestream::ZCursor, options::DecoderOptions},
};

use super::{ContentHint, Header, ImageFile, Scale};
use crate::{
    Encoded, Format, Spec, encode, error,
    pixels::{Channels, Coding, Decoded, Interleaved, Profile, Resizer},
};

const BASELINE: u8 = 0xc0;
const PROGRESSIVE: u8 = 0xc2;
const ARITHMETIC: [u8; 2] = [0xc9, 0xca];

pub struct Jpeg<'a> {
    bytes: &'a [u8],
    segments: Segments<'a>,
}

impl<'a> Jpeg<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let segments = Segments::read(bytes)?;
        if [PROGRESSIVE, ARITHMETIC[1]].contains(&segments.frame.process)
            && !segments.has_every_band()
        {
            return Err(error::cut_short());
        }
        Ok(Self { bytes, segments })
    }

    /// Whether every decoder reads it.
    pub fn is_ordinary(&self) -> bool {
        (BASELINE..=PROGRESSIVE).contains(&self.segments.frame.process)
            && self.segments.frame.precision == 8
            && !self.segments.is_sampled_in_thirds()
    }

    /// Arithmetic coding and sampling in thirds, which the fast decoder leaves out.
    fn is_rare(&self) -> bool {
        ARITHMETIC.contains(&self.segments.frame.process) || self.segments.is_sampled_in_thirds()
    }

    /// Decodes it all. `resizer` gets each component's index and its pixels for each sample, and
    /// may give a resizer for its rows.
    fn stream(
        &self,
        resizer: impl Fn(usize, (u32, u32)) -> Option<Resizer>,
    ) -> Result<Vec<Resizer>> {
        let segments = &self.segments;
        // One scan shows whether it is whole. Of many, the last ones could be missing unnoticed.
        if !segments.has_end && (segments.scans > 1 || segments.frame.process == PROGRESSIVE) {
            return Err(error::cut_short());
        }
        let is_untidy = segments.has_stray_bytes || !segments.has_end;
        let bytes: Cow<[u8]> =
            if is_untidy { segments.without_metadata().into() } else { self.bytes.into() };
        let failed = |cause: DecodeErrors| {
            if segments.has_end { damaged(cause) } else { error::cut_short() }
        };

        let options = DecoderOptions::new_fast()
            .set_strict_mode(true)
            .set_max_width(1 << 16)
            .set_max_height(1 << 16);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&*bytes), options);
        decoder.decode_headers().map_err(failed)?;
        let mut session = decoder.raw_output();
        let (layout, count) =
            session.layout().zip(session.num_components()).ok_or_else(error::cut_short)?;
        let layout = &layout[..count];

        let factors =
            layout.iter().map(|it| (it.horizontal_sampling_factor, it.vertical_sampling_factor));
        let most = factors.clone().fold((1, 1), |most, own| (most.0.max(own.0), most.1.max(own.1)));
        if factors.clone().any(|(across, down)| most.0 % across != 0 || most.1 % down != 0) {
            return Err(error::unsupported("a JPEG with fractional sampling cannot be read"));
        }
        let steps =
            factors.map(|(across, down)| ((most.0 / across) as u32, (most.1 / down) as u32));
        let mut resizers: Vec<Resizer> =
            steps.enumerate().filter_map(|(index, step)| resizer(index, step)).collect();

        let strides: Vec<usize> = layout.iter().map(|plane| plane.stride).collect();
        let mut bands: Vec<Vec<u8>> = layout
            .iter()
            .map(|plane| vec![0; plane.stride * plane.vertical_sampling_factor * 8])
            .collect();
        loop {
            let mut planes: Vec<&mut [u8]> = bands.iter_mut().map(Vec::as_mut_slice).collect();
            let rows = match session.decode_next_imcu_row(&mut planes, &strides).map_err(failed)? {
                RawImcuRowStatus::RowReady { rows_written } => rows_written,
                RawImcuRowStatus::Complete if resizers.iter().all(Resizer::is_complete) => {
                    return Ok(resizers);
                }
                _ => return Err(error::cut_short()),
            };
            for (index, resizer) in resizers.iter_mut().enumerate() {
                bands[index]
                    .chunks(strides[index])
                    .take(rows[index])
                    .for_each(|row| resizer.push(row));
            }
        }
    }

    fn decode_rare(&self, scale: Scale, profile: Profile) -> Result<Decoded> {
        if !self.segments.has_end {
            return Err(error::cut_short());
        }
        let rgb = libjpeg_turbo_rs::decompress_to(self.bytes, libjpeg_turbo_rs::PixelFormat::Rgb)
            .map_err(error::corrupt)?;
        Ok(Interleaved::resize(self.segments.size(), Channels::Rgb, &rgb.data, scale.size, profile))
    }
}

impl ImageFile for Jpeg<'_> {
    fn header(&self) -> Header {
        Header {
            orientation: self.segments.orientation.unwrap_or_default(),
            resolution: self.segments.resolution,
            // With several scans, all the coefficients are held until the last.
            bytes_per_pixel: if self.segments.scans > 1 { 7 } else { 1 },
            is_risky: self.is_rare(),
            ..Header::still(self.segments.size(), ContentHint::Photo)
        }
    }

    fn decode(&mut self, scale: Scale) -> Result<Decoded> {
        let (frame, coding) = (&self.segments.frame, self.segments.coding()?);
        let profile = Profile::from_icc(self.segments.icc());
        if self.is_rare() && frame.precision == 8 && coding.planes() < 4 {
            return self.decode_rare(scale, profile);
        }
        if !self.is_ordinary() {
            return Err(error::unsupported(
                "a lossless, hierarchical or 12-bit JPEG cannot be read",
            ));
        }
        let resizers = self.stream(|index, step| {
            let is_subsampled = index > 0 && scale.half_chroma && matches!(coding, Coding::Ycc(_));
            let to_step = if is_subsampled { 2 } else { 1 };
            Some(Resizer::subsampled(self.segments.size(), step, scale.size, to_step))
        })?;
        Ok(Decoded { planes: resizers.into_iter().map(Resizer::finish).collect(), coding, profile })
    }

    fn stripped(&mut self, spec: &Spec) -> Result<Option<Encoded>> {
        let coding = self.segments.coding()?;
        let is_wanted = spec.format != Format::Png && spec.quality.is_none();
        let is_plain = self.is_ordinary() && matches!(coding, Coding::Grey | Coding::Ycc(_));
        let is_srgb = || Profile::from_icc(self.segments.icc()).is_srgb(coding.planes());
        if !(is_wanted && is_plain && is_srgb()) {
            return Ok(None);
        }
        let bytes = self.segments.without_metadata();
        if bytes.len() as u64 > spec.max_bytes {
            return Ok(None);
        }
        self.stream(|_, _| None)?;
        Ok(Some(Encoded { mime: encode::JPEG, size: self.segments.size(), bytes }))
    }
}

fn damaged(cause: DecodeErrors) -> Error {
    if cause.is_recoverable_eof() {
        error::cut_short()
    } else {
        error::corrupt(cause.to_string().trim_matches(['"', '\n']))
    }
}
