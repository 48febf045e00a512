//! An output that can be replaced in one step.

use std::{
    borrow::Borrow,
    collections::HashSet,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use super::{backup, format::Format, holder};
use crate::{
    error::{self, Result},
    record::Record,
    replace::{self, folder_of},
};

/// An output that is a file, and so can be written again.
#[derive(Clone)]
pub struct OutputTarget {
    pub(super) path: PathBuf,
    pub(super) format: Format,
    /// The hashes of the inputs that it has an answer for.
    inputs: HashSet<blake3::Hash>,
    /// The hash of what it, or a clone, has last written.
    written: Arc<Mutex<Option<blake3::Hash>>>,
}

impl OutputTarget {
    pub(super) fn new(path: PathBuf, format: Format) -> Self {
        Self { path, format, inputs: HashSet::new(), written: Arc::default() }
    }

    /// Absolute, and no link.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file has content that this has not written.
    pub(crate) fn holds_earlier_run(&self) -> bool {
        self.written().is_none() && fs::metadata(&self.path).is_ok_and(|file| file.len() > 0)
    }

    /// Replaces the file by one with these records, unless another program has it open. That blocks.
    pub fn write(&mut self, records: &[impl Borrow<Record>]) -> Result<()> {
        holder::check(&self.path).map_err(|cause| self.failed(cause))?;
        records.iter().for_each(|record| self.note(record.borrow()));
        let records = records.iter().map(|record| Ok(record.borrow()));
        let written = self.replace(|new| self.format.write(records, new, folder_of(&self.path)));
        written.map_err(|cause| self.failed(cause))
    }

    /// To be shown each record before the file is written.
    pub(super) fn note(&mut self, record: &Record) {
        self.format.make_room_for(record);
        self.inputs.extend(record.digest.0.filter(|_| record.error.is_none()));
    }

    /// Replaces the file by what `render` writes. If that would lose something, a copy is kept.
    pub(super) fn replace(&self, render: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
        let new = tempfile::tempfile_in(folder_of(&self.path))?;
        render(&new)?;
        let staged = replace::stage(&self.path, &new)?;
        let hash = backup::make_way(&self.path, &new, &self.inputs, &self.format, *self.written())?;
        staged.persist(&self.path).map_err(|cause| cause.error)?;
        *self.written() = Some(hash);
        Ok(())
    }

    fn written(&self) -> MutexGuard<'_, Option<blake3::Hash>> {
        self.written.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn failed(&self, cause: io::Error) -> error::Error {
        error::unwritten(cause).context(format!("cannot write {}", self.path.display()))
    }
}
