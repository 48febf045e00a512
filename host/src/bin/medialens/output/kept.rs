//! Keeps an output that a person has changed, or that medialens did not write.
//!
//! A hidden file beside the output, its stamp, holds the hash of what was written. Without one an
//! output counts as a person's, so losing it costs only a needless copy.

use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, Seek},
    path::{Path, PathBuf},
};

use super::target::folder_of;

/// Moves the file at `path` aside, unless nothing is lost if `new` replaces it.
pub fn make_way(path: &Path, new: &File) -> io::Result<()> {
    let (new, mut stamp) = (hash(new)?, String::new());
    if fs::metadata(path).is_ok_and(|old| old.len() > 0) {
        match File::open(path).and_then(|old| hash(&old)) {
            // It stays in the stamp, since the program may be killed before it is replaced.
            Ok(old) if old == new || is_stamped(path, &old) => stamp = old + "\n",
            _ => keep(path)?,
        }
    }
    if let Err(cause) = fs::write(stamp_of(path), stamp + &new + "\n") {
        tracing::debug!("cannot note what was written to {}: {cause}", path.display());
    }
    Ok(())
}

/// Whether medialens has ever written to this path.
pub fn was_written(path: &Path) -> bool {
    stamp_of(path).exists()
}

/// The copies that have been kept of an output.
pub fn kept_copies(output: &Path) -> Vec<PathBuf> {
    let Ok(output) = fs::canonicalize(output).or_else(|_| std::path::absolute(output)) else {
        return Vec::new();
    };
    let is_copy = |path: &PathBuf| {
        let number = path.to_string_lossy().rsplit(['.', '-']).nth(1).map(str::parse);
        matches!(number, Some(Ok(number)) if *path == copy_name(&output, number))
    };
    let entries = fs::read_dir(folder_of(&output)).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(is_copy).collect()
}

fn keep(path: &Path) -> io::Result<()> {
    let mut number = 1;
    let copy = loop {
        let copy = copy_name(path, number);
        match File::create_new(&copy) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => number += 1,
            claimed => break claimed.map(|_| copy)?,
        }
    };
    fs::rename(path, &copy).inspect_err(|_| drop(fs::remove_file(&copy)))?;
    let why = match was_written(path) {
        true => "has changed since medialens wrote it",
        false => "is not known to have been written by medialens",
    };
    tracing::warn!("{} {why}, so it is kept as {}", path.display(), copy.display());
    Ok(())
}

/// `invoices.kept-1.xlsx`. [`Inputs`](medialens::Inputs) passes over such names in a folder.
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
