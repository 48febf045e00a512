//! Pages of blocks, lines and words.

use std::{fmt, iter, mem, ops::Range};

use serde::{Deserialize, Deserializer, Serialize};

use crate::Bounds;

/// Everything that was read from an input, or from several that go together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Document {
    /// In order. Pages that were not asked for are missing.
    pub pages: Vec<Page>,
}

/// A page, a picture, or a whole text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Page {
    /// Its number in its own input, from 1.
    pub number: u32,
    /// Where its words came from.
    pub read_by: ReadBy,
    /// The upright width and height, in points or pixels, if its words have boxes.
    pub size: Option<[f32; 2]>,
    /// The quarter turns, clockwise, that made it upright.
    pub turns: u8,
    /// The slope of its lines, in radians. It is positive if they fall to the right.
    pub skew: f32,
    /// A sheet's name, which is printed on no line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Its blocks are those that its author made, as in an Office file, and were not found by
    /// looking at it.
    #[serde(skip_serializing_if = "is_default")]
    pub is_authored: bool,
    /// It is a scan, whose text layer another program's OCR has made.
    #[serde(skip_serializing_if = "is_default")]
    pub has_ocr_layer: bool,
    /// It is the text of a mail, which may only accompany the other pages.
    #[serde(skip_serializing_if = "is_default")]
    pub is_cover: bool,
    /// It is more of the page before it, which is too long to hold. A table that goes on has its
    /// header again.
    #[serde(skip_serializing_if = "is_default")]
    pub is_continuation: bool,
    /// In reading order.
    pub blocks: Vec<Block>,
    /// The text fields of its form. What is typed into them is also among its words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FormField>,
    /// Its QR codes and barcodes, if they were looked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub codes: Vec<Code>,
}

/// A QR code or a barcode.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Code {
    /// What it holds, which anyone may have written.
    pub text: String,
    /// Where it is printed.
    #[serde(rename = "box")]
    pub bounds: Bounds,
}

/// A place in a form for typing a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FormField {
    /// What the file calls it, which may be a mere code.
    pub name: String,
    /// Its lines. It is empty if it is not filled in.
    pub value: String,
    /// All of it, however short its value is.
    #[serde(rename = "box")]
    pub bounds: Bounds,
}

/// Where a page's words came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReadBy {
    /// A text layer, or a text file.
    #[default]
    Text,
    /// OCR.
    Ocr,
    /// A text layer, and OCR where that was missing or wrong.
    Mixed,
    /// A transcript.
    Speech,
}

/// Lines that belong together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Block {
    /// A title.
    Heading {
        /// From 1, the largest.
        level: u8,
        /// Its lines.
        lines: Vec<Line>,
    },
    /// Running text, an address, or labels with their values.
    Paragraph(Vec<Line>),
    /// The lines of each item, with its bullet or number as the first word. Where there are no
    /// boxes, the spaces before that show how deeply it is nested.
    List(Vec<Vec<Line>>),
    /// Rows and columns, ruled or not.
    Table(Table),
    /// Lines whose indentation counts.
    Code(Vec<Line>),
    /// A picture or a chart. Only a page that is [laid out with them](Page::lay_out_with_figures)
    /// has any.
    Figure(Figure),
    /// A running header or footer, or a page number.
    Furniture(Vec<Line>),
}

/// A picture or a chart, with the words in and around it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// All of it but its caption, if the page has geometry.
    #[serde(rename = "box")]
    pub bounds: Option<Bounds>,
    /// It may have none.
    pub caption: Vec<Line>,
    /// Each run of words in it.
    pub labels: Vec<Line>,
    /// The numbers along each of its axes, from the least.
    pub scales: Vec<Line>,
    /// The URL of its picture, once that has been written.
    pub link: Option<String>,
}

/// Rows that all have the same number of cells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// How many of the first rows name the columns.
    pub header_rows: usize,
    /// From the top.
    #[serde(deserialize_with = "fitted_rows")]
    pub rows: Vec<Vec<Cell>>,
    /// The cells that reach over others, which are empty or repeat its name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spans: Vec<Span>,
}

/// How far a cell reaches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// Its text is in the first.
    pub rows: Range<usize>,
    /// Its text is in the first.
    pub columns: Range<usize>,
}

/// The lines of one cell. An empty cell has none.
pub type Cell = Vec<Line>;

/// Words on one baseline, in reading order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Line {
    /// A blank line of a text file has none.
    #[serde(deserialize_with = "fitted")]
    pub words: Vec<Word>,
}

/// A run of characters without a space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Word {
    /// What it reads.
    pub text: String,
    /// Where it lies, if the page has geometry.
    #[serde(rename = "box", default, skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Bounds>,
    /// From 0 to 1. A text layer's words have 1.
    pub confidence: f32,
    /// The spaces before it on its line. Two or more stand for a gap between columns.
    pub spaces: u16,
    /// Whether it is known to be heavier than most of its page's text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bold: bool,
    /// The quarter turns, clockwise, from level to its line. With 1, that runs down the page.
    #[serde(default, skip_serializing_if = "is_default")]
    pub turns: u8,
    /// Whether its line ends after it only for want of room.
    #[serde(default, skip_serializing_if = "is_default")]
    pub wraps: bool,
}

/// A list that is read has room for four, and most lines and cells hold one.
fn fitted<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Word>, D::Error> {
    Box::<[Word]>::deserialize(input).map(Vec::from)
}

