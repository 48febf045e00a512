//! WAV and AIFF, which are written anew from the chunks that hold the sound.

/// How a length is written, which is its own inverse.
type ByteOrder = fn([u8; 4]) -> [u8; 4];

pub(super) fn wav(file: &[u8]) -> Option<Vec<u8>> {
    const MPEG_CODECS: [&[u8]; 2] = [b"\x50\0", b"\x55\0"];

    let little_endian = |[a, b, c, d]: [u8; 4]| [d, c, b, a];
    let chunks = chunks(file.strip_prefix(b"RIFF")?, little_endian)?;
    // Such a WAV is often a whole MP3 file behind a header, with its tags.
    let is_mpeg = |(name, body): &(&[u8], &[u8])| {
        *name == b"fmt " && MPEG_CODECS.iter().any(|codec| body.starts_with(codec))
    };
    if chunks.iter().any(is_mpeg) {
        return None;
    }
    keep(file, &chunks, [b"data", b"fmt ", b"fact"], little_endian)
}

pub(super) fn aiff(file: &[u8]) -> Option<Vec<u8>> {
    let big_endian = |bytes| bytes;
    let chunks = chunks(file.strip_prefix(b"FORM")?, big_endian)?;
    keep(file, &chunks, [b"SSND", b"COMM", b"FVER"], big_endian)
}

/// The name and the body of each, from what follows the file's first four bytes.
fn chunks(form: &[u8], order: ByteOrder) -> Option<Vec<(&[u8], &[u8])>> {
    const MAX_CHUNKS: usize = 1024;

    let (mut rest, mut chunks) = (form.get(8..)?, Vec::new());
    while let Some(([name @ .., a, b, c, d], after)) = rest.split_first_chunk::<8>() {
        // A program that writes to a pipe states more than it has.
        let len = (u32::from_be_bytes(order([*a, *b, *c, *d])) as usize).min(after.len());
        chunks.push((&name[..], &after[..len]));
        rest = after.get(len.next_multiple_of(2)..).unwrap_or_default();
        if chunks.len() > MAX_CHUNKS {
            return None;
        }
    }
    Some(chunks)
}

/// The first of `names` has the sound, and the second says how to read it.
fn keep(
    file: &[u8],
    chunks: &[(&[u8], &[u8])],
    names: [&[u8]; 3],
    order: ByteOrder,
) -> Option<Vec<u8>> {
    let [sound, format, extra] =
        names.map(|wanted| chunks.iter().find(|(name, body)| *name == wanted && !body.is_empty()));
    let length = |len: usize| u32::try_from(len).ok().map(|len| order(len.to_be_bytes()));
    let mut bare = file.get(..12)?.to_vec();
    for (name, body) in [format?].into_iter().chain(extra).chain([sound?]) {
        bare.extend_from_slice(name);
        bare.extend_from_slice(&length(body.len())?);
        bare.extend_from_slice(body);
        bare.resize(bare.len().next_multiple_of(2), 0);
    }
    let whole = length(bare.len() - 8)?;
    bare[4..8].copy_from_slice(&whole);
    Some(bare)
}
