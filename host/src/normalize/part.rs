//! What normalizing yields.

use std::{collections::HashMap, ops::Range};

use bytes::Bytes;
use medialens_plugin_api::MediaKind;
use serde::{Deserialize, Serialize};

use crate::{error::Result, fetch::Media, note::Note};

/// One input, ready to send.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Prepared {
    pub parts: Vec<Part>,
    /// For the user: what was dropped or changed.
    pub notes: Vec<Note>,
    /// For the model: how the parts belong together.
    pub guidance: Vec<String>,
    /// It took a password to read, so nothing about it may be cached.
    pub protected: bool,
    /// It has sound that the model cannot take, so a transcript should go in its place.
    pub wants_transcript: bool,
    /// Something is missing that another run may get, so the answer should not be cached.
    pub provisional: bool,
}

impl Prepared {
    pub fn of(part: Part) -> Self {
        Self { parts: vec![part], ..Self::default() }
    }

    /// No part, and a note that says why.
    pub fn noting(note: impl Into<Note>) -> Self {
        Self { notes: vec![note.into()], ..Self::default() }
    }

    /// Gives the text of each page, by its number, to the first picture of that page.
    pub fn add_ocr_text(&mut self, pages: impl Iterator<Item = (u32, String)>) {
        let mut texts = HashMap::<u32, Vec<String>>::new();
        for (page, text) in pages {
            texts.entry(page).or_default().push(text);
        }
        for part in self.parts.iter_mut().filter(|part| part.kind != MediaKind::Text) {
            let page = part.page.unwrap_or(1);
            let pages = part.pages.map_or(page..=page, |all| 1..=all);
            let text = Vec::from_iter(pages.filter_map(|page| texts.remove(&page)).flatten());
            part.ocr_text = (!text.is_empty()).then(|| text.join("\n"));
        }
    }

    pub fn append(&mut self, other: Self) {
        self.parts.extend(other.parts);
        self.protected |= other.protected;
        self.provisional |= other.provisional;
        add_new(&mut self.notes, other.notes);
        add_new(&mut self.guidance, other.guidance);
    }

    /// Says in the labels and notes which of several inputs this is. The model gets its number,
    /// and the user its name.
    #[must_use]
    pub fn numbered_as(mut self, number: usize, name: &str) -> Self {
        for label in self.parts.iter_mut().filter_map(|part| part.label.as_mut()) {
            *label = format!("Input {number}, {}", label.to_lowercase());
        }
        self.notes = self.notes.into_iter().map(|note| note.about(name)).collect();
        self
    }

    /// Says in the labels and notes that this is an attachment, and which.
    #[must_use]
    pub fn attached_as(mut self, name: &str) -> Self {
        for part in &mut self.parts {
            let which = part.label.take().map(|label| format!(", {}", label.to_lowercase()));
            part.label = Some(format!("Attachment {name}{}", which.unwrap_or_default()));
        }
        self.notes = self.notes.into_iter().map(|note| note.about(name)).collect();
        self
    }

    /// Marks every part as coming from this page.
    #[must_use]
    pub fn on_page(mut self, page: u32) -> Self {
        for part in &mut self.parts {
            part.page = Some(page);
            part.label = Some(match &part.label {
                Some(label) => format!("Page {page}, {}", label.to_lowercase()),
                None => format!("Page {page}"),
            });
        }
        self
    }
}

fn add_new<T: PartialEq>(ours: &mut Vec<T>, mut theirs: Vec<T>) {
    theirs.retain(|line| !ours.contains(line));
    ours.append(&mut theirs);
}

/// Text, or a file that a model takes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Part {
    pub kind: MediaKind,
    pub mime: String,
    /// What the model is told just before the part, such as `Page 2`.
    pub label: Option<String>,
    pub page: Option<u32>,
    /// Which of the media that go together it comes from.
    pub input: usize,
    /// An image's width and height.
    pub size: Option<(u32, u32)>,
    pub duration_s: Option<f64>,
    /// From the first sound of a recording to its last, if it has been decoded.
    pub audible_s: Option<Range<f64>>,
    /// The pages of a PDF that is sent whole.
    pub pages: Option<u32>,
    /// It is of a PDF with nothing at all on its pages.
    pub is_blank: bool,
    /// How many bytes at the start of a text repeat a header from an earlier piece.
    pub repeated: usize,
    /// What OCR read on its page, for a model that wants that.
    pub ocr_text: Option<String>,
    /// The hash of the file that it is, but for the tags. Replies are cached by that, so that a
    /// change in how tags are taken out costs the user nothing.
    pub original: Option<[u8; 32]>,
    /// UTF-8, for text. They travel from a worker beside the JSON.
    #[serde(skip)]
    pub bytes: Bytes,
}

impl Part {
    pub fn new(kind: MediaKind, mime: &str, bytes: impl Into<Bytes>) -> Self {
        Self {
            kind,
            mime: mime.into(),
            bytes: bytes.into(),
            label: None,
            page: None,
            input: 0,
            size: None,
            duration_s: None,
            audible_s: None,
            pages: None,
            is_blank: false,
            repeated: 0,
            ocr_text: None,
            original: None,
        }
    }

    /// A whole recording or video, as `bare` has it without its tags.
    pub(super) fn untagged(
        kind: MediaKind,
        media: &Media,
        bare: Vec<u8>,
        duration_s: Option<f64>,
    ) -> Result<Self> {
        let original = Some(blake3::hash(&media.content.bytes()?).into());
        Ok(Self { duration_s, original, ..Self::new(kind, media.mime, bare) })
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::new(MediaKind::Text, "text/plain", text.into())
    }

    pub fn as_text(&self) -> Option<&str> {
        (self.kind == MediaKind::Text).then(|| str::from_utf8(&self.bytes).ok()).flatten()
    }
}

/// What `inspect` shows. Sizes are upright.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Facts {
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub frames: Option<u32>,
    pub pages: Option<u32>,
    pub duration_s: Option<f64>,
}
