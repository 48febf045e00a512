//! Images that must not be sent.

use super::{AFTER_IHDR, fixture, png_chunk};
use crate::support::{Home, pictures};

#[track_caller]
fn assert_refused(bytes: &[u8], flags: &[&str], kind: &str, cause: &str) {
    let home = Home::new();
    home.write("input", bytes);
    let record = home.run(&[&["prepare", "--json", "input"], flags].concat()).exits(1).json();
    assert_eq!(record["error"]["kind"], kind, "{record}");
    assert!(record["error"]["message"].as_str().unwrap().contains(cause), "{record}");
    assert_eq!(home.path("prepared").read_dir().into_iter().flatten().count(), 0);
}

/// Overwrites the bytes that lie `offset` after the start of `landmark`.
fn patched(mut file: Vec<u8>, landmark: &[u8], offset: usize, bytes: &[u8]) -> Vec<u8> {
    let at = file.windows(landmark.len()).position(|window| window == landmark).unwrap() + offset;
    file[at..at + bytes.len()].copy_from_slice(bytes);
    file
}

/// None of these holds the pixels that it declares, so decoding first would call it corrupt.
#[test]
fn a_header_that_declares_too_many_pixels_is_refused_unread() {
    let side = 60_000_u32;
    let (big, little) = (side.to_be_bytes().repeat(2), side.to_le_bytes().repeat(2));
    let png = pictures::png(8, 8);
    let header = png_chunk(b"IHDR", &[big.as_slice(), &[8, 2, 0, 0, 0]].concat());
    let bombs = [
        [&png[..8], &header, &png[AFTER_IHDR..]].concat(),
        patched(pictures::jpeg(8, 8), b"\xff\xc0", 5, &big[2..4].repeat(2)),
        patched(fixture("quadrants/two-frames.gif"), b"GIF", 6, &little[..2].repeat(2)),
        patched(fixture("quadrants/palette.bmp"), b"BM", 18, &little),
        patched(fixture("quadrants/limited.avif"), b"ispe", 8, &big),
        br#"<svg xmlns="http://www.w3.org/2000/svg" width="60000" height="60000"/>"#.into(),
    ];
    for bomb in bombs {
        assert_refused(&bomb, &[], "too_large", "3600 megapixels, over the limit of 256");
    }
}

#[test]
fn a_truncated_file_is_corrupt_even_if_it_needs_no_conversion() {
    for file in [pictures::jpeg(256, 256), pictures::png(256, 256)] {
        assert_refused(&file[..file.len() * 3 / 4], &[], "corrupt", "truncated");
    }
}

#[test]
fn an_image_over_the_limit_is_never_returned() {
    assert_refused(&pictures::jpeg(256, 256), &["--max-bytes", "40"], "too_large", "limit of 40");
}

#[test]
fn a_tiff_whose_jpeg_is_cut_is_corrupt() {
    let jpeg = pictures::jpeg(64, 64);
    // Size, bits, compression, colours, offset, samples, rows and length.
    let tags = [256, 257, 258, 259, 262, 273, 277, 278, 279_u16].into_iter();
    let values = [64, 64, 8, 7, 6, 122, 3, 64, jpeg.len() as u32];
    let entry = |(tag, value): (u16, u32)| {
        [&tag.to_le_bytes()[..], &[4, 0, 1, 0, 0, 0], &value.to_le_bytes()].concat()
    };
    let entries = Vec::from_iter(tags.zip(values).flat_map(entry));
    let file = [&b"II*\0\x08\0\0\0\x09\0"[..], &entries, &[0; 4], &jpeg].concat();
    let home = Home::new();
    home.write("whole.tif", &file);
    home.run(&["prepare", "whole.tif"]).ok();
    assert_refused(&file[..file.len() - 40], &[], "corrupt", "truncated");
}
