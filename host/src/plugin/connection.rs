//! An open provider, in this process or in a worker.

use std::sync::Arc;

use medialens_plugin_api::{Options, abi::Instance};

use super::{CallServices, Origin, PluginRequest};
use crate::{
    error::Result,
    run::{Deadline, worker::Pool},
};

pub(crate) enum Connection {
    InProcess(Instance),
    Isolated { pool: Arc<Pool>, origin: Origin, options: Options },
}

impl Connection {
    /// Opens the provider in a first worker, so that a mistake in its options shows now.
    pub fn isolated(
        pool: Arc<Pool>,
        origin: Origin,
        options: Options,
        deadline: &Deadline,
    ) -> Result<Self> {
        let request = PluginRequest::Open { origin: origin.clone(), options: options.clone() };
        pool.call(&request, &[], deadline, None)?;
        Ok(Self::Isolated { pool, origin, options })
    }

    /// Calls a method of the provider. In process, this blocks for as long as the plugin likes.
    pub fn call(
        &self,
        method: &str,
        json: &str,
        media: &[&[u8]],
        services: &CallServices,
    ) -> Result<String> {
        let answer = match self {
            Self::InProcess(instance) => instance.call(method, json, media, services),
            Self::Isolated { pool, origin, options } => {
                let (origin, options) = (origin.clone(), options.clone());
                let (method, json) = (method.into(), json.into());
                let request = PluginRequest::Call { origin, options, method, json };
                pool.call(&request, media, &services.deadline, Some(services)).map(|(json, _)| json)
            }
        };
        answer.map_err(|error| services.shared.secrets.redact_error(error))
    }
}
