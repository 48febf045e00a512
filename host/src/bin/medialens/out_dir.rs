//! `--out-dir`: a folder in which nothing is ever overwritten.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use medialens::Result;

use crate::exit;

pub struct OutDir {
    path: PathBuf,
    /// For each name that this run has wanted, the last number that it tried.
    numbers: HashMap<String, u32>,
}

impl OutDir {
    pub fn create(path: &Path) -> Result<Self> {
        let refuse = |cause| exit::usage(format!("--out-dir {}: {cause}", path.display()));
        fs::create_dir_all(path).map_err(refuse)?;
        Ok(Self { path: path.into(), numbers: HashMap::new() })
    }

    /// An input's name without its extension, short enough for any file system with the suffixes.
    pub fn stem(name: &Path) -> &str {
        let stem = name.file_stem().and_then(|stem| stem.to_str()).filter(|stem| *stem != "-");
        stem.map_or("input", |stem| &stem[..stem.floor_char_boundary(200)])
    }

    /// Writes under the first free name. A file from an earlier run that holds the very same bytes
    /// is reused, so that running twice does not double the folder.
    pub fn write(&mut self, stem: &str, extension: &str, bytes: &[u8]) -> Result<String> {
        let number = self.numbers.entry(format!("{stem}.{extension}")).or_default();
        loop {
            *number += 1;
            let suffix = if *number == 1 { String::new() } else { format!("-{number}") };
            let path = self.path.join(format!("{stem}{suffix}.{extension}"));
            let written = File::create_new(&path).and_then(|mut file| {
                file.write_all(bytes).inspect_err(|_| drop(fs::remove_file(&path)))
            });
            match written {
                Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => {
                    return Err(exit::io(cause).context(format!("cannot write {}", path.display())));
                }
                Err(_) if !holds(&path, bytes) => {}
                _ => return Ok(path.display().to_string()),
            }
        }
    }
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::metadata(path).is_ok_and(|file| file.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|old| old == bytes)
}
