//! Picks the decoder for a type, and decides whether it runs here or in a worker.

use bytes::Bytes;
use medialens_plugin_api::{
    MediaKind,
    abi::{guard, wire},
};
use serde::{Deserialize, Serialize};

use super::{
    DecoderContext, Facts, Preparation, Target,
    document::{pdf, plain},
    image,
};
use crate::{error::Result, fetch::Media};

/// Types whose decoders are interpreters or video codecs: a file can make them loop or crash.
const RISKY: &[&str] =
    &["application/pdf", "image/svg+xml", "image/heic", "image/heif", "image/avif", "image/jxl"];

/// One piece of work for a decoder, in a form that can go to a worker.
#[derive(Serialize, Deserialize)]
pub(crate) struct Decoding {
    kind: MediaKind,
    mime: String,
    goal: Goal,
}

#[derive(Serialize, Deserialize)]
enum Goal {
    Prepare(Box<Target>),
    Inspect(Preparation),
}

impl Decoding {
    pub(super) fn prepare(media: &Media, target: Target) -> Self {
        Self { kind: media.kind, mime: media.mime.into(), goal: Goal::Prepare(Box::new(target)) }
    }

    pub(super) fn inspect(media: &Media, preparation: Preparation) -> Self {
        Self { kind: media.kind, mime: media.mime.into(), goal: Goal::Inspect(preparation) }
    }

    pub(super) fn run(
        self,
        media: &Media,
        context: &DecoderContext,
    ) -> Result<(String, Vec<Bytes>)> {
        let bytes = media.content.bytes()?;
        match &context.workers {
            Some(workers) if RISKY.contains(&media.mime) => {
                let (json, blobs) = workers.fill(&self, &[&bytes], &context.deadline, None)?;
                Ok((json, blobs.into_iter().map(Bytes::from).collect()))
            }
            _ => self.fill(bytes),
        }
    }

    /// Gives `Prepared` or `Facts` as JSON, and the bytes of the parts.
    pub fn fill(&self, bytes: Bytes) -> Result<(String, Vec<Bytes>)> {
        guard(|| match &self.goal {
            Goal::Prepare(target) => {
                let prepared = match self.kind {
                    MediaKind::Image => image::prepare(&bytes, &self.mime, target)?,
                    MediaKind::Document => pdf::prepare(&bytes, target)?,
                    _ => plain::prepare(&bytes, target)?,
                };
                Ok((
                    wire::encode(&prepared)?,
                    prepared.parts.into_iter().map(|part| part.bytes).collect(),
                ))
            }
            Goal::Inspect(preparation) => {
                let facts = match self.kind {
                    MediaKind::Image => image::inspect(&bytes, &self.mime)?,
                    MediaKind::Document => pdf::inspect(&bytes, preparation)?,
                    _ => Facts::default(),
                };
                Ok((wire::encode(&facts)?, Vec::new()))
            }
        })
    }
}
