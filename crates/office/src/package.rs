//! The zip file around an OOXML or OpenDocument file.

use std::{
    collections::{HashMap, HashSet},
    io::{Cursor, Read, Write},
};

use bytes::Bytes;
use medialens_plugin_api::Result;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{damaged, too_large};

/// A file may unpack to this much, and to so many times its own size on top.
const MIN_ALLOWANCE: u128 = 512 << 20;
const ALLOWANCE_PER_BYTE: u128 = 20;

/// Of a part that is held as a whole, as all but a sheet's cells and their strings are.
const MAX_PART_BYTES: u64 = 128 << 20;

pub(crate) struct Package {
    zip: ZipArchive<Cursor<Bytes>>,
    /// The place of each part, by its [`key`].
    places: HashMap<String, usize>,
}

/// One file in a package, which can be read any number of times.
pub(crate) struct Entry {
    zip: ZipArchive<Cursor<Bytes>>,
    place: usize,
}

impl Entry {
    pub fn read<T>(&self, read: impl FnOnce(&mut dyn Read, u64) -> Result<T>) -> Result<T> {
        let mut zip = self.zip.clone();
        let file = zip.by_index(self.place).map_err(damaged)?;
        let size = file.size();
        // The checksum is tested at the end, which lies one byte further.
        read(&mut file.take(size.saturating_add(1)), size)
    }
}

impl Package {
    pub fn open(bytes: Bytes) -> Result<Self> {
        let most = MIN_ALLOWANCE + ALLOWANCE_PER_BYTE * bytes.len() as u128;
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let (mut places, mut size) = (HashMap::new(), 0);
        for place in 0..zip.len() {
            let entry = zip.by_index_data(place).map_err(damaged)?;
            places.insert(key(&String::from_utf8_lossy(entry.name_raw())), place);
            size += u128::from(entry.size());
        }
        if size > most {
            return Err(too_large(format!("it unpacks to over {} MiB", most >> 20)));
        }
        Ok(Self { zip, places })
    }

    /// The names of its parts, as they are written.
    pub fn names(&self) -> Vec<String> {
        self.zip.file_names_raw().map(|name| String::from_utf8_lossy(name).into()).collect()
    }

    /// Whether the name of any part holds this.
    pub fn mentions(&self, word: &str) -> bool {
        let word = word.to_lowercase();
        self.places.keys().any(|name| name.contains(&word))
    }

    pub fn entry(&self, part: &str) -> Result<Entry> {
        let place =
            self.places.get(&key(part)).ok_or_else(|| damaged(format!("it lacks {part}")))?;
        Ok(Entry { zip: self.zip.clone(), place: *place })
    }

    pub fn bytes(&self, part: &str) -> Result<Vec<u8>> {
        self.entry(part)?.read(|file, size| {
            if size > MAX_PART_BYTES {
                return Err(too_large(format!("{part} has over {} MiB", MAX_PART_BYTES >> 20)));
            }
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).map(|_| bytes).map_err(damaged)
        })
    }

    pub fn text(&self, part: &str) -> Result<String> {
        Ok(medialens_text::decode(&self.bytes(part)?).into_owned())
    }

    /// The same file with other content in these parts.
    pub fn with(&self, parts: &[(&str, impl AsRef<[u8]>)]) -> Result<Vec<u8>> {
        let (mut old, mut new) = (self.zip.clone(), ZipWriter::new(Cursor::new(Vec::new())));
        let replaced = HashSet::<_>::from_iter(parts.iter().map(|(name, _)| key(name)));
        for index in 0..old.len() {
            let part = old.by_index_raw(index).map_err(damaged)?;
            if !replaced.contains(&key(&String::from_utf8_lossy(part.name_raw()))) {
                new.raw_copy_file(part).map_err(damaged)?;
            }
        }
        for (name, text) in parts {
            let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
            new.start_file(*name, stored).map_err(damaged)?;
            new.write_all(text.as_ref()).map_err(damaged)?;
        }
        Ok(new.finish().map_err(damaged)?.into_inner())
    }
}

/// Names are compared without regard to case, and programs spell their slashes and spaces in several ways.
fn key(part: &str) -> String {
    let part = percent_encoding::percent_decode_str(part).decode_utf8_lossy();
    part.replace('\\', "/").trim_start_matches('/').to_lowercase()
}
