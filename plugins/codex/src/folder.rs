//! The private folders that Codex runs in.

use std::{fs, io, path::PathBuf};

/// What Codex sees as `CODEX_HOME`, `HOME`, `TMPDIR` and its working directory.
pub(crate) const CODEX_HOME: &str = "codex";
pub(crate) const HOME: &str = "home";
pub(crate) const TMP: &str = "tmp";
pub(crate) const WORK: &str = "work";

/// Holds them all. Removing it follows no link, so the user's login stays.
pub(crate) struct Folder(medialens_process::Folder);

impl Folder {
    pub fn create() -> io::Result<Self> {
        let folder = Self(medialens_process::Folder::new()?);
        for name in [CODEX_HOME, HOME, TMP, WORK] {
            fs::create_dir(folder.path(name))?;
        }
        Ok(folder)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}
