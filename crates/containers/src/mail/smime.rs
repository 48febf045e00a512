//! Takes the content out of a signature that encloses it (RFC 5652). The signature is not checked.
//!
//! The `der` crate refuses what BER allows and mail programs write: lengths with leading zeros, and
//! chunks within chunks or of a known total length. Nor does it give what is there of a cut-off mail.

use std::iter;

// Object identifiers.
const SIGNED_DATA: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02";
const ENVELOPED_DATA: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x03";
const ENCRYPTED_DATA: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x06";
const AUTH_ENVELOPED_DATA: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x01\x17";

const SEQUENCE: u8 = 0x30;
const CONSTRUCTED: u8 = 0x20;
const END_OF_CONTENTS: &[u8] = &[0, 0];

/// Certificates lie some ten elements deep.
const MAX_DEPTH: u8 = 24;

#[derive(Debug, PartialEq)]
pub(super) enum Envelope {
    Signed { content: Vec<u8>, is_cut: bool },
    Encrypted,
}

/// A value in the basic encoding rules of X.690.
struct Element<'a> {
    tag: u8,
    content: &'a [u8],
    depth: u8,
    is_cut: bool,
}

/// `None` if these bytes enclose nothing.
pub(super) fn open(mut bytes: &[u8]) -> Option<Envelope> {
    if bytes.first() != Some(&SEQUENCE) {
        return None;
    }
    let mut info = Element::take(&mut bytes, 0)?.children();
    match info.next()?.content {
        SIGNED_DATA => {}
        ENVELOPED_DATA | ENCRYPTED_DATA | AUTH_ENVELOPED_DATA => return Some(Envelope::Encrypted),
        _ => return None,
    }
    // The version and the digests come before the content, and its type before its bytes.
    let signed_data = info.next()?.children().next()?;
    let enclosed = signed_data.children().nth(2)?.children().nth(1)?;
    let mut content = Vec::new();
    let is_cut = !enclosed.gather(&mut content);
    Some(Envelope::Signed { content, is_cut })
}

impl<'a> Element<'a> {
    /// The element at the start of `bytes`, or as much of it as is there.
    fn take(bytes: &mut &'a [u8], depth: u8) -> Option<Self> {
        let (&[tag, first], mut rest) = bytes.split_first_chunk().filter(|_| depth < MAX_DEPTH)?;
        let (len, end_len) = match first {
            ..0x80 => (usize::from(first), 0),
            0x80 => {
                let mut after = rest;
                while !after.starts_with(END_OF_CONTENTS) && !after.is_empty() {
                    if Self::take(&mut after, depth + 1).is_none() {
                        after = &[];
                    }
                }
                (rest.len() - after.len(), END_OF_CONTENTS.len())
            }
            _ => {
                let digits = rest.split_off(..usize::from(first & 0x7f))?;
                let add =
                    |len: usize, digit: &u8| len.checked_mul(256)?.checked_add((*digit).into());
                (digits.iter().try_fold(0, add)?, 0)
            }
        };
        let after = rest.get(len..).and_then(|after| after.get(end_len..));
        *bytes = after.unwrap_or_default();
        Some(Self { tag, content: rest.get(..len).unwrap_or(rest), depth, is_cut: after.is_none() })
    }

    fn children(&self) -> impl Iterator<Item = Self> + use<'a> {
        let (mut rest, depth) = (self.content, self.depth + 1);
        iter::from_fn(move || Self::take(&mut rest, depth))
    }

    /// Appends the bytes of all its chunks, and tells whether they were all there.
    fn gather(&self, bytes: &mut Vec<u8>) -> bool {
        if self.tag & CONSTRUCTED == 0 {
            bytes.extend(self.content);
            return !self.is_cut;
        }
        let mut rest = self.content;
        while !rest.is_empty() {
            if !Self::take(&mut rest, self.depth + 1).is_some_and(|chunk| chunk.gather(bytes)) {
                return false;
            }
        }
        !self.is_cut
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// With its length in any of the forms that are allowed.
    fn element(tag: u8, content: &[u8], random: &mut Rng) -> Vec<u8> {
        match (random.u8(..3), content.len()) {
            (0, _) if tag & CONSTRUCTED != 0 => [&[tag, 0x80], content, END_OF_CONTENTS].concat(),
            (1, len @ ..0x80) => [&[tag, len as u8], content].concat(),
            (_, len) => [&[tag, 0x84], &(len as u32).to_be_bytes()[..], content].concat(),
        }
    }

    fn chunked(content: &[u8], depth: u8, random: &mut Rng) -> Vec<u8> {
        if depth == 0 {
            return element(4, content, random);
        }
        let chunks =
            content.chunks(random.usize(1..99)).flat_map(|it| chunked(it, depth - 1, random));
        element(4 | CONSTRUCTED, &Vec::from_iter(chunks), random)
    }

    #[test]
    fn the_content_comes_out_of_any_encoding_or_is_said_to_be_cut() {
        let random = &mut Rng::with_seed(1);
        for _ in 0..300 {
            let content = Vec::from_iter((0..random.usize(..400)).map(|_| random.u8(..3)));
            let octets = element(0xa0, &chunked(&content, random.u8(..3), random), random);
            let enclosed =
                element(SEQUENCE, &[element(6, b"data", random), octets].concat(), random);
            let digests = element(0x31, &element(SEQUENCE, &[5, 0], random), random);
            let signed = element(SEQUENCE, &[&[2, 1, 1], &digests[..], &enclosed].concat(), random);
            let info = [element(6, SIGNED_DATA, random), element(0xa0, &signed, random)];
            let bytes = element(SEQUENCE, &info.concat(), random);

            let whole = Envelope::Signed { content: content.clone(), is_cut: false };
            assert_eq!(open(&bytes), Some(whole));
            if let Some(Envelope::Signed { content: part, is_cut }) =
                open(&bytes[..random.usize(..bytes.len())])
            {
                assert!(content.starts_with(&part) && (is_cut || part == content));
            }
        }
    }
}
