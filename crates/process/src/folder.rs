//! A place for the files that a program needs by name.

use std::{env, fs::Permissions, io, os::unix::fs::PermissionsExt, path::Path};

use tempfile::TempDir;

use crate::watchdog::Watchdog;

/// A temporary folder that only this user can enter. It is removed when this is dropped, and when
/// this process dies.
pub struct Folder {
    folder: TempDir,
    _watchdog: Option<Watchdog>,
}

impl Folder {
    /// Makes one in `TMPDIR`.
    pub fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("medialens-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(env::temp_dir().canonicalize()?)?;
        // The first try may meet a program that is still writing there.
        let script = r#"for _ in 1 2 3; do command -p rm -rf -- "$SUBJECT" && break; done"#;
        Ok(Self { _watchdog: Watchdog::start(script, folder.path().as_ref()), folder })
    }

    /// Its path, absolute and without links.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}
