//! What fetching yields: bytes and their true type.

use std::{
    fs::File,
    io::{self, Cursor, Read, Seek, SeekFrom},
    os::unix::fs::FileExt,
    sync::Arc,
};

use bytes::Bytes;
use medialens_plugin_api::MediaKind;

use crate::error::{self, Result};

/// One input, of a type that its bytes have shown.
#[derive(Clone, Debug)]
pub(crate) struct Media {
    /// The last part of its path, or the name that its server gave.
    pub file_name: Option<String>,
    pub kind: MediaKind,
    pub mime: &'static str,
    pub content: Content,
}

impl Media {
    /// Finds the type of `content`. The name and the declared type are only hints.
    pub fn identify(
        content: Content,
        file_name: Option<String>,
        content_type: Option<&str>,
    ) -> Result<Self> {
        let (kind, mime) = super::sniff(&content, file_name.as_deref(), content_type)?;
        Ok(Self { file_name, kind, mime, content })
    }

    /// Moves into memory what its decoder will want whole: everything but a recording.
    pub(super) fn loaded(mut self) -> Result<Self> {
        if !matches!(self.kind, MediaKind::Audio | MediaKind::Video) {
            self.content = Content::Memory(self.content.bytes()?);
        }
        Ok(self)
    }
}

/// The bytes of an input. Recordings and videos stay on disk, because they may not fit in memory.
#[derive(Clone, Debug)]
pub(crate) enum Content {
    Memory(Bytes),
    File { file: Arc<File>, len: u64 },
}

/// What decoders read from.
pub(crate) trait ReadSeek: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> ReadSeek for T {}

impl Content {
    pub fn len(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File { len, .. } => *len,
        }
    }

    /// An unbuffered reader with a position of its own.
    pub fn reader(&self) -> Box<dyn ReadSeek> {
        match self {
            Self::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
            Self::File { file, len } => {
                Box::new(FileReader { file: file.clone(), len: *len, at: 0 })
            }
        }
    }

    /// Up to `wanted` bytes from `offset` on.
    pub fn read_at(&self, offset: u64, wanted: usize) -> Result<Vec<u8>> {
        let mut reader = self.reader();
        let mut bytes = vec![0; self.len().saturating_sub(offset).min(wanted as u64) as usize];
        reader.seek(SeekFrom::Start(offset)).map_err(error::io)?;
        reader.read_exact(&mut bytes).map_err(error::io)?;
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

struct FileReader {
    file: Arc<File>,
    len: u64,
    at: u64,
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A file that grows after its size was checked is read only as far as it was then.
        let wanted = self.len.saturating_sub(self.at).min(buffer.len() as u64) as usize;
        let read = self.file.read_at(&mut buffer[..wanted], self.at)?;
        self.at += read as u64;
        Ok(read)
    }
}

impl Seek for FileReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let at = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.len.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.at.checked_add_signed(offset),
        };
        self.at = at.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.at)
    }
}
