//! Holds a corrections file against other reviews.

use std::{
    fs::{self, File, TryLockError},
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use crate::{jsonl, replace};

/// A hidden file beside the corrections, since an editor may replace those and a lock with them.
pub struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    pub fn take(corrections: &Path) -> io::Result<Self> {
        let path = replace::beside(&replace::resolve(corrections)?, ".", ".lock");
        loop {
            let file = jsonl::open(&path)?;
            // Some network file systems have no locks, and appending is safe enough without.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                return Err(io::Error::other("another review is using it"));
            }
            // A review that has just ended may have removed the file that was opened.
            let own = file.metadata()?.ino();
            if fs::metadata(&path).is_ok_and(|it| it.ino() == own) {
                return Ok(Self { path, _file: file });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
