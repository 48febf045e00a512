//! Decides the type of an input from its bytes.
//!
//! The types that can be handled are matched here, strictly. The `infer` crate takes any text
//! that starts with `GIF` or `BM` for a picture and tells audio from video by brand alone, so it
//! only puts a name to what is refused.

mod containers;
mod ffmpeg;
mod length;
#[cfg(test)]
mod tests;
mod text;
mod types;

use std::io::BufReader;

use medialens_containers::types as container_types;
use medialens_plugin_api::MediaKind;

use self::types::{is_container, kind_of};
pub(crate) use self::{
    containers::{ElementHeader, big_endian, ebml_header, is_iso},
    ffmpeg::demuxer,
    length::{check_not_truncated, truncated},
    types::{extension, mime_of_extension},
};
use super::Content;
use crate::error::{self, Error, Result};

/// Enough to get past the licence comment and the entities that may open an SVG file.
const HEAD_BYTES: usize = 32 << 10;

/// The kind and MIME type of `content`.
///
/// The name and the declared type only choose among kinds of text, and show when text, such as an
/// error page, stands where media was promised.
pub(crate) fn sniff(
    content: &Content,
    name: Option<&str>,
    content_type: Option<&str>,
) -> Result<(MediaKind, &'static str)> {
    let head = content.read_at(0, HEAD_BYTES)?;
    if head.is_empty() {
        return Err(error::corrupt("it is empty (0 bytes)"));
    }
    let declared = content_type.and_then(|value| value.split(';').next());
    let declared = declared.map(|mime| mime.trim().to_ascii_lowercase());
    let named = name.and_then(|name| mime_of_extension(name.rsplit_once('.')?.1));
    let hints: Vec<&str> = named.into_iter().chain(declared.as_deref()).collect();
    let mime = if let Some(mime) = container_mime(&head, content, &hints)? {
        mime
    } else if is_pdf(&head, content)? {
        "application/pdf"
    } else if let Some(start) = text::decode(&head) {
        let is_whole = content.len() == head.len() as u64;
        let mime = text::mime(&start, is_whole, &hints).ok_or_else(|| unsupported(&head))?;
        check_not_posing_as_media(mime, &hints)?;
        mime
    } else {
        binary_mime(&head, content)?.ok_or_else(|| unsupported(&head))?
    };
    Ok((kind_of(mime), mime))
}

/// An archive, a mail or an Office file. They come first, since they may hold any other.
fn container_mime(head: &[u8], content: &Content, hints: &[&str]) -> Result<Option<&'static str>> {
    let binary = container_types::of_binary(head, BufReader::new(content.reader()))?;
    // What follows the headers of a mail need not be text.
    let start = || text::decode(head).or_else(|| text::decode(&head[..head.len().min(512)]));
    Ok(binary
        .or_else(|| container_types::of_text(&start()?, hints.contains(&container_types::EML))))
}

/// Readers accept a PDF after some junk, but text that merely quotes the header is not one.
fn is_pdf(head: &[u8], content: &Content) -> Result<bool> {
    let Some(at) = find(&head[..head.len().min(1024)], b"%PDF-") else { return Ok(false) };
    let junk = head[..at].strip_prefix(b"\xef\xbb\xbf").unwrap_or(&head[..at]);
    if junk.trim_ascii().is_empty() {
        return Ok(true);
    }
    // An archive that stores a PDF uncompressed has both marks too.
    if infer::is_archive(junk) {
        return Ok(false);
    }
    let tail = content.read_at(content.len().saturating_sub(1024), 1024)?;
    Ok(find(&tail, b"startxref").is_some() && find(&tail, b"%%EOF").is_some())
}

