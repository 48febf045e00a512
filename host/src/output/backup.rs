//! Keeps a copy of an output that holds what the new one lacks: a person's edits, or other inputs.
//!
//! Without its stamp an output counts as a person's, so losing that costs only a needless copy.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, Seek},
    path::{Path, PathBuf},
};

use blake3::Hash;

use super::{coverage, format::Format, stamp::Stamp};
use crate::{
    replace::{self, folder_of},
    text,
};

/// Moves the file at `path` aside, unless nothing is lost if `new`, which answers these `inputs`,
/// replaces it. What `new` lacks of the file whose hash is `own` is meant. It gives the hash of `new`.
pub fn make_way(
    path: &Path,
    new: &File,
    inputs: &HashSet<Hash>,
    format: &Format,
    own: Option<Hash>,
) -> io::Result<Hash> {
    let mut hashes = vec![hash(new)?];
    if fs::metadata(path).is_ok_and(|old| old.len() > 0) {
        let (old, stamp) =
            (File::open(path).and_then(|old| Ok((hash(&old)?, old))), Stamp::read(path));
        let lost_by_content = stamp.inputs().filter(|input| !inputs.contains(input)).count();
        let loss = match &old {
            Ok((hash, _)) if hashes.contains(hash) || own == Some(*hash) => None,
            Ok((hash, old)) if stamp.has(*hash) => {
                match coverage::lost(old, new, format).map(|by_name| by_name.max(lost_by_content)) {
                    Ok(0) => None,
                    Ok(lost) => {
                        Some(format!("covers {} that this run lacks", text::count(lost, "input")))
                    }
                    Err(cause) => Some(format!("cannot be read ({cause})")),
                }
            }
            _ if Stamp::exists(path) => Some("has changed since medialens wrote it".into()),
            _ => Some("is not known to have been written by medialens".into()),
        };
        match loss {
            Some(why) => {
                let copy = keep(path)?;
                tracing::warn!("{} {why}, so it is kept as {}", path.display(), copy.display());
            }
            // It stays in the stamp, since the program may be killed before it is replaced.
            None => hashes.push(old?.0),
        }
    }
    if let Err(cause) = Stamp::write(path, &hashes, inputs) {
        tracing::debug!("cannot note what was written to {}: {cause}", path.display());
    }
    Ok(hashes[0])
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

fn hash(mut file: &File) -> io::Result<Hash> {
    file.rewind()?;
    Ok(blake3::Hasher::new().update_reader(file)?.finalize())
}
