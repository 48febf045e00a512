//! Records as a file: JSON, JSON Lines, a CSV table or a workbook.

mod backup;
mod coverage;
mod delimited;
mod file;
mod format;
mod holder;
mod rows;
mod stamp;
mod table;
mod target;
mod workbook;

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

pub use file::OutputFile;
pub use table::TableOptions;
pub use target::OutputTarget;

use crate::{corrections, lessons};

/// Where the corrections of an output are by default.
pub fn corrections_of(output: &Path) -> PathBuf {
    output.with_extension(corrections::EXTENSION)
}

/// Where its lessons are by default.
pub fn lessons_of(output: &Path) -> PathBuf {
    output.with_extension(lessons::EXTENSION)
}

/// The files that runs have left beside an output, which are none of its inputs.
pub fn companions(output: &Path) -> Vec<PathBuf> {
    [backup::all_of(output), vec![corrections_of(output), lessons_of(output)]].concat()
}

/// Whether a file is named like the [companion](companions) of any output.
pub(crate) fn is_companion(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    let has =
        |extension| name.strip_suffix(extension).is_some_and(|stem: &str| stem.ends_with('.'));
    backup::number_in(&name).is_some() || has(corrections::EXTENSION) || has(lessons::EXTENSION)
}
