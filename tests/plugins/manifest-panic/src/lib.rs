//! Loads, and then cannot say what it is.

use medialens_plugin_api::{Host, Manifest, Options, Provider, Reply, Request, Result};

medialens_plugin_api::export!("manifest_panic", ManifestPanic);

struct ManifestPanic;

impl Provider for ManifestPanic {
    fn manifest() -> Manifest {
        panic!("no manifest today")
    }

    fn open(_: &Options) -> Result<Self> {
        Ok(Self)
    }

    fn run(&self, _: &Request, _: &Host) -> Result<Reply> {
        Ok(Reply::new("unreachable without a manifest"))
    }
}
