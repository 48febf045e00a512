//! `--output`: a file that appears whole, or not at all.

use std::{
    fs::{self, File, Permissions},
    io::{self, BufRead, BufReader, BufWriter, Seek, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use super::Table;
use crate::{
    Record,
    error::{self, Error, Result},
};

/// Records wait in a file without a name, so that a run which is killed leaves nothing behind.
pub(crate) struct OutputFile {
    path: PathBuf,
    /// `None` for JSON Lines.
    table: Option<Table>,
    spool: BufWriter<File>,
}

impl OutputFile {
    /// Whether the name asks for CSV. Anything but CSV and JSON Lines is refused.
    pub fn is_csv(path: &Path) -> Result<bool> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Ok(true),
            Some("jsonl" | "ndjson") => Ok(false),
            _ if is_stream(path) => Ok(false),
            _ => Err(error::config(format!(
                "--output {}: the name must end in .csv or .jsonl",
                path.display()
            ))),
        }
    }

    /// Fails now, before anything is paid for, if the file's folder cannot be written.
    pub fn create(path: &Path, table: Option<Table>) -> Result<Self> {
        let refuse = |cause: &dyn std::fmt::Display| {
            error::config(format!("--output {}: {cause}", path.display()))
        };
        // A link stays a link, and its target is replaced.
        let path = if is_stream(path) {
            Ok(path.to_owned())
        } else {
            fs::canonicalize(path).or_else(|_| std::path::absolute(path))
        };
        let path = path.map_err(|cause| refuse(&cause))?;
        if path.is_dir() {
            return Err(refuse(&"it is a folder"));
        }
        let spool = if is_stream(&path) {
            tempfile::tempfile()
        } else {
            tempfile::tempfile_in(folder_of(&path))
        };
        let spool = spool
            .map_err(|cause| refuse(&format!("cannot write in its folder: {}", cause.kind())))?;
        Ok(Self { path, table, spool: BufWriter::new(spool) })
    }

    pub fn push(&mut self, record: &Record) -> Result<()> {
        let written = serde_json::to_writer(&mut self.spool, record).map_err(io::Error::from);
        written.and_then(|()| self.spool.write_all(b"\n")).map_err(|cause| self.failed(&cause))
    }

    /// Puts the file in place.
    pub fn commit(mut self) -> Result<()> {
        self.replace().map_err(|cause| self.failed(&cause))
    }

    fn replace(&mut self) -> io::Result<()> {
        if is_stream(&self.path) {
            return self.render(&File::options().write(true).open(&self.path)?);
        }
        let mut builder = tempfile::Builder::new();
        let new = builder
            .prefix(".medialens-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder_of(&self.path))?;
        if let Ok(old) = fs::metadata(&self.path) {
            new.as_file().set_permissions(old.permissions())?;
        }
        self.render(new.as_file())?;
        new.as_file().sync_all()?;
        new.persist(&self.path).map(drop).map_err(|cause| cause.error)
    }

    fn render(&mut self, mut to: &File) -> io::Result<()> {
        self.spool.rewind()?;
        let mut spool = BufReader::new(self.spool.get_ref());
        match &self.table {
            Some(table) => {
                table.write(spool.lines().map(|line| Ok(serde_json::from_str(&line?)?)), to)
            }
            None => io::copy(&mut spool, &mut to).map(drop),
        }
    }

    fn failed(&self, cause: &io::Error) -> Error {
        Error::new(
            error::ErrorKind::Unavailable,
            format!("cannot write {}: {cause}", self.path.display()),
        )
        .with_hint(
            "mend that and run the same command again: cached answers are not asked for twice",
        )
    }
}

/// A pipe or a device is written to, since it cannot be replaced.
fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev/fd")
        || path == "/dev/stdout"
        || fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
