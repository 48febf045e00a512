use std::{env, fs, path::PathBuf};

use super::*;
use crate::error::ErrorKind;

fn sniff_bytes(bytes: &[u8], name: &str, content_type: Option<&str>) -> Result<&'static str> {
    sniff(&Content::Memory(bytes.to_vec().into()), Some(name), content_type).map(|(_, mime)| mime)
}

#[track_caller]
fn mime(bytes: impl AsRef<[u8]>) -> &'static str {
    sniff_bytes(bytes.as_ref(), "upload", None).unwrap()
}

fn iso_box(name: &[u8], body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32 + 8).to_be_bytes(), name, body].concat()
}

/// A film whose list of tracks comes after more media than the sniffer's first read.
fn movie(brand: &[u8], handlers: &[&[u8]]) -> Vec<u8> {
    let track = |handler: &&[u8]| {
        iso_box(b"trak", &iso_box(b"mdia", &iso_box(b"hdlr", &[&[0; 8], *handler].concat())))
    };
    let tracks: Vec<u8> = handlers.iter().flat_map(track).collect();
    let media = [b"\0\0\0\x01mdat", &100_016_u64.to_be_bytes()[..], &[7; 100_000]].concat();
    [iso_box(b"ftyp", &[brand, b"\0\0\0\0isom"].concat()), media, iso_box(b"moov", &tracks)]
        .concat()
}

/// As a browser records it, in a segment of unknown size.
fn webm(track_types: &[u8]) -> Vec<u8> {
    let tracks: Vec<u8> =
        track_types.iter().flat_map(|&kind| [0xae, 0x83, 0x83, 0x81, kind]).collect();
    let start =
        b"\x1a\x45\xdf\xa3\x87\x42\x82\x84webm\x18\x53\x80\x67\x01\xff\xff\xff\xff\xff\xff\xff";
    [start, &b"\xec\x81\0\x16\x54\xae\x6b"[..], &[0x80 | tracks.len() as u8], &tracks].concat()
}

#[test]
fn the_bytes_win_over_the_name_and_the_declared_type() {
    let jpeg = b"\xff\xd8\xff\xe0\0\x10JFIF\0";
    assert_eq!(sniff_bytes(jpeg, "a.png", Some("image/png")), Ok("image/jpeg"));
    let heic = iso_box(b"ftyp", b"mif1\0\0\0\0mif1heic");
    assert_eq!(sniff_bytes(&heic, "a.jpeg", None), Ok("image/heic"));
    assert_eq!(mime(iso_box(b"ftyp", b"mif1\0\0\0\0mif1avif")), "image/avif");
}

#[test]
fn text_that_starts_like_media_is_text() {
    for text in
        ["GIFT ideas", "GIF89a is old", "BMW 320i", "ID3,name", "OggS", "It starts %PDF-1.7"]
    {
        assert_eq!(mime(text), "text/plain", "{text}");
    }
    assert_eq!(mime(b"\xff\xfeH\0i\0 \0\x08\x67"), "text/plain");
    assert_eq!(mime(b"caf\xe9 cr\xe8me\r\n\x1a"), "text/plain");
}

#[test]
fn kinds_of_text_are_told_apart() {
    let named = |text: &str, name| sniff_bytes(text.as_bytes(), name, None).unwrap();
    assert_eq!(named("a,b\n1,2", "A.CSV"), "text/csv");
    assert_eq!(named("<div>a</div>\n# b", "a.md"), "text/markdown");
    assert_eq!(mime("\u{feff} {\"a\": [1]}"), "application/json");
    assert_eq!(mime(format!("[{}1]", "1,".repeat(HEAD_BYTES))), "application/json");
    assert_eq!(mime("[12:00] started"), "text/plain");
    assert_eq!(mime("<!-- a -->\n<!DOCTYPE HTML><svg/>"), "text/html");
    assert_eq!(mime("<?xml version='1.0'?>\n<!-- <html> --><s:svg/>"), "image/svg+xml");
    assert_eq!(mime("<!DOCTYPE svg [<!ENTITY a 'b'>]><svg/>"), "image/svg+xml");
}

