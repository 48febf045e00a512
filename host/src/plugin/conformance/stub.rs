//! Services that reach nothing, and that remember what they turned down.

use std::sync::OnceLock;

use medialens_plugin_api::abi::{
    Services,
    wire::{self, service},
};

use crate::error::{Error, ErrorKind, Result};

/// What a plugin is told is left. The real deadline is kept by whoever started the worker.
const MILLISECONDS_LEFT: u32 = 60_000;

#[derive(Default)]
pub(super) struct StubServices {
    is_cancelled: bool,
    /// The first service that was refused.
    pub withheld: OnceLock<&'static str>,
    /// Set once the plugin has been told that its call is cancelled.
    pub told_to_stop: OnceLock<()>,
}

impl StubServices {
    pub fn cancelled() -> Self {
        Self { is_cancelled: true, ..Self::default() }
    }

    fn refuse(&self, what: &'static str) -> Error {
        self.withheld.get_or_init(|| what);
        Error::new(ErrorKind::Unavailable, format!("a check is not given {what}")).permanent()
    }
}

impl Services for StubServices {
    fn serve(&self, name: &str, _: &str, _: &[u8]) -> Result<(String, Vec<u8>)> {
        let answer = match name {
            service::LOG | service::PROGRESS | service::DOWNLOADED => wire::encode(&()),
            service::CHECK | service::HTTP | service::DOWNLOAD if self.is_cancelled => {
                self.told_to_stop.get_or_init(|| ());
                Err(Error::new(ErrorKind::Cancelled, "interrupted"))
            }
            service::CHECK => wire::encode(&MILLISECONDS_LEFT),
            service::SECRET => {
                self.withheld.get_or_init(|| "a secret");
                wire::encode(&())
            }
            service::HTTP => Err(self.refuse("the network")),
            service::DOWNLOAD => Err(self.refuse("a download")),
            _ => Err(wire::unknown(name)),
        };
        Ok((answer?, Vec::new()))
    }
}
