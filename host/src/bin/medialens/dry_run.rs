//! `--dry-run`: what would be sent, and what it would cost.

use medialens::{Call, Cost, Estimate, Input, Inputs, Job};
use medialens_text as text;

use crate::{
    exit::{Exit, Result},
    report::{self, Reports},
    session::Session,
};

/// `together` has all the inputs, if they go in one request.
pub async fn run(
    call: &Call,
    job: &Job,
    inputs: &Inputs,
    together: Option<Vec<Input>>,
    session: &Session,
) -> Result<Exit> {
    let (mut reports, mut total) = (Reports::new(session), Cost::default());
    let (mut escalations, mut escalation_cost) = (0, Cost::default());
    let mut print =
        |reports: &mut Reports<'_>, source: &str, outcome: medialens::Result<Estimate>| {
            if let Ok(estimate) = &outcome {
                total += estimate.cost;
                escalations += estimate.escalations;
                escalation_cost += estimate.escalation_cost.unwrap_or_default();
            }
            reports.print(source, outcome, show)
        };
    if let Some(all) = together {
        let sources = Vec::from_iter(all.iter().map(Input::source)).join("; ");
        print(&mut reports, &sources, call.estimate(job, &all).await)?;
    } else {
        let work = async |call: Call, job, input| call.estimate(&job, &[input]).await;
        reports.each(call, job, inputs, work, print).await?;
    }
    let (count, failures) = (text::count(reports.count, "input"), reports.failures);
    let mut line = format!("total: {count}, {failures} failing; {}", summary(total));
    if escalations > 0 {
        line += &format!("; at most {escalations} escalated: {}", summary(escalation_cost));
    }
    if session.json {
        tracing::info!("{line}");
    } else {
        session.console.print(&line)?;
    }
    Ok(Exit::after(failures))
}

fn show(source: &str, estimate: &Estimate) -> String {
    if estimate.cached {
        return format!("{source}: cached, so nothing is sent");
    }
    if estimate.provider.is_empty() {
        return format!(
            "{source}: nothing is sent: {}",
            text::one_line(&estimate.notes.join("; "))
        );
    }
    let model = estimate.model.as_ref().map(|model| format!(", {model}")).unwrap_or_default();
    let notes = estimate.notes.iter().map(|note| format!("note: {}", text::one_line(note)));
    let head = format!("{source}: to {}{model}; {}", estimate.provider, summary(estimate.cost));
    estimate
        .parts
        .iter()
        .map(report::summary)
        .chain(notes)
        .fold(head, |all, line| all + "\n  " + &line)
}

fn summary(Cost { requests, bytes, input_tokens, output_tokens, price, .. }: Cost) -> String {
    let price = price.map(|price| format!(", cost about {price:.4}")).unwrap_or_default();
    let (requests, bytes) = (text::count(requests, "request"), text::size(bytes));
    format!("{requests}, {bytes}, about {input_tokens} tokens in and {output_tokens} out{price}")
}
