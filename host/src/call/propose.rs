//! A schema from samples.

use medialens_document::Document;
use medialens_fields::{Chooser, DocumentType, Draft, ProposedField};
use serde::Serialize;
use serde_json::Value;

use super::Call;
use crate::{
    dispatch::Trail,
    error::{self, Error, Result},
    fetch::Input,
    job::Job,
    note::Note,
    pipeline,
    schema::Schema,
};

/// More samples seldom show another field, and each may cost a model's answer.
const MAX_SAMPLES: usize = 10;

/// A schema for documents like some samples.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Proposal {
    /// The samples that it is made from.
    pub sources: Vec<String>,
    /// In the short syntax, a field to a line.
    pub text: String,
    /// The same as a JSON Schema.
    pub schema: Value,
    /// The preset for their type of document, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preset: Option<String>,
    /// What was left out.
    pub notes: Vec<String>,
    /// Why each input that is no sample could not be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Error>,
}

struct Sample {
    input: Input,
    document: Document,
    notes: Vec<Note>,
}

impl Call {
    /// Proposes a schema from the labelled values and the tables of the first ten samples.
    ///
    /// The job says how they are read. A model is asked only if it names a [provider](Job::provider).
    pub async fn propose_schema(
        &self,
        job: &Job,
        samples: impl IntoIterator<Item = Input, IntoIter: Send + 'static>,
    ) -> Result<Proposal> {
        // To `read`, a provider is one for OCR.
        let reading = &Job { provider: None, model: None, ..job.clone() };
        let mut trail = Trail::default();
        let (samples, errors) = self.samples(reading, samples, &mut trail).await?;
        let (inputs, mut documents): (Vec<_>, Vec<_>) =
            samples.into_iter().map(|it| (it.input, it.document)).unzip();
        // A model may still see something in those.
        documents.retain(|it: &Document| it.pages.iter().any(|page| page.words().next().is_some()));

        let (settings, scope) = (self.context(job).printed_settings(), self.scope.clone());
        let propose = move || {
            let chooser =
                Chooser { is_cancelled: &|| scope.check().is_err(), ..Chooser::default() };
            let types =
                Vec::from_iter(documents.iter().map(|it| DocumentType::of(it, &settings, &[])));
            let is_of_all = |name: &&&str| {
                !types.is_empty()
                    && types.iter().all(|it| it.as_ref().is_some_and(|it| it.name == **name))
            };
            let preset = Schema::PRESETS.iter().find(is_of_all).map(|it| it.to_string());
            Ok((chooser.propose(&documents, &settings).unwrap_or_default(), preset))
        };
        let (Draft { mut fields, is_cut_short }, preset) =
            pipeline::off_thread(&self.scope, propose).await?;
        self.scope.check()?;
        trail.note(is_cut_short.then_some("the samples have more labels or tables than are proposed; --pages takes a part of them"));
        if let Some(asked) = self.ask_for_fields(job, &inputs, &fields, &mut trail).await? {
            fields = asked;
        }
        if fields.is_empty() {
            let causes = errors
                .iter()
                .map(Error::to_string)
                .chain(trail.notes.into_iter().map(|it| it.text));
            let message = causes
                .fold("the samples have no labelled value and no table".to_owned(), |all, it| {
                    all + "; " + &it
                });
            let hint = "write the fields, as in --schema 'vendor, date date', or name a model with --provider";
            return Err(error::unsupported(message).with_hint(hint));
        }
        let text = Schema::text_of(&fields);
        Ok(Proposal {
            sources: inputs.iter().map(Input::source).collect(),
            schema: text.parse::<Schema>()?.value().clone(),
            text,
            preset,
            notes: trail.notes.into_iter().map(|it| it.text).collect(),
            errors,
        })
    }

    /// One that cannot be read is left out, unless all are.
    async fn samples(
        &self,
        job: &Job,
        inputs: impl IntoIterator<Item = Input, IntoIter: Send + 'static>,
        trail: &mut Trail,
    ) -> Result<(Vec<Sample>, Vec<Error>)> {
        let read = async |call: Self, job: Job, input: Input| call.sample(&job, input).await;
        let (mut samples, mut errors) = (Vec::new(), Vec::new());
        let mut batch = self.each(job, inputs, read);
        while let Some(sample) = batch.next().await {
            match sample {
                _ if samples.len() == MAX_SAMPLES => {
                    trail.note([format!("only the first {MAX_SAMPLES} samples were used")]);
                    break;
                }
                Ok(sample) => {
                    trail
                        .note(sample.notes.iter().map(|it| it.clone().about(&sample.input.name())));
                    samples.push(sample);
                }
                Err(cause) => errors.push(cause),
            }
        }
        self.scope.check()?;
        match samples.is_empty() {
            true => Err(errors
                .into_iter()
                .next()
                .unwrap_or_else(|| error::config("there is no sample"))),
            false => Ok((samples, errors)),
        }
    }

    async fn sample(&self, job: &Job, input: Input) -> Result<Sample> {
        // Reading only notes that a file is damaged or locked.
        self.inspect(job, &input).await?;
        let (cx, media) = (self.context(job), [self.fetch(&input).await?]);
        let read = async {
            let media = pipeline::expand(cx, &media).await?.media;
            pipeline::of_all_for_layout(cx, &media).await
        };
        let reading = read.await.map_err(|it| it.error.context(input.name()))?;
        let document = reading.joined();
        Ok(Sample { input, document, notes: [reading.trail.notes, reading.omissions].concat() })
    }

    /// `None` unless the job names a provider that is a model.
    async fn ask_for_fields(
        &self,
        job: &Job,
        samples: &[Input],
        found: &[ProposedField],
        trail: &mut Trail,
    ) -> Result<Option<Vec<ProposedField>>> {
        let mut answers = Vec::new();
        for sample in samples.iter().filter(|_| job.provider.is_some()) {
            let known = ProposedField::merge([&answers[..], &[found.to_vec()]].concat());
            let (schema, prompt) = Schema::asking_for_fields(&known)?;
            let job = job.asking_for(schema).prompt(prompt);
            let model =
                pipeline::first_model(self.context(&job), &[self.fetch(sample).await?]).await?;
            // Such a provider knows no more than the layout has told.
            if model.limits().wants_document {
                return Ok(None);
            }
            let record = self.run(&job, sample).await;
            trail.note(record.left_out.iter().map(|it| format!("{}: {it}", record.name())));
            match (&record.data, record.error) {
                (Some(reply), _) => answers.push(Schema::fields_in(reply)),
                (_, cause) => cause.map_or(Ok(()), Err)?,
            }
        }
        Ok((!answers.is_empty()).then(|| ProposedField::merge(answers)))
    }
}
