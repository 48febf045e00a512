//! What each model takes.
//!
//! Source: the Gemini API's guides to images, media resolution, audio, video and file input,
//! December 2026. They give both 20 MB and 100 MB for a request; the smaller is safe.

use medialens_plugin_api::{ImageTokens, Limits, SchemaDialect, Task};

/// Each type that is taken, and Gemini's name for it.
pub(crate) const TYPES: &[(&str, &str)] = &[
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

pub(crate) fn of(task: Task, model: &str) -> Limits {
    let transcribing = task == Task::Transcribe;
    let types = TYPES.iter().map(|(mime, _)| *mime);
    let mut limits = Limits::default();
    limits.accepts =
        types.filter(|mime| !transcribing || mime.starts_with("audio/")).map(Into::into).collect();
    limits.base64 = true;
    // Of 20 MB; the rest is for the prompt and the schema.
    limits.max_request_bytes = Some(19_000_000);
    limits.max_file_bytes = limits.max_request_bytes;
    limits.max_image_bytes = Some(7_000_000);
    limits.max_images = 3600;
    limits.max_pages = Some(1000);
    // An hour of video fills the context. A transcript must also fit the reply and the deadline.
    limits.max_duration_s = Some(if transcribing { 600 } else { 3600 });
    limits.schema_dialect = SchemaDialect::Gemini;
    limits.image_tokens = MODELS.iter().find(|row| model.starts_with(row.0)).map(|row| row.1);
    limits.audio_tokens_per_s = Some(32);
    limits
}
