//! The zip file around an OOXML or OpenDocument file.

use std::io::{Cursor, Read, Write};

use medialens_plugin_api::Result;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{damaged, too_large};

/// The limits of `anydoc`, which finds them only by unpacking that much.
const MAX_BYTES: u128 = 512 << 20;
const MAX_PART_BYTES: u64 = 128 << 20;

pub(crate) struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        if zip.decompressed_size().is_some_and(|size| size > MAX_BYTES) {
            return Err(too_large(format!("it unpacks to over {} MiB", MAX_BYTES >> 20)));
        }
        Ok(Self(zip))
    }

    /// Whether the name of any part holds this.
    pub fn mentions(&self, word: &str) -> bool {
        self.0.file_names().flatten().any(|name| name.contains(word))
    }

    pub fn bytes(&self, part: &str) -> Option<Vec<u8>> {
        let (mut zip, mut bytes) = (self.0.clone(), Vec::new());
        zip.by_name(part).ok()?.take(MAX_PART_BYTES).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    /// Empty if the part is missing.
    pub fn text(&self, part: &str) -> String {
        self.bytes(part).and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default()
    }

    /// The same file with other text in these parts.
    pub fn with(&self, parts: &[(&str, &str)]) -> Result<Vec<u8>> {
        let (mut old, mut new) = (self.0.clone(), ZipWriter::new(Cursor::new(Vec::new())));
        for index in 0..old.len() {
            let part = old.by_index_raw(index).map_err(damaged)?;
            if parts.iter().all(|(name, _)| name.as_bytes() != part.name_raw()) {
                new.raw_copy_file(part).map_err(damaged)?;
            }
        }
        for (name, text) in parts {
            let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
            new.start_file(*name, stored).map_err(damaged)?;
            new.write_all(text.as_bytes()).map_err(damaged)?;
        }
        Ok(new.finish().map_err(damaged)?.into_inner())
    }
}
