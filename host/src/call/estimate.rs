//! What a job would send, and what that would cost.

use std::ops::AddAssign;

use medialens_plugin_api::Usage;
use serde::Serialize;

use super::{Call, PreparedPart};
use crate::{
    error::{self, Result},
    fetch::{Input, Media},
    job::{Job, Ocr},
    pipeline::{self, Plan, Portion, Several},
    record::Record,
};

/// What an answer is taken to cost when the job sets no limit.
const USUAL_OUTPUT_TOKENS: u32 = 250;

/// What a job would send to the first provider on its route.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// Who would be asked. It is empty if nobody would be.
    pub provider: String,
    /// With which model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The answer is in the cache, so nothing would be sent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cached: bool,
    /// What would be dropped or changed on the way.
    pub notes: Vec<String>,
    /// The parts of all the requests, without their content.
    pub parts: Vec<PreparedPart>,
    /// What they come to.
    #[serde(rename = "estimate")]
    pub cost: Cost,
}

/// What some requests come to, without retries, transcripts and OCR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// How many there are.
    pub requests: usize,
    /// The size of their parts.
    pub bytes: u64,
    /// By the model's own rule for images, and a quarter of the bytes for text.
    pub input_tokens: u64,
    /// The job's limit for each request, or else a usual figure.
    pub output_tokens: u64,
    /// By the provider's configured prices, if it has any.
    #[serde(rename = "cost", skip_serializing_if = "Option::is_none")]
    pub price: Option<f64>,
}

impl Call {
    /// Prepares one input, or several that go together, and calls nobody.
    pub async fn estimate(&self, job: &Job, inputs: &[Input]) -> Result<Estimate> {
        let inputs = inputs.to_vec();
        let estimate = |call: Self, job: Job| async move {
            let media = call.fetch_all(&inputs).await?;
            let name = inputs.first().filter(|_| inputs.len() == 1).map(Input::name);
            let estimate = call.estimate_media(&job, &media).await;
            estimate.map_err(|cause| error::about(name, cause))
        };
        self.spawn(job, estimate).await
    }

    /// What a record's tokens cost, if its provider has prices.
    pub(crate) fn price(&self, record: &Record) -> Option<f64> {
        let provider =
            self.stages.providers.env.config.settings.providers.get(record.provider.as_ref()?)?;
        Some(provider.prices?.of(record.usage.unwrap_or_default()))
    }

    async fn estimate_media(&self, job: &Job, media: &[Media]) -> Result<Estimate> {
        let (mut portions, mut notes) = (Vec::new(), Vec::new());
        match media {
            [one] if job.per_page => {
                let pages;
                (pages, notes) = self.pages_of(job, one).await?;
                for page in pages {
                    let expanded = pipeline::expand(self.context(&page.job), &[page.media]).await?;
                    portions.push(Portion::whole(&page.job, expanded));
                }
            }
            [_] => {
                // OCR is a provider too, so scans are not split here.
                let by_text = job.clone().ocr(Ocr::Never);
                let split = pipeline::portions(self.context(&by_text), media, Several::Apart).await;
                portions = split.map_err(|failure| failure.error)?;
                portions.iter_mut().for_each(|it| it.job.ocr = job.ocr);
            }
            _ => portions
                .push(Portion::whole(job, pipeline::expand(self.context(job), media).await?)),
        }
        let notes = Vec::from_iter(notes.into_iter().map(|note| note.text));
        let mut all = Estimate { cached: true, notes, ..Estimate::default() };
        all.notes.extend(
            portions
                .get(1)
                .map(|_| format!("it holds {} documents", portions.len()))
                .filter(|_| !job.per_page),
        );
        for portion in &portions {
            let (plan, notes) = pipeline::plan(self.context(job), portion).await?;
            all.notes.extend(notes.into_iter().map(|note| note.text));
            let Some(Plan { model, is_cached, pieces, notes, input_tokens }) = plan else {
                all.cached = false;
                continue;
            };
            let requests = pieces.len();
            let output_tokens =
                requests as u64 * u64::from(job.max_tokens.unwrap_or(USUAL_OUTPUT_TOKENS));
            let price = model
                .provider
                .settings
                .prices
                .map(|it| it.of(Usage::new(input_tokens, output_tokens)));
            let bytes = pieces.iter().flatten().map(|part| part.bytes.len() as u64).sum();
            all.cost += Cost { requests, bytes, input_tokens, output_tokens, price };
            all.parts.extend(pieces.iter().flatten().map(PreparedPart::without_content));
            all.notes.extend(notes.into_iter().map(|note| note.text));
            (all.provider, all.model) = (model.provider.name.clone(), model.name);
            all.cached &= is_cached;
        }
        Ok(all)
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.bytes += other.bytes;
        self.input_tokens += other.input_tokens;
        self.output_tokens += other.output_tokens;
        self.price = self.price.into_iter().chain(other.price).reduce(|a, b| a + b);
    }
}
