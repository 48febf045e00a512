//! The host's side of the services that plugins call.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use medialens_plugin_api::{
    HttpRequest, HttpResponse, LogLevel,
    abi::{
        Services,
        wire::{self, Log, Progress, service},
    },
};
use tokio::runtime::Handle;

use super::{
    download::{self, Downloads},
    http::Http,
    secrets::Secrets,
};
use crate::{
    error::{Error, ErrorKind, Result},
    run::{Deadline, Meter},
    store::Memo,
};

/// How long a call that is given up may go on deleting what it has uploaded. It is less than the
/// time that such a call is waited for.
const CLEAN_UP: Duration = Duration::from_secs(2);

/// What all calls share.
#[derive(Default)]
pub(crate) struct SharedServices {
    pub secrets: Secrets,
    pub(super) http: Http,
    downloads: Downloads,
}

/// The services of one call.
pub(crate) struct CallServices {
    pub shared: Arc<SharedServices>,
    pub deadline: Arc<Deadline>,
    /// `None` where nothing may be kept.
    pub memo: Option<Arc<Memo>>,
    provider: String,
    /// `None` for the methods that must start nothing and download nothing.
    runtime: Option<Handle>,
    meter: OnceLock<Meter>,
    was_forbidden: AtomicBool,
}

impl CallServices {
    pub fn new(
        shared: Arc<SharedServices>,
        provider: &str,
        deadline: Arc<Deadline>,
        runtime: Option<Handle>,
    ) -> Self {
        Self {
            shared,
            deadline,
            memo: None,
            provider: provider.into(),
            runtime,
            meter: OnceLock::new(),
            was_forbidden: AtomicBool::new(false),
        }
    }

    /// Whether the last HTTP request was answered with 403.
    pub fn was_forbidden(&self) -> bool {
        self.was_forbidden.load(Ordering::Relaxed)
    }

    async fn http(&self, request: &HttpRequest, body: &[u8]) -> Result<HttpResponse> {
        let send = self.shared.http.send(request, body);
        if request.method != "DELETE" {
            let response = self.deadline.within(send).await?;
            self.was_forbidden.store(response.status == 403, Ordering::Relaxed);
            return Ok(response);
        }
        let overdue = async {
            let error = self.deadline.expired().await;
            tokio::time::sleep(CLEAN_UP).await;
            error
        };
        tokio::select! { response = send => response, error = overdue => Err(error) }
    }

    fn log(&self, Log { level, message }: Log) {
        let (provider, message) = (&self.provider, self.shared.secrets.redact(&message));
        match level {
            LogLevel::Warn => tracing::warn!("{provider}: {message}"),
            LogLevel::Info => tracing::debug!("{provider}: {message}"),
            _ => tracing::trace!("{provider}: {message}"),
        }
    }

    fn progress(&self, Progress { step, done, total }: Progress) {
        let meter = self.meter.get_or_init(|| Meter::of_steps(self.deadline.scope()));
        meter.report(&format!("{}: {step}", self.provider), done, total);
    }
}

impl Services for CallServices {
    fn serve(&self, name: &str, json: &str, bytes: &[u8]) -> Result<(String, Vec<u8>)> {
        let Self { shared, deadline, .. } = self;
        let answer = match (name, &self.runtime) {
            (service::LOG, _) => wire::encode(&wire::decode(json).map(|line| self.log(line))?),
            (service::PROGRESS, _) => {
                wire::encode(&wire::decode(json).map(|step| self.progress(step))?)
            }
            (service::CHECK, _) => {
                wire::encode(&u64::try_from(deadline.check()?.as_millis()).unwrap_or(u64::MAX))
            }
            (service::SECRET, _) => {
                wire::encode(&shared.secrets.read(&wire::decode::<String>(json)?))
            }
            (service::HTTP, Some(runtime)) => {
                let response = runtime.block_on(self.http(&wire::decode(json)?, bytes))?;
                return Ok((wire::encode(&response)?, response.body));
            }
            (service::HTTP, None) => Err(Error::new(ErrorKind::Denied, "no server was called")),
            (service::DOWNLOAD, Some(_)) if deadline.scope().names_model => {
                wire::encode(&download::find(&wire::decode(json)?)?.ok_or_else(not_downloaded)?)
            }
            (service::DOWNLOAD, Some(runtime)) => {
                let (file, _pause) = (wire::decode(json)?, deadline.pause());
                let download = shared.downloads.fetch(&file, deadline.scope());
                wire::encode(&runtime.block_on(deadline.within(download))?)
            }
            (service::DOWNLOADED, _) => wire::encode(&download::find(&wire::decode(json)?)?),
            (service::RECALL, Some(runtime)) if let Some(memo) = &self.memo => {
                wire::encode(&runtime.block_on(memo.recall(&wire::decode(json)?)))
            }
            (service::KEEP, Some(runtime)) if let Some(memo) = &self.memo => {
                let (key, value) = wire::decode(json)?;
                wire::encode(&runtime.block_on(memo.keep(&key, &value)))
            }
            _ => Err(wire::unknown(name)),
        };
        Ok((answer?, Vec::new()))
    }
}

fn not_downloaded() -> Error {
    let message = "the model is not on this machine, and a request may not have one downloaded";
    let hint = "name it as the provider's `model` or `transcribe_model` in the configuration";
    Error::new(ErrorKind::Denied, message).with_hint(hint).permanent()
}
