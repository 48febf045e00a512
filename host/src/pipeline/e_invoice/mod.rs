//! The answer that an e-invoice gives by itself.

mod additions;
mod lines;
mod page;
mod remarks;

use std::{collections::BTreeMap, slice};

use medialens_office::invoice::EInvoice;
use medialens_plugin_api::{Doubt, MediaKind};

use super::{Context, document_type, documents};
use crate::{
    dispatch::{Outcome, Trail},
    error::{self, Result},
    fetch::Media,
    normalize::Pages,
    note::Note,
    read::Documents,
    record::{Record, Uncompared},
};

pub(super) const NOTE: &str =
    "it is an e-invoice, and was read exactly from its XML, with no model";

/// So many PDFs beside an e-invoice are looked at for its pages.
const MAX_SIBLINGS: usize = 3;

/// An e-invoice, and the files that go with it.
pub(super) struct Found {
    read: EInvoice,
    xml: Media,
    /// The PDF that it is embedded in.
    holder: Option<Media>,
    others: Vec<Media>,
}

impl Found {
    /// Whether a provider is to read its items from a page, or fields that the preset lacks.
    pub fn needs_provider(&self, cx: Context<'_>) -> bool {
        let has_page = self.holder.is_some() || self.others.iter().any(Media::is_pdf);
        (!self.read.has_lines && has_page) || !additions::names(cx).is_empty()
    }
}

/// Whether the job asks what an e-invoice answers.
fn is_asked(cx: Context<'_>) -> bool {
    cx.job.prompt.is_none()
        && cx.job.schema().is_some_and(|it| it.additions_to("invoice").is_some())
}

/// Whether one of the media that [`each_once`] leaves is an e-invoice that answers the job.
pub(super) fn answers(cx: Context<'_>, media: &Media) -> bool {
    is_asked(cx)
        && (media.is_e_invoice() || media.attachments.as_ref().is_some_and(|it| !it.is_empty()))
}

fn holds(pdf: &Media, xml: &Media) -> bool {
    pdf.is_pdf()
        && xml
            .source
            .strip_prefix(&pdf.source)
            .is_some_and(|it| it.starts_with('/') && !it[1..].contains('/'))
}

/// The one e-invoice among these media, if the job asks what it answers. Else, and if it is
/// damaged, its XML goes to a model as text.
pub(super) async fn find(cx: Context<'_>, media: &[Media]) -> Result<Option<Found>> {
    let (copies, rest): (Vec<_>, Vec<_>) =
        media.iter().partition(|it| is_asked(cx) && it.is_e_invoice());
    let mut found: Option<Found> = None;
    for xml in &copies {
        let Ok(read) = cx.stages.normalizer.e_invoice(xml, cx.scope).await else {
            return cx.scope.check().map(|_| None);
        };
        match &found {
            // A mail may have it twice: within its PDF, and beside it.
            Some(first) if first.read != read => return Ok(None),
            Some(first) if first.holder.is_some() => continue,
            _ => {}
        }
        let holder = media.iter().find(|pdf| holds(pdf, xml)).cloned();
        found = Some(Found { read, xml: (*xml).clone(), holder, others: Vec::new() });
    }
    Ok(found.map(|found| {
        let is_holder =
            |one: &Media| found.holder.as_ref().is_some_and(|it| it.source == one.source);
        let others = rest.into_iter().filter(|one| !is_holder(one) && !is_cover(one, &found.xml));
        Found { others: others.cloned().collect(), ..found }
    }))
}

/// Whether it is a mail that the XML came with, whose own text only accompanies that.
fn is_cover(mail: &Media, xml: &Media) -> bool {
    mail.is_mail() && xml.source.starts_with(&mail.source)
}

/// Takes out of these media each e-invoice that is there already, as pages or as XML, so that no
/// invoice has two records. If the job asks what its XML answers, a PDF keeps that and is not cut
/// into pages, and the mail that they came with has no record.
pub(crate) async fn each_once(cx: Context<'_>, mut media: Vec<Media>) -> Result<Vec<Media>> {
    let mut copies = Vec::from_iter(media.iter().filter(|one| one.is_e_invoice()).cloned());
    copies.sort_by_key(|xml| !media.iter().any(|pdf| holds(pdf, xml)));
    let mut known = Vec::new();
    for xml in copies {
        let Ok(read) = cx.stages.normalizer.e_invoice(&xml, cx.scope).await else {
            cx.scope.check()?;
            continue;
        };
        let mut is_there = known.contains(&read);
        known.push(read.clone());
        let holder = media.iter().find(|pdf| holds(pdf, &xml)).cloned();
        if is_asked(cx) && (holder.is_some() || !is_there) {
            let mut found = Found { read, xml: xml.clone(), holder: None, others: media.clone() };
            let page = match holder {
                Some(pdf) => Some(pdf),
                None => sibling(cx, &mut found).await?.map(|(pdf, _)| pdf),
            };
            for pdf in media
                .iter_mut()
                .filter(|it| page.as_ref().is_some_and(|page| page.source == it.source))
            {
                (pdf.attachments, is_there) = (Some([xml.clone()].into()), true);
            }
            media.retain(|one| !is_cover(one, &xml));
        } else {
            is_there |= holder.is_some();
        }
        media.retain(|one| !is_there || one.source != xml.source);
    }
    Ok(media)
}

