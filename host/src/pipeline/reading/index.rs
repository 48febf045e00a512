//! Where a file's pages, chunks and headings lie in the whole text. Records count characters.

use std::mem;

use medialens_document::Marked;
use medialens_retrieval::{self as retrieval, Chunking, Place};

use super::Stretch;
use crate::{
    error::{self, Result},
    job::Job,
    record::{Chunk, Heading, PageBox, PageDetail, Record, edges},
};

/// Takes the stretches of one file after another.
pub(super) struct Index {
    chunking: Option<Chunking>,
    has_outline: bool,
    /// The characters so far, and those before this file.
    length: usize,
    file_start: usize,
    /// The pages whose end is not known yet, and where the first of them starts.
    open: Vec<PageDetail>,
    page_start: Option<usize>,
    /// This file's text, if more is to be made of it.
    kept: Marked,
}

/// Turns rising offsets in bytes into offsets in characters.
struct Counter<'a> {
    text: &'a str,
    bytes: usize,
    chars: usize,
}

impl Index {
    pub fn new(job: &Job) -> Self {
        let (length, file_start, open, page_start, kept) = Default::default();
        Self {
            chunking: job.chunking(),
            has_outline: job.outline,
            length,
            file_start,
            open,
            page_start,
            kept,
        }
    }

    /// The stretch as a record, with the pages that end in it.
    pub fn add(&mut self, Stretch { text, mut record }: Stretch) -> Record {
        self.open.append(&mut record.page_details);
        let mut counter = Counter { text: &text.text, bytes: 0, chars: self.length };
        for mark in &text.marks {
            // A footer may stand after the start of the next page, and then ends nothing.
            let earlier = self.open.iter().position(|it| it.page == mark.page).unwrap_or(0);
            if earlier > 0 || self.page_start.is_none() {
                record.page_details.extend(self.end_pages(earlier, counter.at(mark.start)));
            }
        }
        self.length = counter.at(text.text.len());
        if self.chunking.is_some() || self.has_outline {
            self.kept.append(text.clone());
        }
        Record { text: Some(text.text), ..record }
    }

    /// A record with the file's last pages, and with its chunks and headings.
    pub fn end_file(&mut self) -> Result<Record> {
        let page_details = self.end_pages(self.open.len(), self.length);
        let (kept, chars) =
            (mem::take(&mut self.kept), mem::replace(&mut self.file_start, self.length));
        self.page_start = None;
        let mut counter = Counter { text: &kept.text, bytes: 0, chars };
        let chunk = |retrieval::Chunk { text, headings, range, places }| {
            let mut pages = Vec::from_iter(places.iter().map(|place| place.page));
            pages.sort_unstable();
            pages.dedup();
            let boxed = |Place { page, bounds }| Some(PageBox { page, bounds: edges(bounds?) });
            let boxes = places.into_iter().filter_map(boxed).collect();
            let [start, end] = [range.start, range.end].map(|at| counter.at(at));
            Chunk { text, source: None, headings, pages, boxes, start, end }
        };
        let heading = |retrieval::Heading { level, title, page }| Heading {
            level,
            title,
            source: None,
            page,
        };
        let too_large = || {
            error::too_large("its chunks would take over 32 MiB more than 8 times its text")
                .with_hint("raise --max-chars")
        };
        let chunks = self.chunking.map(|it| it.cut(&kept).ok_or_else(too_large)).transpose()?;
        Ok(Record {
            page_details,
            chunks: chunks.map(|it| it.into_iter().map(chunk).collect()),
            outline: self
                .has_outline
                .then(|| retrieval::outline(&kept).into_iter().map(heading).collect()),
            ..Record::default()
        })
    }

    /// Ends the first `count` open pages. Those after the first of them are blank.
    fn end_pages(&mut self, count: usize, end: usize) -> Vec<PageDetail> {
        let (start, first) =
            (self.page_start.replace(end).unwrap_or(end), self.open.first().map(|it| it.page));
        let ended = |page: PageDetail| PageDetail {
            start: if Some(page.page) == first { start } else { end },
            end,
            ..page
        };
        self.open.drain(..count).map(ended).collect()
    }
}

impl Counter<'_> {
    fn at(&mut self, bytes: usize) -> usize {
        self.chars += self.text[mem::replace(&mut self.bytes, bytes)..bytes].chars().count();
        self.chars
    }
}
