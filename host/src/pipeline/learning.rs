//! Lessons in the way through: those that a document is given, and those that it gives.

use std::{collections::BTreeMap, sync::Arc};

use medialens_fields::{Chooser, Layout, Teacher};
use medialens_plugin_api::Citation;
use serde_json::{Value, json};

use super::{Context, Portion, documents, verify::off_thread};
use crate::{
    corrections::{Corrections, Decision},
    dispatch::Outcome,
    error::Result,
    evidence::EvidenceStatus,
    fetch::Media,
    job::Job,
    lessons::{DocumentId, Lessons, Teaching},
    pointer,
    read::Documents,
    record::Record,
    schema::{CheckStatus, Schema},
};

/// From this confidence, what a person has taught overrules a model.
const OVERRULING: f32 = 0.85;

/// One document, with the lessons and the corrections of its job.
#[derive(Clone, Copy)]
pub(crate) struct Learner<'a> {
    pub portion: &'a Portion,
    /// A record that only says which document it is.
    pub subject: &'a Record,
    pub lessons: Option<&'a Arc<Lessons>>,
    pub corrections: Option<&'a Corrections>,
}

impl Learner<'_> {
    /// `None` if lessons have no bearing on the document.
    pub async fn layout(self, cx: Context<'_>) -> Outcome<Option<Layout>> {
        let Some(reading) = self.read(cx).await? else { return Ok(None) };
        let settings = cx.printed_settings();
        Ok(Some(off_thread(cx.scope, move || Ok(Layout::of(&reading.joined(), &settings))).await?))
    }

    /// The portion's job, with the type that a person gave and the lessons of the document's layout.
    pub(super) async fn job(self, cx: Context<'_>) -> Outcome<Job> {
        let said = self.edits().filter_map(Decision::document_type).last();
        let document_type = said.and_then(Value::as_str).map(String::from);
        let job = Job { document_type, ..self.portion.job.clone() };
        let is_untrusted = cx.scope.is_untrusted;
        let Some(lessons) = self.lessons.filter(|it| it.revision() > 0).cloned() else {
            return Ok(job);
        };
        let Some(layout) = self.layout(cx).await? else { return Ok(job) };
        let reviewed = self.id().filter(|_| self.edits().next().is_some());
        let recall = move || {
            let found = lessons.recall(&layout, reviewed.as_ref(), &|field| {
                job.schema_or_any().field(field).is_some()
            })?;
            // The names of the user's documents are not a stranger's to know.
            let named = found.into_iter().map(|(id, mut precedent)| {
                if is_untrusted {
                    precedent.source = id.short();
                }
                precedent
            });
            Ok(Job { precedents: named.collect(), ..job })
        };
        Ok(off_thread(cx.scope, recall).await?)
    }

    /// What a person's decisions about the document teach, unless they have done so before.
    pub async fn of_corrections(self, cx: Context<'_>) -> Outcome<Option<Teaching>> {
        let Some(corrections) = self.corrections else { return Ok(None) };
        let decisions = Vec::from_iter(self.edits());
        if decisions.is_empty() {
            return Ok(None);
        }
        let draft = corrections.replay(self.subject, cx.job.schema_or_any(), None).draft;
        let fields = Vec::from_iter(decisions.iter().map(|it| it.field.clone()));
        let is_about = move |field: &str| is_decided(&fields, field);
        let (applied, data) = (draft.corrected, draft.data.unwrap_or_default());
        let lists = Vec::from_iter(
            decisions.iter().filter(|it| it.rows.is_some()).map(|it| it.field.clone()),
        );
        let right = move |field: &str| {
            let is_known = is_decided(&applied, field) || is_decided(&lists, field);
            is_known.then(|| data.pointer(field).cloned().unwrap_or_default())
        };
        let stamp = stamp(cx.job.schema_or_any(), &json!(decisions));
        self.teaching(cx, Teacher::Person, Some(stamp), right, is_about).await
    }

    /// The same for the right values of an example. A field that it leaves out teaches nothing.
    pub async fn of_example(self, cx: Context<'_>, values: &Value) -> Outcome<Option<Teaching>> {
        let (schema, values) = (cx.job.schema_or_any().clone(), Arc::new(values.clone()));
        let (stamp, own) = (stamp(&schema, &values), values.clone());
        let is_about =
            move |field: &str| own.pointer(field).is_some() || schema.field(field).is_none();
        let right = move |field: &str| values.pointer(field).cloned();
        self.teaching(cx, Teacher::Example, Some(stamp), right, is_about).await
    }

    /// The same for a large model's answer: for what is found on the page, or is null, and leaves
    /// no doubt. A failed check is a doubt on all that it reads.
    pub(super) async fn of_model(
        self,
        cx: Context<'_>,
        answer: &Record,
    ) -> Outcome<Option<Teaching>> {
        let has_failed = answer.checks.iter().any(|it| it.status == CheckStatus::Failed);
        let (Some(data), Some(evidence)) = (answer.data.clone(), answer.evidence.clone()) else {
            return Ok(None);
        };
        let right = move |field: &str| {
            let value = data.pointer(field).filter(|it| !(has_failed && it.is_null()))?;
            let mut inside = pointer::within(&evidence, field).map(|(_, it)| it).peekable();
            inside.peek()?;
            inside
                .all(|it| !it.is_doubtful() && it.status != EvidenceStatus::NotFound)
                .then(|| value.clone())
        };
        self.teaching(cx, Teacher::Model, None, right, |_| true).await
    }

    /// Saves a teaching, which waits for the disk.
    pub async fn learn(self, teaching: Option<Teaching>) {
        if let Some((lessons, teaching)) = self.lessons.cloned().zip(teaching) {
            let _ = tokio::task::spawn_blocking(move || lessons.add(teaching)).await;
        }
    }

    /// Whether a person has decided about a value.
    pub(super) fn has_decided(self, field: &str) -> bool {
        self.edits().any(|it| pointer::is_within(field, &it.field))
    }

    fn id(self) -> Option<DocumentId> {
        Some(DocumentId::new(
            &self.subject.digest()?,
            self.subject.page,
            self.subject.part.as_ref(),
        ))
    }

    fn edits(&self) -> impl Iterator<Item = &Decision> {
        let all = self.corrections.into_iter().flat_map(|it| it.about(self.subject));
        all.filter(|it| it.is_edit())
    }

    async fn teaching(
        self,
        cx: Context<'_>,
        teacher: Teacher,
        stamp: Option<String>,
        right: impl Fn(&str) -> Option<Value> + Send + 'static,
        is_about: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Outcome<Option<Teaching>> {
        let Some((lessons, document)) = self.lessons.zip(self.id()) else { return Ok(None) };
        if cx.scope.is_untrusted
            || stamp.as_ref().is_some_and(|it| lessons.has(&document, teacher, it))
        {
            return Ok(None);
        }
        let is_fit =
            |it: &Documents| !it.is_broken_off && (!it.is_protected || teacher != Teacher::Model);
        let Some(reading) = self.read(cx).await?.filter(is_fit) else { return Ok(None) };
        let (schema, settings, source) =
            (cx.job.schema_or_any().clone(), cx.printed_settings(), self.subject.name());
        let teach = move || {
            let taught = schema.teach(&reading.joined(), &settings, teacher, &right);
            Ok(Some(Teaching {
                source,
                document,
                teacher,
                stamp,
                taught,
                is_about: Box::new(is_about),
            }))
        };
        Ok(off_thread(cx.scope, teach).await?)
    }

    async fn read(self, cx: Context<'_>) -> Outcome<Option<Documents>> {
        let (cx, media) = (Context { job: &self.portion.job, ..cx }, &self.portion.expanded.media);
        if self.lessons.is_none()
            || media.iter().any(|one| one.has_sound() || Media::is_e_invoice(one))
        {
            return Ok(None);
        }
        documents::of_all_for_layout(cx, media).await.map(Some)
    }
}