/// Its values are looked for on its pages, which are what a person pays by.
pub(super) async fn record(cx: Context<'_>, mut found: Found) -> Outcome<Record> {
    document_type::check(&cx.job.schema_or_any().document().types, found.read.document_type())?;
    let printed = match found.holder.take() {
        Some(pdf) => Some((pdf.clone(), read_all(cx, &pdf).await?)),
        None => sibling(cx, &mut found).await?,
    };
    let Found { mut read, xml, others, .. } = found;
    let left_out = |one: &Media| {
        let note = format!("left out {}, since the e-invoice gives the answer", one.name());
        if one.kind == MediaKind::Text && one.is_attached {
            note.into()
        } else {
            Note::left_out(note)
        }
    };
    let mut trail =
        Trail::noting([NOTE.into()].into_iter().chain(others.iter().map(left_out)).collect());

    let mut verified = None;
    if let Some((pdf, reading)) = &printed {
        trail = trail.then(reading.trail.clone());
        verified = Some(page::verify(cx, pdf, reading.clone(), &read, true).await?);
    } else if cx.job.wants_evidence() {
        let reading = read_all(cx, &xml).await?;
        verified = Some(page::verify(cx, &xml, reading, &read, false).await?);
    }
    let (mut evidence, conventions) =
        verified.map(|it| (it.evidence, it.conventions)).unwrap_or_default();

    let (notes, doubts) = remarks::apply(&mut read);
    trail = trail.then(Trail::noting(notes));
    if !read.has_lines {
        let (rows, spent) =
            lines::from_page(cx, printed.as_ref().map(|it| &it.0), &mut read.invoice).await?;
        evidence.get_or_insert_with(BTreeMap::new).extend(rows);
        trail = trail.then(spent);
    }
    let mut data = serde_json::to_value(&read.invoice).map_err(error::plugin_failed)?;
    data["document_type"] = read.document_type().into();
    let shown = printed.as_ref().map_or(&xml, |it| &it.0);
    let added = additions::ask(cx, shown, &mut data).await;
    let (added, spent) = added.map_err(|failure| failure.after(trail.clone()))?;
    evidence.get_or_insert_default().extend(added);
    trail = trail.then(spent);
    let evidence = evidence.filter(|all| !all.is_empty());
    let record = Record {
        data: Some(data),
        evidence,
        conventions: Uncompared(conventions),
        unknown_list: Uncompared((!read.has_lines).then_some("/items")),
        ..Record::of_trail(trail)
    };
    let mut record = record.checked(cx.job.schema());
    // Rows that were read from the page say nothing against the sums of the XML.
    for sum in ["/net", "/total"].into_iter().filter(|_| !read.has_lines) {
        if let Some(evidence) = record.evidence.as_mut().and_then(|all| all.get_mut(sum)) {
            evidence.retain_doubts(
                |it| !matches!(it, Doubt::CheckFailed { rule, .. } if rule.contains("items")),
            );
        }
    }
    doubts.into_iter().for_each(|doubt| record.evidence_at("/total").doubt(doubt));
    Ok(record)
}

/// The PDF beside it that prints its number and its total, which is then no longer among the others.
async fn sibling(cx: Context<'_>, found: &mut Found) -> Result<Option<(Media, Documents)>> {
    let siblings = (0..found.others.len()).filter(|at| found.others[*at].is_pdf());
    for at in Vec::from_iter(siblings.take(MAX_SIBLINGS)) {
        let Ok(reading) = read_all(cx, &found.others[at]).await else {
            cx.scope.check()?;
            continue;
        };
        if page::is_of(cx, &found.others[at], reading.clone(), &found.read.invoice).await? {
            return Ok(Some((found.others.remove(at), reading)));
        }
    }
    Ok(None)
}

async fn read_all(cx: Context<'_>, media: &Media) -> Outcome<Documents> {
    documents::of_all(cx, Pages::all(), slice::from_ref(media)).await
}
