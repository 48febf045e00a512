//! The words of all documents as one text, and the way back from its bytes to pages and boxes.

use std::{collections::HashMap, iter, ops::Range};

use medialens_document::{Block, Bounds, Document, Line, Page, ReadBy, Word};
use medialens_language::script;
use medialens_plugin_api::Citation;

use super::{Evidence, Hit, Region};
use crate::text::{printable, shorten};

const MAX_CITED_CHARACTERS: usize = 200;

/// With the footer and the header that a page break puts into it.
const MAX_WORDS_OF_ROW: usize = 300;

#[derive(Default)]
pub(super) struct Text<'a> {
    /// A table's row is here cell by cell, so that text which wraps in its cell stays together.
    pub plain: String,
    words: Vec<IndexedWord<'a>>,
    lines: Vec<CitedLine>,
    pages: Vec<NamedPage<'a>>,
    pub rows: Vec<TextRow>,
    /// The bytes of each document.
    pub documents: Vec<Range<usize>>,
}

struct IndexedWord<'a> {
    bytes: Range<usize>,
    word: &'a Word,
    line: usize,
}

/// A line as evidence names it.
struct CitedLine {
    page: usize,
    number: u32,
    text: String,
}

struct NamedPage<'a> {
    source: &'a str,
    page: &'a Page,
    lines: Range<usize>,
    words: Range<usize>,
    /// The first word of each of its lines that has one.
    openings: HashMap<usize, usize>,
}

/// A table's row, or elsewhere a line that is not blank.
pub(super) struct TextRow {
    pub bytes: Range<usize>,
    /// Whether it is a table's header or a page's furniture, which are printed again and again.
    pub is_running: bool,
}

/// The place that a provider cited.
pub(super) struct Cited {
    pub line: usize,
    pub bytes: Range<usize>,
}

impl<'a> Text<'a> {
    pub fn new(documents: &[(&'a str, &'a Document)]) -> Self {
        let mut text = Self::default();
        for (source, document) in documents {
            let start = text.plain.len();
            document.pages.iter().for_each(|page| text.add_page(source, page));
            text.documents.push(start..text.plain.len());
        }
        text
    }

    fn add_page(&mut self, source: &'a str, page: &'a Page) {
        let (first_line, first_word) = (self.lines.len(), self.words.len());
        let cited = page.lines().zip(1..).map(|(line, number)| {
            let text = as_cited(&line.to_string());
            CitedLine { page: self.pages.len(), number, text }
        });
        self.lines.extend(cited);
        let mut line = first_line;
        for block in &page.blocks {
            if let Block::Table(table) = block {
                for (at, row) in table.rows.iter().enumerate() {
                    let cells = row.iter().map(|cell| cell.iter().collect());
                    line += self.add_row(cells, line, at < table.header_rows);
                }
            } else {
                for printed in block.lines() {
                    let is_running = matches!(block, Block::Furniture(_));
                    line += self.add_row(iter::once(printed.parts), line, is_running);
                }
            }
        }
        let words = first_word..self.words.len();
        let openings = words.clone().rev().map(|at| (self.words[at].line, at)).collect();
        self.pages.push(NamedPage { source, page, lines: first_line..line, words, openings });
    }

    /// Returns how many lines the row has.
    fn add_row(
        &mut self,
        cells: impl Iterator<Item = Vec<&'a Line>>,
        first_line: usize,
        is_running: bool,
    ) -> usize {
        let (start, mut depth) = (self.plain.len(), 0);
        for cell in cells {
            depth = depth.max(cell.len());
            for (down, line) in cell.into_iter().enumerate() {
                for (at, word) in line.own_words().enumerate() {
                    self.plain.push_str(match (at, word.spaces) {
                        _ if self.plain.len() == start => "",
                        (0, _) if down > 0 => "\n",
                        (1.., 0) => "",
                        (1.., 1) => " ",
                        _ => "  ",
                    });
                    let from = self.plain.len();
                    self.plain.push_str(&plain(&word.text));
                    let (bytes, line) = (from..self.plain.len(), first_line + down);
                    self.words.push(IndexedWord { bytes, word, line });
                }
            }
        }
        if self.plain.len() > start {
            self.plain.push('\n');
            self.rows.push(TextRow { bytes: start..self.plain.len(), is_running });
        }
        depth
    }

    pub fn all(&self) -> Range<usize> {
        0..self.plain.len()
    }

