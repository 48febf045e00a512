//! The boxes of ISO base media files: MP4, QuickTime, HEIC and AVIF.

use std::ops::Range;

/// The start of a box.
pub struct BoxHeader {
    /// Its type.
    pub name: [u8; 4],
    /// Where its body lies, from the start of the box. That may be past the end of a damaged file.
    pub body: Range<u64>,
}

impl BoxHeader {
    /// The most bytes that one takes.
    pub const MAX_BYTES: usize = 16;

    /// Reads the one that `bytes` start with. `room` is what is left of the file, or of the box
    /// around this one.
    pub fn read(bytes: &[u8], room: u64) -> Option<Self> {
        let (size, rest) = bytes.split_first_chunk()?;
        let (&name, rest) = rest.split_first_chunk()?;
        let body = match u32::from_be_bytes(*size) {
            0 => 8..room,
            1 => 16..u64::from_be_bytes(*rest.first_chunk()?),
            size => 8..size.into(),
        };
        (body.start <= body.end).then_some(Self { name, body })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_form_of_size() {
        let body = |bytes: &[u8]| BoxHeader::read(bytes, 99).map(|header| header.body);
        assert_eq!(body(b"\0\0\0\x20mdat"), Some(8..32));
        assert_eq!(body(b"\0\0\0\0mdat"), Some(8..99));
        assert_eq!(body(b"\0\0\0\x01mdat\0\0\0\x01\0\0\0\0"), Some(16..1 << 32));
        for broken in [&b"\0\0\0\x07mdat"[..], b"\0\0\0\x01mdat\0", b"\0\0\0\x08md"] {
            assert_eq!(body(broken), None);
        }
    }
}
