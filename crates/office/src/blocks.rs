//! `anydoc`'s nested blocks as the flat ones of a page.

use std::{collections::HashMap, mem};

use anydoc::model::{self, Asset, ImageSource, Inline, LinkTarget, Note, TableKind};
use medialens_document::{Block, Line, Word, link_remark};
use medialens_plugin_api::Result;

use crate::tables;

/// Turns the blocks of one file, page by page.
pub(crate) struct Converter {
    /// Those that no page has shown yet.
    assets: Vec<Option<Asset>>,
    shown: Vec<Vec<u8>>,
    /// The number of each footnote.
    numbers: HashMap<String, usize>,
}

impl Converter {
    pub fn new(assets: Vec<Asset>, notes: &[Note]) -> Self {
        let numbers = notes.iter().map(|note| note.id.clone()).zip(1..).collect();
        Self { assets: assets.into_iter().map(Some).collect(), shown: Vec::new(), numbers }
    }

    /// The pictures that were first shown since the last call.
    pub fn take_shown(&mut self) -> Vec<Vec<u8>> {
        mem::take(&mut self.shown)
    }

    /// The pictures that nothing has shown.
    pub fn take_unshown(&mut self) -> Vec<Vec<u8>> {
        self.assets.drain(..).flatten().map(|asset| asset.bytes).collect()
    }

    pub fn blocks(&mut self, blocks: &[model::Block]) -> Result<Vec<Block>> {
        let mut flat = Vec::new();
        blocks.iter().try_for_each(|block| self.add(block, &mut flat))?;
        Ok(flat)
    }

    /// Each as a paragraph that opens with its mark.
    pub fn footnotes(&mut self, notes: &[Note]) -> Result<Vec<Block>> {
        let paragraph = |(note, number): (&Note, usize)| {
            let lines = lines_of(self.blocks(&note.blocks)?);
            Ok(Block::Paragraph(marked(lines, &format!("[{number}]"), 0)))
        };
        notes.iter().zip(1..).map(paragraph).collect()
    }

    /// Its cells' lines. What a merged cell covers is empty.
    pub fn rows(&mut self, table: &model::Table) -> Result<Vec<Vec<Vec<Line>>>> {
        let mut cell = |slot: &model::CellSlot| match slot {
            model::CellSlot::Origin(cell) => self.blocks(&cell.blocks).map(lines_of),
            model::CellSlot::Covered { .. } => Ok(Vec::new()),
        };
        table.grid.iter().map(|row| row.iter().map(&mut cell).collect()).collect()
    }

    fn add(&mut self, block: &model::Block, flat: &mut Vec<Block>) -> Result<()> {
        let some = |lines: Vec<Line>| (!lines.is_empty()).then_some(lines);
        match block {
            model::Block::Heading { level, content, .. } => {
                let lines = some(self.lines(content));
                flat.extend(lines.map(|lines| Block::Heading { level: *level, lines }));
            }
            model::Block::Paragraph(content) => {
                flat.extend(some(self.lines(content)).map(Block::Paragraph));
            }
            model::Block::List(list) => self.list(list, 0, flat)?,
            model::Block::Table(table)
                if table.kind == TableKind::Layout || table.is_single_cell() =>
            {
                for slot in table.grid.iter().flatten() {
                    if let model::CellSlot::Origin(cell) = slot {
                        cell.blocks.iter().try_for_each(|block| self.add(block, flat))?;
                    }
                }
            }
            model::Block::Table(table) => {
                let mut rows = self.rows(table)?;
                tables::fill_down(&mut rows, &table.grid);
                flat.extend(tables::table(rows, table.header_rows)?);
            }
            model::Block::BlockQuote(blocks) => flat.append(&mut self.blocks(blocks)?),
            model::Block::CodeBlock { text, .. } => {
                flat.extend(some(text.trim_end().lines().map(Line::of).collect()).map(Block::Code));
            }
            model::Block::Math(tex) => flat.extend(paragraph(&format!("$${tex}$$"))),
            model::Block::Rule => {}
        }
        Ok(())
    }

