//! Where medialens keeps things: the XDG folders, on macOS too.

use std::{
    fs, io,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use etcetera::{BaseStrategy, base_strategy::Xdg};

use crate::error::{self, Result};

pub(crate) fn config_file() -> Option<PathBuf> {
    Some(Xdg::new().ok()?.config_dir().join("medialens/plugins.toml"))
}

pub(crate) fn user_plugins() -> Result<PathBuf> {
    Ok(xdg()?.data_dir().join("medialens/plugins"))
}

/// The plugin folder of a release archive.
pub(crate) fn bundled_plugins() -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?.canonicalize().ok()?;
    Some(program.parent()?.parent()?.join("lib/medialens/plugins"))
}

pub(crate) fn cache() -> Result<PathBuf> {
    Ok(xdg()?.cache_dir().join("medialens"))
}

/// Makes a folder, and its parents, that only the user can enter.
pub(crate) fn create_private(folder: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

fn xdg() -> Result<Xdg> {
    Xdg::new().map_err(|_| error::config("there is no home folder").with_hint("set HOME"))
}
