//! What a document is: one of another type is refused, and a credit note's amounts are negative.

use medialens_fields::{Certainty, DocumentType, Precedent, TYPE_FIELD};
use medialens_plugin_api::Doubt;

use super::{Context, documents, verify::off_thread};
use crate::{
    dispatch::Outcome,
    error::{Error, ErrorKind},
    evidence::{self, Evidence},
    fetch::Media,
    read::Documents,
    record::Record,
    schema::Schema,
    signs::{self, CREDIT_NOTE},
};

/// The types that always have amounts.
const WITH_AMOUNTS: [&str; 4] = ["invoice", "receipt", CREDIT_NOTE, "statement"];

/// What an input's own text says that it is.
pub(super) struct Finding {
    found: DocumentType,
    /// For its title.
    evidence: Evidence,
}

/// `None` if nothing tells, or the schema does not care. It fails before any provider is paid.
pub(super) async fn find(cx: Context<'_>, media: &[Media]) -> Outcome<Option<Finding>> {
    match (&cx.job.document_type, by_text(cx, media).await) {
        (Some(said), Ok(Some(finding))) if finding.found.name == *said => Ok(Some(finding)),
        (Some(name), _) if cx.scope.check().is_ok() => {
            let found =
                DocumentType { name: name.clone(), certainty: Certainty::Titled, title: None };
            Ok(Some(Finding { found, evidence: Evidence::default() }))
        }
        (_, outcome) => outcome,
    }
}

async fn by_text(cx: Context<'_>, media: &[Media]) -> Outcome<Option<Finding>> {
    let Some(rules) = cx.job.schema().map(Schema::document) else { return Ok(None) };
    if rules.types.is_empty() && rules.amounts.is_empty() {
        return Ok(None);
    }
    let (mut reading, mut found) = look(cx, media, true).await?;
    // The title may be a picture.
    if reading.has_unread_logos && found.as_ref().is_none_or(|it| it.certainty == Certainty::Unsure)
    {
        (reading, found) = look(cx, media, false).await?;
    }
    if let Some(taught) = taught(cx, &reading).await? {
        check(&rules.types, &taught.found.name)?;
        return Ok(Some(taught));
    }
    let Some(found) = found else {
        let needs_amounts = rules.types.iter().all(|it| WITH_AMOUNTS.contains(&it.as_str()));
        let is_read =
            !reading.lacks_text && reading.documents.iter().all(|it| !it.pages.is_empty());
        let settings = cx.printed_settings();
        let is_prose = move || Ok(DocumentType::is_prose(&reading.joined(), &settings));
        if needs_amounts && is_read && off_thread(cx.scope, is_prose).await? {
            check(&rules.types, "text_without_amounts")?;
        }
        return Ok(None);
    };
    if found.certainty == Certainty::Titled {
        check(&rules.types, &found.name)?;
    }
    let mut evidence = evidence::rated(
        Evidence::default(),
        found.confidence(),
        cx.job.least_confidence(TYPE_FIELD),
    );
    if let Some((title, place)) = &found.title
        && let Some((source, page)) = reading.locate(media, place.page_index)
    {
        evidence = evidence.found_at(source, page, title, place.bounds);
        evidence.line = Some(place.line);
    }
    Ok(Some(Finding { found, evidence }))
}

/// What a person has said of this sender's documents with this title.
async fn taught(cx: Context<'_>, reading: &Documents) -> Outcome<Option<Finding>> {
    if cx.job.precedents.is_empty() {
        return Ok(None);
    }
    let (job, document, settings) = (cx.job.clone(), reading.joined(), cx.printed_settings());
    let find = move || {
        let taught = Precedent::document_type(&job.precedents, &document, &settings);
        Ok(taught.map(|(name, precedent)| {
            let found =
                DocumentType { name: name.into(), certainty: Certainty::Titled, title: None };
            let evidence =
                Evidence { lesson: Some(precedent.source.clone()), ..Evidence::default() };
            let evidence =
                evidence::rated(evidence, found.confidence(), job.least_confidence(TYPE_FIELD));
            Finding { found, evidence }
        }))
    };
    Ok(off_thread(cx.scope, find).await?)
}

async fn look(
    cx: Context<'_>,
    media: &[Media],
    skips_logos: bool,
) -> Outcome<(Documents, Option<DocumentType>)> {
    let reading =
        documents::of_print(cx, cx.job.preparation.pages.clone(), media, skips_logos).await?;
    let (schema, settings) = (cx.job.schema_or_any().clone(), cx.printed_settings());
    let find = move || {
        let found = DocumentType::of(&reading.joined(), &settings, &schema.document().types);
        Ok((reading, found))
    };
    Ok(off_thread(cx.scope, find).await?)
}

/// Fails unless a type is among those that are wanted, or any is.
pub(super) fn check(wanted: &[String], name: &str) -> Result<(), Error> {
    let Some(first) = wanted.first().filter(|_| wanted.iter().all(|it| it != name)) else {
        return Ok(());
    };
    let [found, wanted] = [name, first].map(crate::doubt::type_in_words);
    Err(Error::new(ErrorKind::OtherDocument, format!("this is {found}, not {wanted}")))
}

/// Gives a record its type, a doubt if that is unsure, and the signs that go with it.
pub(super) fn apply(cx: Context<'_>, finding: Option<Finding>, record: &mut Record) {
    let (schema, answered) =
        (cx.job.schema_or_any(), record.value(TYPE_FIELD).as_str().map(String::from));
    let wanted = &schema.document().types;
    let is_wanted = |name: &String| wanted.is_empty() || wanted.contains(name);
    let unsure = |other: Option<&String>| Some(Doubt::DocumentType { other: other.cloned() });
    let (name, doubt) = match (&finding, answered) {
        (Some(Finding { found, .. }), answered) if !is_wanted(&found.name) => {
            (answered, unsure(Some(&found.name)))
        }
        // A model has read the page too, and only a title overrules it.
        (Some(Finding { found, .. }), Some(answered))
            if found.certainty < Certainty::Titled && found.name != answered =>
        {
            let doubt = unsure(Some(&found.name))
                .filter(|_| found.name == CREDIT_NOTE || answered == CREDIT_NOTE);
            (Some(answered), doubt)
        }
        (Some(Finding { found, evidence }), answered) => {
            let is_other_sign = evidence.lesson.is_none()
                && answered.as_ref().is_some_and(|it| it == CREDIT_NOTE && *it != found.name);
            let doubt = unsure(answered.as_ref().filter(|_| is_other_sign));
            (
                Some(found.name.clone()),
                doubt.filter(|_| is_other_sign || found.certainty == Certainty::Unsure),
            )
        }
        (None, Some(answered)) => (Some(answered), None),
        (None, None) => (None, unsure(None).filter(|_| !wanted.is_empty())),
    };
    if let Some(Finding { found, evidence }) =
        finding.filter(|it| Some(&it.found.name) == name.as_ref())
        && let Some(data) = &mut record.data
        && schema.try_set(data, TYPE_FIELD, found.name.into())
        && cx.job.wants_evidence()
    {
        *record.evidence_at(TYPE_FIELD) = evidence;
    }
    if let Some(doubt) = doubt {
        let evidence = record.evidence_at(&schema.anchor());
        evidence.retain_doubts(|it| {
            !matches!(it, Doubt::DocumentType { .. } | Doubt::NeedsModel | Doubt::LowConfidence)
        });
        evidence.doubt(doubt);
    }
    if name.as_deref() == Some(CREDIT_NOTE) {
        signs::set(schema, record, true);
    }
}
