//! The answer that an e-invoice gives by itself.

use std::collections::BTreeMap;

use medialens_office::invoice::Invoice;
use medialens_plugin_api::MediaKind;

use super::{
    Context, reading,
    verify::{self, Verdict},
};
use crate::{
    dispatch::{Outcome, Trail},
    error::{self, Result},
    evidence::EvidenceStatus,
    fetch::Media,
    normalize::Pages,
    note::Note,
    record::Record,
};

pub(super) const NOTE: &str =
    "it is an e-invoice, and was read exactly from its XML, with no model";

const UNPRINTED: &str = "the XML gives it, but the printed page does not show it";

/// An e-invoice, and where it is printed.
pub(super) struct Found {
    invoice: Invoice,
    is_credit_note: bool,
    xml: Media,
    printed: Option<Media>,
    /// On the other files, which the answer does not cover.
    notes: Vec<Note>,
}

/// The one e-invoice among these media, if the job asks just what it answers. Else, and if it is
/// damaged, its XML goes to a model as text.
pub(super) async fn find(cx: Context<'_>, media: &[Media]) -> Result<Option<Found>> {
    let is_asked =
        cx.job.prompt.is_none() && cx.job.schema.as_ref().is_some_and(|it| it.is_preset("invoice"));
    let mut found: Option<Found> = None;
    for xml in media.iter().filter(|one| is_asked && one.is_e_invoice()) {
        let Ok((invoice, is_credit_note)) = cx.stages.normalizer.e_invoice(xml, cx.scope).await
        else {
            return cx.scope.check().map(|_| None);
        };
        match &found {
            // A mail may have it twice: within its PDF, and beside it.
            Some(first) if first.invoice != invoice => return Ok(None),
            Some(first) if first.printed.is_some() => continue,
            _ => {}
        }
        let holds_it = |pdf: &&Media| {
            xml.source.strip_prefix(&pdf.source).is_some_and(|it| it.starts_with('/'))
        };
        let printed = media.iter().filter(|one| one.is_pdf()).find(holds_it).cloned();
        found =
            Some(Found { invoice, is_credit_note, xml: xml.clone(), printed, notes: Vec::new() });
    }
    Ok(found.map(|mut found| {
        let is_printed =
            |one: &Media| found.printed.as_ref().is_some_and(|it| it.source == one.source);
        let is_other = |one: &&Media| one.is_attached && !one.is_e_invoice() && !is_printed(one);
        let note = |one: &Media| {
            let note = format!("left out {}, since the e-invoice gives the answer", one.name());
            if one.kind == MediaKind::Text { note.into() } else { Note::left_out(note) }
        };
        found.notes = media.iter().filter(is_other).map(note).collect();
        found
    }))
}

/// Its values are looked for on its pages, which are what a person pays by.
pub(super) async fn record(cx: Context<'_>, found: Found) -> Outcome<Record> {
    let data = serde_json::to_value(&found.invoice).map_err(error::plugin_failed)?;
    let (mut verdict, is_printed) = (Verdict::default(), found.printed.is_some());
    if is_printed || cx.job.wants_evidence() {
        let shown = [found.printed.unwrap_or(found.xml)];
        let reading = reading::of_all(cx, Pages::all(), &shown).await?;
        verdict.trail = reading.trail.clone();
        let mut all =
            verify::gather(cx, &shown, reading.into(), &data, &BTreeMap::new(), false).await?;
        for evidence in all.values_mut() {
            let is_missing = evidence.status == EvidenceStatus::NotFound;
            // What leaves a printed value in doubt, such as the order of a date, the XML settles.
            evidence.review = (is_missing && is_printed).then(|| UNPRINTED.into());
            if is_missing && !is_printed {
                evidence.status = EvidenceStatus::Unchecked;
            }
        }
        verdict.evidence = Some(all);
    }
    verdict.check(cx.job, &data);
    if found.is_credit_note {
        let review = "it is a credit note, whose amounts are given without a sign";
        verdict.doubt("/total", review);
    }
    let trail = Trail::noting([vec![NOTE.into()], found.notes].concat()).then(verdict.trail);
    Ok(Record {
        data: Some(data),
        evidence: verdict.evidence,
        checks: verdict.checks,
        ..Record::of_trail(trail)
    })
}
