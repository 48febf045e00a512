//! The settings of `read` and `search`.

use std::{num::NonZeroUsize, path::PathBuf};

use medialens_plugin_api::Output;
use medialens_retrieval::Chunking;

use super::{Command, Job, TextFormat};
use crate::error::{self, Result};

/// Some 500 tokens, which every embedding model takes.
const DEFAULT_MAX_CHARS: u32 = 2000;
const DEFAULT_TOP: u32 = 5;

/// Longer than any question. Each word of it is scored against each chunk that has one.
const MAX_QUERY_CHARS: usize = 10_000;

impl Job {
    /// Give the chunks that share most words with `query`, as [`Record::hits`](crate::Record::hits).
    /// No model is asked. [`Call::run_together`](crate::Call::run_together) ranks those of many inputs.
    pub fn search(query: impl Into<String>) -> Self {
        Self { query: Some(query.into()), ..Self::new(Command::Search, Output::Text) }
    }

    /// Has [`read`](Self::read) list each word with its box, in
    /// [`Record::page_details`](crate::Record::page_details).
    pub fn words(mut self) -> Self {
        self.words = true;
        self
    }

    /// Has [`read`](Self::read) give its text as [`Record::chunks`](crate::Record::chunks) too.
    pub fn chunks(mut self) -> Self {
        self.chunks = true;
        self
    }

    /// Asks for chunks of at most so many characters.
    pub fn max_chars(mut self, most: u32) -> Self {
        self.max_chars = Some(most);
        self
    }

    /// Has [`read`](Self::read) list the headings, as [`Record::outline`](crate::Record::outline).
    pub fn outline(mut self) -> Self {
        self.outline = true;
        self
    }

    /// Has [`read`](Self::read) write the picture of each figure into this folder, and link it.
    pub fn figures(mut self, folder: impl Into<PathBuf>) -> Self {
        self.figures = Some(folder.into());
        self
    }

    /// The folder that the text will be kept in, from which the links to figures are to lead. It is
    /// not serialized.
    pub fn links_from(mut self, folder: impl Into<PathBuf>) -> Self {
        self.links_from = Some(folder.into());
        self
    }

    /// The most chunks that [`search`](Self::search) gives.
    pub fn top(mut self, most: u32) -> Self {
        self.top = Some(most);
        self
    }

    pub(crate) fn most_hits(&self) -> usize {
        self.top.unwrap_or(DEFAULT_TOP) as usize
    }

    /// How its text is to be cut, if it is.
    pub(crate) fn chunking(&self) -> Option<Chunking> {
        let most = self.max_chars.or(self.chunks.then_some(DEFAULT_MAX_CHARS))?;
        Some(Chunking { max_chars: NonZeroUsize::new(most as usize)?, per_page: self.per_page })
    }

    /// The job that reads the chunks in which this one looks.
    pub(crate) fn reading_chunks(&self) -> Self {
        Self {
            preparation: self.preparation.clone(),
            per_attachment: self.per_attachment,
            ocr: self.ocr,
            ocr_language: self.ocr_language.clone(),
            max_chars: self.max_chars,
            command: Command::Read,
            ..self.transcription().chunks()
        }
    }

    pub(super) fn check_reading(&self) -> Result<()> {
        let query = self.query.as_deref().unwrap_or_default();
        if self.command == Command::Search && !query.contains(char::is_alphanumeric) {
            return Err(error::config("the query has no word to look for"));
        }
        if query.chars().nth(MAX_QUERY_CHARS).is_some() {
            return Err(error::config(format!("the query has over {MAX_QUERY_CHARS} characters")));
        }
        if self.max_chars == Some(0) || self.top == Some(0) {
            return Err(error::config("--max-chars and --top must be above zero"));
        }
        let needs_markdown = self.chunking().is_some() || self.outline || self.figures.is_some();
        if needs_markdown && self.format != TextFormat::Markdown {
            return Err(error::config("chunks, an outline and figures are made of Markdown")
                .with_hint("leave out --format"));
        }
        Ok(())
    }
}
