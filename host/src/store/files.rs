//! The hashes of programs and weights. Each covers every byte, so that of a large file is kept.

use std::{
    fs::{self, File},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use tokio::task::spawn_blocking;

use super::{Key, Store};

/// A smaller file is hashed about as quickly as it is looked up.
const KEPT_FROM_BYTES: u64 = 1 << 20;

/// File systems count time in steps of up to this, and two edits in one step look alike.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// What changes whenever a regular file does. Its times are seconds and nanoseconds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FileStamp {
    pub path: PathBuf,
    pub len: u64,
    pub modified: (i64, i64),
    pub changed: (i64, i64),
    inode: (u64, u64),
}

impl FileStamp {
    pub fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some(Self {
            path: path.into(),
            len: file.len(),
            modified: (file.mtime(), file.mtime_nsec()),
            changed: (file.ctime(), file.ctime_nsec()),
            inode: (file.dev(), file.ino()),
        })
    }

    /// Whether the file still has this stamp.
    pub fn is_current(&self) -> bool {
        Self::of(&self.path).as_ref() == Some(self)
    }

    /// Whether the next edit is sure to change the stamp.
    pub fn is_settled(&self) -> bool {
        let changed = SystemTime::UNIX_EPOCH + Duration::from_secs(self.changed.0.unsigned_abs());
        changed.elapsed().unwrap_or_else(|ahead| ahead.duration()) > CLOCK_STEP
    }
}

impl Store {
    /// The same wherever and whenever the file was saved, and empty if it cannot be read.
    pub async fn hash_of(&self, file: &FileStamp) -> String {
        let stamp = format!("{:?}", (file.inode, file.len, file.modified, file.changed));
        let is_kept = file.len >= KEPT_FROM_BYTES && file.is_settled();
        let key = is_kept.then(|| Key::File(blake3::hash(stamp.as_bytes())));
        if let Some(key) = key
            && let Some(hash) = self.get(vec![key]).await
        {
            return hash;
        }
        let FileStamp { path, len, .. } = file.clone();
        let hash = spawn_blocking(move || {
            let mut hasher = blake3::Hasher::new();
            hasher.update(&len.to_le_bytes()).update_reader(File::open(path).ok()?).ok()?;
            Some(hasher.finalize().to_string())
        });
        let Ok(Some(hash)) = hash.await else { return String::new() };
        if let Some(key) = key {
            self.put(key, &hash).await;
        }
        hash
    }
}
