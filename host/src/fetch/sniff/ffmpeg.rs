//! The recordings and videos that only `ffmpeg` reads.
//!
//! They are listed, and not left to its own guess, because it also takes playlists and scripts that
//! name other files.

use super::find;
use crate::{error::Result, fetch::Content};

const ASF: &[u8] = b"\x30\x26\xb2\x75\x8e\x66\xcf\x11";

/// How a file starts, its type, and `ffmpeg`'s demuxer for that. Of those that start alike, the
/// first is the default.
const FORMATS: &[(&[u8], &str, &str)] = &[
    (ASF, "audio/x-ms-wma", "asf"),
    (ASF, "video/x-ms-wmv", "asf"),
    (b"\x0b\x77", "audio/ac3", "ac3"),
    (b"\x0b\x77", "audio/eac3", "eac3"),
    (b".snd", "audio/basic", "au"),
    (b"\x7f\xfe\x80\x01", "audio/vnd.dts", "dts"),
    (b"wvpk", "audio/x-wavpack", "wv"),
    (b"MAC ", "audio/x-ape", "ape"),
    (b"TTA1", "audio/x-tta", "tta"),
    (b"tBaK", "audio/x-tak", "tak"),
    (b"MPCK", "audio/x-musepack", "mpc8"),
    (b"DSD \x1c", "audio/x-dsf", "dsf"),
    (b"riff\x2e\x91\xcf\x11", "audio/x-w64", "w64"),
    (b"Creative Voice File\x1a", "audio/x-voc", "voc"),
    (b"NIST_1A\n", "audio/x-nist", "nistsphere"),
    (b".SoX", "audio/x-sox", "sox"),
    (b"\x02dss", "audio/x-dss", "dss"),
    (b"\x03dss", "audio/x-dss", "dss"),
    (b".ra\xfd", "audio/x-pn-realaudio", "rm"),
    (b".RMF", "video/vnd.rn-realvideo", "rm"),
    (b"\x06\x0e\x2b\x34\x02\x05\x01\x01\x0d\x01\x02", "video/mxf", "mxf"),
    (b"\x1f\x07\x00", "video/dv", "dv"),
    (b"\xb7\xd8\x00\x20\x37\x49\xda\x11", "video/x-ms-wtv", "wtv"),
    (b"nut/multimedia", "video/x-nut", "nut"),
    (b"DKIF", "video/x-ivf", "ivf"),
    (b"DHAV", "video/x-dav", "dhav"),
    (b"\0\0\x01\xb3", "video/mpv", "mpegvideo"),
    (b"\0\0\0\x01\x67", "video/h264", "h264"),
    (b"\0\0\0\x01\x40\x01", "video/h265", "hevc"),
];

pub(super) fn mime(head: &[u8], content: &Content) -> Result<Option<&'static str>> {
    const ASF_VIDEO: &[u8] = b"\xc0\xef\x19\xbc\x4d\x5b\xcf\x11";

    Ok(match head {
        _ if head.starts_with(ASF) && find(&asf_header(content)?, ASF_VIDEO).is_some() => {
            Some("video/x-ms-wmv")
        }
        [0x0b, 0x77, _, _, _, version, ..] if version >> 3 > 10 => Some("audio/eac3"),
        _ => FORMATS.iter().find(|(start, ..)| head.starts_with(start)).map(|(_, mime, _)| *mime),
    })
}

/// The name of `ffmpeg`'s demuxer, if nothing else reads this type.
pub(crate) fn demuxer(mime: &str) -> Option<&'static str> {
    FORMATS.iter().find(|(_, known, _)| *known == mime).map(|(.., demuxer)| *demuxer)
}

/// The objects that describe a WMA or WMV file. A cover picture may come before those that matter.
pub(super) fn asf_header(content: &Content) -> Result<Vec<u8>> {
    const MAX_BYTES: u64 = 16 << 20;

    let len = content.read_at(16, 8)?.try_into().map_or(0, u64::from_le_bytes);
    content.read_at(0, len.min(MAX_BYTES) as usize)
}
