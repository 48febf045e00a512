//! Keeps a copy of an output that holds what the new one lacks: a person's edits, or other inputs.
//!
//! A hidden file beside the output, its stamp, holds the hash of what was written. Without one an
//! output counts as a person's, so losing it costs only a needless copy.

use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, Seek},
    path::{Path, PathBuf},
};

use super::{coverage, format::Format};
use crate::{
    replace::{self, folder_of},
    text,
};

/// Moves the file at `path` aside, unless nothing is lost if `new` replaces it.
pub fn make_way(path: &Path, new: &File, format: &Format) -> io::Result<()> {
    let (new_hash, mut stamp) = (hash(new)?, String::new());
    if fs::metadata(path).is_ok_and(|old| old.len() > 0) {
        let old = File::open(path).and_then(|old| Ok((hash(&old)?, old)));
        let loss = match &old {
            Ok((hash, _)) if *hash == new_hash => None,
            Ok((hash, old)) if is_stamped(path, hash) => match coverage::lost(old, new, format) {
                Ok(0) => None,
                Ok(lost) => {
                    Some(format!("covers {} that this run lacks", text::count(lost, "input")))
                }
                Err(cause) => Some(format!("cannot be read ({cause})")),
            },
            _ if was_written(path) => Some("has changed since medialens wrote it".into()),
            _ => Some("is not known to have been written by medialens".into()),
        };
        match loss {
            Some(why) => {
                let copy = keep(path)?;
                tracing::warn!("{} {why}, so it is kept as {}", path.display(), copy.display());
            }
            // It stays in the stamp, since the program may be killed before it is replaced.
            None => stamp = old?.0 + "\n",
        }
    }
    if let Err(cause) = fs::write(stamp_of(path), stamp + &new_hash + "\n") {
        tracing::debug!("cannot note what was written to {}: {cause}", path.display());
    }
    Ok(())
}

/// Whether medialens has ever written to this path.
pub fn was_written(path: &Path) -> bool {
    stamp_of(path).exists()
}

/// The copies that have been kept of an output.
pub fn all_of(output: &Path) -> Vec<PathBuf> {
    let Ok(output) = replace::resolve(output) else {
        return Vec::new();
    };
    let is_copy = |path: &PathBuf| {
        number_in(&path.to_string_lossy()).is_some_and(|it| *path == copy_name(&output, it))
    };
    let entries = fs::read_dir(folder_of(&output)).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(is_copy).collect()
}

/// The 1 of `invoices.kept-1.xlsx`.
pub fn number_in(name: &str) -> Option<u32> {
    name.rsplit_once('.')?.0.rsplit_once(".kept-")?.1.parse().ok()
}

fn keep(path: &Path) -> io::Result<PathBuf> {
    let mut number = 1;
    let copy = loop {
        let copy = copy_name(path, number);
        match File::create_new(&copy) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => number += 1,
            claimed => break claimed.map(|_| copy)?,
        }
    };
    fs::rename(path, &copy).inspect_err(|_| drop(fs::remove_file(&copy)))?;
    Ok(copy)
}

fn copy_name(path: &Path, number: u32) -> PathBuf {
    let extension = path.extension().map_or("txt".into(), |it| it.to_string_lossy());
    path.with_extension(format!("kept-{number}.{extension}"))
}

fn is_stamped(path: &Path, hash: &str) -> bool {
    fs::read_to_string(stamp_of(path)).is_ok_and(|stamp| stamp.lines().any(|line| line == hash))
}

fn stamp_of(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default();
    path.with_file_name(OsString::from_iter([".".as_ref(), name, ".medialens".as_ref()]))
}

fn hash(mut file: &File) -> io::Result<String> {
    file.rewind()?;
    Ok(blake3::Hasher::new().update_reader(file)?.finalize().to_string())
}
