//! A plugin in a worker: the host's requests, and how the worker handles them.

use medialens_plugin_api::{
    Options,
    abi::{Entry, Instance, Services, wire},
};
use serde::{Deserialize, Serialize};

use super::{
    Origin,
    conformance::{CheckSetup, ConformanceCheck},
};
use crate::error::Result;

#[derive(Serialize, Deserialize)]
pub(crate) enum PluginRequest {
    /// Load a plugin and return its manifest.
    Manifest(Origin),
    /// Open a provider, which stays open for the next request.
    Open { origin: Origin, options: Options },
    /// Call a provider, opening it first if this worker is new.
    Call { origin: Origin, options: Options, method: String, json: String },
    /// Run one conformance check.
    Check(ConformanceCheck, CheckSetup),
}

/// What a worker keeps from one request to the next.
pub(crate) struct PluginWorker<'a> {
    linked: &'a [&'static Entry],
    provider: Option<Instance>,
}

impl<'a> PluginWorker<'a> {
    pub fn new(linked: &'a [&'static Entry]) -> Self {
        Self { linked, provider: None }
    }

    pub fn handle(
        &mut self,
        request: PluginRequest,
        media: &[Vec<u8>],
        host: &dyn Services,
    ) -> Result<String> {
        match request {
            PluginRequest::Manifest(origin) => wire::encode(&origin.load(self.linked)?.1),
            PluginRequest::Check(check, setup) => wire::encode(&setup.run(check, host)?),
            PluginRequest::Open { origin, options } => {
                self.provider = Some(origin.load(self.linked)?.0.open(&options)?);
                Ok(String::new())
            }
            PluginRequest::Call { origin, options, method, json } => {
                let instance = match &mut self.provider {
                    Some(instance) => instance,
                    none => none.insert(origin.load(self.linked)?.0.open(&options)?),
                };
                let media: Vec<&[u8]> = media.iter().map(Vec::as_slice).collect();
                instance.call(&method, &json, &media, host)
            }
        }
    }
}
