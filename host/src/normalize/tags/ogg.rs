//! Ogg Opus and Vorbis. The packet of comments is emptied where it is, so that no page moves.

use symphonia::core::{checksum::Crc32, io::Monitor};

const HEADER_BYTES: usize = 27;
const STARTS_A_STREAM: u8 = 2;

/// How each codec's first packet starts, and its comments with no vendor and no entry. Both allow
/// padding after that.
const CODECS: [(&[u8], &[u8]); 2] = [
    (b"OpusHead", b"OpusTags\0\0\0\0\0\0\0\0"),
    (b"\x01vorbis", b"\x03vorbis\0\0\0\0\0\0\0\0\x01"),
];

struct Stream {
    serial: [u8; 4],
    packets_ended: usize,
    /// What is still to be written over its comments.
    comments: &'static [u8],
}

pub(super) fn blank(file: &[u8]) -> Option<Vec<u8>> {
    let mut bare = file.to_vec();
    let (mut rest, mut stream) = (bare.as_mut_slice(), None::<Stream>);
    while !rest.is_empty() {
        let header: [u8; HEADER_BYTES] =
            *rest.first_chunk().filter(|it| it.starts_with(b"OggS"))?;
        let table_end = HEADER_BYTES + usize::from(header[26]);
        let lengths = rest.get(HEADER_BYTES..table_end)?.iter().map(|len| usize::from(*len));
        let page_len = table_end + lengths.sum::<usize>();
        let (page, after) = rest.split_at_mut_checked(page_len)?;
        let serial = *header[14..].first_chunk()?;
        if header[5] & STARTS_A_STREAM != 0 {
            let (_, comments) = CODECS.iter().find(|it| page[table_end..].starts_with(it.0))?;
            stream = Some(Stream { serial, packets_ended: 0, comments });
        }
        // Streams may follow each other. One beside the sound could hold anything.
        let stream = stream.as_mut().filter(|stream| stream.serial == serial)?;
        if stream.packets_ended < 2 {
            stream.blank_comments(page, table_end);
        }
        rest = after;
    }
    Some(bare)
}

impl Stream {
    fn blank_comments(&mut self, page: &mut [u8], table_end: usize) {
        let (head, mut body) = page.split_at_mut(table_end);
        for &len in &head[HEADER_BYTES..] {
            let (segment, after) = body.split_at_mut(len.into());
            if self.packets_ended == 1 {
                let (now, later) = self.comments.split_at(self.comments.len().min(segment.len()));
                segment.fill(0);
                segment[..now.len()].copy_from_slice(now);
                self.comments = later;
            }
            self.packets_ended += usize::from(len < u8::MAX);
            body = after;
        }
        page[22..26].fill(0);
        let mut checksum = Crc32::new(0);
        checksum.process_buf_bytes(page);
        page[22..26].copy_from_slice(&checksum.crc().to_le_bytes());
    }
}