    /// The bytes of each page that is a transcript.
    pub fn transcripts(&self) -> impl Iterator<Item = Range<usize>> {
        self.pages.iter().filter(|it| it.page.read_by == ReadBy::Speech).map(|page| {
            let words = &self.words[page.words.clone()];
            words.first().zip(words.last()).map_or(0..0, |(a, b)| a.bytes.start..b.bytes.end)
        })
    }

    /// The index of the row that holds a byte.
    pub fn row_at(&self, byte: usize) -> usize {
        self.rows.partition_point(|row| row.bytes.end <= byte)
    }

    pub fn words_of(&self, hit: &Hit) -> impl Iterator<Item = &'a Word> {
        self.indexed(hit).map(|indexed| indexed.word)
    }

    fn indexed(&self, hit: &Hit) -> impl Iterator<Item = &IndexedWord<'a>> {
        iter::once(&hit.range).chain(&hit.rest).flat_map(|bytes| {
            let later = &self.words[self.words.partition_point(|it| it.bytes.end <= bytes.start)..];
            later.iter().take_while(|it| it.bytes.start < bytes.end)
        })
    }

    /// Fills in where a hit is.
    pub fn mark(&self, hit: &Hit, evidence: &mut Evidence) {
        let Some(first) = self.indexed(hit).next() else { return };
        self.mark_line(first.line, evidence);
        let page = &self.pages[self.lines[first.line].page];
        let words = self.indexed(hit).filter(|it| page.lines.contains(&it.line));
        let bounds = Bounds::around(words.filter_map(|it| it.word.bounds));
        evidence.bounds = bounds.and_then(|bounds| Region::new(bounds.into()));
    }

    pub fn mark_line(&self, line: usize, evidence: &mut Evidence) {
        let CitedLine { page, number, text } = &self.lines[line];
        evidence.source = Some(self.pages[*page].source.into());
        evidence.page = Some(self.pages[*page].page.number);
        (evidence.line, evidence.text) = (Some(*number), Some(text.clone()));
    }

    /// The words of a text in their order, from a cited row on. A cell may go on in the next rows, or
    /// on the next page, with other words between.
    pub fn words_from(&self, cited: &Cited, text: &str) -> Option<Hit> {
        let later =
            &self.words[self.words.partition_point(|it| it.bytes.end <= cited.bytes.start)..];
        let mut printed = later.iter().take(MAX_WORDS_OF_ROW).map(|it| it.bytes.clone());
        let text = plain(text);
        let words = text.split_inclusive([' ', '-']).map(|it| it.trim_end_matches(' '));
        let mut rest = "";
        let mut ranges = Vec::new();
        for word in words.filter(|it| !it.is_empty()) {
            // A word that has a hyphen may be printed whole.
            if !rest.starts_with(word) {
                let bytes = printed.find(|it| {
                    self.plain[it.clone()] == *word
                        || (word.ends_with('-') && self.plain[it.clone()].starts_with(word))
                })?;
                rest = &self.plain[bytes.clone()];
                ranges.push(bytes);
            }
            rest = &rest[word.len()..];
        }
        let first = ranges.first().filter(|it| cited.bytes.contains(&it.start))?.clone();
        Some(Hit { rest: ranges.split_off(1), ..Hit::sure(first) })
    }

    /// The row that a citation names by a line, or else by a box, if there is such a row.
    pub fn cited(&self, citation: &Citation) -> Option<Cited> {
        let page = self.pages.get(citation.page_index? as usize)?;
        let indexed = if let Some(number) = citation.line {
            let line = page.lines.clone().nth((number as usize).checked_sub(1)?)?;
            &self.words[*page.openings.get(&line)?]
        } else {
            let cited = Bounds::from(citation.bounds?);
            self.words[page.words.clone()]
                .iter()
                .find(|it| it.word.bounds.is_some_and(|at| cited.has_middle_of(at)))?
        };
        let row = self.rows.get(self.row_at(indexed.bytes.start))?;
        Some(Cited { line: indexed.line, bytes: row.bytes.clone() })
    }
}

pub(super) fn as_cited(line: &str) -> String {
    shorten(&printable(line.trim()), MAX_CITED_CHARACTERS)
}

/// Text as it is searched. A soft hyphen after a letter only allows a break; any other is drawn.
pub(super) fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for character in script::plain(text).chars() {
        match character {
            '\u{ad}' if plain.ends_with(char::is_alphabetic) => {}
            '\u{ad}' => plain.push('-'),
            _ => plain.push(character),
        }
    }
    plain
}

/// Each line, with the byte at which it starts.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('\n').scan(0, |next, line| {
        let start = *next;
        *next += line.len() + 1;
        Some((start, line))
    })
}
