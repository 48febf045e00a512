//! Videos: whole where a model takes them, and otherwise as frames and a transcript.

mod frames;
mod location;

use medialens_plugin_api::MediaKind;

use super::{
    DecoderContext, Facts, Part, Prepared, Target, audio,
    ffmpeg::{self, Input, Probe, Stream},
};
use crate::{
    error::{self, Result},
    fetch::{self, Media},
    run::Deadline,
    text,
};

const MAY_TELL_PLACE: &str = "not sent whole, since it may tell where it was filmed";

pub(super) fn prepare(
    media: &Media,
    target: &Target,
    context: &DecoderContext,
) -> Result<Prepared> {
    let deadline = &context.deadline;
    let video = Video::open(media, deadline)?;
    if video.as_ref().is_some_and(Video::is_only_sound) {
        return audio::prepare(media, target, context);
    }
    let duration_s = video.as_ref().map(|video| video.duration_s);
    let mut may_tell_place = false;
    if target.takes_whole(media, duration_s) {
        match location::remove(media, video.as_ref(), deadline)? {
            // A copy can be a few bytes longer.
            Some((bytes, notes)) if bytes.len() as u64 <= target.file_bytes() => {
                let part = Part::untagged(MediaKind::Video, media, bytes, duration_s)?;
                let wants_transcript = audio::needs_mixing(media, context)?;
                return Ok(Prepared { notes, wants_transcript, ..Prepared::of(part) });
            }
            bare => may_tell_place = bare.is_none(),
        }
    }
    let Some(video) = video else {
        let mut error = error::unsupported("taking frames from a video needs ffmpeg and ffprobe");
        if may_tell_place {
            error = error.context(MAY_TELL_PLACE);
        }
        return Err(ffmpeg::with_install_hint(error));
    };
    if may_tell_place && !target.takes_images() {
        return Err(error::unsupported("the model takes no images").context(MAY_TELL_PLACE));
    }
    if !target.takes_images() {
        return Err(error::unsupported(format!(
            "the model takes neither images nor this video ({}, {}, {})",
            media.mime,
            text::size(media.content.len()),
            text::clock(video.duration_s)
        )));
    }
    let mut frames = frames::sample(&video, target, deadline)?;
    frames.notes.extend(may_tell_place.then(|| MAY_TELL_PLACE.into()));
    Ok(Prepared { wants_transcript: video.probe.has_sound(), ..frames })
}

pub(super) fn inspect(media: &Media, context: &DecoderContext) -> Result<Facts> {
    let Some(video) = Video::open(media, &context.deadline)? else { return Ok(Facts::default()) };
    if video.is_only_sound() {
        return audio::inspect(media, context);
    }
    let picture = video.picture()?;
    let (width, height) = picture.upright((picture.width, picture.height));
    Ok(Facts {
        width: Some(width),
        height: Some(height),
        duration_s: Some((video.duration_s * 1e3).round() / 1e3),
        ..Facts::default()
    })
}

struct Video {
    input: Input,
    probe: Probe,
    duration_s: f64,
}

impl Video {
    /// Checks that the file is not truncated. Without `ffmpeg`, there is no more to learn.
    fn open(media: &Media, deadline: &Deadline) -> Result<Option<Self>> {
        fetch::check_not_truncated(&media.content, media.mime)?;
        if !ffmpeg::is_installed() {
            return Ok(None);
        }
        let input = Input::new(media)?;
        let probe = input.probe(deadline)?;
        let video = Self { duration_s: input.duration_s(&probe, deadline)?, input, probe };
        if !video.is_only_sound() {
            video.picture()?;
        }
        Ok(Some(video))
    }

    /// The sniffer takes some audio-only files for videos.
    fn is_only_sound(&self) -> bool {
        self.probe.picture().is_none() && self.probe.has_sound()
    }

    fn picture(&self) -> Result<&Stream> {
        let picture = self.probe.picture().filter(|stream| stream.width > 0 && stream.height > 0);
        picture.ok_or_else(no_picture)
    }
}

fn no_picture() -> error::Error {
    error::corrupt("it holds no picture that can be decoded")
}
