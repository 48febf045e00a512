//! An output that can be replaced in one step.

use std::{
    borrow::Borrow,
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
}

impl OutputTarget {
    /// Absolute, and no link.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file by one with these records. That blocks.
    pub fn write(&mut self, records: &[impl Borrow<Record>]) -> Result<()> {
        records.iter().for_each(|record| self.format.make_room_for(record.borrow()));
        let records = records.iter().map(|record| Ok(record.borrow()));
        let written = self.replace(|new| self.format.write(records, new, folder_of(&self.path)));
        written.map_err(|cause| self.failed(cause))
    }

    /// Replaces the file by what `render` writes. If that would lose something, it is kept beside it.
    pub(super) fn replace(&self, render: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
        let new = tempfile::tempfile_in(folder_of(&self.path))?;
        render(&new)?;
        let staged = replace::stage(&self.path, &new)?;
        backup::make_way(&self.path, &new, &self.format)?;
        staged.persist(&self.path).map(drop).map_err(|cause| cause.error)
    }

    pub(super) fn failed(&self, cause: io::Error) -> error::Error {
        error::unwritten(cause).context(format!("cannot write {}", self.path.display()))
    }
}
