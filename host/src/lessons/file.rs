//! The lessons file. Several runs may add to it at once, and any may be killed while it does.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use super::{
    index::Index,
    line::{Line, Teaching},
};
use crate::{jsonl, store::FileStamp};

/// How every line that is written here starts.
const START: &[u8] = br#"{"version":"#;
/// So many last bytes that were read show that the file has only grown since.
const TAIL: usize = 256;

pub(super) struct LessonFile {
    path: PathBuf,
    /// The file's, from before it was read.
    stamp: Option<FileStamp>,
    /// How many of its bytes are in the index, and the last of them.
    read: u64,
    tail: Vec<u8>,
    has_warned: bool,
}

impl LessonFile {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), stamp: None, read: 0, tail: Vec::new(), has_warned: false }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads what is new. A file that is not there yet has no lessons.
    pub fn read_into(&mut self, index: &mut Index) -> io::Result<()> {
        let stamp = FileStamp::of(&self.path);
        if stamp.is_some() && stamp == self.stamp {
            return Ok(());
        }
        let mut file = match File::open(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && self.has_folder() => {
                return Ok(());
            }
            opened => opened?,
        };
        if !self.has_only_grown(&mut file) {
            (self.read, self.tail) = (0, Vec::new());
            file.rewind()?;
            index.clear();
        }
        let bytes = jsonl::rest(file)?;
        let whole = without_cut_line(&bytes);
        jsonl::parse(whole, |json: Box<_>| Line::read(&json))?
            .into_iter()
            .for_each(|line| index.add(line));
        self.tail.extend(&whole[whole.len().saturating_sub(TAIL)..]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL));
        (self.read, self.stamp) = (self.read + whole.len() as u64, stamp);
        Ok(())
    }

    /// Writes what is new in a teaching, and takes that into the index.
    pub fn append(&mut self, index: &mut Index, teaching: &Teaching) -> io::Result<()> {
        self.read_into(index)?;
        if index.changes(teaching).is_none() {
            return Ok(());
        }
        if self.stamp.is_some() && !self.tail.ends_with(b"}\n") {
            jsonl::recode(&self.path)?;
        }
        let file = jsonl::open(&self.path)?;
        // Some network file systems have no locks, and appending is safe enough without.
        let is_locked = file.lock().is_ok();
        self.read_into(index)?;
        if is_locked && file.metadata()?.len() > self.read {
            file.set_len(self.read)?;
        }
        index.changes(teaching).iter().try_for_each(|line| jsonl::append(&self.path, line))?;
        self.read_into(index)
    }

    pub fn warn_once(&mut self, cause: &io::Error) {
        if !std::mem::replace(&mut self.has_warned, true) {
            tracing::warn!("what is learned cannot be saved in {}: {cause}", self.path.display());
        }
    }

    /// Leaves the file at the end of what was read, if so.
    fn has_only_grown(&self, file: &mut File) -> bool {
        let mut tail = vec![0; self.tail.len()];
        let start = SeekFrom::Start(self.read - tail.len() as u64);
        let is_read = file.seek(start).and_then(|_| file.read_exact(&mut tail)).is_ok();
        is_read
            && tail == self.tail
            && tail.ends_with(b"}\n")
            && file.metadata().is_ok_and(|it| it.len() > self.read)
    }

    fn has_folder(&self) -> bool {
        self.path.parent().is_some_and(|it| it.as_os_str().is_empty() || it.is_dir())
    }
}

/// Without a last line that a run is still writing, or was when it was killed.
fn without_cut_line(bytes: &[u8]) -> &[u8] {
    let (whole, last) =
        bytes.split_at(bytes.iter().rposition(|it| *it == b'\n').map_or(0, |at| at + 1));
    let is_ours = last.starts_with(START) || START.starts_with(last);
    let is_cut = serde_json::from_slice::<serde::de::IgnoredAny>(last).is_err_and(|it| it.is_eof());
    if is_ours && is_cut { whole } else { bytes }
}
