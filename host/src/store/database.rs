//! The cache's SQLite file.

use std::{
    fs::{self, File},
    os::unix::fs::{MetadataExt, OpenOptionsExt},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, params};

use super::{Key, journal::Journal};
use crate::{
    error::{self, Error, ErrorKind, Result},
    folders,
};

/// The file's `user_version`. A later format must migrate this one.
const FORMAT: u32 = 1;

/// An answer's time of last use is this coarse, so that a rerun does not write.
const TOUCH_INTERVAL_S: i64 = 24 * 3600;

const COUNT_ANSWERS: &str = "SELECT count(*) FROM answers WHERE length(key) = 32";

pub(super) struct Database {
    db: Connection,
    path: PathBuf,
    inode: Option<u64>,
    journal: Journal,
}

impl Database {
    pub fn path() -> Result<PathBuf> {
        Ok(folders::cache()?.join("answers.sqlite"))
    }

    /// Opens the file, making it if there is none or if it is damaged.
    pub fn open() -> Result<Self> {
        let path = Self::path()?;
        let failed = |cause: &dyn std::fmt::Display| error::config(cause).context(path.display());
        // Two processes must not both make the tables, or both set a damaged file aside.
        let _lock = lock(&path).map_err(|cause| failed(&cause))?;
        let journal = Journal::for_folder(path.parent().unwrap_or(&path));
        let opened = match connect(&path, journal) {
            Err(cause) if is_damage(&cause) => {
                set_aside(&path, &cause);
                connect(&path, journal)
            }
            opened => opened,
        };
        match opened.map_err(|cause| failed(&cause))? {
            (db, FORMAT) => Ok(Self { db, inode: inode(&path), path, journal }),
            (_, later) => Err(failed(&format!("it has format {later}, from a later medialens"))),
        }
    }

    /// Whether the file is local, and another process's write does not hold up a read.
    pub fn reads_without_waiting(&self) -> bool {
        self.journal == Journal::WriteAhead
    }

    pub fn has(&self, key: &Key) -> rusqlite::Result<bool> {
        self.db.prepare_cached("SELECT 1 FROM answers WHERE key = ?1")?.exists([key.bytes()])
    }

    /// Passes over what was last stored or used before the Unix time `since`.
    pub fn get(&self, key: &Key, since: i64) -> rusqlite::Result<Option<String>> {
        let select = "SELECT record, used_at FROM answers WHERE key = ?1 AND used_at >= ?2";
        let mut select = self.db.prepare_cached(select)?;
        let found: Option<(String, i64)> =
            select.query_row(params![key.bytes(), since], |row| row.try_into()).optional()?;
        if found.as_ref().is_some_and(|(_, used_at)| now() - used_at > TOUCH_INTERVAL_S) {
            // The answer is worth having even if the disk is too full to note its use.
            let _ = self.db.execute(
                "UPDATE answers SET used_at = ?2 WHERE key = ?1",
                params![key.bytes(), now()],
            );
        }
        Ok(found.map(|(record, _)| record))
    }

    /// Commits an answer, then drops the least recently used ones until the file is within its cap.
    pub fn put(&self, key: &Key, record: &str, max_bytes: u64) -> rusqlite::Result<()> {
        let insert = "INSERT OR REPLACE INTO answers VALUES (?1, ?2, ?3)";
        self.db.prepare_cached(insert)?.execute(params![key.bytes(), record, now()])?;
        let drop_oldest = "DELETE FROM answers WHERE rowid IN (SELECT rowid FROM answers \
            ORDER BY used_at, rowid LIMIT 1 + (SELECT count(*) FROM answers) / 20)";
        while self.bytes()? > max_bytes && self.db.execute(drop_oldest, [])? > 0 {}
        Ok(())
    }

    pub fn answers(&self) -> rusqlite::Result<u64> {
        self.number(COUNT_ANSWERS)
    }

    /// The bytes in use. Freed pages stay in the file and are used again.
    pub fn bytes(&self) -> rusqlite::Result<u64> {
        Ok((self.number("PRAGMA page_count")? - self.number("PRAGMA freelist_count")?)
            * self.number("PRAGMA page_size")?)
    }

