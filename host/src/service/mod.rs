//! What HTTP and MCP have in common: the fields of a request, and one warm host that answers it.

mod form;
mod metrics;
mod request;
mod schemas;

use std::sync::Arc;

use futures_util::FutureExt;
use serde_json::{Value, json};
use tokio::{sync::Semaphore, task::spawn_blocking};

pub use self::{
    form::{Form, Values, is_on},
    metrics::Metrics,
    request::{Accepted, AnyRecord},
    schemas::record_schema,
};
use crate::{
    call::Call,
    config::ServerSettings,
    error::{self, Error, ErrorKind, Result},
    host::Medialens,
    job::{Command, Job, JobProgress},
    run::budget::{Budget, Place, Share},
    text,
};

/// The most text in one request: its JSON, or all its fields. That holds 24 MiB as a data URL.
pub const MAX_TEXT_BYTES: usize = 32 << 20;

/// A host that answers requests, a bounded number at a time.
pub struct Service {
    /// Who does the work.
    pub host: Medialens,
    /// What has been done.
    pub metrics: Metrics,
    /// Its limits.
    pub settings: ServerSettings,
    /// Whether only the user who started it can ask.
    pub is_private: bool,
    defaults: Values,
    /// One for each request that may be in work.
    permits: Arc<Semaphore>,
    budget: Arc<Budget>,
    /// That of a private user's jobs, each of which comes as many requests.
    progress: Arc<JobProgress>,
}

impl Service {
    /// `defaults` are settings for the requests that ask a model and name no other provider. With
    /// `private` settings it is for its user alone, and ignores the `[server]` table. Fails for a
    /// mistake in those or in the configuration.
    pub async fn start(
        host: Medialens,
        mut defaults: Values,
        private: Option<ServerSettings>,
    ) -> Result<Arc<Self>> {
        defaults.retain(|_, value| !value.is_null());
        let (is_private, settings) =
            (private.is_some(), private.unwrap_or_else(|| host.config().server().clone()));
        let call = if is_private { host.call() } else { host.call().untrusted() };
        call.check(&Job::from_json(defaults.clone().into())?).await?;
        let ServerSettings { corrections, lessons, .. } = settings.clone();
        if let Some(missing) = lessons.as_ref().filter(|it| !it.exists()) {
            return Err(error::config(format!("there are no lessons at {}", missing.display())));
        }
        let own = Job { corrections, lessons, ..Job::read() };
        host.call().corrections(&own).await?;
        host.call().lessons(&own).await?;
        let permits = Arc::new(Semaphore::new(settings.max_requests.get() as usize));
        Ok(Arc::new(Self {
            host,
            metrics: Metrics::new(),
            budget: Arc::new(Budget::new(settings.max_memory_bytes.get())),
            settings,
            is_private,
            defaults,
            permits,
            progress: Arc::default(),
        }))
    }

    /// The settings that its callers may give for a command.
    pub fn form(&self, command: Command) -> Form {
        Form::of(command).without(if self.is_private {
            &[]
        } else {
            &["corrections", "lessons", "examples", "figures"]
        })
    }

    /// The providers that a request may name, each with the routes that it is on.
    pub fn providers(&self) -> Vec<(&str, Vec<&'static str>)> {
        let mut providers = self.host.config().providers();
        if let Some(name) = self.defaults.get("provider").and_then(Value::as_str) {
            providers.entry(name).or_default();
        }
        providers.into_iter().collect()
    }

    /// How many requests are being worked on.
    pub fn in_work(&self) -> usize {
        self.settings.max_requests.get() as usize - self.permits.available_permits()
    }

    /// Waits until there is room, and makes a sound job of the settings. `call` says how far the
    /// caller is trusted.
    pub async fn accept(
        self: &Arc<Self>,
        mut call: Call,
        command: Command,
        mut settings: Values,
    ) -> Result<Accepted> {
        let names_model =
            settings.get("model").is_some_and(|it| self.defaults.get("model") != Some(it));
        match settings.get("provider").filter(|name| self.defaults.get("provider") != Some(name)) {
            Some(other) => self.check_provider(other.as_str().unwrap_or_default())?,
            None if Command::ASKING.contains(&command) => {
                settings = self.defaults.clone().into_iter().chain(settings).collect();
            }
            None => {}
        }
        if let Some(second) = settings.get("escalate").and_then(Value::as_str) {
            self.check_provider(second)?;
        }
        settings.insert("task".into(), json!(command));

        let place = Place::among(self.permits.clone());
        if !self.is_private {
            let share = Share { budget: self.budget.clone(), place: Arc::downgrade(&place) };
            call = call.deadline(self.settings.request_timeout).sharing(share, names_model);
        }
        call.within(place.take().map(Ok)).await?;
        // A large schema takes a while to compile, and keeps the place even if its caller is gone.
        let has_schema = settings.contains_key("schema");
        let read = move || Job::from_json(settings.into()).map(|job| (job, place));
        let (mut job, _place) = if has_schema {
            spawn_blocking(read).await.map_err(|cause| Error::new(ErrorKind::Unavailable, cause))?
        } else {
            read()
        }?;
        // Without a schema, any field would fit the answer to any question.
        if job.schema.is_some() {
            job.corrections = job.corrections.or(self.settings.corrections.clone());
            job.lessons = job.lessons.or(self.settings.lessons.clone());
        }
        if self.is_private {
            job.progress = self.progress.clone();
        }
        call.check(&job).await?;
        Ok(Accepted { service: self.clone(), call, job, _place })
    }

    /// Any plugin works by its name, so a stranger could otherwise spend a key that is lying about.
    fn check_provider(&self, name: &str) -> Result<()> {
        let names = Vec::from_iter(self.providers().into_iter().map(|(name, _)| name));
        if self.is_private || names.contains(&name) {
            return Ok(());
        }
        let name = text::shorten(name, form::MAX_NAME_CHARACTERS);
        let message = format!("the provider `{name}` is on no route, and has no table");
        Err(Error::new(ErrorKind::Denied, message).with_hint(text::suggest(&name, names)))
    }
}

impl Command {
    /// What it gives, and when to choose it.
    pub fn about(self) -> &'static str {
        match self {
            Self::Read => {
                "Gives the exact text of a PDF, Office file, mail, archive, scan, photo or \
                 recording, as Markdown with its headings and tables. It uses the text layer or \
                 OCR, and no chat model. Choose it to quote or summarize."
            }
            Self::Search => {
                "Finds the passages of a document that share most words with `query`, each with its \
                 pages and headings. It uses no model. Choose it to find and cite a fact in a long \
                 document, and ask in the words that the document would use."
            }
            Self::Describe => {
                "Has a model put a picture, document, recording or video into words, or answer a \
                 question about it. For exact text choose `read`, and for named values `extract`."
            }
            Self::Extract => {
                "Reads values out of media, as JSON that is valid under a schema. Give `schema`, \
                 `preset` or `prompt`. Doubt a value whose `evidence` is `not_found` or has \
                 `review`, and those of a failed check."
            }
            Self::Transcribe => "Writes down the speech in a recording or a video.",
            Self::Inspect => {
                "Gives the true type and size of media, and its pages, pixels or length. It is \
                 quick and calls no model, so use it to choose the `pages` of a long document."
            }
            Self::Understand => {
                "Gives back a chat message with the media of its MEDIA: tokens put into words."
            }
        }
    }
}