fn binary_mime(head: &[u8], content: &Content) -> Result<Option<&'static str>> {
    let at = |offset: usize, magic: &[u8]| {
        head.get(offset..).is_some_and(|rest| rest.starts_with(magic))
    };
    let is_riff = at(0, b"RIFF") || at(0, b"RF64");
    let has_packets = |first: usize, size: usize| (0..4).all(|n| at(first + n * size, b"\x47"));
    Ok(Some(match head {
        [0xff, 0xd8, 0xff, ..] => "image/jpeg",
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [0xff, 0x0a, ..] => "image/jxl",
        _ if at(0, b"\0\0\0\x0cJXL ") => "image/jxl",
        _ if at(0, b"GIF87a") || at(0, b"GIF89a") => "image/gif",
        _ if is_riff && at(8, b"WEBP") => "image/webp",
        _ if is_riff && at(8, b"WAVE") => "audio/wav",
        _ if is_riff && at(8, b"AVI ") => "video/x-msvideo",
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => "image/tiff",
        _ if at(0, b"\0\0\0\x0cjP  ") || at(0, b"\xff\x4f\xff\x51") => "image/jp2",
        [b'B', b'M', ..] if matches!(head.get(14..18), Some([12..=124, 0, 0, 0])) => "image/bmp",
        _ if at(4, b"ftyp") => return containers::iso_mime(head, content),
        _ if [b"moov", b"mdat", b"wide", b"free"].iter().any(|name| at(4, *name)) => {
            containers::movie_mime(content, "video/quicktime")?
        }
        [0, 0, 1, 0, 1..=255, 0, ..] => "image/vnd.microsoft.icon",
        [0x1a, 0x45, 0xdf, 0xa3, ..] => containers::matroska_mime(head, content)?,
        _ if at(0, b"OggS") && find(head, b"\x80theora").is_some() => "video/ogg",
        _ if at(0, b"OggS") => "audio/ogg",
        _ if at(0, b"caff") => "audio/x-caf",
        _ if at(0, b"FORM") && at(8, b"AIF") => "audio/aiff",
        _ if at(0, b"#!AMR") => "audio/amr",
        _ if at(0, b"FLV\x01") => "video/x-flv",
        [0, 0, 1, 0xba, ..] => "video/mpeg",
        _ if has_packets(0, 188) || has_packets(4, 192) => "video/mp2t",
        [b'I', b'D', b'3', 2..=4, _, flags, a, b, c, d, ..] => {
            let size =
                [a, b, c, d].iter().fold(0, |size, &&byte| size << 7 | u64::from(byte & 0x7f));
            let footer = if flags & 0x10 == 0 { 0 } else { 10 };
            stream_mime(&content.read_at(10 + size + footer, 4096)?).unwrap_or("audio/mpeg")
        }
        _ => return Ok(ffmpeg::mime(head, content)?.or(stream_mime(head))),
    }))
}

/// The audio formats that may follow an ID3 tag and its padding.
fn stream_mime(bytes: &[u8]) -> Option<&'static str> {
    match bytes[bytes.iter().position(|&byte| byte != 0)?..] {
        [b'f', b'L', b'a', b'C', ..] => Some("audio/flac"),
        [0xff, 0xf0 | 0xf1 | 0xf8 | 0xf9, ..] => Some("audio/aac"),
        // Layer II or III, with a valid bit rate and sample rate.
        [0xff, 0xe2..=0xe5 | 0xf2..=0xf5 | 0xfa..=0xfd, rates @ ..0xf0, ..]
            if rates & 0x0c != 0x0c =>
        {
            Some("audio/mpeg")
        }
        _ => None,
    }
}

/// Refuses text whose name or declared type promises media.
fn check_not_posing_as_media(mime: &str, hints: &[&str]) -> Result<()> {
    // Programs export HTML and CSV under the name of an Office file, and Office opens them.
    let is_media = |mime: &str| kind_of(mime) != MediaKind::Text && !is_container(mime);
    let Some(promise) = hints.iter().find(|hint| is_media(hint) && !is_media(mime)) else {
        return Ok(());
    };
    let promised = match kind_of(promise) {
        MediaKind::Image => "an image",
        MediaKind::Audio => "audio",
        MediaKind::Video => "a video",
        _ => "a PDF",
    };
    let found = match mime {
        "text/html" => "an HTML page",
        "application/json" => "JSON text",
        _ => "plain text",
    };
    Err(error::unsupported(format!("it is {found}, not {promised}"))
        .with_hint("it may be an error or a sign-in page that came in place of the file"))
}

fn unsupported(head: &[u8]) -> Error {
    let Some(known) =
        infer::get(head).filter(|known| mime_of_extension(known.extension()).is_none())
    else {
        return error::unsupported(
            "it is not a known type of image, audio, video, document, archive or text",
        );
    };
    let extension = known.extension();
    let (what, hint) = match extension {
        "elf" | "exe" | "dll" | "mach" | "wasm" => ("executable", None),
        "bz2" | "xz" | "zst" | "rar" => ("archive", Some("unpack it first")),
        "ps" => ("document", Some("export it as a PDF")),
        _ => ("file", None),
    };
    let error = error::unsupported(format!("{extension} {what}s are not supported"));
    error::hinting(hint, error)
}

fn find(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    bytes.windows(wanted.len()).position(|window| window == wanted)
}
