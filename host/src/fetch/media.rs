//! What fetching yields: bytes and their true type.

use std::{
    fs::File,
    io::{self, BufReader, Cursor, Read, Seek, SeekFrom},
    os::unix::fs::{FileExt, MetadataExt},
    sync::Arc,
};

use bytes::Bytes;
use medialens_containers::types::ARCHIVES;
use medialens_plugin_api::MediaKind;
use tokio::{sync::OnceCell, task::spawn_blocking};

use super::Nesting;
use crate::{
    error::{self, Result},
    text,
};

/// One input, of a type that its bytes have shown.
#[derive(Clone, Debug)]
pub(crate) struct Media {
    /// As a record names it.
    pub source: String,
    /// The last part of its path, or the name that its server gave.
    pub file_name: Option<String>,
    pub kind: MediaKind,
    pub mime: &'static str,
    pub content: Content,
    /// What a file that is still on disk was like when it was opened.
    pub opened_as: Option<Stamp>,
    pub digest: Arc<OnceCell<blake3::Hash>>,
    pub nesting: Nesting,
    /// It was found in another input, with which it goes into one answer.
    pub is_attached: bool,
    /// What goes with it, once that has been settled.
    pub attachments: Option<Arc<[Media]>>,
}

/// A file's length, and when it was last written.
pub(crate) type Stamp = (u64, i64, i64);

impl Media {
    /// Finds the type of `content`. The name and the declared type are only hints.
    pub fn identify(
        content: Content,
        file_name: Option<String>,
        content_type: Option<&str>,
    ) -> Result<Self> {
        let opened_as = content.stamp()?.map(|(_, seconds, nanos)| (content.len(), seconds, nanos));
        let (kind, mime) = super::sniff(&content, file_name.as_deref(), content_type)?;
        let (source, digest, nesting, is_attached, attachments) = Default::default();
        Ok(Self {
            source,
            file_name,
            kind,
            mime,
            content,
            opened_as,
            digest,
            nesting,
            is_attached,
            attachments,
        })
    }

    /// What notes call it.
    pub fn name(&self) -> &str {
        self.file_name.as_deref().unwrap_or("the input")
    }

    pub fn is_pdf(&self) -> bool {
        self.mime == "application/pdf"
    }

    pub fn is_e_invoice(&self) -> bool {
        let start = || self.content.read_at(0, 16 << 10).unwrap_or_default();
        self.kind == MediaKind::Text
            && medialens_office::invoice::is_invoice(&text::decode(&start()))
    }

    #[must_use]
    pub fn attached(self) -> Self {
        Self { is_attached: true, ..self }
    }

    /// Without whatever it holds.
    #[must_use]
    pub fn alone(self) -> Self {
        Self { attachments: Some(Arc::default()), ..self }
    }

    /// The hash of its bytes. Clones share it, so the pages of a file hash it once.
    pub async fn digest(&self) -> Result<blake3::Hash> {
        // Hashing this much takes less time than waking a thread for it.
        if let Content::Memory(bytes) = &self.content
            && bytes.len() <= 64 << 10
        {
            return Ok(blake3::hash(bytes));
        }
        let content = self.content.clone();
        let hash = move || match &content {
            Content::Memory(bytes) => Ok(blake3::hash(bytes)),
            file => {
                Ok(blake3::Hasher::new().update_reader(BufReader::new(file.reader()))?.finalize())
            }
        };
        let hash = async || spawn_blocking(hash).await.map_err(super::failed)?.map_err(error::io);
        self.digest.get_or_try_init(hash).await.copied()
    }

    /// Fails if it is read from a file that has been written to since it was opened.
    pub fn check_unchanged(&self) -> Result<()> {
        if self.content.stamp()? == self.opened_as {
            return Ok(());
        }
        Err(super::failed("it changed while it was being read")
            .with_hint("try again once it is written"))
    }

    /// Moves into memory what its decoder will want whole: everything but recordings and archives.
    pub(super) fn loaded(mut self) -> Result<Self> {
        if !matches!(self.kind, MediaKind::Audio | MediaKind::Video)
            && !ARCHIVES.contains(&self.mime)
        {
            let bytes = self.content.bytes()?;
            self.check_unchanged()?;
            (self.content, self.opened_as) = (Content::Memory(bytes), None);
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

    fn stamp(&self) -> Result<Option<Stamp>> {
        let Self::File { file, .. } = self else { return Ok(None) };
        let now = file.metadata().map_err(error::io)?;
        Ok(Some((now.len(), now.mtime(), now.mtime_nsec())))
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
        self.at = sought(to, self.at, self.len)?;
        Ok(self.at)
    }
}

/// Where a seek from `at` leads, in a file of this length.
pub(crate) fn sought(to: SeekFrom, at: u64, len: u64) -> io::Result<u64> {
    let at = match to {
        SeekFrom::Start(offset) => Some(offset),
        SeekFrom::End(offset) => len.checked_add_signed(offset),
        SeekFrom::Current(offset) => at.checked_add_signed(offset),
    };
    Ok(at.ok_or(io::ErrorKind::InvalidInput)?)
}
