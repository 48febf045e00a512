//! Pages as Markdown.

mod escape;
mod furniture;
mod hyphens;

use std::{fmt::Write, mem};

use self::{furniture::Furniture, hyphens::Vocabulary};
use crate::{
    Block, Bounds, Cell, Document, Line, Page, PrintedLine, Table, Word, spelling, tables,
};

/// Writes the pages of one input as they come. It gives a running header or footer once and
/// no page's number, and joins a paragraph or a table that goes on in the next column or on the next page.
#[derive(Debug, Default)]
pub struct Markdown {
    /// The last block, which the next may continue.
    held: String,
    open: Open,
    has_written: bool,
    furniture: Furniture,
}

#[derive(Debug, Default)]
enum Open {
    #[default]
    Nothing,
    Sentence,
    /// With the cells of its header's rows, and of its last row.
    Table(Vec<Vec<String>>, Vec<String>),
}

impl Markdown {
    /// The text that is settled once this page is known.
    pub fn push(&mut self, page: &Page) -> String {
        let mut text = String::new();
        if page.size.is_none() && !page.is_authored {
            self.start(&mut text, page.indented_text().trim_matches('\n').into());
            return text;
        }
        if let Some(name) = &page.name {
            self.start(&mut text, format!("## {}", escape::heading(joined(&Line::of(name).words))));
        }
        let vocabulary = Vocabulary::of(page);
        let mut top = 1.0;
        for block in &page.blocks {
            match (block, mem::take(&mut self.open)) {
                (Block::Paragraph(lines), open) => {
                    let rest = paragraph(lines, &vocabulary, "");
                    match open {
                        Open::Sentence if spelling::may_continue(&rest) => {
                            vocabulary.join(&mut self.held, &rest)
                        }
                        _ => self.start(&mut text, rest),
                    }
                    self.open = open_after(lines);
                }
                (Block::Heading { level, lines }, _) => {
                    let title = escape::heading(one_line(lines, &vocabulary));
                    self.start(
                        &mut text,
                        format!("{} {title}", "#".repeat((*level).clamp(1, 6).into())),
                    );
                }
                (Block::List(items), _) => {
                    let size = page.size.unwrap_or_default();
                    self.start(&mut text, list(items, size, &vocabulary));
                    self.open = items.last().map_or(Open::Nothing, |lines| open_after(lines));
                }
                (Block::Table(table), open) => {
                    // It goes on only at the top of a new column or page.
                    let lines = table.rows.iter().flatten().flatten();
                    let start = lines.flat_map(|line| &line.words).find_map(|it| it.bounds);
                    let before = mem::replace(&mut top, start.map_or(0.0, |at| at.top));
                    let may_go_on = top < before && (!page.is_authored || page.is_continuation);
                    let open = match open {
                        // No row of a sheet is ever cut in two.
                        Open::Table(header, _) if may_go_on && page.is_authored => {
                            Open::Table(header, Vec::new())
                        }
                        open if may_go_on => open,
                        _ => Open::Nothing,
                    };
                    self.table(&mut text, table, open, &vocabulary);
                }
                (Block::Code(_), _) => {
                    let code = verbatim(block.lines());
                    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
                    let fence = "`".repeat(longest.max(2) + 1);
                    self.start(&mut text, format!("{fence}\n{code}{fence}"));
                }
                (Block::Furniture(lines), open) => {
                    self.furniture.add(lines);
                    self.open = open;
                }
            }
        }
        // All but the last word is settled, so memory stays level in a paragraph without end.
        let ends: &[char] =
            if matches!(self.open, Open::Table(..)) { &['\n'] } else { &[' ', '\n'] };
        let settled = self.held.rfind(ends).unwrap_or(0);
        text.extend(self.held.drain(..settled));
        text
    }

    /// The rest of the text.
    pub fn finish(mut self) -> String {
        let (mut text, rest) = (String::new(), self.furniture.take());
        self.start(&mut text, rest);
        text + &self.held + if self.has_written { "\n" } else { "" }
    }

    fn start(&mut self, text: &mut String, block: String) {
        if block.is_empty() {
            return;
        }
        for block in [self.furniture.take(), block].into_iter().filter(|it| !it.is_empty()) {
            *text += &mem::replace(&mut self.held, block);
            *text += if mem::replace(&mut self.has_written, true) { "\n\n" } else { "" };
            self.open = Open::Nothing;
        }
    }

