//! Finding and running programs, so that no process and no temporary folder outlives this process,
//! even if it is killed outright.

mod child;
mod folder;
mod memory;
mod output;
mod watchdog;

use std::{
    env,
    path::{self, Path, PathBuf},
};

pub use child::Child;
pub use folder::Folder;
pub use memory::when_memory_exceeds;
pub use output::{Failure, STDERR_BYTES, output};

/// The absolute path of a program that the user named, found as a shell would find it. Links stay,
/// because a launcher may go by the name that it is given.
pub fn find(program: &Path) -> Option<PathBuf> {
    path::absolute(which::which(program).ok()?).ok()
}

/// Like [`find`], for a program that the user did not ask for. Relative entries of `PATH` are
/// skipped, since the working directory may hold a stranger's files.
pub fn find_installed(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let folders = env::join_paths(env::split_paths(&path).filter(|folder| folder.is_absolute()));
    which::which_in_global(name, folders.ok().filter(|folders| !folders.is_empty())).ok()?.next()
}
