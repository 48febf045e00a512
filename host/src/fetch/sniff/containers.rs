//! Looks inside MP4 and Matroska files, which hold audio, video or still pictures alike.
//!
//! Only the headers of elements are read, so a list of tracks is found as quickly at the end of a
//! long film as at its start.

use std::ops::Range;

use medialens_imaging::BoxHeader;

use super::find;
use crate::{error::Result, fetch::Content};

/// Far more headers than lie before the last track of a real file.
const MAX_HEADERS: usize = 2048;

/// Whether a type is of the MP4 family.
pub(crate) fn is_iso(mime: &str) -> bool {
    matches!(mime, "audio/mp4" | "video/mp4" | "video/quicktime")
}

/// The type of an ISO base media file, from the brands in its `ftyp` box and from its tracks.
pub(super) fn iso_mime(head: &[u8], content: &Content) -> Result<Option<&'static str>> {
    let end = big_endian(&head[..4]).clamp(8, head.len() as u64) as usize;
    let brands = head[8..end].as_chunks::<4>().0;
    let has = |wanted: &[&[u8; 4]]| brands.iter().any(|brand| wanted.contains(&brand));
    Ok(Some(match brands.first() {
        // Canon's raw format.
        Some(b"crx ") => return Ok(None),
        _ if has(&[b"avif", b"avis"]) => "image/avif",
        _ if has(&[b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"]) => {
            "image/heic"
        }
        Some(b"M4A " | b"M4B ") => movie_mime(content, "audio/mp4")?,
        Some(b"qt  ") => movie_mime(content, "video/quicktime")?,
        _ => movie_mime(content, "video/mp4")?,
    }))
}

/// `claimed` is the type that the file claims, which stands if it has no readable tracks.
pub(super) fn movie_mime(content: &Content, claimed: &'static str) -> Result<&'static str> {
    let path = [b"moov", b"trak", b"mdia", b"hdlr"].map(|name| big_endian(name));
    let handlers = ElementSearch::new(content, box_header).leaves(&path)?;
    let has = |kind: &[u8]| handlers.iter().any(|handler| handler.get(8..12) == Some(kind));
    Ok(match (has(b"vide"), has(b"soun")) {
        (true, _) if claimed == "audio/mp4" => "video/mp4",
        (false, true) => "audio/mp4",
        _ => claimed,
    })
}

pub(super) fn matroska_mime(head: &[u8], content: &Content) -> Result<&'static str> {
    const SEGMENT_TRACKS_ENTRY_TYPE: [u64; 4] = [0x1853_8067, 0x1654_ae6b, 0xae, 0x83];
    const VIDEO: u8 = 1;
    const AUDIO: u8 = 2;

    let types = ElementSearch::new(content, ebml_header).leaves(&SEGMENT_TRACKS_ENTRY_TYPE)?;
    let has = |kind: u8| types.iter().any(|value| value.last() == Some(&kind));
    let is_webm = find(&head[..head.len().min(64)], b"webm").is_some();
    Ok(match (is_webm, has(AUDIO) && !has(VIDEO)) {
        (true, true) => "audio/webm",
        (true, false) => "video/webm",
        (false, true) => "audio/x-matroska",
        (false, false) => "video/x-matroska",
    })
}

pub(crate) struct ElementHeader {
    pub id: u64,
    pub len: usize,
    /// `None` when the body runs to the end of its parent.
    pub body_len: Option<u64>,
}

/// A descent through nested elements that each state their length.
struct ElementSearch<'a> {
    content: &'a Content,
    parse_header: fn(&[u8]) -> Option<ElementHeader>,
    headers_left: usize,
    found: Vec<Vec<u8>>,
}

impl<'a> ElementSearch<'a> {
    fn new(content: &'a Content, parse_header: fn(&[u8]) -> Option<ElementHeader>) -> Self {
        Self { content, parse_header, headers_left: MAX_HEADERS, found: Vec::new() }
    }

    /// The first bytes of each element at the end of `path`.
    fn leaves(mut self, path: &[u64]) -> Result<Vec<Vec<u8>>> {
        self.descend(0..self.content.len(), path, 0)?;
        Ok(self.found)
    }

    fn descend(&mut self, mut span: Range<u64>, path: &[u64], depth: usize) -> Result<()> {
        let Some(&wanted) = path.get(depth) else {
            self.found
                .push(self.content.read_at(span.start, (span.end - span.start).min(16) as usize)?);
            return Ok(());
        };
        while !span.is_empty() && self.headers_left > 0 {
            self.headers_left -= 1;
            let Some(header) = (self.parse_header)(&self.content.read_at(span.start, 16)?) else {
                break;
            };
            let start = span.end.min(span.start + header.len as u64);
            let end =
                header.body_len.map_or(span.end, |len| span.end.min(start.saturating_add(len)));
            if header.id == wanted {
                self.descend(start..end, path, depth + 1)?;
            }
            span.start = end;
        }
        Ok(())
    }
}

fn box_header(bytes: &[u8]) -> Option<ElementHeader> {
    let BoxHeader { name, body } = BoxHeader::read(bytes, u64::MAX)?;
    let body_len = Some(body.end - body.start);
    Some(ElementHeader { id: big_endian(&name), len: body.start as usize, body_len })
}

pub(crate) fn ebml_header(bytes: &[u8]) -> Option<ElementHeader> {
    let id = ebml_number(bytes)?;
    let (width, body_len) = ebml_size(&bytes[id.len()..])?;
    Some(ElementHeader { id: big_endian(id), len: id.len() + width, body_len })
}

/// How many bytes an element's size takes, and that size unless it is marked as unknown.
pub(super) fn ebml_size(bytes: &[u8]) -> Option<(usize, Option<u64>)> {
    let size = ebml_number(bytes)?;
    let unknown = (1 << (7 * size.len())) - 1;
    Some((size.len(), Some(big_endian(size) & unknown).filter(|&len| len != unknown)))
}

/// The bytes of a number whose leading zeros say how many more bytes it has.
fn ebml_number(bytes: &[u8]) -> Option<&[u8]> {
    bytes.get(..=bytes.first().filter(|&&first| first != 0)?.leading_zeros() as usize)
}

pub(crate) fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