    /// A nested list goes on in the same block, further indented.
    fn list(&mut self, list: &model::List, depth: u16, flat: &mut Vec<Block>) -> Result<()> {
        for (item, offset) in list.items.iter().zip(0..) {
            let number = list.start.saturating_add(offset);
            let mark = item.marker_label.clone().unwrap_or_else(|| list.marker.label(number));
            let is_text = |block: &&model::Block| {
                matches!(block, model::Block::Paragraph(_) | model::Block::Heading { .. })
            };
            let (own, rest) = item.blocks.split_at(item.blocks.iter().take_while(is_text).count());
            let lines = lines_of(self.blocks(own)?);
            if !lines.is_empty() {
                match flat.last_mut() {
                    Some(Block::List(items)) => items.push(marked(lines, &mark, depth)),
                    _ => flat.push(Block::List(vec![marked(lines, &mark, depth)])),
                }
            }
            for block in rest {
                match block {
                    model::Block::List(inner) => self.list(inner, depth + 1, flat)?,
                    block => self.add(block, flat)?,
                }
            }
        }
        Ok(())
    }

    fn lines(&mut self, inlines: &[Inline]) -> Vec<Line> {
        let mut text = String::new();
        self.write(inlines, &mut text);
        lines(&text)
    }

    fn write(&mut self, inlines: &[Inline], text: &mut String) {
        for inline in inlines {
            match inline {
                // A price that is struck out must not pass for the price.
                Inline::Text { text: run, style } if style.strike && !run.trim().is_empty() => {
                    *text += &format!(" (struck out: {}) ", run.trim());
                }
                Inline::Text { text: run, .. } => *text += run,
                Inline::Link { content, target } => {
                    let start = text.len();
                    self.write(content, text);
                    if let LinkTarget::External(url) = target {
                        add_address(text, start, url);
                    }
                }
                Inline::Image { alt, source } => {
                    *text += &described(alt);
                    if let ImageSource::Asset(id) = source {
                        let asset = self.assets.get_mut(id.0).and_then(Option::take);
                        // OpenDocument keeps a drawing of each chart beside its data.
                        let asset =
                            asset.filter(|it| !it.origin_part.contains("ObjectReplacements"));
                        self.shown.extend(asset.map(|asset| asset.bytes));
                    }
                }
                Inline::NoteRef(id) => {
                    text.extend(self.numbers.get(id).map(|number| format!(" [{number}]")));
                }
                Inline::LineBreak => text.push('\n'),
                Inline::Math(tex) => *text += &format!("${tex}$"),
                Inline::Checkbox(is_ticked) => *text += if *is_ticked { "☑ " } else { "☐ " },
                Inline::Anchor(_) => {}
            }
        }
    }
}

/// Follows the words of a link, which begin at `start`, with its address, unless they give it.
pub(crate) fn add_address(text: &mut String, start: usize, url: &str) {
    if let Some(remark) = link_remark(text.get(start..).unwrap_or_default(), url) {
        *text += &format!(" {remark}");
    }
}

/// What stands for a picture. Programs fill in its file's name where the author wrote nothing.
pub(crate) fn described(alt: &str) -> String {
    let alt = Vec::from_iter(alt.split_whitespace()).join(" ");
    let is_extension =
        |end: &str| (3..=4).contains(&end.len()) && end.chars().all(char::is_alphabetic);
    match alt.is_empty() || alt.rsplit_once('.').is_some_and(|(_, end)| is_extension(end)) {
        true => String::new(),
        false => format!(" (picture: {alt}) "),
    }
}

/// Those that are not blank.
pub(crate) fn lines(text: &str) -> Vec<Line> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(Line::of).collect()
}

pub(crate) fn paragraph(text: &str) -> Option<Block> {
    Some(lines(text)).filter(|lines| !lines.is_empty()).map(Block::Paragraph)
}

/// Blocks where only lines can stand, as in a cell.
fn lines_of(blocks: Vec<Block>) -> Vec<Line> {
    let lines = |block| match block {
        Block::Paragraph(lines) => lines,
        block => block.lines().iter().map(|line| Line::of(&line.to_string())).collect(),
    };
    blocks.into_iter().flat_map(lines).collect()
}

fn marked(mut lines: Vec<Line>, mark: &str, depth: u16) -> Vec<Line> {
    if let Some(Line { words }) = lines.first_mut() {
        words.iter_mut().take(1).for_each(|first| first.spaces = 1);
        let mut mark = Word::new(mark.trim(), None, 1.0);
        mark.spaces = depth.saturating_mul(2);
        words.insert(0, mark);
    }
    lines
}
