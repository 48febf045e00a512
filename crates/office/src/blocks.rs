//! `anydoc`'s nested blocks as the flat ones of a page.

use std::{collections::HashMap, mem};

use anydoc::model::{self, Asset, CellSlot, ImageSource, Inline, LinkTarget, Note, TableKind};
use medialens_document::{Block, Line};
use medialens_plugin_api::Result;

use crate::{
    runs::Style,
    tables::{self, BlockCell},
    text::{self, add_address, described, lines_of, paragraph},
};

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

    pub fn footnotes(&mut self, notes: &[Note]) -> Result<Vec<Block>> {
        let note =
            |(note, number): (&Note, usize)| Ok(text::note(number, self.blocks(&note.blocks)?));
        notes.iter().zip(1..).map(note).collect()
    }

    fn add(&mut self, block: &model::Block, flat: &mut Vec<Block>) -> Result<()> {
        match block {
            model::Block::Heading { level, content, .. } => {
                flat.extend(text::heading(*level, &self.text(content)));
            }
            model::Block::Paragraph(content) => flat.extend(paragraph(&self.text(content))),
            model::Block::List(list) => self.list(list, 0, flat)?,
            model::Block::Table(table) if table.kind == TableKind::Layout => {
                for slot in table.grid.iter().flatten() {
                    if let CellSlot::Origin(cell) = slot {
                        cell.blocks.iter().try_for_each(|block| self.add(block, flat))?;
                    }
                }
            }
            model::Block::Table(table) => flat.append(&mut self.table(table)?),
            model::Block::BlockQuote(blocks) => flat.append(&mut self.blocks(blocks)?),
            model::Block::CodeBlock { text, .. } => {
                let lines = text.trim_end().lines().map(|it| Line::of(&crate::runs::resolve(it)));
                flat.extend(
                    Some(Vec::from_iter(lines)).filter(|it| !it.is_empty()).map(Block::Code),
                );
            }
            model::Block::Math(tex) => flat.extend(paragraph(&format!("$${tex}$$"))),
            model::Block::Rule => {}
        }
        Ok(())
    }

    fn table(&mut self, table: &model::Table) -> Result<Vec<Block>> {
        let mut rows = Vec::new();
        for (row, slots) in table.grid.iter().enumerate() {
            let cell = |(column, slot): (usize, &CellSlot)| {
                Ok(match slot {
                    CellSlot::Origin(cell) => BlockCell {
                        blocks: self.blocks(&cell.blocks)?,
                        merge: (cell.col_span > 1 || cell.row_span > 1).then_some((row, column)),
                    },
                    CellSlot::Covered { origin_row, origin_col } => {
                        BlockCell { blocks: Vec::new(), merge: Some((*origin_row, *origin_col)) }
                    }
                })
            };
            rows.push(slots.iter().enumerate().map(cell).collect::<Result<_>>()?);
        }
        tables::of_blocks(rows, table.header_rows)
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
            // An item that only holds a deeper list shows no mark.
            if !lines.is_empty() || rest.is_empty() {
                text::push_item(flat, &mark, depth, lines);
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

    fn text(&mut self, inlines: &[Inline]) -> String {
        let mut text = String::new();
        self.write(inlines, &mut text);
        text
    }

    fn write(&mut self, inlines: &[Inline], text: &mut String) {
        for inline in inlines {
            match inline {
                Inline::Text { text: run, style } => {
                    Style { is_struck: style.strike, ..Style::default() }.write(run, text);
                }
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
