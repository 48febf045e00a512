//! `--dry-run`: what would be sent, and what it would cost.

use std::sync::Arc;

use futures_util::future::try_join_all;
use serde::Serialize;

use super::{
    Exit, Session,
    answer::Grouping,
    report::{PartRecord, Report},
    results::all_of,
};
use crate::{
    Input, Job, Medialens, Pages, batch::Inputs, error::Result, fetch::Media, pipeline::Plan, text,
};

/// What an answer is taken to cost when `--max-tokens` does not say.
const USUAL_OUTPUT_TOKENS: u32 = 250;

#[derive(Default, Serialize)]
struct Estimate {
    #[serde(skip_serializing_if = "Option::is_none")]
    provider: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cached: bool,
    notes: Vec<String>,
    parts: Vec<PartRecord>,
    estimate: Totals,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Totals {
    requests: usize,
    bytes: u64,
    input_tokens: u64,
    output_tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<f64>,
}

pub(super) async fn run(
    host: &Medialens,
    job: &Arc<Job>,
    inputs: &Inputs,
    grouping: Grouping,
    session: &Session,
) -> Result<Exit> {
    let (mut total, mut count, mut failures) = (Totals::default(), 0, 0);
    let mut print = |report: Report<Estimate>| {
        count += 1;
        report.outcome.iter().for_each(|finding| total.add(finding.estimate));
        report.print(session, &mut failures, show)
    };
    if grouping.together {
        let inputs = all_of(inputs)?;
        let media = try_join_all(inputs.iter().map(|input| host.fetch(input))).await;
        let outcome = async { estimate(host, job, &media?, false).await }.await;
        let _ = print(Report {
            source: inputs.iter().map(Input::source).collect::<Vec<_>>().join("; "),
            outcome,
        })?;
    } else {
        let work = |host: Medialens, entry| {
            let job = job.clone();
            async move {
                let (host, job) = (&host, &job);
                Report::on(host, entry, |media| async move {
                    estimate(host, job, &[media], grouping.per_page).await
                })
                .await
            }
        };
        session.each(host, inputs, work, print).await?;
    }
    let line =
        format!("total: {}, {failures} failing; {}", text::count(count, "input"), total.summary());
    if session.json {
        tracing::info!("{line}")
    } else {
        session.console.print(&line)?
    }
    Ok(Exit::after(failures))
}

async fn estimate(
    host: &Medialens,
    job: &Job,
    media: &[Media],
    per_page: bool,
) -> Result<Estimate> {
    let mut jobs = vec![job.clone()];
    if let ([one], true) = (media, per_page)
        && let Some(total) =
            host.0.normalizer.inspect(one, &job.preparation, &host.scope(job)).await?.pages
    {
        jobs = job
            .preparation
            .pages
            .select(total)?
            .0
            .into_iter()
            .map(|page| job.clone().pages(Pages::only(page)))
            .collect();
    }
    let mut all = Estimate { cached: true, ..Estimate::default() };
    for job in &jobs {
        let Plan { model, prepared, cached, requests, input_tokens } =
            host.plan(job, media).await?;
        let output_tokens =
            requests as u64 * u64::from(job.max_tokens.unwrap_or(USUAL_OUTPUT_TOKENS));
        let cost = model.provider.settings.prices.map(|prices| {
            (input_tokens as f64 * prices.input_per_million
                + output_tokens as f64 * prices.output_per_million)
                / 1e6
        });
        let bytes = prepared.parts.iter().map(|part| part.bytes.len() as u64).sum();
        all.estimate.add(Totals { requests, bytes, input_tokens, output_tokens, cost });
        all.parts.extend(prepared.parts.iter().map(PartRecord::of));
        all.notes.extend(
            prepared
                .notes
                .into_iter()
                .map(|note| note.text)
                .filter(|note| !(per_page && note.starts_with(Pages::LEFT_OUT))),
        );
        (all.provider, all.model) = (Some(model.provider.name.clone()), model.name.clone());
        all.cached &= cached;
    }
    Ok(all)
}

fn show(source: &str, finding: &Estimate) -> String {
    if finding.cached {
        return format!("{source}: cached, so nothing is sent");
    }
    let to: Vec<&str> =
        [&finding.provider, &finding.model].into_iter().flatten().map(String::as_str).collect();
    let details = finding
        .parts
        .iter()
        .map(PartRecord::summary)
        .chain(finding.notes.iter().map(|note| format!("note: {note}")));
    let head = format!("{source}: to {}; {}", to.join(", "), finding.estimate.summary());
    details.fold(head, |lines, line| format!("{lines}\n  {line}"))
}

impl Totals {
    fn add(&mut self, other: Self) {
        self.requests += other.requests;
        self.bytes += other.bytes;
        self.input_tokens += other.input_tokens;
        self.output_tokens += other.output_tokens;
        self.cost = self.cost.into_iter().chain(other.cost).reduce(|a, b| a + b);
    }

    fn summary(&self) -> String {
        let Self { requests, bytes, input_tokens, output_tokens, cost } = *self;
        let cost = cost.map(|cost| format!(", cost about {cost:.4}")).unwrap_or_default();
        format!(
            "{}, {}, about {input_tokens} tokens in and {output_tokens} out{cost}",
            text::count(requests, "request"),
            text::size(bytes)
        )
    }
}
