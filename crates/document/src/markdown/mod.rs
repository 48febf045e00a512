//! Pages as Markdown.

mod escape;
mod figure;
mod furniture;
mod hyphens;
mod marked;
mod table;

use std::{fmt::Write, mem};

pub use self::marked::{Mark, Marked};
use self::{furniture::Furniture, hyphens::Vocabulary};
use crate::{Block, Bounds, Document, Line, Page, PrintedLine, Word, spelling};

/// Writes the pages of one input as they come. It gives a running header or footer once and
/// no page's number, and joins a paragraph or a table that goes on in the next column or on the next page.
#[derive(Debug, Default)]
pub struct Markdown {
    /// The last block, which the next may continue.
    held: Marked,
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
    pub fn push(&mut self, page: &Page) -> Marked {
        let mut text = Marked::default();
        let unplaced = |text| Marked::new(text, page.number, None);
        if page.size.is_none() && !page.is_authored {
            self.start(&mut text, unplaced(page.indented_text().trim_matches('\n').into()));
            return text;
        }
        if let Some(name) = &page.name {
            let title = escape::heading(joined(&Line::of(name).words));
            self.start(&mut text, unplaced(format!("## {title}")));
        }
        let vocabulary = Vocabulary::of(page);
        let placed = |text, lines: &[Line]| Marked::new(text, page.number, Line::bounds_of(lines));
        let mut top = 1.0;
        for block in &page.blocks {
            match (block, mem::take(&mut self.open)) {
                (Block::Paragraph(lines), open) => {
                    let rest = placed(paragraph(lines, &vocabulary, ""), lines);
                    match open {
                        Open::Sentence if spelling::may_continue(&rest.text) => {
                            vocabulary.join(&mut self.held.text, &rest.text);
                            self.held.mark_end(rest);
                        }
                        _ => self.start(&mut text, rest),
                    }
                    self.open = open_after(lines);
                }
                (Block::Heading { level, lines }, _) => {
                    let title = escape::heading(one_line(lines, &vocabulary));
                    let signs = "#".repeat((*level).clamp(1, 6).into());
                    self.start(&mut text, placed(format!("{signs} {title}"), lines));
                }
                (Block::List(items), _) => {
                    self.start(&mut text, list(items, page, &vocabulary));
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
                    self.table(&mut text, table, page.number, open, &vocabulary);
                }
                (Block::Code(lines), _) => {
                    let code = verbatim(block.lines());
                    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
                    let fence = "`".repeat(longest.max(2) + 1);
                    self.start(&mut text, placed(format!("{fence}\n{code}{fence}"), lines));
                }
                (Block::Figure(figure), open) => {
                    // One of which nothing is written interrupts nothing.
                    self.open = open;
                    let bounds = Bounds::around(
                        Line::bounds_of(&figure.caption).into_iter().chain(figure.bounds),
                    );
                    let written = figure::write(figure, &vocabulary);
                    self.start(&mut text, Marked::new(written, page.number, bounds));
                }
                (Block::Furniture(lines), open) => {
                    self.furniture.add(lines, page.number);
                    self.open = open;
                }
            }
        }
        // All but the last word is settled, so memory stays level in a paragraph without end.
        let ends: &[char] =
            if matches!(self.open, Open::Table(..)) { &['\n'] } else { &[' ', '\n'] };
        let settled = self.held.text.rfind(ends).unwrap_or(0);
        text.append(self.held.take_front(settled));
        text
    }

    /// The rest of the text so far. Whatever is pushed next continues nothing of it.
    pub fn close(&mut self) -> Marked {
        let (mut text, rest) = (Marked::default(), self.furniture.take());
        self.start(&mut text, rest);
        text.append(mem::take(&mut self.held));
        text.text += if mem::take(&mut self.has_written) { "\n" } else { "" };
        self.open = Open::Nothing;
        text
    }

    fn start(&mut self, text: &mut Marked, block: Marked) {
        if block.text.is_empty() {
            return;
        }
        for block in [self.furniture.take(), block].into_iter().filter(|it| !it.text.is_empty()) {
            text.append(mem::replace(&mut self.held, block));
            text.text += if mem::replace(&mut self.has_written, true) { "\n\n" } else { "" };
            self.open = Open::Nothing;
        }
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
        markdown.push(self).text + &markdown.close().text
    }
}

impl Document {
    /// All of it, as [`Markdown`] writes it.
    pub fn markdown(&self) -> String {
        let mut markdown = Markdown::default();
        let text = String::from_iter(self.pages.iter().map(|page| markdown.push(page).text));
        text + &markdown.close().text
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

fn list(items: &[Vec<Line>], page: &Page, vocabulary: &Vocabulary) -> Marked {
    let [width, height] = page.size.unwrap_or_default();
    // Where the marks of the open items are on the page, and how far their text is indented.
    let mut open: Vec<(f32, usize)> = Vec::new();
    let item = |lines: &Vec<Line>| {
        let (bounds, mut lines) = (Line::bounds_of(lines), lines.clone());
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
        Some(Marked::new(format!("{:indent$}{sign} {text}", ""), page.number, bounds))
    };
    Marked::joined(items.iter().filter_map(item), "\n")
}
