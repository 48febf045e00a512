//! Replacing a file in one step.

use std::{
    ffi::OsString,
    fs::{self, File, Permissions},
    io::{self, Seek},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

const PREFIX: &str = ".medialens-";
const SUFFIX: &str = ".part";

/// A copy of `content` beside the file at `path`, on the disk and ready to be renamed over it.
///
/// The content is made in a file without a name, so a process can hardly be killed while this copy
/// exists. What one has left nonetheless is removed here.
pub(crate) fn stage(path: &Path, mut content: impl io::Read + Seek) -> io::Result<NamedTempFile> {
    remove_abandoned(folder_of(path));
    let mut staged = tempfile::Builder::new()
        .prefix(PREFIX)
        .suffix(SUFFIX)
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder_of(path))?;
    // Where there are no locks, nothing counts as abandoned.
    let _ = staged.as_file().lock();
    if let Ok(old) = fs::metadata(path) {
        staged.as_file().set_permissions(old.permissions())?;
    }
    content.rewind()?;
    io::copy(&mut content, staged.as_file_mut())?;
    staged.as_file().sync_all()?;
    Ok(staged)
}

/// Where a file is or will be. A link stays a link, and its target is replaced.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path))
}

/// A file in the same folder, with something before and after its name.
pub(crate) fn beside(path: &Path, before: &str, after: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default();
    path.with_file_name(OsString::from_iter([before.as_ref(), name, after.as_ref()]))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn remove_abandoned(folder: &Path) {
    let is_ours = |name: &str| name.starts_with(PREFIX) && name.ends_with(SUFFIX);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        // An empty one that is new may be about to be locked.
        let is_settled = |file: fs::Metadata| {
            let age = file.modified().ok().and_then(|time| time.elapsed().ok());
            file.is_file() && (file.len() > 0 || age.is_some_and(|age| age.as_secs() > 0))
        };
        if entry.file_name().to_str().is_some_and(is_ours)
            && entry.metadata().is_ok_and(is_settled)
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}