#[test]
fn text_in_place_of_media_is_named() {
    let error = |text: &str, name, declared| {
        sniff_bytes(text.as_bytes(), name, declared).unwrap_err().message
    };
    assert_eq!(error("<html>404</html>", "a.png", None), "it is an HTML page, not an image");
    assert_eq!(error("{}", "a", Some("Application/PDF; x=y")), "it is JSON text, not a PDF");
    assert_eq!(error("#EXTM3U\nb.ts", "a.mp4", None), "it is plain text, not a video");
    assert_eq!(error("", "a.png", None), "it is empty (0 bytes)");
}

#[test]
fn audio_is_found_behind_its_tag() {
    let tagged = |audio: &[u8]| mime([b"ID3\x04\0\0\0\0\x01\0", &[b'x'; 128][..], audio].concat());
    assert_eq!(tagged(b"\xff\xfb\x90\0"), "audio/mpeg");
    assert_eq!(tagged(b"\0\0\xff\xf1\x50\x80"), "audio/aac");
    assert_eq!(tagged(b"fLaC\0"), "audio/flac");
    assert_eq!(mime(b"\xff\xfb\x90\0"), "audio/mpeg");
    assert_eq!(mime(b"\xff\xf1\x50\x80\0"), "audio/aac");
    assert_eq!(extension(mime(b"OggS\0\x02\0\0OpusHead")), "ogg");
}

#[test]
fn tracks_tell_audio_from_video() {
    assert_eq!(mime(movie(b"mp42", &[b"soun"])), "audio/mp4");
    assert_eq!(mime(movie(b"M4A ", &[b"soun", b"text"])), "audio/mp4");
    assert_eq!(mime(movie(b"M4A ", &[b"soun", b"vide"])), "video/mp4");
    assert_eq!(mime(movie(b"qt  ", &[b"vide"])), "video/quicktime");
    assert_eq!(mime(webm(&[2])), "audio/webm");
    assert_eq!(mime(webm(&[2, 1])), "video/webm");
}

#[test]
fn a_pdf_may_follow_junk() {
    assert_eq!(mime("\r\n%PDF-1.4\n"), "application/pdf");
    assert_eq!(mime("Warning: x\n%PDF-1.4\nstartxref\n9\n%%EOF\n"), "application/pdf");
}

#[test]
fn other_known_types_are_refused_by_name() {
    let elf = [&b"\x7fELF"[..], &[0; 60]].concat();
    let rar = b"Rar!\x1a\x07\0 %PDF-1.4 startxref %%EOF";
    for (bytes, name) in [(&rar[..], "rar archives"), (&elf, "executables"), (b"%!PS-Adobe", "ps")]
    {
        let error = sniff_bytes(bytes, "a.png", None).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Unsupported);
        assert!(error.message.contains(name), "{error}");
    }
}

#[test]
fn damaged_containers_never_panic_or_hang() {
    let mut random = fastrand::Rng::with_seed(1);
    let tracks =
        iso_box(b"moov", &iso_box(b"trak", &iso_box(b"mdia", &iso_box(b"hdlr", &[0; 12]))));
    let samples = [
        [iso_box(b"ftyp", b"isom"), tracks].concat(),
        webm(&[1, 2]),
        b"ID3\x03\0\0\0\0\0\x01ab".into(),
    ];
    for sample in samples.iter().cycle().take(6000) {
        let mut bytes = sample[..random.usize(1..=sample.len())].to_vec();
        let at = random.usize(..bytes.len());
        bytes[at] = [0, 1, 0xff, random.u8(..)][random.usize(..4)];
        match sniff_bytes(&bytes, "upload", None) {
            Ok(mime) => assert_ne!(extension(mime), "bin"),
            Err(error) => assert_eq!(error.kind, ErrorKind::Unsupported),
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_file_of_the_corpus_has_its_type() {
    let default = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/corpus");
    let corpus = PathBuf::from(env::var_os("MEDIALENS_TEST_CORPUS").unwrap_or(default.into()));
    let expected = fs::read(corpus.join("expected.json")).expect("set MEDIALENS_TEST_CORPUS");
    let expected: serde_json::Value = serde_json::from_slice(&expected).unwrap();
    for section in ["images", "documents", "audio", "video"] {
        let files = expected[section].as_object().unwrap();
        assert!(!files.is_empty());
        for (path, facts) in files {
            assert_eq!(mime(fs::read(corpus.join(path)).unwrap()), facts["mime"], "{path}");
        }
    }
}
