//! The private folders that Codex runs in.

use std::{
    env,
    fs::{self, File, Permissions},
    io,
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
};

use tempfile::TempDir;

const PREFIX: &str = "medialens-codex-";

/// What Codex sees as `CODEX_HOME`, `HOME`, `TMPDIR` and its working directory.
pub(crate) const CODEX_HOME: &str = "codex";
pub(crate) const HOME: &str = "home";
pub(crate) const TMP: &str = "tmp";
pub(crate) const WORK: &str = "work";

/// A folder that only this user can enter, removed when dropped.
pub(crate) struct Folder {
    root: TempDir,
    /// The system releases this however the host ends, which is how a leftover is recognised.
    _lock: File,
}

impl Folder {
    pub fn create() -> io::Result<Self> {
        // In its plainest spelling, since Codex tidies the paths that it reports.
        Self::create_in(&env::temp_dir().canonicalize()?)
    }

    fn create_in(parent: &Path) -> io::Result<Self> {
        sweep(parent);
        let private = Permissions::from_mode(0o700);
        let root =
            tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(parent)?;
        let lock = File::open(root.path())?;
        // Where locks do not work, a sweep cannot take one either.
        let _ = lock.lock();
        for name in [CODEX_HOME, HOME, TMP, WORK] {
            fs::create_dir(root.path().join(name))?;
        }
        Ok(Self { root, _lock: lock })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }
}

/// Removes the folders of hosts that were killed outright. It follows no link, so the login stays.
fn sweep(parent: &Path) {
    let user = rustix::process::geteuid().as_raw();
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let path = entry.path();
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.metadata().is_ok_and(|found| found.is_dir() && found.uid() == user)
            // One that is still empty may be about to be locked.
            && path.join(CODEX_HOME).exists();
        if is_ours && File::open(&path).is_ok_and(|folder| folder.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_folder_sweeps_up_leftovers_and_nothing_else() {
        let parent = tempfile::tempdir().unwrap();
        let path = |name: &str| parent.path().join(name);
        let live = Folder::create_in(parent.path()).unwrap();
        for name in ["medialens-codex-left/codex", "medialens-codex-new", "other/codex"] {
            fs::create_dir_all(path(name)).unwrap();
        }
        fs::write(path("auth.json"), "{}").unwrap();
        let link = path("medialens-codex-left/codex/auth.json");
        std::os::unix::fs::symlink(path("auth.json"), link).unwrap();

        let next = Folder::create_in(parent.path()).unwrap();

        assert!(!path("medialens-codex-left").exists());
        for kept in [live.path(HOME), path("medialens-codex-new"), path("other"), path("auth.json")]
        {
            assert!(kept.exists(), "{kept:?}");
        }
        assert_eq!(next.root.path().metadata().unwrap().mode() & 0o777, 0o700);
    }
}