    /// Empties the cache, and says how many answers it held.
    pub fn clear() -> Result<u64> {
        let path = Self::path()?;
        for set_aside in ["damaged", "damaged-wal", "damaged-shm"] {
            let _ = fs::remove_file(path.with_extension(set_aside));
        }
        // In place is safe while another process has the file open.
        let cleared = Self::with(|database| {
            let answers = database.answers()?;
            database
                .db
                .execute_batch("DELETE FROM answers; VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")?;
            let _ = fs::remove_file(path.with_extension("damaged"));
            Ok(answers)
        });
        // But that takes room, and a full disk is just when people clear a cache.
        cleared.or_else(|cause| remove(&path).ok_or(cause))
    }

    /// Sets the file aside, unless another process has done so and started a new one.
    pub(super) fn discard(self, cause: &rusqlite::Error) {
        let _lock = lock(&self.path);
        drop(self.db);
        if inode(&self.path) == self.inode {
            set_aside(&self.path, cause);
        }
    }

    /// Opens the file and does `work` on it, or on a new one if it turns out to be damaged.
    pub fn with<T>(work: impl Fn(&Self) -> rusqlite::Result<T>) -> Result<T> {
        let (database, path) = (Self::open()?, Self::path()?);
        let done = match work(&database) {
            Err(cause) if is_damage(&cause) => {
                database.discard(&cause);
                work(&Self::open()?)
            }
            done => done,
        };
        done.map_err(|cause| Error::new(ErrorKind::Unavailable, cause).context(path.display()))
    }

    fn number(&self, query: &str) -> rusqlite::Result<u64> {
        self.db.prepare_cached(query)?.query_row([], |row| row.get(0)).map(i64::unsigned_abs)
    }
}

pub(super) fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

/// Deletes the file if it is in this version's format, and says how many answers it held.
fn remove(path: &Path) -> Option<u64> {
    let unchanging = format!("{}?immutable=1", url::Url::from_file_path(path).ok()?);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let db = Connection::open_with_flags(unchanging, flags).ok()?;
    db.pragma_query_value(None, "user_version", |row| row.get(0))
        .ok()
        .filter(|it: &u32| *it <= FORMAT)?;
    let answers = db.query_row(COUNT_ANSWERS, [], |row| row.get(0)).map_or(0, i64::unsigned_abs);
    for side in ["sqlite-wal", "sqlite-shm", "sqlite-journal"] {
        let _ = fs::remove_file(path.with_extension(side));
    }
    fs::remove_file(path).ok().map(|()| answers)
}

fn inode(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().map(|file| file.ino())
}

fn lock(path: &Path) -> std::io::Result<File> {
    path.parent().map_or(Ok(()), folders::create_private)?;
    let lock = File::create(path.with_extension("lock"))?;
    lock.lock()?;
    Ok(lock)
}

/// The connection, and the file's format.
fn connect(path: &Path, journal: Journal) -> rusqlite::Result<(Connection, u32)> {
    // SQLite gives its side files the mode of this one. If this fails, so will opening.
    let _ = File::options().write(true).create_new(true).mode(0o600).open(path);
    let db = Connection::open(path)?;
    db.busy_timeout(Duration::from_secs(30))?;
    journal.apply(&db)?;
    db.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -512;")?;
    let format = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if format != 0 {
        return Ok((db, format));
    }
    db.execute_batch(&format!(
        "BEGIN;
         CREATE TABLE answers (key BLOB PRIMARY KEY, record TEXT NOT NULL, used_at INTEGER NOT NULL);
         CREATE INDEX answers_by_use ON answers (used_at);
         PRAGMA user_version = {FORMAT};
         COMMIT;"
    ))?;
    Ok((db, FORMAT))
}

fn set_aside(path: &Path, cause: &rusqlite::Error) {
    let aside = path.with_extension("damaged");
    tracing::warn!(
        "the cache is damaged ({cause}); it is now {}, and a new one was started",
        aside.display()
    );
    let _ = fs::rename(path, &aside);
    for side in ["wal", "shm"] {
        let _ = fs::rename(
            path.with_extension(format!("sqlite-{side}")),
            path.with_extension(format!("damaged-{side}")),
        );
    }
}

fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs().cast_signed())
}
