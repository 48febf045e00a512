//! The smallest valid request for a task.

use medialens_imaging::{Encoded, Format, Size, Spec};
use medialens_plugin_api::{
    Limits, Media, MediaKind, Output, Part, Request, Task, abi::wire::Subject,
};
use serde_json::{Value, json};

use crate::{
    error::Result,
    fetch,
    normalize::{SAMPLE_RATE, wav},
    schema::Schema,
};

const SIDE: u32 = 64;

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
                let Encoded { mime, bytes, .. } = picture(limits)?;
                (MediaKind::Image, mime, bytes)
            } else if kinds.contains(&MediaKind::Audio) && limits.takes("audio/wav") {
                (MediaKind::Audio, "audio/wav", wav(&[0; SAMPLE_RATE]))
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

fn picture(limits: &Limits) -> Result<Encoded> {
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
    Ok(medialens_imaging::prepare_rgb(Size::new(SIDE, SIDE), &grey, &spec)?.images.remove(0))
}
