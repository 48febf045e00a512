//! A plugin in a worker: what the host orders, and how the worker fills it.

use medialens_plugin_api::{
    Options,
    abi::{Entry, Instance, Services, wire},
};
use serde::{Deserialize, Serialize};

use super::{
    Origin,
    conformance::{Check, Trial},
};
use crate::error::Result;

#[derive(Serialize, Deserialize)]
pub(crate) enum Order {
    /// Load a plugin and return its manifest.
    Manifest(Origin),
    /// Open a provider, which stays open for the next order.
    Open { origin: Origin, options: Options },
    /// Call a provider, opening it first if this worker is new.
    Call { origin: Origin, options: Options, method: String, json: String },
    /// Hold a plugin to one part of its contract.
    Check(Check, Trial),
}

/// What a worker keeps from one order to the next.
pub(crate) struct Hosting<'a> {
    linked: &'a [&'static Entry],
    provider: Option<Instance>,
}

impl<'a> Hosting<'a> {
    pub fn new(linked: &'a [&'static Entry]) -> Self {
        Self { linked, provider: None }
    }

    pub fn fill(&mut self, order: Order, media: &[Vec<u8>], host: &dyn Services) -> Result<String> {
        match order {
            Order::Manifest(origin) => wire::encode(&origin.load(self.linked)?.1),
            Order::Check(check, trial) => wire::encode(&trial.run(check, host)?),
            Order::Open { origin, options } => {
                self.provider = Some(origin.load(self.linked)?.0.open(&options)?);
                Ok(String::new())
            }
            Order::Call { origin, options, method, json } => {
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
