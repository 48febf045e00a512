//! What a job would send, and what that would cost.

use std::ops::AddAssign;

use medialens_plugin_api::Usage;
use serde::Serialize;

use super::{Call, PreparedPart};
use crate::{
    error::{self, Result},
    fetch::{Input, Media},
    job::{Job, Ocr},
    pipeline::{self, Learner, Plan, Portion},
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
    /// The most of its documents that would be [escalated](Job::escalate). Every scan counts, and
    /// what the run would learn on the way does not.
    #[serde(skip_serializing_if = "is_zero")]
    pub escalations: usize,
    /// What those would come to.
    #[serde(rename = "escalation_estimate", skip_serializing_if = "Option::is_none")]
    pub escalation_cost: Option<Cost>,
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
        self.stages.price(record)
    }

    async fn estimate_media(&self, job: &Job, media: &[Media]) -> Result<Estimate> {
        let (portions, notes) = match media {
            [one] => {
                // OCR is a provider too, so scans are not split here.
                let by_text = job.clone().ocr(Ocr::Never);
                let (all, notes) =
                    self.portions(self.context(&by_text), one).await.map_err(|it| it.error)?;
                let with_ocr = |(_, it): (_, Portion)| it.with_job(it.job.clone().ocr(job.ocr));
                (Vec::from_iter(all.into_iter().map(with_ocr)), notes)
            }
            _ => (
                vec![Portion::whole(job, pipeline::expand(self.context(job), media).await?)],
                Vec::new(),
            ),
        };
        let notes = Vec::from_iter(notes.into_iter().map(|note| note.text));
        let mut all = Estimate { cached: true, notes, ..Estimate::default() };
        if portions.len() > 1 && !job.per_page {
            all.notes.push(format!("it holds {} documents", portions.len()));
        }
        let lessons = self.lessons(job).await?;
        for portion in &portions {
            let (plan, notes) = pipeline::plan(self.context(job), portion).await?;
            all.notes.extend(notes.into_iter().map(|note| note.text));
            let Some(plan) = plan else {
                all.cached = false;
                continue;
            };
            all.cost += Cost::of(&plan, job);
            all.parts.extend(plan.pieces.iter().flatten().map(PreparedPart::without_content));
            all.notes.extend(plan.notes.into_iter().map(|note| note.text));
            (all.provider, all.model) = (plan.model.provider.name.clone(), plan.model.name);
            all.cached &= plan.is_cached;

            let learner = Learner {
                portion,
                subject: &Record::default(),
                lessons: lessons.as_ref(),
                corrections: None,
            };
            if job.escalate.is_some()
                && pipeline::may_be_escalated(self.context(job), learner).await?
            {
                let (plan, _) =
                    pipeline::plan(self.context(job), &portion.with_job(portion.job.escalated()))
                        .await?;
                if let Some(plan) = plan
                    .filter(|it| !it.is_cached && job.progress.may_escalate(job.max_escalations))
                {
                    all.escalations += 1;
                    *all.escalation_cost.get_or_insert_default() += Cost::of(&plan, job);
                }
            }
        }
        Ok(all)
    }
}

impl Cost {
    fn of(Plan { model, pieces, input_tokens, .. }: &Plan, job: &Job) -> Self {
        let (requests, input_tokens) = (pieces.len(), *input_tokens);
        let output_tokens =
            requests as u64 * u64::from(job.max_tokens.unwrap_or(USUAL_OUTPUT_TOKENS));
        let price =
            model.provider.settings.prices.map(|it| it.of(Usage::new(input_tokens, output_tokens)));
        let bytes = pieces.iter().flatten().map(|part| part.bytes.len() as u64).sum();
        Self { requests, bytes, input_tokens, output_tokens, price }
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

fn is_zero(count: &usize) -> bool {
    *count == 0
}
