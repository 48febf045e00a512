//! Removes the location metadata from a video that is sent whole.

use std::{fs, sync::LazyLock};

use bytes::Bytes;
use medialens_imaging::BoxHeader;
use medialens_process::Folder;
use regex::bytes::Regex;

use super::{Video, ffmpeg};
use crate::{
    error::{Error, ErrorKind, Result},
    fetch::{self, Media},
    note::Note,
    run::Deadline,
};

/// The names under which Android, Apple, 3GPP, XMP and action cameras keep a location.
static LOCATION_KEY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\xa9xyz|loci|location|gps|gpmf").expect("the pattern is valid")
});

const REMOVED: &str = "removed the location from its metadata";
const STRIPPED: &str = "removed its metadata and data tracks, which can hold a location";
const KEPT: &str = "sent with its metadata, which may tell where it was filmed";

/// The bytes to send, and a note if they were changed or may still hold a location.
pub(super) fn remove(
    media: &Media,
    video: Option<&Video>,
    deadline: &Deadline,
) -> Result<(Bytes, Option<Note>)> {
    let mut bytes = Vec::from(media.content.bytes()?);
    let (found, may_remain) = if fetch::is_iso(media.mime) {
        let found = blank_location(&mut bytes);
        (found.has_location, found.has_data_track)
    } else {
        (false, video.is_none_or(may_hold_location))
    };
    if !may_remain {
        return Ok((bytes.into(), found.then(|| REMOVED.into())));
    }
    match video.map(|video| Ok((video, picture_and_sound(video, media.mime, deadline)?))) {
        Some(Ok((Video { probe, .. }, bare))) => {
            let mut note = Note::from(STRIPPED);
            if probe.count("subtitle") > 0 || probe.count("video") > 1 {
                note = Note::left_out(format!("{STRIPPED}, and any subtitles or second picture"));
            }
            Ok((bare.into(), Some(note)))
        }
        Some(Err(error @ Error { kind: ErrorKind::Cancelled, .. })) => Err(error),
        _ => Ok((bytes.into(), Some(KEPT.into()))),
    }
}

#[derive(Default)]
pub(crate) struct LocationScan {
    pub has_location: bool,
    /// Drones and action cameras log their route in a track, whose samples lie among the frames.
    has_data_track: bool,
}

/// Turns the MP4 boxes that hold a location into padding, so that no offset in the file moves.
pub(crate) fn blank_location(file: &mut [u8]) -> LocationScan {
    let mut found = LocationScan::default();
    blank(file, 0, &mut found);
    found
}

fn blank(mut boxes: &mut [u8], depth: u8, found: &mut LocationScan) {
    while let Some(BoxHeader { name, body }) = BoxHeader::read(boxes, boxes.len() as u64) {
        let Some((whole, rest)) = boxes.split_at_mut_checked(body.end as usize) else { return };
        let (header, body) = whole.split_at_mut(body.start as usize);
        match (&name, depth) {
            (b"moov", 0) | (b"trak", 1) | (b"mdia", 2) => blank(body, depth + 1, found),
            (b"hdlr", 3) => {
                found.has_data_track |= !matches!(body.get(8..12), Some(b"vide" | b"soun"))
            }
            (b"udta" | b"meta" | b"uuid", _) if LOCATION_KEY.is_match(body) => {
                header[4..8].copy_from_slice(b"free");
                body.fill(0);
                found.has_location = true;
            }
            _ => {}
        }
        boxes = rest;
    }
}

fn may_hold_location(Video { probe, .. }: &Video) -> bool {
    let mut tags = probe.streams.iter().flat_map(|stream| &stream.tags).chain(&probe.format.tags);
    tags.any(|(name, _)| LOCATION_KEY.is_match(name.as_bytes()))
        || probe.streams.iter().any(|stream| !matches!(&*stream.codec_type, "video" | "audio"))
}

/// Copies the picture and the sound, and nothing else, into a new file of the same type.
fn picture_and_sound(video: &Video, mime: &str, deadline: &Deadline) -> Result<Vec<u8>> {
    let format = match mime {
        "video/mp4" => "mp4",
        "video/webm" => "webm",
        _ => video.input.format,
    };
    // Not a pipe, because the index is written last.
    let folder = Folder::new().map_err(ffmpeg::no_temporary_file)?;
    let copy = folder.path().join("copy");
    let path = format!("file:{}", copy.display());
    let options = "-map 0:V:0 -map 0:a? -c copy -map_metadata -1 -map_chapters -1 -f";
    let output: Vec<&str> = options.split(' ').chain([format, &path]).collect();
    video.input.convert(0.0, &output, deadline)?;
    fs::read(copy).map_err(ffmpeg::no_temporary_file)
}
