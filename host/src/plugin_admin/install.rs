//! Putting a library into the user's plugin folder.

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    fs::{self, File, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use medialens_plugin_api::abi::SYMBOL_PREFIX;
use tempfile::NamedTempFile;

use super::{CheckOptions, Finding, Plugins};
use crate::{
    error::{self, Result},
    folders,
    plugin::{Registry, exported_id},
};

/// A plugin that has been installed. Hosts that are built from now on find it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Installed {
    /// The id that it exports.
    pub id: String,
    /// Where it is now.
    pub path: PathBuf,
    /// The checks that could not be made.
    pub skipped: Vec<Finding>,
    /// A library in an earlier folder that has the same id, and is used instead.
    pub hidden_by: Option<PathBuf>,
}

impl Plugins<'_> {
    /// [Checks](Self::check) a library, and if nothing fails puts it into the user's plugin folder.
    pub async fn install(self, library: &Path, options: &CheckOptions) -> Result<Installed> {
        let id = exported_id(library).map_err(|cause| cause.context(library.display()))?;

        // What is checked is the copy, so that nothing else can end up installed.
        let (folder, mut skipped) = (folders::user_plugins()?, Vec::new());
        let cannot_write = |cause| error::io(cause).context(folder.display());
        let copy = hidden_copy(library, &folder).map_err(cannot_write)?;
        let judge = |finding: Finding| {
            let (file, check) = (library.display(), &finding.check);
            let context = format!("{file} was not installed: the check `{check}` failed");
            finding.outcome.clone().map_err(|cause| cause.context(context))?;
            skipped.extend(finding.is_skipped.then_some(finding));
            Result::<()>::Ok(())
        };
        self.check(copy.path(), options, judge).await?;

        let in_use = |folders| Registry::discover(folders, Vec::new()).find(&id)?.path.clone();
        // An older version is replaced under whatever name it has, or it might go on winning.
        let path = in_use(vec![folder.clone()])
            .unwrap_or_else(|| folder.join(format!("{DLL_PREFIX}{SYMBOL_PREFIX}{id}{DLL_SUFFIX}")));
        // A run that has the old file open keeps it, and none ever sees half of the new one.
        copy.persist(&path).map_err(|failure| cannot_write(failure.error))?;

        let is_other = |winner: &_| fs::canonicalize(winner).ok() != fs::canonicalize(&path).ok();
        let hidden_by = in_use(self.folders().to_vec()).filter(is_other);
        Ok(Installed { id, path, skipped, hidden_by })
    }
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
