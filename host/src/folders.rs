//! Where medialens keeps things: the XDG folders, on macOS too. And what others leave in folders.

use std::{
    ffi::OsStr,
    fs, io,
    os::unix::{ffi::OsStrExt, fs::DirBuilderExt},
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

/// What operating systems and file servers leave in folders, besides names that start with a dot.
const SYSTEM_NAMES: &[&str] = &[
    "thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    "icon\r",
    "__macosx",
    "$recycle.bin",
    "system volume information",
    "lost+found",
    "@eadir",
];

/// Whether a file or folder of this name is no input, unless the user names it.
pub(crate) fn is_hidden(name: &OsStr) -> bool {
    // `~$` starts the lock files of office programs.
    name.as_bytes().starts_with(b".")
        || name.as_bytes().starts_with(b"~$")
        || SYSTEM_NAMES.iter().any(|system| name.eq_ignore_ascii_case(system))
}
