//! The way through, stopped just before the call: for `prepare` and `--dry-run`.

use std::sync::Arc;

use medialens_plugin_api::{ImageTokens, Limits, MediaKind, Task};

use super::{Medialens, consult::requests, kinds};
use crate::{
    Job, Record,
    dispatch::{Model, Question},
    error::{self, Result},
    fetch::Media,
    normalize::{Part, Prepared},
};

/// A usual figure for English and for JSON.
const BYTES_PER_TOKEN: u64 = 4;

/// What a job would send to the first provider on its route.
pub(crate) struct Plan {
    pub model: Arc<Model>,
    pub prepared: Prepared,
    /// The answer is in the cache, so nothing would be sent.
    pub cached: bool,
    pub requests: usize,
    pub input_tokens: u64,
}

impl Medialens {
    /// The first model that the job would go to.
    pub(crate) fn first_model(&self, job: &Job, media: &[Media]) -> Result<Arc<Model>> {
        let first = self.route(job, media)?.into_iter().next();
        first.ok_or_else(|| error::config("the route is empty"))?.model
    }

    pub(crate) async fn plan(&self, job: &Job, media: &[Media]) -> Result<Plan> {
        let model = self.first_model(job, media)?;
        let (memo, kept) =
            (self.memo(job, media, &self.route(job, media)?).await?, &mut Record::default());
        if memo.recall(kept).await || memo.recall_unchecked(&model.provider.name, kept).await {
            return Ok(Plan {
                model,
                prepared: Prepared::default(),
                cached: true,
                requests: 0,
                input_tokens: 0,
            });
        }
        let target = model.target(job.preparation.clone());
        let prepared;
        let groups = if job.task == Task::Transcribe {
            prepared = self.outline_pieces(job, media, &target).await?;
            prepared.parts.chunks(1).collect()
        } else {
            prepared = self.prepare(job, media, &target, None).await?;
            requests(job, media, &prepared, &target)?
        };
        let prompts = groups.iter().map(|parts| {
            Question::new(job, &model, &kinds(media), parts, &prepared.guidance).prompt
        });
        let input_tokens =
            prompts.map(|prompt| (prompt.len() as u64).div_ceil(BYTES_PER_TOKEN)).sum::<u64>()
                + prepared.parts.iter().map(|part| tokens(part, model.limits())).sum::<u64>();
        Ok(Plan { requests: groups.len(), model, prepared, cached: false, input_tokens })
    }
}

/// A part's tokens by the model's own rule, or else by a figure that is usual among models.
fn tokens(part: &Part, limits: &Limits) -> u64 {
    const USUAL_PATCH_SIDE: u32 = 32;
    const USUAL_TOKENS_PER_PAGE: u64 = 2000;
    const USUAL_TOKENS_PER_SOUND_SECOND: u32 = 32;
    const USUAL_TOKENS_PER_VIDEO_SECOND: f64 = 300.0;

    let (width, height) = part.size.unwrap_or_default();
    let squares = |side: u32| {
        u64::from(width.div_ceil(side.max(1))) * u64::from(height.div_ceil(side.max(1)))
    };
    let patches = squares(limits.patch_side.unwrap_or(USUAL_PATCH_SIDE));
    let over_time = |per_second: f64| (part.duration_s.unwrap_or(0.0) * per_second).ceil() as u64;
    match (part.kind, limits.image_tokens) {
        (MediaKind::Image, Some(ImageTokens::Fixed { tokens })) => tokens.into(),
        // Rounded first, or 2,500 patches at 1.2 could come to 3,001.
        (MediaKind::Image, Some(ImageTokens::Patches { each })) => {
            (patches * (each * 1000.0).round() as u64).div_ceil(1000)
        }
        (MediaKind::Image, Some(ImageTokens::Tiles { side, base, each })) => {
            u64::from(base) + u64::from(each) * squares(side)
        }
        (MediaKind::Image, _) => patches,
        (MediaKind::Document, _) => u64::from(part.pages.unwrap_or(1)) * USUAL_TOKENS_PER_PAGE,
        (MediaKind::Audio, _) => {
            over_time(limits.audio_tokens_per_s.unwrap_or(USUAL_TOKENS_PER_SOUND_SECOND).into())
        }
        (MediaKind::Video, _) => over_time(USUAL_TOKENS_PER_VIDEO_SECOND),
        _ => (part.bytes.len() as u64).div_ceil(BYTES_PER_TOKEN),
    }
}
