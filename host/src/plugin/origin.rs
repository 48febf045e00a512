//! Where a plugin's code is, and loading it from there.
#![allow(unsafe_code, reason = "the plugin boundary")]

use std::path::{Path, PathBuf};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use medialens_plugin_api::{
    Manifest,
    abi::{Entry, Plugin, SYMBOL_PREFIX},
};
use serde::{Deserialize, Serialize};

use crate::{
    error::{self, Result},
    text,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub id: String,
    /// `None` for a plugin that is linked in.
    pub path: Option<PathBuf>,
}

impl Origin {
    /// Runs the plugin's code in this process.
    pub fn load(&self, linked: &[&'static Entry]) -> Result<(Plugin, Manifest)> {
        let plugin = match &self.path {
            Some(path) => open_library(path, &self.id)?,
            None => linked
                .iter()
                .map(|entry| Plugin::linked(entry))
                .find(|plugin| plugin.id().is_ok_and(|id| id == self.id))
                .ok_or_else(|| error::plugin_failed("not linked into the worker program"))?,
        };
        let manifest = plugin.manifest()?;
        if manifest.id != self.id {
            let message =
                format!("exported as `{}`, but its manifest says `{}`", self.id, manifest.id);
            return Err(error::plugin_failed(message));
        }
        Ok((plugin, manifest))
    }

    /// The file's path, or `linked in`.
    pub fn place(&self) -> String {
        self.path.as_ref().map_or("linked in".into(), |path| path.display().to_string())
    }
}

pub(super) fn open_library(path: &Path, id: &str) -> Result<Plugin> {
    let failed = |cause: libloading::Error| error::plugin_failed(text::root_cause(&cause));
    // A bare name would be looked up among the system's libraries.
    let path = std::path::absolute(path).map_err(error::io)?;
    // SAFETY: loading runs the library's initializers. Whatever the user put into a plugin folder
    // is trusted as native code. `RTLD_NOW` makes a missing symbol an error, not a later crash.
    let library = unsafe { Library::open(Some(&path), RTLD_NOW | RTLD_LOCAL) }.map_err(failed)?;
    // Never unloaded: its threads and its layout may outlive any handle.
    let library = Box::leak(Box::new(library));
    // SAFETY: this only takes the symbol's address.
    let entry =
        unsafe { library.get::<*const Entry>(format!("{SYMBOL_PREFIX}{id}")) }.map_err(failed)?;
    // SAFETY: by the ABI's contract, a symbol with this prefix is an entry of some version.
    unsafe { Plugin::from_export(*entry) }
}
