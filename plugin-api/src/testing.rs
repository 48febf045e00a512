//! Test a provider without a host.

use std::{
    collections::HashMap,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Error, ErrorKind, HttpRequest, HttpResponse, Limits, Manifest, Media, MediaKind, Options, Part,
    Provider, Reply, Request, Result, Task, Value,
    abi::{
        Entry, Instance, Plugin, Services,
        wire::{self, Subject, method, service},
    },
};

/// A PNG of one white pixel.
const PIXEL: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0:~\x9bU\
    \0\0\0\nIDATx\x9cc\xf8\x0f\0\x01\x01\x01\0\xb18\xf6\x14\0\0\0\0IEND\xaeB`\x82";

/// A small, valid image part.
pub fn image() -> Part<'static> {
    Part::Media(Media::new(MediaKind::Image, "image/png", "part-1.png", PIXEL))
}

type Server = dyn Fn(&HttpRequest) -> Result<HttpResponse> + Send + Sync;

/// Calls a provider through the real ABI, with services that reach neither the network nor the
/// environment.
pub struct Harness {
    manifest: Manifest,
    instance: Instance,
    secrets: HashMap<String, String>,
    server: Option<Box<Server>>,
    timeout: Duration,
    cancelled: AtomicBool,
}

impl Harness {
    /// Opens `P` with these options.
    pub fn open<P: Provider>(options: Value) -> Result<Self> {
        let plugin = Plugin::linked(const { &Entry::of::<P>() });
        let mut options = Options::new(options, Path::new(""));
        options.ignores_environment = true;
        Ok(Self {
            manifest: plugin.manifest()?,
            instance: plugin.open(&options)?,
            secrets: HashMap::new(),
            server: None,
            timeout: Duration::from_secs(60),
            cancelled: AtomicBool::new(false),
        })
    }

    /// Makes [`Host::secret`](crate::Host::secret) give this value.
    #[must_use]
    pub fn secret(mut self, variable: &str, value: &str) -> Self {
        self.secrets.insert(variable.into(), value.into());
        self
    }

    /// Answers every [`Host::http`](crate::Host::http) call with `server`.
    #[must_use]
    pub fn http(
        mut self,
        server: impl Fn(&HttpRequest) -> Result<HttpResponse> + Send + Sync + 'static,
    ) -> Self {
        self.server = Some(Box::new(server));
        self
    }

    /// Sets the deadline of each call.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Cancels the calls that are running, and all later ones.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Calls [`Provider::limits`].
    pub fn limits(&self, task: Task, model: Option<&str>) -> Result<Limits> {
        self.call(method::LIMITS, &Subject { task, model: self.model(task, model) }, &[])
    }

    /// Calls [`Provider::ready`].
    pub fn ready(&self, model: Option<&str>) -> Result<String> {
        let subject = Subject { task: Task::Describe, model: model.map(String::from) };
        self.call(method::READY, &subject, &[])
    }

    /// Calls [`Provider::run`], filling in the default model as the host does.
    pub fn run(&self, request: &Request) -> Result<Reply> {
        let mut request = request.clone();
        request.model = self.model(request.task, request.model.as_deref());
        let media: Vec<&[u8]> = request.media().map(|media| media.bytes).collect();
        self.call(method::RUN, &request, &media)
    }

    fn model(&self, task: Task, named: Option<&str>) -> Option<String> {
        named.map(String::from).or_else(|| self.manifest.capability(task)?.default_model.clone())
    }

    fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        message: &impl Serialize,
        media: &[&[u8]],
    ) -> Result<T> {
        let services = StandIn { harness: self, started: Instant::now() };
        wire::decode(&self.instance.call(method, &wire::encode(message)?, media, &services)?)
    }
}

struct StandIn<'a> {
    harness: &'a Harness,
    started: Instant,
}

impl Services for StandIn<'_> {
    fn serve(&self, name: &str, json: &str, bytes: &[u8]) -> Result<(String, Vec<u8>)> {
        let Harness { secrets, server, timeout, cancelled, .. } = self.harness;
        let answer = match (name, server) {
            (service::LOG | service::PROGRESS | service::DOWNLOADED, _) => wire::encode(&())?,
            (service::SECRET, _) => wire::encode(&secrets.get(&wire::decode::<String>(json)?))?,
            (service::CHECK, _) if cancelled.load(Ordering::Relaxed) => {
                return Err(Error::new(ErrorKind::Cancelled, "cancelled"));
            }
            (service::CHECK, _) => match timeout.checked_sub(self.started.elapsed()) {
                Some(left) => left.as_millis().to_string(),
                None => return Err(Error::new(ErrorKind::Timeout, "the deadline passed")),
            },
            (service::HTTP, Some(server)) => {
                let response =
                    server(&HttpRequest { body: bytes.to_vec(), ..wire::decode(json)? })?;
                return Ok((wire::encode(&response)?, response.body));
            }
            _ => return Err(wire::unknown(name)),
        };
        Ok((answer, Vec::new()))
    }
}
