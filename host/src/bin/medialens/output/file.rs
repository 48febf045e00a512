//! `--output`: a file that appears whole, or not at all.

use std::{
    fs::{self, File, Permissions},
    io::{self, BufRead, BufReader, Read, Seek, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use medialens::{Error, Record, Result};

use super::Table;
use crate::exit;

/// Records wait in a file without a name, so that a run which is killed leaves nothing behind.
pub struct OutputFile {
    path: PathBuf,
    /// What `path` leads to, if that cannot be replaced.
    stream: Option<File>,
    /// `None` for JSON Lines.
    table: Option<Table>,
    spool: File,
    count: usize,
}

impl OutputFile {
    /// Whether the name asks for CSV. Anything but CSV and JSON Lines is refused.
    pub fn is_csv(path: &Path) -> Result<bool> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Ok(true),
            Some("jsonl" | "ndjson") => Ok(false),
            _ if is_stream(path) => Ok(false),
            _ => Err(exit::usage(format!(
                "--output {}: the name must end in .csv or .jsonl",
                path.display()
            ))),
        }
    }

    /// Fails now, before anything is paid for, if the file's folder cannot be written.
    pub fn create(path: &Path, table: Option<Table>) -> Result<Self> {
        let refuse = |cause: &dyn std::fmt::Display| {
            exit::usage(format!("--output {}: {cause}", path.display()))
        };
        if path.is_dir() {
            return Err(refuse(&"it is a folder"));
        }
        let stream = is_stream(path).then(|| File::options().append(true).open(path));
        let stream = stream.transpose().map_err(|cause| refuse(&cause))?;
        // A link stays a link, and its target is replaced.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path));
        let path = path.map_err(|cause| refuse(&cause))?;
        let spool = match stream {
            Some(_) => tempfile::tempfile(),
            None => tempfile::tempfile_in(folder_of(&path)),
        };
        let spool = spool.map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => refuse(&"its folder does not exist"),
            kind => refuse(&format!("cannot write in its folder: {kind}")),
        })?;
        Ok(Self { path, stream, table, spool, count: 0 })
    }

    pub fn push(&mut self, record: &Record) -> Result<()> {
        let line = serde_json::to_string(record).map_err(exit::io)? + "\n";
        self.spool.write_all(line.as_bytes()).map_err(|cause| self.failed(&cause))?;
        self.count += 1;
        self.table.iter_mut().for_each(|table| table.has_review |= record.evidence.is_some());
        Ok(())
    }

    /// The file, if it has content that [`commit`](Self::commit) would replace.
    pub fn earlier(&self) -> Option<&Path> {
        let has_content = fs::metadata(&self.path).is_ok_and(|file| file.len() > 0);
        (has_content && self.stream.is_none()).then_some(&self.path)
    }

    /// Refuses to replace a file that the user named as an input. The results of an earlier run
    /// are exempt, since a shell's `*` names them too.
    pub fn check_spares<'a>(&self, mut named: impl Iterator<Item = &'a Path>) -> Result<()> {
        let Some(path) = self.earlier() else { return Ok(()) };
        let mut start = Vec::new();
        let _ = File::open(path).and_then(|file| file.take(32).read_to_end(&mut start));
        let start = String::from_utf8_lossy(&start).replace(['\u{feff}', '"'], "");
        let holds_results = start.starts_with("source,status,") || start.starts_with("{source");
        match named.find(|name| !holds_results && fs::canonicalize(name).is_ok_and(|it| it == path))
        {
            Some(name) => {
                Err(exit::usage(format!("--output would replace the input {}", name.display())))
            }
            None => Ok(()),
        }
    }

    /// Puts the file in place.
    pub fn commit(&self) -> Result<()> {
        let written = self.stream.as_ref().map_or_else(|| self.replace(), |to| self.render(to));
        match written {
            // The reader has what it wanted.
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.map_err(|cause| self.failed(&cause)),
        }
    }

    /// The records that were pushed whole. They can be read even when the disk is full.
    pub fn records(&self) -> io::Result<impl Iterator<Item = io::Result<Record>>> {
        (&self.spool).rewind()?;
        let lines = BufReader::new(&self.spool).lines().take(self.count);
        Ok(lines.map(|line| Ok(serde_json::from_str(&line?)?)))
    }

    fn replace(&self) -> io::Result<()> {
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

    fn render(&self, mut to: &File) -> io::Result<()> {
        match &self.table {
            Some(table) => table.write(self.records()?, to),
            None => {
                (&self.spool).rewind().and_then(|()| io::copy(&mut &self.spool, &mut to)).map(drop)
            }
        }
    }

    fn failed(&self, cause: &io::Error) -> Error {
        let message = format!("cannot write {}: {cause}", self.path.display());
        Error::new(medialens::ErrorKind::Unavailable, message).with_hint(
            "the records went to stdout instead; the same command again asks only for what is not cached",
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
