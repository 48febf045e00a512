//! A JPEG's segments: its metadata, and the rest without it.

use std::collections::BTreeMap;

use medialens_plugin_api::Result;

use crate::{
    error,
    geometry::{Orientation, Resolution, Size},
    pixels::{Coding, Inversion, YccMatrix},
};

const START: &[u8] = b"\xff\xd8";
const END: &[u8] = b"\xff\xd9";

/// Says that three components are YCbCr, and nothing else.
const BARE_JFIF: &[u8] = b"\xff\xe0\0\x10JFIF\0\x01\x01\0\0\x01\0\x01\0\0";

const START_OF_SCAN: u8 = 0xda;
const END_OF_IMAGE: u8 = 0xd9;
const APP0: u8 = 0xe0;
const APP1: u8 = 0xe1;
const APP2: u8 = 0xe2;
const APP14: u8 = 0xee;
const COMMENT: u8 = 0xfe;

#[derive(Default)]
pub struct Segments<'a> {
    /// Tables, the frame and the scans, each with its marker.
    essential: Vec<&'a [u8]>,
    pub frame: FrameHeader,
    pub orientation: Option<Orientation>,
    pub resolution: Resolution,
    icc_pieces: Vec<(u8, &'a [u8])>,
    has_jfif: bool,
    adobe_transform: Option<u8>,
    pub scans: usize,
    /// For each component's id, a bit for each coefficient whose last bit a scan has delivered.
    finished: BTreeMap<u8, u64>,
    /// Some cameras leave bytes between segments.
    pub has_stray_bytes: bool,
    pub has_end: bool,
}

#[derive(Default)]
pub struct FrameHeader {
    /// The marker, which names the coding process.
    pub process: u8,
    pub precision: u8,
    width: u16,
    height: u16,
    /// Each one's id, and its sampling factors in two nibbles.
    components: Vec<(u8, u8)>,
}

