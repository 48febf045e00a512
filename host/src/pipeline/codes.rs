//! Holds any provider's answer against the payment and tax codes of its document.

use std::collections::BTreeMap;

use medialens_fields::Coded;
use medialens_plugin_api::{Citation, Doubt};
use serde_json::Value;

use super::{Context, verify::off_thread};
use crate::{
    error::Result,
    evidence::{self, Evidence, EvidenceStatus},
    fetch::Media,
    job::Job,
    read::Documents,
};

/// What the codes say, each with the evidence that its own place gives.
#[derive(Default)]
pub(super) struct Findings(Vec<(Coded, Evidence)>);

/// Puts into `data` what the codes supply. What the provider said of such a value no longer holds.
pub(super) async fn apply(
    cx: Context<'_>,
    media: &[Media],
    reading: &Documents,
    data: &mut Value,
    citations: &mut BTreeMap<String, Citation>,
) -> Result<Findings> {
    let mut pages = reading.documents.iter().flat_map(|it| &it.pages);
    // A prompt may ask for another value than a field's name does.
    let schema = cx.job.schema().filter(|_| cx.job.prompt.is_none());
    let Some(schema) = schema.filter(|_| pages.any(|page| !page.codes.is_empty())) else {
        return Ok(Findings::default());
    };
    let (own, whole, settings, answer) =
        (schema.clone(), reading.joined(), cx.printed_settings(), data.clone());
    let all = off_thread(cx.scope, move || Ok(Coded::all(&whole, own.value(), &settings, &answer)))
        .await?;
    let mut findings = Findings::default();
    for coded in all {
        if data.pointer(&coded.pointer) != Some(&coded.value) {
            if !schema.try_set(data, &coded.pointer, coded.value.clone()) {
                continue;
            }
            citations.remove(&coded.pointer);
        }
        let at = reading.locate(media, coded.page_index).map(|(source, page)| {
            Evidence::default().found_at(source, page, coded.format, Some(coded.bounds))
        });
        findings.0.push((coded, at.unwrap_or_default()));
    }
    Ok(findings)
}

impl Findings {
    /// A job that wants no evidence gets only that of doubtful values.
    pub fn add_to(self, all: &mut BTreeMap<String, Evidence>, job: &Job) {
        for (Coded { pointer, format, stated, value, is_contradicted, .. }, in_code) in self.0 {
            let mut evidence = all.remove(&pointer).unwrap_or_default();
            let is_only_coded =
                evidence.status != EvidenceStatus::Found && (value == stated || !is_contradicted);
            if is_only_coded {
                evidence = in_code;
            }
            if is_contradicted {
                evidence.runner_up =
                    Some(stated.clone()).filter(|it| *it != value).or(evidence.runner_up);
                evidence
                    .doubt(Doubt::CodeDisagrees { format: format.into(), stated: stated.into() });
            } else if !evidence.doubts.contains(&Doubt::MinusSign) {
                evidence =
                    evidence::rated(evidence, Coded::CONFIDENCE, job.least_confidence(&pointer));
            }
            all.extend(
                (job.wants_evidence() || evidence.is_doubtful()).then_some((pointer, evidence)),
            );
        }
    }
}
