//! One question to one model, with retries and repairs inside one deadline.

use std::sync::Arc;

use medialens_plugin_api::{Finish, Output, Reply, Task, abi::wire::method};
use serde_json::Value;

use super::{Model, Question, pace, prompt};
use crate::{
    Record,
    error::{self, Error, ErrorKind, Result},
    run::Deadline,
    schema,
};

/// A reply that has passed validation.
pub(crate) enum Answer {
    Text(String),
    Data(Value),
}

impl Model {
    /// Asks until the answer is valid or there is no point. Each try goes into `record`.
    pub async fn ask(&self, question: &Question<'_>, record: &mut Record) -> Result<Answer> {
        let provider = &self.provider;
        let _slot = provider.slots.acquire().await.map_err(error::plugin_failed)?;
        let deadline = Arc::new(provider.deadline(question.job.timeout));
        record.note(question.wire.as_ref().and_then(|wire| wire.note()).map(String::from));

        let (mut prompt, mut retries, mut repairs) = (question.prompt.clone(), 0, 0);
        loop {
            let outcome = self.try_once(question, &prompt, &deadline, record).await;
            record.attempt(&provider.name, outcome.as_ref().err());
            let Err(error) = outcome else {
                record.raw_reply = None;
                return outcome;
            };
            tracing::debug!("{}: {}: {error}", provider.name, error.kind);
            match error.kind {
                ErrorKind::Auth | ErrorKind::Quota => {
                    return Err(provider.outage.begin(error));
                }
                _ if error.permanent => return Err(error),
                ErrorKind::InvalidReply | ErrorKind::SchemaMismatch
                    if repairs < provider.settings.repairs =>
                {
                    prompt = prompt::repair(
                        &question.prompt,
                        record.raw_reply.as_deref().unwrap_or(""),
                        &error,
                    );
                    repairs += 1;
                }
                ErrorKind::RateLimited | ErrorKind::Unavailable => {
                    let wait = pace::backoff(&error, retries);
                    if error.kind == ErrorKind::RateLimited {
                        provider.pace.hold(wait);
                    }
                    if retries == provider.settings.retries {
                        return Err(error);
                    }
                    if wait >= deadline.check()? {
                        let seconds = wait.as_secs_f64();
                        return Err(error.with_hint(format!(
                            "the next try was due in {seconds:.0} s, which is past the deadline (`timeout_s`)"
                        )));
                    }
                    deadline.sleep(wait).await?;
                    retries += 1;
                }
                _ => return Err(error),
            }
        }
    }

    /// The error that took the provider out, if it is out.
    pub fn check_in_service(&self) -> Result<()> {
        self.provider.outage.check()
    }

    async fn try_once(
        &self,
        question: &Question<'_>,
        prompt: &str,
        deadline: &Arc<Deadline>,
        record: &mut Record,
    ) -> Result<Answer> {
        let provider = &self.provider;
        self.check_in_service()?;
        provider.pace.turn(deadline).await?;
        self.check_in_service()?;

        let (json, media) = question.encode(self, prompt)?;
        let reply = provider
            .shared
            .secrets
            .redact_reply(provider.call(method::RUN, json, media, deadline).await?);
        record.spend(reply.usage);
        record.note(reply.notes.iter().cloned());
        record.model = reply.model.clone().or(self.name.clone());
        record.raw_reply = Some(reply.text.clone());
        validate(&reply, question)
    }
}

fn validate(reply: &Reply, question: &Question) -> Result<Answer> {
    let text = reply.text.trim();
    match reply.finish {
        Finish::Complete if question.job.output == Output::Json => {
            let value = match &question.wire {
                Some(wire) => wire.read(text),
                None => schema::read_json(text),
            };
            schema::check_exact(value?, text).map(Answer::Data)
        }
        Finish::Complete => match schema::after_reasoning(text)?.trim() {
            // Silence has an empty transcript.
            "" if question.job.task != Task::Transcribe => {
                Err(Error::new(ErrorKind::InvalidReply, "the reply is empty"))
            }
            answer => Ok(Answer::Text(answer.into())),
        },
        Finish::Refused if text.is_empty() => {
            Err(Error::new(ErrorKind::Refused, "the model refused"))
        }
        Finish::Refused => {
            Err(Error::new(ErrorKind::Refused, format!("the model refused: {text:.300}")))
        }
        _ => Err(Error::new(ErrorKind::Truncated, "the reply was cut off at the token limit")
            .with_hint("raise --max-tokens")),
    }
}
