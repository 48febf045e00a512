//! What the read stage gets from a PDF's decoder: a run of pages, with pictures of what they lack.

use bytes::Bytes;
use medialens_document::{Bounds, Page, Sheet, Unread};
use medialens_imaging::Symbols;
use serde::{Deserialize, Serialize};

use super::Target;
use crate::note::Note;

/// Which pages to read. The decoder may stop early, to keep its answer small.
#[derive(Serialize, Deserialize)]
pub(crate) struct PageRun {
    pub pages: Vec<u32>,
    pub pictures: Pictures,
    /// Whether to look for codes on the pages that are no scans.
    pub reads_codes: bool,
    pub finds_figures: bool,
    /// What the pictures are fitted to.
    pub target: Target,
}

/// What is drawn, for OCR but for the last.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Pictures {
    None,
    OfUnread,
    /// But for a page that lacks only its logos.
    OfUnreadButLogos,
    OfAll,
    /// As for `OfUnread`, but all of each page.
    OfWhole,
    /// A part of each page, after these quarter turns.
    OfArea(Bounds, u8),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Surveyed {
    pub content: PageContent,
    pub notes: Vec<Note>,
    /// It took a password to read, so nothing about it may be cached.
    pub is_protected: bool,
    /// Its logos were passed over.
    pub has_unread_logos: bool,
    /// A logo or a background of it was read with an earlier page.
    pub has_repeats: bool,
    /// A picture of what is unread. It travels from a worker beside the JSON.
    #[serde(skip)]
    pub picture: Bytes,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum PageContent {
    /// Its text layer covers everything on the page.
    Whole(Page),
    Partial {
        sheet: Sheet,
        unread: Unread,
    },
}

/// Bars are looked for only on what may be a separator sheet.
pub(crate) fn symbols_on(sheet: &Sheet) -> Symbols {
    const SEPARATOR_WORDS: usize = 30;

    if sheet.words.len() < SEPARATOR_WORDS { Symbols::WithBars } else { Symbols::QrCodes }
}
