//! Detects a truncated recording or video from the length that its container states.
//!
//! Decoders play such a file as far as it goes, and an answer from a part would pass for the whole.

use medialens_imaging::BoxHeader;

use super::{
    containers::{big_endian, ebml_size, is_iso},
    ffmpeg::asf_header,
    find,
};
use crate::{
    error::{self, Error, Result},
    fetch::Content,
    text,
};

/// A program that writes to a pipe cannot know the length, and states one near 2 or 4 GiB.
const PLACEHOLDER_LEN: u64 = 0x7f00_0000;

/// Writers disagree on whether a length counts its own header and the padding.
const SLACK_BYTES: u64 = 64;

const ASF_FILE_PROPERTIES: &[u8] = b"\xa1\xdc\xab\x8c\x47\xa9\xcf\x11";

/// Refuses a file that is shorter than it says it is.
pub(crate) fn check_not_truncated(content: &Content, mime: &str) -> Result<()> {
    let head = content.read_at(0, 256)?;
    let stated = match (mime, head.as_slice()) {
        _ if is_iso(mime) => iso_len(content)?,
        (_, [b'R', b'I', b'F', b'F', a, b, c, d, ..]) => chunk_len([*d, *c, *b, *a]),
        (_, [b'F', b'O', b'R', b'M', a, b, c, d, ..]) => chunk_len([*a, *b, *c, *d]),
        (_, [0x1a, 0x45, 0xdf, 0xa3, ..]) => matroska_len(&head),
        (_, [b'c', b'a', b'f', b'f', ..]) => caf_len(content)?,
        (_, [b'O', b'g', b'g', b'S', ..]) => ogg_len(content)?,
        (_, [b'.', b's', b'n', b'd', _, _, _, _, a, b, c, d, ..]) => chunk_len([*a, *b, *c, *d]),
        ("audio/x-ms-wma" | "video/x-ms-wmv", _) => asf_len(&asf_header(content)?),
        _ => None,
    };
    match stated {
        Some(stated) if stated > content.len() + SLACK_BYTES => {
            Err(truncated(&text::size(content.len()), &text::size(stated)))
        }
        _ => Ok(()),
    }
}

pub(crate) fn truncated(found: &str, stated: &str) -> Error {
    error::corrupt(format!("it is cut short: it ends after {found} of at least {stated}"))
}

fn iso_len(content: &Content) -> Result<Option<u64>> {
    /// A day of fragments, at one a second.
    const MAX_BOXES: usize = 200_000;

    let mut end = 0_u64;
    for _ in 0..MAX_BOXES {
        let Some(left) = content.len().checked_sub(end) else { break };
        // Phones append data of their own, which is no box and need not be whole.
        match BoxHeader::read(&content.read_at(end, BoxHeader::MAX_BYTES)?, left) {
            Some(BoxHeader { name, body })
                if body.end <= left || matches!(&name, b"moov" | b"moof" | b"mdat") =>
            {
                end = end.saturating_add(body.end);
            }
            _ => break,
        }
    }
    Ok(Some(end))
}

fn chunk_len(stated: [u8; 4]) -> Option<u64> {
    Some(big_endian(&stated)).filter(|len| *len < PLACEHOLDER_LEN)
}

/// The length among the file's properties. It means nothing in a broadcast.
fn asf_len(header: &[u8]) -> Option<u64> {
    let properties = &header[find(header, ASF_FILE_PROPERTIES)?..];
    let is_broadcast = properties.get(88)? & 1 == 1;
    Some(u64::from_le_bytes(*properties[40..].first_chunk()?)).filter(|_| !is_broadcast)
}

/// Where the sound ends. A live recording states a length of -1.
fn caf_len(content: &Content) -> Result<Option<u64>> {
    const MAX_CHUNKS: usize = 64;

    let mut end = 8_u64;
    for _ in 0..MAX_CHUNKS {
        let header = content.read_at(end.min(content.len()), 12)?;
        let len = header.get(4..12).map(big_endian).filter(|len| *len <= i64::MAX as u64);
        let Some(len) = len else { break };
        end += 12 + len;
        if header.starts_with(b"data") {
            return Ok(Some(end));
        }
    }
    Ok(None)
}

/// Where the segment ends. A live recording does not say.
fn matroska_len(head: &[u8]) -> Option<u64> {
    let at = find(head, b"\x18\x53\x80\x67")? + 4;
    let (width, len) = ebml_size(&head[at..])?;
    Some((at + width) as u64 + len?)
}

/// Where the last page ends. Its end-of-stream flag is no help: some messengers never set it.
fn ogg_len(content: &Content) -> Result<Option<u64>> {
    const MAX_PAGE_BYTES: usize = 65_307;
    const HEADER_BYTES: usize = 27;

    let start = content.len().saturating_sub(MAX_PAGE_BYTES as u64);
    let tail = content.read_at(start, MAX_PAGE_BYTES)?;
    let Some(page) = tail.windows(5).rposition(|magic| magic == b"OggS\0") else { return Ok(None) };
    let mut table = tail.iter().skip(page + HEADER_BYTES - 1).map(|byte| usize::from(*byte));
    let segments = table.next().unwrap_or(0);
    let end = page + HEADER_BYTES + segments + table.take(segments).sum::<usize>();
    Ok(Some(start + end as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_asf_file_states_its_length_unless_it_is_a_broadcast_or_its_header_is_cut() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut header = Vec::from_iter((0..random.usize(30..90)).map(|_| random.u8(..)));
            let (start, len, flags) = (header.len(), random.u64(..), random.u8(..));
            header.extend([ASF_FILE_PROPERTIES, &[0; 32], &len.to_le_bytes(), &[0; 40]].concat());
            header.push(flags);
            assert_eq!(asf_len(&header), flags.is_multiple_of(2).then_some(len));
            assert_eq!(asf_len(&header[..random.usize(start..header.len())]), None);
        }
    }
}
