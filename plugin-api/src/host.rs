//! The services that the host lends to a plugin for the length of one call.

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    HttpRequest, HttpResponse, Result,
    abi::{
        Services,
        wire::{self, Log, LogLevel, Progress, service},
    },
};

/// The host, as a plugin sees it during a call. Scoped threads may share it.
pub struct Host<'a> {
    services: &'a dyn Services,
}

/// A large file that the host fetches once and keeps in the user's cache folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Download {
    /// Where it comes from.
    pub url: String,
    /// What to call it in the progress bar.
    pub label: String,
    /// Its SHA-256, in hexadecimal. The file is kept under this.
    pub sha256: String,
    /// Its length.
    pub bytes: u64,
}

impl Download {
    /// Describes a file.
    pub fn new(url: &str, label: &str, sha256: &str, bytes: u64) -> Self {
        Self { url: url.into(), label: label.into(), sha256: sha256.into(), bytes }
    }

    /// Describes a file of one commit on Hugging Face's hub, or on the mirror that `HF_ENDPOINT`
    /// names. Where that commit is not to be had, the host takes the same bytes from `main`.
    pub fn from_hub(repository: &str, commit: &str, file: &str, sha256: &str, bytes: u64) -> Self {
        let url = format!("{}/{repository}/resolve/{commit}/{file}", wire::hub());
        Self::new(&url, &format!("{repository}/{file}"), sha256, bytes)
    }
}

impl<'a> Host<'a> {
    pub(crate) fn new(services: &'a dyn Services) -> Self {
        Self { services }
    }

    /// Writes a line to the host's log, with secrets redacted.
    pub fn log(&self, level: LogLevel, message: &str) {
        // A line that cannot be logged is no reason to fail a call.
        let _: Result<()> = self.ask(service::LOG, &Log { level, message: message.into() });
    }

    /// Reports how far a long step has come.
    pub fn progress(&self, step: &str, done: u64, total: u64) {
        let _: Result<()> =
            self.ask(service::PROGRESS, &Progress { step: step.into(), done, total });
    }

    /// The time left, or the `timeout` or `cancelled` error that the call should now return.
    pub fn check(&self) -> Result<Duration> {
        self.ask(service::CHECK, &()).map(Duration::from_millis)
    }

    /// The value of an environment variable, which the host from then on redacts from logs, errors
    /// and records. A blank variable counts as unset.
    pub fn secret(&self, variable: &str) -> Result<Option<String>> {
        self.ask(service::SECRET, &variable)
    }

    /// Sends one request, within the deadline. Any status is `Ok`; redirects are not followed.
    ///
    /// A `DELETE` has two seconds more, so that a call that is given up can remove its uploads.
    pub fn http(&self, request: &HttpRequest) -> Result<HttpResponse> {
        let (head, body) =
            self.services.serve(service::HTTP, &wire::encode(request)?, &request.body)?;
        Ok(HttpResponse { body, ..wire::decode(&head)? })
    }

    /// The path of a verified copy of the file, fetched first if need be. The deadline waits.
    pub fn download(&self, file: &Download) -> Result<PathBuf> {
        self.ask(service::DOWNLOAD, file)
    }

    /// The path of the file if it has been downloaded already.
    pub fn downloaded(&self, file: &Download) -> Result<Option<PathBuf>> {
        self.ask(service::DOWNLOADED, file)
    }

    /// The result of a costly step, if [`keep`](Self::keep) was given it under this key, for the
    /// same model and the same media. There is none where the user's cache is not to be used.
    pub fn recall<T: DeserializeOwned>(&self, key: &impl Serialize) -> Option<T> {
        self.ask(service::RECALL, key).ok()?
    }

    /// Puts the result of a costly step in the user's cache. The key must hold all that shapes it
    /// besides the model and the request's media.
    pub fn keep(&self, key: &impl Serialize, value: &impl Serialize) {
        let _: Result<()> = self.ask(service::KEEP, &(key, value));
    }

    fn ask<T: DeserializeOwned>(&self, name: &str, message: &impl Serialize) -> Result<T> {
        let (json, _) = self.services.serve(name, &wire::encode(message)?, &[])?;
        wire::decode(&json)
    }
}
