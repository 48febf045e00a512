//! Finds the damage in a PDF's streams. The parser reads them as far as it can, without a word.

use std::{io, iter::repeat_n};

use flate2::bufread::ZlibDecoder;
use hayro::hayro_syntax::{
    Filter,
    object::{Array, Stream},
    page::Page,
};
use zune_jpeg::{
    JpegDecoder,
    zune_core::{bytestream::ZCursor, options::DecoderOptions},
};

use crate::{Error, Result};

/// A page's drawing instructions. The parser's own copy would stay for as long as the file is open.
pub(crate) fn content(page: &Page) -> Result<Vec<u8>> {
    let damaged = || Error::corrupt("its content is damaged");
    let streams = match page.raw().get::<Stream>("Contents") {
        Some(only) => vec![only],
        None => page.raw().get::<Array>("Contents").iter().flat_map(Array::iter).collect(),
    };
    let mut content = Vec::new();
    for stream in &streams {
        match stream.decoded() {
            _ if is_damaged(stream) => return Err(damaged()),
            Ok(decoded) => content.extend_from_slice(&decoded),
            Err(_) if streams.len() == 1 => return Err(damaged()),
            Err(_) => {}
        }
        content.push(b' ');
    }
    Ok(content)
}

pub(crate) fn is_damaged(stream: &Stream) -> bool {
    let filters = stream.filters();
    let (data, filter) = match filters[..] {
        [Filter::Ascii85Decode, inner, ..] => (from_ascii85(&stream.raw_data()).into(), inner),
        [outer, ..] => (stream.raw_data(), outer),
        [] => return false,
    };
    match filter {
        Filter::FlateDecode => fails_to_inflate(&data),
        Filter::DctDecode => is_cut_jpeg(&data),
        _ => false,
    }
}

/// ReportLab wraps every stream in this, and the parser keeps its own decoder private.
fn from_ascii85(text: &[u8]) -> Vec<u8> {
    let text = text.strip_prefix(b"<~").unwrap_or(text).iter().take_while(|byte| **byte != b'~');
    let digits = Vec::from_iter(text.flat_map(|byte| match byte {
        b'z' => repeat_n(0, 5),
        b'!'..=b'u' => repeat_n(u32::from(byte - b'!'), 1),
        _ => repeat_n(0, 0),
    }));
    let bytes_of = |group: &[u32]| {
        let padded = group.iter().chain(&[84; 4]).take(5);
        let number = padded.fold(0_u32, |sum, digit| sum.wrapping_mul(85).wrapping_add(*digit));
        number.to_be_bytes().into_iter().take(group.len() - 1)
    };
    digits.chunks(5).flat_map(bytes_of).collect()
}

/// Some writers leave out the header, or stop before the checksum. Neither is damage.
fn fails_to_inflate(data: &[u8]) -> bool {
    let has_header = matches!(data, [method, flags, ..]
        if method & 0x0f == 8 && u16::from_be_bytes([*method, *flags]).is_multiple_of(31));
    has_header
        && io::copy(&mut ZlibDecoder::new(data), &mut io::sink())
            .is_err_and(|cause| cause.kind() != io::ErrorKind::UnexpectedEof)
}

/// Only one that lacks its end marker is decoded to find out.
fn is_cut_jpeg(data: &[u8]) -> bool {
    const END: &[u8; 2] = b"\xff\xd9";
    let strict = DecoderOptions::default().set_strict_mode(true);
    !data.array_windows().rev().take(1024).any(|pair| pair == END)
        && JpegDecoder::new_with_options(ZCursor::new(data), strict).decode().is_err()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_ascii85_with_its_breaks_zeros_and_short_end() {
        assert_eq!(from_ascii85(b"9jqo\n^z9jqo~>junk"), b"Man \0\0\0\0Man");
    }
}
