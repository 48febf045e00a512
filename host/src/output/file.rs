//! A file that appears whole, or not at all.

use std::{
    env,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek, Write},
    path::Path,
};

use super::{OutputTarget, TableOptions, format::Format, stamp::Stamp};
use crate::{
    error::{self, Result},
    job::Job,
    record::Record,
    replace::{self, folder_of},
};

/// The output of a job. Its records wait in a file without a name, so that a run which is killed
/// leaves nothing behind.
pub struct OutputFile {
    target: OutputTarget,
    /// What its path leads to, if that cannot be replaced.
    stream: Option<File>,
    spool: File,
    count: usize,
}

impl OutputFile {
    /// The end of the name says the format: `.xlsx`, `.csv`, `.json` or `.jsonl`. Fails now, before
    /// anything is paid for, if the file's folder cannot be written.
    pub fn create(path: &Path, job: &Job, options: &TableOptions) -> Result<Self> {
        let format = Format::of(path, is_stream(path), job, options)?;
        let refuse = |cause: &dyn std::fmt::Display| {
            error::config(format!("--output {}: {cause}", path.display()))
        };
        if path.is_dir() {
            return Err(refuse(&"it is a folder"));
        }
        let stream = is_stream(path).then(|| File::options().append(true).open(path));
        let stream = stream.transpose().map_err(|cause| refuse(&cause))?;
        let path = replace::resolve(path).map_err(|cause| refuse(&cause))?;
        let spool = match stream {
            Some(_) => tempfile::tempfile(),
            None => tempfile::tempfile_in(folder_of(&path)),
        };
        let spool = spool.map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => refuse(&"its folder does not exist"),
            kind => refuse(&format!("cannot write in its folder: {kind}")),
        })?;
        Ok(Self { target: OutputTarget::new(path, format), stream, spool, count: 0 })
    }

    /// Adds the next record.
    pub fn push(&mut self, record: &Record) -> Result<()> {
        let line = serde_json::to_string(record).map_err(error::unwritten)? + "\n";
        self.spool.write_all(line.as_bytes()).map_err(|cause| self.target.failed(cause))?;
        self.count += 1;
        self.target.note(record);
        Ok(())
    }

    /// The file, unless it is a stream and so can be written only once.
    pub fn target(&self) -> Option<&OutputTarget> {
        self.stream.is_none().then_some(&self.target)
    }

    /// The file, if it has content that [`commit`](Self::commit) would replace.
    pub fn earlier(&self) -> Option<&Path> {
        let path = &self.target()?.path;
        fs::metadata(path).is_ok_and(|file| file.len() > 0).then_some(path)
    }

    /// Refuses to replace a file that the user named as an input. The results of an earlier run
    /// are exempt, since a shell's `*` names them too.
    pub fn check_spares<'a>(&self, mut named: impl Iterator<Item = &'a Path>) -> Result<()> {
        let Some(path) = self.earlier() else { return Ok(()) };
        let mut start = Vec::new();
        let _ = File::open(path).and_then(|file| file.take(32).read_to_end(&mut start));
        let start = String::from_utf8_lossy(&start).replace(['\u{feff}', '"'], "");
        let holds_results = Stamp::exists(path)
            || start.starts_with("source,status,")
            || start.trim_start_matches("[\n").starts_with("{source");
        match named.find(|name| !holds_results && fs::canonicalize(name).is_ok_and(|it| it == path))
        {
            Some(name) => {
                Err(error::config(format!("--output would replace the input {}", name.display())))
            }
            None => Ok(()),
        }
    }

    /// Puts the file in place.
    pub fn commit(&self) -> Result<()> {
        let written = match &self.stream {
            Some(stream) => self.render(stream, &env::temp_dir()),
            None => self.target.replace(|new| self.render(new, folder_of(&self.target.path))),
        };
        match written {
            // The reader has what it wanted.
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.map_err(|cause| self.target.failed(cause)),
        }
    }

    /// The records that were pushed whole. They can be read even when the disk is full.
    pub fn records(&self) -> io::Result<impl Iterator<Item = io::Result<Record>>> {
        (&self.spool).rewind()?;
        let lines = BufReader::new(&self.spool).lines().take(self.count);
        Ok(lines.map(|line| Ok(serde_json::from_str(&line?)?)))
    }

    fn render(&self, mut to: &File, scratch: &Path) -> io::Result<()> {
        match &self.target.format {
            Format::JsonLines => {
                (&self.spool).rewind().and_then(|()| io::copy(&mut &self.spool, &mut to)).map(drop)
            }
            table => table.write(self.records()?, to, scratch),
        }
    }
}

/// A pipe or a device is written to, since it cannot be replaced.
fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev/fd")
        || path == "/dev/stdout"
        || fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir())
}