    fn table(&mut self, text: &mut String, table: &Table, open: Open, vocabulary: &Vocabulary) {
        let cells = |row: &Vec<Cell>| Vec::from_iter(row.iter().map(|it| one_line(it, vocabulary)));
        let mut rows = Vec::from_iter(table.rows.iter().map(cells));
        rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
        let Some(first) = rows.first() else { return };
        let line = |cells: &[String]| format!("| {} |", cells.join(" | "));
        let (header, mut last, start) = match open {
            Open::Table(header, last)
                if header[0] == *first
                    || (header[0].len() == first.len() && table.header_rows == 0) =>
            {
                let repeated = header.iter().zip(&rows).take_while(|(a, b)| a == b).count();
                (header, last, repeated)
            }
            _ => {
                self.start(
                    text,
                    format!("{}\n{}", line(first), line(&vec!["---".into(); first.len()])),
                );
                (rows[..table.header_rows.clamp(1, rows.len())].to_vec(), Vec::new(), 1)
            }
        };
        let mut rows = rows.into_iter().skip(start).peekable();
        if let Some(rest) = rows.next_if(|row| tables::is_rest_of_row(&last, row)) {
            last.iter_mut()
                .zip(rest)
                .filter(|(_, more)| !more.is_empty())
                .for_each(|(cell, more)| vocabulary.join(cell, &more));
            self.held.truncate(self.held.rfind('\n').map_or(0, |at| at + 1));
            self.held += &line(&last);
        }
        for row in rows {
            self.held += &format!("\n{}", line(&row));
            last = row;
        }
        self.open = Open::Table(header, last);
    }
}

impl Page {
    /// Its lines with the spaces before them, as text without geometry has them.
    pub(crate) fn indented_text(&self) -> String {
        verbatim(self.lines())
    }

    /// It alone, as [`Markdown`] writes it.
    pub fn markdown(&self) -> String {
        let mut markdown = Markdown::default();
        markdown.push(self) + &markdown.finish()
    }
}

impl Document {
    /// All of it, as [`Markdown`] writes it.
    pub fn markdown(&self) -> String {
        let mut markdown = Markdown::default();
        let text = String::from_iter(self.pages.iter().map(|page| markdown.push(page)));
        text + &markdown.finish()
    }
}

/// Text without geometry has the form that its author gave it, which may be Markdown already.
fn verbatim<'a>(lines: impl IntoIterator<Item = PrintedLine<'a>>) -> String {
    let mut text = String::new();
    for line in lines {
        let indent = line.words().next().map_or(0, |(_, word)| word.spaces.into());
        // Writing to a string cannot fail.
        let _ = writeln!(text, "{:indent$}{line}", "");
    }
    text
}

fn wraps(line: &Line) -> bool {
    line.words.last().is_some_and(|word| word.wraps)
}

fn open_after(lines: &[Line]) -> Open {
    if lines.last().is_some_and(wraps) { Open::Sentence } else { Open::Nothing }
}

fn joined(words: &[Word]) -> String {
    let mut text = String::new();
    for word in words {
        text += &"  "[..if text.is_empty() { 0 } else { word.spaces.clamp(1, 2).into() }];
        escape::push_word(&mut text, &word.text);
    }
    text
}

fn one_line(lines: &[Line], vocabulary: &Vocabulary) -> String {
    let mut text = String::new();
    lines.iter().for_each(|line| vocabulary.join(&mut text, &joined(&line.words)));
    text
}

/// Lines that wrap are joined, and the others end in a hard break.
fn paragraph(lines: &[Line], vocabulary: &Vocabulary, indent: &str) -> String {
    let lines = lines.split_inclusive(|line| !wraps(line));
    let lines = lines.map(|lines| escape::line(one_line(lines, vocabulary)));
    Vec::from_iter(lines).join(&format!("  \n{indent}"))
}

fn list(items: &[Vec<Line>], [width, height]: [f32; 2], vocabulary: &Vocabulary) -> String {
    // Where the marks of the open items are on the page, and how far their text is indented.
    let mut open: Vec<(f32, usize)> = Vec::new();
    let item = |lines: &Vec<Line>| {
        let mut lines = lines.clone();
        let mark = lines.first()?.words.first()?.clone();
        let is_ordinal = mark.text.strip_suffix(['.', ')']).is_some_and(spelling::is_digits);
        if is_ordinal
            || (spelling::is_bullet(&mark.text) && !mark.text.starts_with(['✓', '✔', '□', '■']))
        {
            lines[0].words.remove(0);
        }
        let sign = if is_ordinal { &mark.text } else { "-" };
        let placed = |at: Bounds| (at.left * width, at.height() * height);
        let (left, slack) = mark.bounds.map_or((mark.spaces.into(), 0.0), placed);
        open.retain(|(outer, _)| *outer < left - slack);
        let indent = open.last().map_or(0, |(_, indent)| *indent);
        open.push((left, indent + sign.len() + 1));
        let text = paragraph(&lines, vocabulary, &" ".repeat(indent + sign.len() + 1));
        Some(format!("{:indent$}{sign} {text}", ""))
    };
    Vec::from_iter(items.iter().filter_map(item)).join("\n")
}