fn fitted_rows<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Vec<Cell>>, D::Error> {
    let rows = Vec::<Box<[Box<[Line]>]>>::deserialize(input)?;
    Ok(rows.into_iter().map(|row| row.into_iter().map(Vec::from).collect()).collect())
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A line as a person would count it: in a table, it runs across the cells of its row.
#[derive(Clone, Debug)]
pub struct PrintedLine<'a> {
    /// One line, or that of each cell that reaches this far down.
    pub parts: Vec<&'a Line>,
}

impl Document {
    /// A document of these pages.
    pub fn new(pages: Vec<Page>) -> Self {
        Self { pages }
    }
}

impl Page {
    /// A page of the blocks that its author made.
    pub fn authored(number: u32, blocks: Vec<Block>) -> Self {
        Self { number, is_authored: true, blocks, ..Self::default() }
    }

    /// Adds what OCR has read in one of its pictures. The boxes stay only if that is all it has,
    /// since they are places in the picture.
    pub fn add_picture(&mut self, picture: Self) {
        if picture.words().next().is_none() {
            return;
        }
        if self.words().next().is_none() {
            *self = Self { number: self.number, name: self.name.take(), ..picture };
            return;
        }
        self.blocks.extend(picture.blocks);
        let lines = self.blocks.iter_mut().flat_map(Block::lines_mut);
        lines.flat_map(|line| &mut line.words).for_each(|word| word.bounds = None);
        (self.size, self.turns, self.skew, self.is_authored) = (None, 0, 0.0, true);
        if self.read_by == ReadBy::Text {
            self.read_by = ReadBy::Mixed;
        }
    }

    /// Its lines in reading order, furniture included. Evidence counts these from 1.
    pub fn lines(&self) -> impl Iterator<Item = PrintedLine<'_>> {
        self.blocks.iter().flat_map(Block::lines)
    }

    /// Each block, with the number of its first line.
    pub fn numbered_blocks(&self) -> impl Iterator<Item = (u32, &Block)> {
        self.blocks.iter().scan(1, |next, block| {
            Some((mem::replace(next, *next + block.lines().len() as u32), block))
        })
    }

    /// Its words in reading order.
    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.blocks.iter().flat_map(Block::words)
    }

    /// Its [`lines`](Self::lines) as plain text.
    pub fn text(&self) -> String {
        self.lines().map(|line| line.to_string()).collect::<Vec<_>>().join("\n")
    }
}

impl Block {
    /// Its lines, and those of each of its cells.
    pub(crate) fn lines_mut(&mut self) -> Vec<&mut Line> {
        match self {
            Self::Heading { lines, .. }
            | Self::Paragraph(lines)
            | Self::Code(lines)
            | Self::Furniture(lines) => lines.iter_mut().collect(),
            Self::List(items) => items.iter_mut().flatten().collect(),
            Self::Table(table) => table.rows.iter_mut().flatten().flatten().collect(),
            Self::Figure(Figure { caption, labels, scales, .. }) => {
                [caption, labels, scales].into_iter().flatten().collect()
            }
        }
    }

    /// Its lines, from the top.
    pub fn lines(&self) -> Vec<PrintedLine<'_>> {
        let alone = |line| PrintedLine { parts: vec![line] };
        match self {
            Self::Heading { lines, .. }
            | Self::Paragraph(lines)
            | Self::Code(lines)
            | Self::Furniture(lines) => lines.iter().map(alone).collect(),
            Self::List(items) => items.iter().flatten().map(alone).collect(),
            Self::Table(table) => table.rows.iter().flat_map(|row| lines_across(row)).collect(),
            Self::Figure(Figure { caption, labels, scales, .. }) => {
                [caption, labels, scales].into_iter().flatten().map(alone).collect()
            }
        }
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = &Word> {
        self.lines().into_iter().flat_map(|line| line.parts).flat_map(|line| &line.words)
    }
}

fn lines_across(row: &[Cell]) -> impl Iterator<Item = PrintedLine<'_>> {
    let depth = row.iter().map(Vec::len).max().unwrap_or(0);
    (0..depth).map(|at| PrintedLine { parts: row.iter().filter_map(|cell| cell.get(at)).collect() })
}

impl Table {
    /// One in which no cell spans others.
    pub fn new(header_rows: usize, rows: Vec<Vec<Cell>>) -> Self {
        Self { header_rows, rows, spans: Vec::new() }
    }
}

impl Line {
    /// The least box around the words of these lines.
    pub(crate) fn bounds_of<'a>(lines: impl IntoIterator<Item = &'a Self>) -> Option<Bounds> {
        Bounds::around(
            lines.into_iter().flat_map(|line| &line.words).filter_map(|word| word.bounds),
        )
    }
}

impl Word {
    /// A word after one space.
    pub fn new(text: impl Into<String>, bounds: Option<Bounds>, confidence: f32) -> Self {
        let text = text.into();
        Self { text, bounds, confidence, spaces: 1, bold: false, turns: 0, wraps: false }
    }
}

impl<'a> PrintedLine<'a> {
    /// Each word, with the spaces that the line's text has before it.
    pub fn words(&self) -> impl Iterator<Item = (usize, &'a Word)> {
        self.parts.iter().zip(iter::once(0).chain(iter::repeat(2))).flat_map(|(line, lead)| {
            let spaces = move |at, word: &Word| if at == 0 { lead } else { word.spaces.into() };
            line.words.iter().enumerate().map(move |(at, word)| (spaces(at, word), word))
        })
    }
}

impl fmt::Display for PrintedLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.words().try_for_each(|(spaces, word)| write!(f, "{:spaces$}{}", "", word.text))
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        PrintedLine { parts: vec![self] }.fmt(f)
    }
}
