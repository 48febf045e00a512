//! Speech: a recording of any length into text, and that text for a model that takes no sound.

use std::pin::pin;

use bytes::Bytes;
use futures_util::{TryStreamExt, future::BoxFuture};
use medialens_plugin_api::{MediaKind, Task};

use super::{Medialens, memo::Memo};
use crate::{
    Job, Record,
    dispatch::{Answer, Model, Question},
    error::{ErrorKind, Result},
    fetch::Media,
    normalize::{Prepared, Target, split_text},
};

impl Medialens {
    /// One provider's turn at `transcribe`. Only one piece of a recording is in memory at a time.
    pub(super) async fn transcribe(
        &self,
        model: &Model,
        job: &Job,
        media: &[Media],
        memo: &Memo,
        record: &mut Record,
    ) -> Result<()> {
        let target = model.target(job.preparation.clone());
        let (mut transcripts, mut call) = (Vec::new(), None);
        for one in media {
            let scope = self.scope(job);
            let mut pieces = pin!(self.0.normalizer.segments(one, &target, &scope));
            let mut passages = Vec::new();
            while let Some(Prepared { mut parts, notes, .. }) = pieces.try_next().await? {
                record.note(notes);
                // The model must not be given words that were not spoken.
                let span = parts.iter_mut().find_map(|part| part.label.take());
                if call.is_none() {
                    call = Some(self.0.calls.acquire().await);
                }
                let question = Question::new(job, model, &[MediaKind::Audio], &parts, &[]);
                match model.ask(&question, record).await {
                    Ok(Answer::Text(text)) if !text.is_empty() => passages.push(text),
                    Ok(_) => {}
                    Err(cause) => return Err(span.into_iter().fold(cause, |e, at| e.context(at))),
                }
            }
            transcripts.push(passages.join(" "));
        }
        record.text = Some(transcripts.join("\n\n"));
        record.provider = Some(model.provider.name.clone());
        memo.keep(record).await;
        Ok(())
    }

    /// What `transcribe` would send. The parts have their true sizes, but not their sound.
    pub(super) async fn outline_pieces(
        &self,
        job: &Job,
        media: &[Media],
        target: &Target,
    ) -> Result<Prepared> {
        let (mut all, mut longest) = (Prepared::default(), Bytes::new());
        for one in media {
            let scope = self.scope(job);
            let mut pieces = pin!(self.0.normalizer.segments(one, target, &scope));
            while let Some(mut piece) = pieces.try_next().await? {
                for part in &mut piece.parts {
                    if part.bytes.len() > longest.len() {
                        longest = part.bytes.clone();
                    }
                    part.bytes = longest.slice(..part.bytes.len());
                }
                all.append(piece);
            }
        }
        Ok(all)
    }

    /// Normalizes one input, with the transcript of any sound that the model cannot take. That is
    /// paid for in `record`; without one, no provider is called and a note stands in for it.
    pub(crate) async fn prepare_one(
        &self,
        job: &Job,
        media: &Media,
        target: &Target,
        record: Option<&mut Record>,
    ) -> Result<Prepared> {
        let mut prepared = self.0.normalizer.prepare(media, target, &self.scope(job)).await?;
        let heard = match record {
            _ if !prepared.wants_transcript => return Ok(prepared),
            _ if !target.takes_text => {
                Prepared::noting("left out the sound, since the model takes no text")
            }
            None => Prepared::noting(format!(
                "the sound would go as a transcript by `{}`, which is not made or counted here",
                self.0.providers.config.settings.routes.of(MediaKind::Audio).join("` or `")
            )),
            Some(record) => match self.transcript(job, media, target, record).await {
                Err(cause) if !prepared.parts.is_empty() && cause.kind != ErrorKind::Cancelled => {
                    let note = format!("left out the sound, which was not transcribed: {cause}");
                    Prepared { provisional: true, ..Prepared::noting(note) }
                }
                heard => heard.map_err(|cause| cause.context("transcribing it"))?,
            },
        };
        prepared.append(heard);
        Ok(prepared)
    }

    /// What the transcripts for this job depend on, or `None` if they may not be kept.
    pub(super) fn transcriber_identity(&self, job: &Job, media: &[Media]) -> Option<String> {
        let has_sound = |media: &Media| matches!(media.kind, MediaKind::Audio | MediaKind::Video);
        if job.task == Task::Transcribe || !media.iter().any(has_sound) {
            return Some(String::new());
        }
        let route = self.0.providers.route(&transcription(job), &[MediaKind::Audio]);
        let models = route.iter().flatten().filter_map(|candidate| candidate.model.as_ref().ok());
        models.map(|model| model.provider.manifest.cacheable.then(|| model.identity())).collect()
    }

    /// Boxed, because it goes through the pipeline that it is called from.
    fn transcript<'a>(
        &'a self,
        job: &'a Job,
        media: &'a Media,
        target: &'a Target,
        record: &'a mut Record,
    ) -> BoxFuture<'a, Result<Prepared>> {
        Box::pin(async move {
            // A video's sound takes the audio route too.
            let sound = [Media { kind: MediaKind::Audio, ..media.clone() }];
            let heard = self.run_on(&transcription(job), &sound, Record::default()).await;
            record.spend(heard.usage.filter(|_| !heard.cached));
            if let Some(error) = heard.error {
                return Err(error);
            }
            let text = heard.text.filter(|text| !text.is_empty());
            let mut prepared = split_text(text.as_deref().unwrap_or("(no speech)"), target);
            for part in &mut prepared.parts {
                let which = part.label.take().map(|label| format!(", {}", label.to_lowercase()));
                part.label = Some(format!("Transcript{}", which.unwrap_or_default()));
            }
            let by = heard.provider.unwrap_or_default();
            prepared.notes.push(format!("the sound went as a transcript made by `{by}`").into());
            prepared.notes.extend(heard.notes.into_iter().map(Into::into));
            Ok(prepared)
        })
    }
}

/// The job that gets the transcript for another. That one's provider, model and prompt are not its.
fn transcription(job: &Job) -> Job {
    Job { language: job.language.clone(), timeout: job.timeout, ..Job::transcribe() }
}
