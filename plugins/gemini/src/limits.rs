//! What each model takes.
//!
//! Source: the Gemini API's guides to images, media resolution, audio, video and file input,
//! December 2026. They give both 20 MB and 100 MB for a request; the smaller is safe.

use medialens_plugin_api::{Error, ErrorKind, ImageTokens, Limits, Result, SchemaDialect, Task};

use crate::speech;

/// As base64, and of 20 MB; the rest is for the prompt and the schema.
pub(crate) const REQUEST_BYTES: u64 = 19_000_000;

/// As base64. Google takes 2 GB, but the host holds an upload in memory, and 100 MiB at most.
const UPLOAD_BYTES: u64 = 140_000_000;

/// Each type that is taken, and Gemini's name for it.
const TYPES: &[(&str, &str)] = &[
    ("image/jpeg", "image/jpeg"),
    ("image/png", "image/png"),
    ("image/webp", "image/webp"),
    ("application/pdf", "application/pdf"),
    ("audio/wav", "audio/wav"),
    ("audio/mpeg", "audio/mp3"),
    ("audio/flac", "audio/flac"),
    ("audio/ogg", "audio/ogg"),
    ("audio/aac", "audio/aac"),
    ("audio/aiff", "audio/aiff"),
    ("audio/mp4", "audio/m4a"),
    ("audio/webm", "audio/webm"),
    ("video/mp4", "video/mp4"),
    ("video/quicktime", "video/mov"),
    ("video/webm", "video/webm"),
    ("video/mpeg", "video/mpeg"),
    ("video/3gpp", "video/3gpp"),
    ("video/x-msvideo", "video/avi"),
];

/// The start of a model's name, and how it bills an image. The first match wins.
const MODELS: &[(&str, ImageTokens)] = &[
    ("gemini-2", ImageTokens::Tiles { side: 768, base: 0, each: 258 }),
    // Published for Gemini 3, and assumed for later ones.
    ("", ImageTokens::Fixed { tokens: 1120 }),
];

/// Gemini's name for a MIME type.
pub(crate) fn type_name(mime: &str) -> &str {
    TYPES.iter().find(|(ours, _)| *ours == mime).map_or(mime, |(_, name)| name)
}

/// From Gemini 3 on, Google advises against any temperature: a low one makes the model loop.
pub(crate) fn allows_zero(model: &str) -> bool {
    ["gemini-1.", "gemini-2.", "gemma"].iter().any(|start| model.starts_with(start))
}

pub(crate) fn of(task: Task, model: &str, may_upload: bool) -> Result<Limits> {
    let transcribing = task == Task::Transcribe;
    if speech::is_transcriber(model) && !transcribing {
        return Err(Error::new(ErrorKind::Unsupported, format!("`{model}` only transcribes")));
    }
    let types = TYPES.iter().map(|(mime, _)| *mime);
    let mut limits = Limits::default();
    limits.accepts =
        types.filter(|mime| !transcribing || mime.starts_with("audio/")).map(Into::into).collect();
    limits.base64 = true;
    limits.max_request_bytes = Some(REQUEST_BYTES);
    limits.max_upload_bytes = (may_upload && !transcribing).then_some(UPLOAD_BYTES);
    limits.max_file_bytes = limits.max_request_bytes;
    limits.max_image_bytes = Some(7_000_000);
    limits.max_images = 3600;
    limits.max_pages = Some(1000);
    // An hour of video fills the context. A transcript must also fit the reply and the deadline.
    limits.max_duration_s = Some(if transcribing { 600 } else { 3600 });
    limits.schema_dialect = SchemaDialect::Gemini;
    limits.image_tokens = MODELS.iter().find(|row| model.starts_with(row.0)).map(|row| row.1);
    limits.audio_tokens_per_s = Some(32);
    Ok(limits)
}
