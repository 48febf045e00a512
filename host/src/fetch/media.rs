//! What fetching yields: bytes and their true type.

use std::{io::BufReader, sync::Arc};

use medialens_containers::types::{ARCHIVES, MAILS};
use medialens_plugin_api::MediaKind;
use tokio::{sync::OnceCell, task::spawn_blocking};

use super::{Content, Nesting, blocking, content::Stamp};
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
    /// The size and modification time at opening, if the content is still on disk.
    pub opened_as: Option<Stamp>,
    pub digest: Arc<OnceCell<blake3::Hash>>,
    pub nesting: Nesting,
    /// It is an attachment, and goes into one answer with the input that holds it.
    pub is_attached: bool,
    /// `None` until its attachments have been unpacked.
    pub attachments: Option<Arc<[Media]>>,
}

impl Media {
    /// Finds the type of `content`. The name and the declared type are only hints.
    pub fn identify(
        content: Content,
        file_name: Option<String>,
        content_type: Option<&str>,
    ) -> Result<Self> {
        let opened_as = content.stamp()?.map(|(_, seconds, nanos)| (content.len(), seconds, nanos));
        let (kind, mime) = super::sniff(&content, file_name.as_deref(), content_type)?;
        Ok(Self {
            source: String::new(),
            file_name,
            kind,
            mime,
            content,
            opened_as,
            digest: Arc::default(),
            nesting: Nesting::default(),
            is_attached: false,
            attachments: None,
        })
    }

    /// Its name in notes.
    pub fn name(&self) -> &str {
        self.file_name.as_deref().unwrap_or("the input")
    }

    pub fn is_pdf(&self) -> bool {
        self.mime == "application/pdf"
    }

    pub fn has_sound(&self) -> bool {
        matches!(self.kind, MediaKind::Audio | MediaKind::Video)
    }

    pub fn is_archive(&self) -> bool {
        ARCHIVES.contains(&self.mime)
    }

    pub fn is_mail(&self) -> bool {
        Self::is_mail_type(self.mime)
    }

    pub fn is_mail_type(mime: &str) -> bool {
        MAILS.contains(&mime)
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

    /// Marks it as having no attachments left to unpack.
    #[must_use]
    pub fn without_attachments(self) -> Self {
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
    pub async fn loaded(mut self) -> Result<Self> {
        if self.has_sound() || self.is_archive() || matches!(self.content, Content::Memory(_)) {
            return Ok(self);
        }
        blocking(move || {
            let bytes = self.content.bytes()?;
            self.check_unchanged()?;
            (self.content, self.opened_as) = (Content::Memory(bytes), None);
            Ok(self)
        })
        .await
    }
}
