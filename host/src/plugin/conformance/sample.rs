//! The smallest honest request for a task.

use medialens_imaging::{Format, Size, Spec};
use medialens_plugin_api::{
    Limits, Media, MediaKind, Output, Part, Request, Task, abi::wire::Subject,
};
use serde_json::{Value, json};

use crate::{Schema, error::Result, fetch};

const SIDE: u32 = 64;
const SAMPLE_RATE: u32 = 16_000;

/// A request as it crosses the boundary.
pub(super) struct Sample {
    pub request: Value,
    pub media: Option<Vec<u8>>,
}

impl Sample {
    /// A grey square, a second of silence or a line of text. `None` if the model takes none of them.
    pub fn new(subject: &Subject, kinds: &[MediaKind], limits: &Limits) -> Result<Option<Self>> {
        let takes_picture = limits.takes("image/jpeg") || limits.takes("image/png");
        let is_speech = subject.task == Task::Transcribe;
        let (kind, mime, bytes) =
            if !is_speech && kinds.contains(&MediaKind::Image) && takes_picture {
                let picture = picture(limits)?;
                (MediaKind::Image, picture.0, picture.1)
            } else if kinds.contains(&MediaKind::Audio) && limits.takes("audio/wav") {
                (MediaKind::Audio, "audio/wav", silence())
            } else if !is_speech && kinds.contains(&MediaKind::Text) {
                let request = request(subject, Part::Text("A grey square.".into()), limits)?;
                return Ok(Some(Self { request, media: None }));
            } else {
                return Ok(None);
            };
        let name = format!("part-1.{}", fetch::extension(mime));
        let request = request(subject, Part::Media(Media::new(kind, mime, &name, &[])), limits)?;
        Ok(Some(Self { request, media: Some(bytes) }))
    }
}

fn request(subject: &Subject, part: Part, limits: &Limits) -> Result<Value> {
    let prompt = match subject.task {
        Task::Extract => r#"Answer with JSON alone, as in {"colour": "red"}."#,
        Task::Transcribe => "",
        _ => "Describe this in one sentence.",
    };
    let mut request = Request::new(subject.task, prompt, vec![part]);
    request.model.clone_from(&subject.model);
    if subject.task == Task::Extract {
        request.output = Output::Json;
        request.schema = "colour".parse::<Schema>()?.wire(limits.schema_dialect).request_schema();
    }
    Ok(json!(request))
}

fn picture(limits: &Limits) -> Result<(&'static str, Vec<u8>)> {
    let spec = Spec {
        limits,
        max_bytes: u64::MAX,
        max_total_bytes: u64::MAX,
        max_tiles: 1,
        format: Format::Auto,
        quality: None,
        threads: 1,
    };
    let grey = [128; (SIDE * SIDE * 3) as usize];
    let image =
        medialens_imaging::prepare_rgb(Size::new(SIDE, SIDE), &grey, &spec)?.images.remove(0);
    Ok((image.mime, image.bytes))
}

/// In the form of [`Limits::pcm_audio_only`].
fn silence() -> Vec<u8> {
    let length = SAMPLE_RATE * 2;
    let mono_pcm = [1_u16.to_le_bytes(), 1_u16.to_le_bytes()].concat();
    let sixteen_bits = [2_u16.to_le_bytes(), 16_u16.to_le_bytes()].concat();
    [
        &b"RIFF"[..],
        &(36 + length).to_le_bytes(),
        b"WAVEfmt ",
        &16_u32.to_le_bytes(),
        &mono_pcm,
        &SAMPLE_RATE.to_le_bytes(),
        &length.to_le_bytes(),
        &sixteen_bits,
        b"data",
        &length.to_le_bytes(),
        &vec![0; length as usize],
    ]
    .concat()
}
