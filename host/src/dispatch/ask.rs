//! One question to one model, with retries and repairs inside one deadline.

use std::sync::Arc;

use medialens_plugin_api::{Finish, Output, Reply, Task, abi::wire::method};

use super::{
    Answer, Body, Failure, Model, Outcome, Question, Trail, dropped, pace, prompt, provider::Slot,
};
use crate::{
    error::{Error, ErrorKind, Result},
    normalize::Part,
    run::{Deadline, Scope},
    schema,
};

impl Model {
    /// Asks until the answer is valid or there is no point.
    pub async fn ask(&self, question: &Question<'_>, slot: &Slot, scope: &Scope) -> Outcome {
        let provider = &self.provider;
        let names_model = scope.names_model && !self.is_configured();
        let deadline = Arc::new(provider.deadline(&Scope { names_model, ..scope.clone() }));
        let mut trail = Trail::default();
        trail.note(question.wire.as_ref().and_then(|wire| wire.note()));

        let (mut prompt, mut retries, mut repairs) = (question.prompt.clone(), 0, 0);
        let mut raw_reply = None;
        let error = loop {
            let outcome =
                self.try_once(question, &prompt, slot, &deadline).await.and_then(|reply| {
                    trail.spend(reply.usage);
                    trail.note(reply.notes.iter().cloned());
                    raw_reply = Some(reply.text.clone());
                    self.check_all_was_read(question, &reply)?;
                    Ok((validate(&reply, question)?, reply))
                });
            trail.attempt(&provider.name, outcome.as_ref().err());
            let error = match outcome {
                Ok((body, Reply { model, citations, segments, provisional, .. })) => {
                    let (provider, model) = (provider.name.clone(), model.or(self.name.clone()));
                    return Ok(Answer {
                        cited_pages: Vec::new(),
                        provider,
                        model,
                        body,
                        citations,
                        segments,
                        trail,
                        is_cached: question.memo.as_ref().is_some_and(|memo| memo.was_enough()),
                        // A program that was edited meanwhile may have answered as either version.
                        is_provisional: provisional || !self.identity.is_current(),
                    });
                }
                Err(error) => error,
            };
            // The message may quote the reply, and a stranger's content stays out of the log.
            let cause = if scope.is_untrusted { "the record says why" } else { &error.message };
            tracing::debug!("{}: {}: {cause}", provider.name, error.kind);
            match error.kind {
                _ if error.permanent => break error,
                ErrorKind::InvalidReply | ErrorKind::SchemaMismatch
                    if repairs < provider.settings.repairs =>
                {
                    let reply = raw_reply.as_deref().unwrap_or("");
                    prompt = prompt::repair(&question.prompt, reply, &error);
                    repairs += 1;
                }
                ErrorKind::RateLimited | ErrorKind::Unavailable => {
                    match self.wait_to_retry(error, retries, &deadline).await {
                        Ok(()) => retries += 1,
                        Err(error) => break error,
                    }
                }
                _ => break error,
            }
        };
        let is_outage = matches!(error.kind, ErrorKind::Auth | ErrorKind::Quota)
            && self.check_in_service().is_err();
        Err(Box::new(Failure { error, trail, raw_reply, is_outage }))
    }

    /// Fails with what took the provider out, if it is out.
    pub fn check_in_service(&self) -> Outcome<()> {
        self.provider.outage.check().map_err(|error| {
            Box::new(Failure { error, trail: Trail::default(), raw_reply: None, is_outage: true })
        })
    }

    async fn try_once(
        &self,
        question: &Question<'_>,
        prompt: &str,
        slot: &Slot,
        deadline: &Arc<Deadline>,
    ) -> Result<Reply> {
        let provider = &self.provider;
        provider.outage.check()?;
        provider.pace.turn(deadline).await?;
        provider.outage.check()?;

        let (json, media) = question.encode(self, prompt)?;
        let reply =
            provider.call(method::RUN, json, media, question.memo.clone(), slot, deadline).await?;
        Ok(provider.shared.secrets.redact_reply(reply))
    }

    /// A provider that is shown the host's reading chooses for itself what its model gets.
    fn check_all_was_read(&self, question: &Question<'_>, reply: &Reply) -> Result<()> {
        let usage = reply.usage.filter(|_| !self.is_shown_reading());
        dropped::check_all_was_read(question.parts.iter().filter_map(Part::as_text), usage)
    }

    /// Gives the error back if there is to be no other try.
    async fn wait_to_retry(&self, error: Error, retries: u32, deadline: &Deadline) -> Result<()> {
        let wait = pace::backoff(&error, retries);
        if error.kind == ErrorKind::RateLimited {
            self.provider.pace.hold(wait);
        }
        if retries == self.provider.settings.retries {
            return Err(error);
        }
        if wait >= deadline.check()? {
            let seconds = wait.as_secs_f64();
            return Err(error.with_hint(format!(
                "the next try was due in {seconds:.0} s, which is past the deadline (`timeout_s`)"
            )));
        }
        deadline.sleep(wait).await
    }
}

fn validate(reply: &Reply, question: &Question) -> Result<Body> {
    let unmarked = schema::without_marks(&reply.text);
    let text = unmarked.trim();
    match reply.finish {
        Finish::Complete if question.job.task() == Task::Ocr => {
            let missing = || Error::new(ErrorKind::InvalidReply, "the reply has no `ocr`");
            reply.ocr.clone().map(Body::Words).ok_or_else(|| missing().permanent())
        }
        Finish::Complete if question.job.output == Output::Json => {
            let value = match &question.wire {
                Some(wire) => wire.read(text),
                None => schema::read_json(text),
            };
            schema::check_exact(value?, text).map(Body::Data)
        }
        Finish::Complete => match schema::after_reasoning(text)?.trim() {
            // Silence has an empty transcript.
            "" if question.job.task() != Task::Transcribe => {
                Err(Error::new(ErrorKind::InvalidReply, "the reply is empty"))
            }
            answer => Ok(Body::Text(answer.into())),
        },
        Finish::Refused if text.is_empty() => {
            Err(Error::new(ErrorKind::Refused, "the model refused"))
        }
        Finish::Refused => {
            Err(Error::new(ErrorKind::Refused, format!("the model refused: {text:.300}")))
        }
        Finish::Failed => Err(Error::new(
            ErrorKind::InvalidReply,
            format!("the model gave no answer: {text:.300}"),
        )),
        Finish::ContextFull => Err(Error::new(
            ErrorKind::TooLarge,
            "the input and the reply filled the model's context",
        )
        .with_hint("send fewer --pages, or use a model with a larger context")),
        _ => Err(Error::new(ErrorKind::Truncated, "the reply was cut off at the token limit")
            .with_hint("raise --max-tokens")),
    }
}