impl<'a> Segments<'a> {
    /// Reads up to the end of the first picture. Depth maps and motion clips may follow it.
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let (mut segments, mut at) = (Self::default(), START.len());
        while let Some(start) = next_marker(bytes, at) {
            segments.has_stray_bytes |= start != at;
            let marker = bytes[start + 1];
            if marker == END_OF_IMAGE {
                segments.has_end = true;
                break;
            }
            if marker == START[1] && segments.scans == 0 {
                (segments.has_stray_bytes, at) = (true, start + START.len());
                continue;
            }
            let length = bytes.get(start + 2..start + 4).ok_or_else(error::cut_short)?;
            at = start + 2 + usize::from(u16::from_be_bytes([length[0], length[1]])).max(2);
            let body = bytes.get(start + 4..at).ok_or_else(error::cut_short)?;
            if marker == START_OF_SCAN {
                at = next_marker(bytes, at).unwrap_or(bytes.len());
                segments.scans += 1;
            }
            segments.note(marker, body)?;
            if !matches!(marker, APP0..=0xef | COMMENT) {
                segments.essential.push(&bytes[start..at]);
            }
        }
        if segments.scans == 0 || segments.frame.components.is_empty() {
            return Err(error::cut_short());
        }
        Ok(segments)
    }

    fn note(&mut self, marker: u8, body: &'a [u8]) -> Result<()> {
        match (marker, body) {
            (START_OF_SCAN, [_, components @ .., first, last, bits]) if bits & 15 == 0 => {
                let band = (*first..=*last.min(&63)).fold(0, |band, index| band | 1 << index);
                for [id, _] in components.as_chunks().0 {
                    *self.finished.entry(*id).or_default() |= band;
                }
            }
            (APP0, [b'J', b'F', b'I', b'F', fields @ ..]) => {
                self.has_jfif = true;
                // To the inch or the centimetre. Without a unit the figures are often junk.
                if let [0, _, _, 1 | 2, x1, x0, y1, y0, ..] = *fields {
                    let [across, down] =
                        [[x1, x0], [y1, y0]].map(u16::from_be_bytes).map(f64::from);
                    self.resolution = Resolution { across, down };
                }
            }
            (APP1, [b'E', b'x', b'i', b'f', _, _, tiff @ ..]) => {
                self.orientation.get_or_insert_with(|| Orientation::from_exif_block(tiff));
            }
            (APP2, _) => {
                if let Some([number, _, piece @ ..]) = body.strip_prefix(b"ICC_PROFILE\0") {
                    self.icc_pieces.push((*number, piece));
                }
            }
            (APP14, [b'A', b'd', b'o', b'b', b'e', ..]) => {
                self.adobe_transform = body.get(11).copied();
                self.has_stray_bytes |= self.adobe_transform.is_none();
            }
            (0xc0..=0xc3 | 0xc5..=0xc7 | 0xc9..=0xcb | 0xcd..=0xcf, _) => {
                let ([precision, h1, h0, w1, w0, _, components @ ..], 0) =
                    (body, self.frame.process)
                else {
                    return Err(error::corrupt("its frame header is bad"));
                };
                self.frame = FrameHeader {
                    process: marker,
                    precision: *precision,
                    width: u16::from_be_bytes([*w1, *w0]),
                    height: u16::from_be_bytes([*h1, *h0]),
                    components: components
                        .as_chunks()
                        .0
                        .iter()
                        .map(|[id, sampling, _]| (*id, *sampling))
                        .collect(),
                };
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether the scans of a progressive picture add up to all of it. An end marker does not show
    /// that: tools append one to a file that was cut short.
    pub fn has_every_band(&self) -> bool {
        self.frame.components.iter().all(|(id, _)| self.finished.get(id) == Some(&u64::MAX))
    }

    /// Whether a component has three samples to a unit, which only a few old encoders write.
    pub fn is_sampled_in_thirds(&self) -> bool {
        self.frame.components.iter().any(|(_, factors)| factors >> 4 == 3 || factors & 15 == 3)
    }

    pub fn size(&self) -> Size {
        Size::new(self.frame.width.into(), self.frame.height.into())
    }

    pub fn icc(&self) -> Option<Vec<u8>> {
        let mut pieces = self.icc_pieces.clone();
        pieces.sort_by_key(|(number, _)| *number);
        (!pieces.is_empty())
            .then(|| pieces.into_iter().flat_map(|(_, piece)| piece).copied().collect())
    }

    /// What the components are. Without a marker that says, their ids and sampling give it away.
    pub fn coding(&self) -> Result<Coding> {
        Ok(match (self.frame.components.as_slice(), self.adobe_transform) {
            ([_], _) => Coding::Grey,
            ([(b'R', _), (b'G', _), (b'B', _)], None | Some(0)) => Coding::Rgb,
            ([_, _, _], Some(0)) if !self.has_jfif => Coding::Rgb,
            ([_, _, _], _) => Coding::Ycc(YccMatrix::JFIF),
            ([_, _, _, _], Some(0)) => Coding::Cmyk(Inversion::Yes),
            ([_, _, _, _], Some(_)) => Coding::Ycck(Inversion::Yes),
            ([(b'C', _), _, _, _], None) => Coding::Cmyk(Inversion::Unknown),
            ([(_, first), (_, second), _, (_, black)], None)
                if first != second && first == black =>
            {
                Coding::Ycck(Inversion::Unknown)
            }
            ([_, _, _, _], None) => Coding::Cmyk(Inversion::Unknown),
            (components, _) => {
                return Err(error::unsupported(format!(
                    "a JPEG of {} components cannot be read",
                    components.len()
                )));
            }
        })
    }

    /// The same picture, with nothing that is not needed to decode it.
    pub fn without_metadata(&self) -> Vec<u8> {
        [&[START, BARE_JFIF], self.essential.as_slice(), &[END]].concat().concat()
    }
}

/// Where the next marker starts. Stuffed bytes, restart markers and fill bytes are none.
fn next_marker(bytes: &[u8], from: usize) -> Option<usize> {
    let mut candidates = memchr::memchr_iter(0xff, bytes.get(from..)?).map(|offset| from + offset);
    candidates.find(|at| !matches!(bytes.get(at + 1), None | Some(0 | 0xd0..=0xd7 | 0xff)))
}
