//! The answer that an e-invoice gives by itself.

use std::collections::BTreeMap;

use medialens_office::invoice::Invoice;
use medialens_plugin_api::{Doubt, MediaKind};

use super::{Context, documents, verify};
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
    let (mut evidence, is_printed) = (None, found.printed.is_some());
    let mut trail = Trail::noting([vec![NOTE.into()], found.notes].concat());
    if is_printed || cx.job.wants_evidence() {
        let shown = [found.printed.unwrap_or(found.xml)];
        let reading = documents::of_all(cx, Pages::all(), &shown).await?;
        trail = trail.then(reading.trail.clone());
        let all = verify::gather(cx, &shown, reading, &data, &BTreeMap::new(), false).await?;
        for evidence in evidence.insert(all).values_mut() {
            // What leaves a printed value in doubt, such as the order of a date, the XML settles.
            evidence.retain_doubts(|_| false);
            match evidence.status {
                EvidenceStatus::NotFound if is_printed => evidence.doubt(Doubt::NotPrinted),
                EvidenceStatus::NotFound => evidence.status = EvidenceStatus::Unchecked,
                _ => {}
            }
        }
    }
    let record = Record { data: Some(data), evidence, ..Record::of_trail(trail) };
    let mut record = record.checked(cx.job.schema());
    if found.is_credit_note {
        record.evidence_at("/total").doubt(Doubt::CreditNote);
    }
    Ok(record)
}
