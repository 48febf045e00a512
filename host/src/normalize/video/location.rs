//! A video that is sent whole, without its location or any other tag.

use std::{fs, sync::LazyLock};

use medialens_process::Folder;
use regex::bytes::Regex;

use super::{Video, ffmpeg};
use crate::{
    error::{Error, ErrorKind, Result},
    fetch::Media,
    normalize::tags,
    note::Note,
    run::Deadline,
};

/// What a camera writes into the frames themselves: AVCHD's recording data, and the Exif or XMP of
/// Motion JPEG. No copy leaves those behind.
static IN_FRAMES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\x20\x0c\x9a\x66MDPM|Exif\x00\x00(II|MM)|<x:xmpmeta")
        .expect("the pattern is valid")
});

const REMOVED: &str = "removed the location from its metadata";
const PICTURE_AND_SOUND: &str = "sent without its subtitles or any second picture";

/// The bytes to send, and what the user should know of them. `None` if a location may remain.
pub(super) fn remove(
    media: &Media,
    video: Option<&Video>,
    deadline: &Deadline,
) -> Result<Option<(Vec<u8>, Vec<Note>)>> {
    let (bare, removed) = match (tags::remove(media.content.bytes()?.into(), media.mime), video) {
        (Some(untagged), _) => untagged,
        (None, None) => return Ok(None),
        (None, Some(video)) => match picture_and_sound(video, media.mime, deadline) {
            Ok(copy) => {
                let subtitles = video.probe.count("subtitle") > 0 || video.probe.count("video") > 1;
                (copy, tags::Removed { location: false, subtitles })
            }
            Err(error @ Error { kind: ErrorKind::Cancelled, .. }) => return Err(error),
            Err(_) => return Ok(None),
        },
    };
    let mut notes = Vec::from_iter(removed.location.then(|| REMOVED.into()));
    notes.extend(removed.subtitles.then(|| Note::left_out(PICTURE_AND_SOUND)));
    Ok((!IN_FRAMES.is_match(&bare)).then_some((bare, notes)))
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
    let options = "-map 0:V:0 -map 0:a? -c copy -map_metadata -1 -map_chapters -1 -bitexact -f";
    let output: Vec<&str> = options.split(' ').chain([format, &path]).collect();
    video.input.convert(0.0, &output, deadline)?;
    fs::read(copy).map_err(ffmpeg::no_temporary_file)
}
