//! Takes the tags out of a recording or a video that is sent whole, and leaves its sound and picture.
//!
//! Each format keeps only what it knows a decoder to need, since makers hide a location anywhere.

mod chunks;
mod matroska;
mod mp4;
mod mp4_samples;
#[cfg(feature = "audio")]
mod ogg;
mod streams;
#[cfg(test)]
#[cfg(feature = "audio")]
mod tests;

use std::sync::LazyLock;

use regex::bytes::Regex;

#[cfg(feature = "audio")]
pub(super) use self::streams::without_trailing_tags;
use crate::fetch;

/// The names under which Android, Apple, 3GPP, XMP and action cameras keep a location.
static LOCATION_KEY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\xa9xyz|loci|location|gps|gpmf").expect("the pattern is valid")
});

/// What taking the tags out came across.
#[derive(Default)]
pub(crate) struct Removed {
    pub location: bool,
    pub subtitles: bool,
}

impl Removed {
    fn wipe(&mut self, tag: &mut [u8]) {
        self.location |= LOCATION_KEY.is_match(tag);
        tag.fill(0);
    }
}

/// The file without its tags. `None` if its type, or any part of it, is not understood: it must
/// then go in another form.
pub(crate) fn remove(mut file: Vec<u8>, mime: &str) -> Option<(Vec<u8>, Removed)> {
    let mut removed = Removed::default();
    let bare = match mime {
        _ if fetch::is_iso(mime) => mp4::blank(&mut file, &mut removed).map(|()| file),
        "audio/webm" | "video/webm" | "audio/x-matroska" | "video/x-matroska" => {
            matroska::blank(&mut file, &mut removed).map(|()| file)
        }
        "audio/wav" => chunks::wav(&file),
        "audio/aiff" => chunks::aiff(&file),
        "audio/mpeg" => streams::mp3(&file),
        "audio/aac" => streams::adts(&file),
        #[cfg(feature = "audio")]
        "audio/flac" => streams::flac(&file),
        #[cfg(feature = "audio")]
        "audio/ogg" => ogg::blank(streams::between_tags(&file)?),
        _ => None,
    };
    Some((bare?, removed))
}