/// Puts into a model's answer what a person has taught otherwise, so that it stays fixed.
pub(super) async fn overrule(
    cx: Context<'_>,
    reading: &Documents,
    data: &mut Value,
    citations: &mut BTreeMap<String, Citation>,
) -> Result<()> {
    let precedents =
        Vec::from_iter(cx.job.precedents.iter().filter(|it| it.teacher > Teacher::Model).cloned());
    // A prompt may ask for another value than the person had in mind.
    if precedents.is_empty() || cx.job.prompt.is_some() {
        return Ok(());
    }
    let (schema, document, settings) =
        (cx.job.schema_or_any().clone(), reading.joined(), cx.printed_settings());
    let (given, scope) = (data.clone(), cx.scope.clone());
    let differing = move || {
        let is_cancelled = &|| scope.check().is_err();
        let chooser = Chooser { precedents: &precedents, is_cancelled, ..Chooser::default() };
        let extraction = schema.extract(&document, &settings, chooser);
        let Some(extraction) = extraction else { return Ok(Vec::new()) };
        let fields = extraction.form.fields().into_iter().zip(&extraction.answers);
        let taught = fields.filter(|(field, it)| {
            !field.is_list() && it.lesson.is_some() && it.confidence >= OVERRULING
        });
        let differs = |(field, answer): (&medialens_fields::Field, &medialens_fields::Answer)| {
            let (value, own) =
                (answer.value.clone()?, given.pointer(&field.pointer).unwrap_or(&Value::Null));
            let unsigned = |it: &Value| it.as_f64().map_or(it.clone(), |it| it.abs().into());
            let is_same = if answer.is_derived && value.is_string() {
                value == *own
            } else {
                extraction.agree(&unsigned(&value), &unsigned(own))
            };
            let mut citation = Citation::default();
            (citation.confidence, citation.is_derived) =
                (Some(answer.confidence), answer.is_derived);
            (citation.lesson, citation.runner_up) = (answer.lesson.clone(), Some(own.clone()));
            (!is_same).then(|| (field.pointer.clone(), value, citation))
        };
        Ok(taught.filter_map(differs).collect())
    };
    for (at, value, citation) in off_thread(cx.scope, differing).await? {
        if cx.job.schema_or_any().try_set(data, &at, value) {
            citations.insert(at, citation);
        }
    }
    Ok(())
}

/// Whether a field lies in one of these, or holds one.
pub(crate) fn is_decided(decided: &[String], field: &str) -> bool {
    decided.iter().any(|it| pointer::overlap(it, field))
}

fn stamp(schema: &Schema, said: &Value) -> String {
    blake3::hash(json!([schema.value(), said]).to_string().as_bytes()).to_hex()[..16].into()
}
