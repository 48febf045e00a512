//! The fax codings of TIFF. The `tiff` crate reads only Group 4, and only in one bit order.

use hayro_ccitt::{DecodeSettings, DecoderContext, EncodingMode};
use medialens_plugin_api::Result;
use tiff::tags::Tag;

use super::{Decoder, WHITE_IS_ZERO, is_bit_reversed, number};
use crate::{error, geometry::Size, pixels::Interleaved};

const RUN_LENGTHS: u32 = 2;
const GROUP_3: u32 = 3;
const GROUP_4: u32 = 4;

const T4_OPTIONS: Tag = Tag::Unknown(292);

/// The coding of the current page, if it is a fax in strips.
pub fn coding(decoder: &mut Decoder) -> Option<(EncodingMode, bool)> {
    let is_two_dimensional = number(decoder, T4_OPTIONS).unwrap_or(0) & 1 == 1;
    match number(decoder, Tag::Compression).filter(|_| number(decoder, Tag::TileWidth).is_none())? {
        RUN_LENGTHS => Some((EncodingMode::Group3_1D, true)),
        GROUP_3 if is_two_dimensional => Some((EncodingMode::Group3_2D, false)),
        GROUP_3 => Some((EncodingMode::Group3_1D, false)),
        GROUP_4 => Some((EncodingMode::Group4, false)),
        _ => None,
    }
}

pub fn decode(
    file: &[u8],
    decoder: &mut Decoder,
    size: Size,
    (encoding, rows_are_byte_aligned): (EncodingMode, bool),
    into: &mut Interleaved,
) -> Result<()> {
    let offsets = decoder.get_tag_u64_vec(Tag::StripOffsets).map_err(error::corrupt)?;
    let lengths = decoder.get_tag_u64_vec(Tag::StripByteCounts).map_err(error::corrupt)?;
    let rows_per_strip =
        number(decoder, Tag::RowsPerStrip).unwrap_or(u32::MAX).clamp(1, size.height);
    let is_bit_reversed = is_bit_reversed(decoder);
    let colours = number(decoder, Tag::PhotometricInterpretation).unwrap_or(WHITE_IS_ZERO);
    let paper = if colours == WHITE_IS_ZERO { 255 } else { 0 };

    let mut rows = Rows { into, row: vec![0; size.width as usize], paper, missing: 0 };
    for ((offset, length), top) in
        offsets.into_iter().zip(lengths).zip((0..size.height).step_by(rows_per_strip as usize))
    {
        let strip = file.get(offset as usize..).and_then(|rest| rest.get(..length as usize));
        let mut strip = strip.ok_or_else(error::cut_short)?.to_vec();
        if is_bit_reversed {
            strip.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        }
        rows.missing = rows_per_strip.min(size.height - top);
        let settings = DecodeSettings {
            columns: size.width,
            rows: rows.missing,
            end_of_block: true,
            end_of_line: false,
            rows_are_byte_aligned,
            encoding,
            strict: false,
        };
        let outcome = hayro_ccitt::decode(&strip, &mut rows, &mut DecoderContext::new(settings));
        if rows.missing > 0 {
            return Err(outcome.err().map_or_else(error::cut_short, error::corrupt));
        }
    }
    Ok(())
}

struct Rows<'a> {
    into: &'a mut Interleaved,
    row: Vec<u8>,
    paper: u8,
    /// Rows that the current strip still owes.
    missing: u32,
}

impl hayro_ccitt::Decoder for Rows<'_> {
    fn push_row(&mut self, changes: &[u32]) {
        let Some(missing) = self.missing.checked_sub(1) else { return };
        self.row.fill(self.paper);
        for run in changes.chunks(2) {
            let end = run.get(1).map_or(self.row.len(), |end| *end as usize);
            self.row[run[0] as usize..end].fill(!self.paper);
        }
        self.into.push(&self.row);
        self.missing = missing;
    }
}
