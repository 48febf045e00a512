//! `plugin install`.

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    fs::{self, File, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::Path,
};

use medialens_plugin_api::abi::SYMBOL_PREFIX;
use serde_json::json;
use tempfile::NamedTempFile;

use super::check::Checking;
use crate::{
    cli::{Exit, Session},
    error::{self, Result},
    folders,
    plugin::{Registry, conformance::Verdict, exported_id},
};

pub(super) fn run(checking: &Checking, session: &Session) -> Result<Exit> {
    let file = &checking.file;
    let search_path = session.config()?.plugin_dirs()?;
    exported_id(file).map_err(|cause| cause.context(file.display()))?;

    // What is checked is the copy, so that nothing else can end up installed.
    let folder = folders::user_plugins()?;
    let cannot_write = |cause| error::io(cause).context(folder.display());
    let copy = hidden_copy(file, &folder).map_err(cannot_write)?;
    checking.examine(copy.path(), session, |check, outcome| {
        let context = format!("{} was not installed: the check `{check}` failed", file.display());
        if let Verdict::Skipped(reason) = outcome.map_err(|cause| cause.context(context))? {
            tracing::info!("skipped the check `{check}`: {reason}");
        }
        Ok(())
    })?;

    let id = exported_id(copy.path())?;
    let in_use = |folders| Registry::discover(folders, Vec::new()).find(&id)?.path.clone();
    // An older version is replaced under whatever name it has, or it might go on winning.
    let destination = in_use(vec![folder.clone()])
        .unwrap_or_else(|| folder.join(format!("{DLL_PREFIX}{SYMBOL_PREFIX}{id}{DLL_SUFFIX}")));
    // A run that has the old file open keeps it, and none ever sees half of the new one.
    copy.persist(&destination).map_err(|failure| cannot_write(failure.error))?;

    let is_other = |path: &_| fs::canonicalize(path).ok() != fs::canonicalize(&destination).ok();
    if let Some(winner) = in_use(search_path).filter(is_other) {
        tracing::warn!("{} has the same id and is used instead", winner.display());
    }
    let path = destination.display().to_string();
    if session.json {
        session.console.print_json(&json!({"id": id, "status": "ok", "path": path}))?;
    } else {
        session.console.print(&format!("installed `{id}` as {path}"))?;
    }
    Ok(Exit::Success)
}

/// Discovery passes over hidden files.
fn hidden_copy(file: &Path, folder: &Path) -> io::Result<NamedTempFile> {
    folders::create_private(folder)?;
    let mut copy = NamedTempFile::with_prefix_in(".installing-", folder)?;
    io::copy(&mut File::open(file)?, &mut copy)?;
    copy.as_file().set_permissions(Permissions::from_mode(0o755))?;
    copy.as_file().sync_all()?;
    Ok(copy)
}
