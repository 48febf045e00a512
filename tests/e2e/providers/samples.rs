//! A small voice note and a small PDF.

use crate::support::pdf::{Pdf, text_at};

/// One second of silence in Ogg Opus.
pub fn voice_note() -> Vec<u8> {
    let head = b"OpusHead\x01\x01\0\0\x80\xbb\0\0\0\0\0";
    let silence: [&[u8]; 50] = [b"\xf8\xff\xfe"; 50];
    let (first, last) = (2, 4);
    [
        ogg_page(0, first, 0, &[head]),
        ogg_page(1, 0, 0, &[b"OpusTags\0\0\0\0\0\0\0\0"]),
        ogg_page(2, last, 48_000, &silence),
    ]
    .concat()
}

fn ogg_page(number: u32, flags: u8, samples: u64, packets: &[&[u8]]) -> Vec<u8> {
    let mut page = [&b"OggS\0"[..], &[flags], &samples.to_le_bytes(), b"\x01\0\0\0"].concat();
    page.extend(number.to_le_bytes());
    page.extend([0, 0, 0, 0, packets.len() as u8]);
    page.extend(packets.iter().map(|packet| packet.len() as u8));
    page.extend(packets.concat());
    let shift = |crc: u32, _| (crc << 1) ^ ((crc >> 31) * 0x04c1_1db7);
    let crc = page.iter().fold(0, |crc, byte| (0..8).fold(crc ^ (u32::from(*byte) << 24), shift));
    page[22..26].copy_from_slice(&crc.to_le_bytes());
    page
}

pub const PDF_TEXT: &str = "The total that is due on this invoice is three dollars";

/// One page that says [`PDF_TEXT`].
pub fn pdf() -> Vec<u8> {
    Pdf::default().page(&text_at(72, 700, PDF_TEXT)).bytes()
}
