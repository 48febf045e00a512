//! An output that can be replaced in one step.

use std::{
    borrow::Borrow,
    collections::HashSet,
    fs::File,
    io,
    path::{Path, PathBuf},
};

use super::{backup, format::Format};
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
}

impl OutputTarget {
    pub(super) fn new(path: PathBuf, format: Format) -> Self {
        Self { path, format, inputs: HashSet::new() }
    }

    /// Absolute, and no link.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file by one with these records. That blocks.
    pub fn write(&mut self, records: &[impl Borrow<Record>]) -> Result<()> {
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
        backup::make_way(&self.path, &new, &self.inputs, &self.format)?;
        staged.persist(&self.path).map(drop).map_err(|cause| cause.error)
    }

    pub(super) fn failed(&self, cause: io::Error) -> error::Error {
        error::unwritten(cause).context(format!("cannot write {}", self.path.display()))
    }
}
