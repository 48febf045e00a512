//! MP3, ADTS and FLAC: frames with no container, to which tags are joined at either end.

#[cfg(feature = "audio")]
use crate::{error::Result, fetch::Content};

pub(super) fn mp3(file: &[u8]) -> Option<Vec<u8>> {
    frames(file, mpeg_frame_len)
}

pub(super) fn adts(file: &[u8]) -> Option<Vec<u8>> {
    frames(file, |bytes| {
        let &[0xff, 0xf0 | 0xf1 | 0xf8 | 0xf9, _, a, b, c, ..] = bytes else { return None };
        Some(usize::from(a & 3) << 11 | usize::from(b) << 3 | usize::from(c >> 5))
            .filter(|len| *len >= 7)
    })
}

/// Keeps the first block, which describes the stream, and the frames.
#[cfg(feature = "audio")]
pub(super) fn flac(file: &[u8]) -> Option<Vec<u8>> {
    use symphonia::core::{checksum::Crc16Ansi, io::Monitor};

    const IS_LAST: u8 = 0x80;

    let mut rest = between_tags(file)?.strip_prefix(b"fLaC")?;
    let &[0 | IS_LAST, 0, 0, 34, ref description @ ..] = rest.get(..38)? else { return None };
    loop {
        let (&[kind, a, b, c], after) = rest.split_first_chunk()?;
        rest = after.get(u32::from_be_bytes([0, a, b, c]) as usize..)?;
        if kind & IS_LAST != 0 {
            break;
        }
    }
    // Each frame ends in its own checksum, so that of them all is zero if there is nothing else.
    let mut checksum = Crc16Ansi::new(0);
    checksum.process_buf_bytes(rest);
    (checksum.crc() == 0).then(|| [&b"fLaC"[..], &[IS_LAST, 0, 0, 34], description, rest].concat())
}

/// Copies frame after frame. Files that were joined have tags between them too.
fn frames(file: &[u8], frame_len: fn(&[u8]) -> Option<usize>) -> Option<Vec<u8>> {
    let (mut rest, mut bare) = (between_tags(file)?, Vec::with_capacity(file.len()));
    while !rest.is_empty() {
        if let Some(len) = frame_len(rest) {
            // No decoder plays half a frame.
            let Some((frame, after)) = rest.split_at_checked(len) else { break };
            bare.extend_from_slice(frame);
            rest = after;
        } else {
            rest = rest.get(leading_tag_len(rest)?..)?;
        }
    }
    (!bare.is_empty()).then_some(bare)
}

fn mpeg_frame_len(bytes: &[u8]) -> Option<usize> {
    const LAYER_2: [usize; 14] = [32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384];
    const LAYER_3: [usize; 14] = [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
    const LOW_RATES: [usize; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];

    let &[0xff, kind @ 0xe0..=0xff, rates, _, ..] = bytes else { return None };
    // The versions are 2.5, none, 2 and 1, and the layers none, III, II and I.
    let (kilobits, samples, divisor) = match (kind >> 3 & 3, kind >> 1 & 3) {
        (3, 1) => (LAYER_3, 1152, 1),
        (3, 2) => (LAYER_2, 1152, 1),
        (2, 1) => (LOW_RATES, 576, 2),
        (2, 2) => (LOW_RATES, 1152, 2),
        (0, 1) => (LOW_RATES, 576, 4),
        _ => return None,
    };
    let bits_per_s = kilobits.get(usize::from(rates >> 4).checked_sub(1)?)? * 1000;
    let samples_per_s = [44_100, 48_000, 32_000].get(usize::from(rates >> 2 & 3))? / divisor;
    Some(samples / 8 * bits_per_s / samples_per_s + usize::from(rates >> 1 & 1))
}

/// What is left without the tags at both ends.
pub(super) fn between_tags(mut file: &[u8]) -> Option<&[u8]> {
    while let Some(len) = leading_tag_len(file) {
        file = file.get(len..)?;
    }
    while let Some(len) = trailing_tag_len(file) {
        file = &file[..file.len().checked_sub(len)?];
    }
    Some(file)
}

/// The same for the end alone, of a file of any size.
#[cfg(feature = "audio")]
pub(crate) fn without_trailing_tags(content: &Content) -> Result<Content> {
    const MAX_TAGS: usize = 8;
    /// Enough to show the length of any of them.
    const TAIL_BYTES: u64 = 355;

    let mut end = content.len();
    for _ in 0..MAX_TAGS {
        let start = end.saturating_sub(TAIL_BYTES);
        match trailing_tag_len(&content.read_at(start, (end - start) as usize)?) {
            Some(len) if len as u64 <= end => end -= len as u64,
            _ => break,
        }
    }
    Ok(match content {
        Content::Memory(bytes) => Content::Memory(bytes.slice(..end as usize)),
        Content::File { file, .. } => Content::File { file: file.clone(), len: end },
    })
}

/// Never zero. Padding counts as a tag.
fn leading_tag_len(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [0, ..] => Some(bytes.iter().take_while(|byte| **byte == 0).count()),
        [b'I', b'D', b'3', ..] => id3_len(bytes),
        [b'T', b'A', b'G', ..] => Some(128),
        _ => Some(32 + ape_len(bytes)?),
    }
}

/// Never zero.
fn trailing_tag_len(bytes: &[u8]) -> Option<usize> {
    let last = |len: usize| &bytes[bytes.len().saturating_sub(len)..];
    if let Some(len) = ape_len(last(32)) {
        let has_header = last(9).first()? & 0x80 != 0;
        Some(len.max(32) + if has_header { 32 } else { 0 })
    } else if last(10).starts_with(b"3DI") {
        id3_len(last(10))
    } else if bytes.ends_with(b"LYRICS200") {
        Some(15 + str::from_utf8(last(15).get(..6)?).ok()?.parse::<usize>().ok()?)
    } else if last(128).starts_with(b"TAG") {
        Some(if last(355).starts_with(b"TAG+") { 355 } else { 128 })
    } else {
        None
    }
}

/// Of an ID3v2 tag, by its header or its footer.
fn id3_len(header: &[u8]) -> Option<usize> {
    let &[_, _, _, _, _, flags, ref size @ ..] = header.get(..10)? else { return None };
    let body = size.iter().fold(0, |len, byte| len << 7 | usize::from(byte & 0x7f));
    Some(body + if flags & 0x10 == 0 { 10 } else { 20 })
}

/// Of an APE tag without its header, by that or by its footer.
fn ape_len(header: &[u8]) -> Option<usize> {
    let size = header.get(..32)?.strip_prefix(b"APETAGEX")?.get(4..)?.first_chunk()?;
    Some(u32::from_le_bytes(*size) as usize)
}
