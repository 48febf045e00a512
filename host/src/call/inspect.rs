//! What an input is.

use medialens_plugin_api::MediaKind;
use serde::Serialize;

use super::Call;
use crate::{error::Result, fetch::Input, job::Job, normalize::Facts};

/// The true type, size and length of an input. It serializes without its empty fields.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Inspection {
    /// Its broad type, by its bytes.
    pub kind: MediaKind,
    /// Its MIME type, by its bytes.
    pub mime: String,
    /// Its size.
    pub bytes: u64,
    /// The last part of its path, or the name that its server gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_name: Option<String>,
    /// In pixels, upright.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    /// In pixels, upright.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    /// The pictures in an image file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frames: Option<u32>,
    /// The pages of a PDF or a TIFF.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pages: Option<u32>,
    /// The length of a recording or a video.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_s: Option<f64>,
}

impl Call {
    /// Finds out what an input is. Of the job, only its password and timeout count.
    pub async fn inspect(&self, job: &Job, input: &Input) -> Result<Inspection> {
        let (name, input) = (input.name(), input.clone());
        let inspect = |call: Self, job: Job| async move {
            let media = call.fetch(&input).await?;
            let Facts { width, height, frames, pages, duration_s } =
                call.stages.normalizer.inspect(&media, &job.preparation, &call.scope).await?;
            let (kind, mime, bytes, file_name) =
                (media.kind, media.mime.into(), media.content.len(), media.file_name);
            Result::<_>::Ok(Inspection {
                kind,
                mime,
                bytes,
                file_name,
                width,
                height,
                frames,
                pages,
                duration_s,
            })
        };
        self.spawn(job, inspect).await.map_err(|cause| cause.context(name))
    }
}
