//! The way through, stopped just before the call.

use std::pin::pin;

use bytes::Bytes;
use futures_util::TryStreamExt;
use medialens_plugin_api::{ImageTokens, Limits, MediaKind, Output, Task};

use super::{Context, Portion, consult, e_invoice, empty_route, extract, kinds, parts, route};
use crate::{
    cache::CacheEntry,
    dispatch::{Model, Question},
    error::Result,
    fetch::Media,
    normalize::{Pages, Part, Prepared},
    note::Note,
};

/// A usual figure for English and for JSON.
const BYTES_PER_TOKEN: u64 = 4;

const QUOTED: &str = "the question is answered with quotations, so no model is asked";
const PASSAGES_FIRST: &str = "the question goes first to the passages of all pages that have its \
    words, in one small request; what is counted here is sent only if those are not enough";

/// What a job would send to the first provider on its route.
pub(crate) struct Plan {
    pub model: Model,
    /// The answer is in the cache, so nothing would be sent.
    pub is_cached: bool,
    /// The parts of each request.
    pub pieces: Vec<Vec<Part>>,
    pub notes: Vec<Note>,
    pub input_tokens: u64,
}

/// There is none for an e-invoice that answers the job itself.
pub(crate) async fn plan(cx: Context<'_>, portion: &Portion) -> Result<(Option<Plan>, Vec<Note>)> {
    let cx = Context { job: &portion.job, ..cx };
    let (media, mut notes) = (&portion.expanded.media, portion.expanded.notes.clone());
    if e_invoice::find(cx, media).await?.is_some_and(|found| !found.needs_provider(cx)) {
        notes.push(e_invoice::NOTE.into());
        return Ok((None, notes));
    }
    Ok((Some(for_model(cx, media).await?), notes))
}

async fn for_model(cx: Context<'_>, media: &[Media]) -> Result<Plan> {
    let route = route(cx, media).await?;
    let model = route.first().ok_or_else(empty_route)?.model.clone()?;
    if CacheEntry::claim(cx, media, &route).await?.recall_any(&route).await.is_some() {
        let (pieces, notes) = (Vec::new(), Vec::new());
        return Ok(Plan { model, is_cached: true, pieces, notes, input_tokens: 0 });
    }
    let is_speech = cx.job.task() == Task::Transcribe;
    let Prepared { parts, mut notes, mut guidance, .. } = match is_speech {
        true => outline_speech(cx, &model, media).await?,
        false => parts::outline(cx, &model, media).await?,
    };
    let mut pieces = match is_speech {
        true => parts.into_iter().map(|part| vec![part]).collect(),
        false => consult::cut(cx, &model, media, parts, model.limits().wants_document)?,
    };
    let mut job = cx.job.clone();
    if pieces.len() > 1 && job.output == Output::Json {
        job = extract::job_for_piece(&job)?;
        guidance.push(extract::PIECE_GUIDANCE.into());
    }
    let is_photo = media.iter().all(|it| matches!(it.kind, MediaKind::Image | MediaKind::Video));
    if job.question().is_some() && model.limits().only_quotes && !is_photo {
        (pieces, notes) = (Vec::new(), vec![QUOTED.into()]);
    } else if job.question().is_some()
        && (pieces.len() > 1 || notes.iter().any(Pages::are_cut_short))
    {
        notes.push(PASSAGES_FIRST.into());
    }
    let piece_tokens = |parts: &Vec<Part>| {
        let prompt = Question::new(&job, &model, &kinds(media), parts, &guidance).prompt;
        let parts = parts.iter().map(|part| tokens(part, model.limits()));
        (prompt.len() as u64).div_ceil(BYTES_PER_TOKEN) + parts.sum::<u64>()
    };
    let input_tokens = pieces.iter().map(piece_tokens).sum();
    Ok(Plan { model, is_cached: false, pieces, notes, input_tokens })
}

/// What `transcribe` would send. The parts have their true sizes, but not their sound.
async fn outline_speech(cx: Context<'_>, model: &Model, media: &[Media]) -> Result<Prepared> {
    let target = model.target(cx.job.preparation.clone());
    let (mut all, mut longest) = (Prepared::default(), Bytes::new());
    for one in media {
        let mut pieces = pin!(cx.stages.normalizer.segments(one, &target, cx.scope));
        while let Some(mut piece) = pieces.try_next().await? {
            for part in &mut piece.parts {
                if part.bytes.len() > longest.len() {
                    longest = part.bytes.clone();
                }
                part.bytes = longest.slice(..part.bytes.len());
            }
            all.append(piece);
        }
    }
    Ok(all)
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
