//! An output that can be replaced in one step.

use std::{
    fs::{self, File, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use super::{Format, kept};

#[derive(Clone)]
pub struct Target {
    /// Absolute, and no link.
    pub path: PathBuf,
    pub format: Format,
}

impl Target {
    /// Replaces the file by what `render` writes. What a person has put there is kept beside it.
    pub fn replace(&self, render: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
        let mut builder = tempfile::Builder::new();
        let new = builder
            .prefix(".medialens-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder_of(&self.path))?;
        if let Ok(old) = fs::metadata(&self.path) {
            new.as_file().set_permissions(old.permissions())?;
        }
        render(new.as_file())?;
        new.as_file().sync_all()?;
        kept::make_way(&self.path, new.as_file())?;
        new.persist(&self.path).map(drop).map_err(|cause| cause.error)
    }
}

/// A pipe or a device is written to, since it cannot be replaced.
pub fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev/fd")
        || path == "/dev/stdout"
        || fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir())
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
