//! The bytes of an input, in memory or in an open file.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    os::unix::fs::{FileExt, MetadataExt},
    sync::Arc,
};

use bytes::Bytes;

use crate::error::{self, Result};

/// The bytes of an input. Recordings and videos stay on disk, because they may not fit in memory.
#[derive(Clone, Debug)]
pub(crate) enum Content {
    Memory(Bytes),
    File { file: Arc<File>, len: u64 },
}

/// A file's length, and when it was last written.
pub(super) type Stamp = (u64, i64, i64);

impl Content {
    pub fn len(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File { len, .. } => *len,
        }
    }

    pub(super) fn stamp(&self) -> Result<Option<Stamp>> {
        let Self::File { file, .. } = self else { return Ok(None) };
        let now = file.metadata().map_err(error::io)?;
        Ok(Some((now.len(), now.mtime(), now.mtime_nsec())))
    }

    pub fn reader(&self) -> ContentReader {
        ContentReader { content: self.clone(), at: 0 }
    }

    /// Up to `wanted` bytes from `offset` on.
    pub fn read_at(&self, offset: u64, wanted: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.len().saturating_sub(offset).min(wanted as u64) as usize];
        ContentReader { at: offset, ..self.reader() }.read_exact(&mut bytes).map_err(error::io)?;
        Ok(bytes)
    }

    /// All of it, in memory.
    pub fn bytes(&self) -> Result<Bytes> {
        if let Self::Memory(bytes) = self {
            return Ok(bytes.clone());
        }
        let mut bytes = Vec::with_capacity(self.len() as usize);
        self.reader().read_to_end(&mut bytes).map_err(error::io)?;
        Ok(bytes.into())
    }
}

/// An unbuffered reader with a position of its own.
pub(crate) struct ContentReader {
    pub content: Content,
    at: u64,
}

impl Read for ContentReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = match &self.content {
            Content::Memory(bytes) => {
                bytes.get(self.at as usize..).unwrap_or_default().read(buffer)?
            }
            Content::File { file, len } => {
                // A file that grows after its size was checked is read only as far as it was then.
                let wanted = len.saturating_sub(self.at).min(buffer.len() as u64) as usize;
                file.read_at(&mut buffer[..wanted], self.at)?
            }
        };
        self.at += read as u64;
        Ok(read)
    }
}

impl Seek for ContentReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.at = seek_position(to, self.at, self.content.len())?;
        Ok(self.at)
    }
}

/// Where a seek from `at` leads, in a file of this length.
pub(crate) fn seek_position(to: SeekFrom, at: u64, len: u64) -> io::Result<u64> {
    let at = match to {
        SeekFrom::Start(offset) => Some(offset),
        SeekFrom::End(offset) => len.checked_add_signed(offset),
        SeekFrom::Current(offset) => at.checked_add_signed(offset),
    };
    Ok(at.ok_or(io::ErrorKind::InvalidInput)?)
}
