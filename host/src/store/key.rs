//! What the cache keeps things under.

use blake3::Hash;

#[derive(Clone, Copy)]
pub(crate) enum Key {
    /// The answer to a whole job. Only these are counted as answers.
    Answer(Hash),
    /// The reply to one request, from which an answer can be made again.
    Reply(Hash),
    /// What OCR read on one page.
    Words(Hash),
    /// The rules and tick boxes of that page.
    Drawing(Hash),
    /// The QR codes and barcodes in a picture.
    Codes(Hash),
    /// A step of a plugin's own work.
    Memo(Hash),
    /// The hash of a large file, by its stamp.
    File(Hash),
}

impl Key {
    pub(super) fn bytes(&self) -> Vec<u8> {
        let (prefix, hash): (&[u8], _) = match self {
            Self::Answer(hash) => (b"", hash),
            Self::Reply(hash) => (b"r", hash),
            Self::Words(hash) => (b"w", hash),
            Self::Drawing(hash) => (b"d", hash),
            Self::Codes(hash) => (b"c", hash),
            Self::Memo(hash) => (b"m", hash),
            Self::File(hash) => (b"f", hash),
        };
        [prefix, hash.as_bytes()].concat()
    }
}
