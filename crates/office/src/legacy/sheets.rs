//! XLS: the names of its sheets, the values of its numbers, and what they have besides their
//! cells ([MS-XLS]).

use std::{collections::HashMap, iter};

use anydoc::{
    Format,
    model::{self, CellSlot, inlines_to_plain_text},
};
use medialens_document::Span;
use medialens_language::symbols::SymbolFont;
use medialens_plugin_api::Result;

use super::{Streams, u16_at, u32_at};
use crate::{
    Contents,
    blocks::Converter,
    parse,
    sheet::{self, Cell, DateSystem, HIDDEN_COLUMNS, HIDDEN_ROWS, Row, Worksheet},
    text::text_of,
};

const STREAM: &str = "Workbook";

pub(super) const UNKNOWN_PARTS: &str = "any hidden sheets and rows, comments and drawings";

pub(super) const SPECIAL_FONTS: &str = "which of its text is raised, lowered or in a symbol font";

// The types of records.
const END: u16 = 0x000a;
const COMMENT: u16 = 0x001c;
const FONT: u16 = 0x0031;
const OBJECT: u16 = 0x005d;
const COLUMN: u16 = 0x007d;
const SHEET: u16 = 0x0085;
const CELL_STYLE: u16 = 0x00e0;
const ROW: u16 = 0x0208;
const NUMBER_FORMAT: u16 = 0x041e;
const START: u16 = 0x0809;

pub(crate) fn read(bytes: &[u8]) -> Result<Contents> {
    let shown = parse(bytes, Format::Excel)?;
    let mut streams = Streams::open(bytes)?;
    // The form before 1997 has another name, and its sheets are known only by their headings.
    let workbook = streams.read(STREAM).unwrap_or_default();
    let values = match without_number_formats(&workbook) {
        Some(plain) => parse(&streams.with(&[(STREAM, &plain)])?, Format::Excel)?.blocks,
        None => Vec::new(),
    };
    let tabs = records(&workbook).filter(|(kind, _)| *kind == SHEET);
    let mut contents = filled(
        tabs.filter_map(|(_, tab)| sheet(tab, &workbook)).collect(),
        &shown.blocks,
        &values,
    )?;
    contents.leave_out(workbook.is_empty(), UNKNOWN_PARTS);
    let has_special_font = records(&workbook).any(|(kind, font)| kind == FONT && is_special(font));
    contents.leave_out(has_special_font, SPECIAL_FONTS);
    contents.leave_out(streams.file.exists("_VBA_PROJECT_CUR"), "its macros");
    Ok(contents)
}

/// Gives the tabs their cells. `values` has the same blocks with bare numbers, or none.
pub(super) fn filled(
    mut tabs: Vec<Worksheet>,
    shown: &[model::Block],
    values: &[model::Block],
) -> Result<Contents> {
    let mut places: HashMap<String, usize> =
        tabs.iter().map(|it| it.name.clone()).zip(0..).collect();
    // A sheet is headed by its name, unless it is the only one.
    let (mut name, values) = (None, if values.len() == shown.len() { values } else { &[] });
    for (at, block) in shown.iter().enumerate() {
        match block {
            model::Block::Heading { content, .. } => name = Some(inlines_to_plain_text(content)),
            model::Block::Table(table) => {
                let only = || tabs.iter().find(|tab| !tab.is_hidden).map(|tab| tab.name.clone());
                let name = name.take().or_else(only).unwrap_or_default();
                let place = *places.entry(name.clone()).or_insert(tabs.len());
                tabs.extend(
                    (place == tabs.len()).then(|| Worksheet { name, ..Worksheet::default() }),
                );
                let values = match values.get(at) {
                    Some(model::Block::Table(it)) if it.grid.len() == table.grid.len() => {
                        &it.grid[..]
                    }
                    _ => &[],
                };
                set_rows(&mut tabs[place], &table.grid, values)?;
            }
            _ => {}
        }
    }
    sheet::workbook(tabs)
}

fn set_rows(
    sheet: &mut Worksheet,
    shown: &[Vec<CellSlot>],
    values: &[Vec<CellSlot>],
) -> Result<()> {
    let (mut rows, mut merges, mut converter) =
        (Vec::new(), Vec::new(), Converter::new(Vec::new(), &[]));
    for (number, slots) in shown.iter().enumerate() {
        let mut cells = Vec::new();
        for (column, slot) in slots.iter().enumerate() {
            let CellSlot::Origin(cell) = slot else { continue };
            let (height, width) = (cell.row_span as usize, cell.col_span as usize);
            merges.extend((height > 1 || width > 1).then_some(Span {
                rows: number..number + height,
                columns: column..column + width,
            }));
            let text = text_of(&converter.blocks(&cell.blocks)?);
            let bare = match values.get(number).and_then(|row| row.get(column)) {
                Some(CellSlot::Origin(bare)) => text_of(&converter.blocks(&bare.blocks)?),
                _ => String::new(),
            };
            // Text that looks like a number is the same in both.
            let cell = match bare.parse().ok().filter(|_| bare != text) {
                _ if text.is_empty() => continue,
                Some(value) => Cell::of_number(value, text),
                None => Cell::of_text(&text),
            };
            cells.push(Cell { column, ..cell });
        }
        rows.push(Row { number, is_hidden: false, cells });
    }
    sheet.set_rows(rows, merges, Vec::new());
    Ok(())
}

/// The workbook with every number but its dates shown in full, unless that is how they all are.
/// The parser gives only the text of a cell.
fn without_number_formats(workbook: &[u8]) -> Option<Vec<u8>> {
    let (mut plain, mut offset, mut formats) = (workbook.to_vec(), 0, Formats::default());
    for (kind, body) in records(workbook) {
        match (kind, body) {
            (NUMBER_FORMAT, [_, _, _, _, flags, code @ ..]) => {
                formats.add(u16_at(body, 0)?, &string(*flags, code, u16_at(body, 2)?));
            }
            (CELL_STYLE, _) if !formats.is_temporal(u16_at(body, 2)?) => {
                plain[offset + 6..][..2].fill(0)
            }
            _ => {}
        }
        offset += 4 + body.len();
    }
    (plain != workbook).then_some(plain)
}

/// Whether each number format is one for dates or times, by its id.
#[derive(Default)]
pub(super) struct Formats(HashMap<u16, bool>);

impl Formats {
    pub fn add(&mut self, id: u16, code: &str) {
        self.0.insert(id, sheet::Format::new(code, DateSystem::default()).is_temporal());
    }

    pub fn is_temporal(&mut self, id: u16) -> bool {
        let built_in = || sheet::Format::built_in(id.into(), DateSystem::default()).is_temporal();
        *self.0.entry(id).or_insert_with(built_in)
    }
}

/// So many characters, of one byte each or of two.
pub(super) fn string(flags: u8, bytes: &[u8], length: u16) -> String {
    let width = if flags & 1 == 0 { 1 } else { 2 };
    let unit = |bytes: &[u8]| u16_at(bytes, 0).unwrap_or(bytes[0].into());
    String::from_utf16_lossy(&Vec::from_iter(bytes.chunks(width).take(length.into()).map(unit)))
}

/// Whether text in a font reads otherwise than it is stored. The parser does not say which that is.
fn is_special(font: &[u8]) -> bool {
    let Some([length, flags, name @ ..]) = font.get(14..) else { return false };
    u16_at(font, 8) != Some(0)
        || SymbolFont::named(&string(*flags, name, (*length).into())).is_some()
}

fn sheet(tab: &[u8], workbook: &[u8]) -> Option<Worksheet> {
    let [_, _, _, _, state, _, length, flags, name @ ..] = tab else { return None };
    let (name, is_hidden) = (string(*flags, name, (*length).into()), state & 3 != 0);

    let finding = |(kind, body): (u16, &[u8])| match kind {
        COMMENT => Some("the comments"),
        ROW => (u16_at(body, 12)? & 0x20 != 0).then_some(HIDDEN_ROWS),
        COLUMN => (u16_at(body, 8)? & 1 != 0).then_some(HIDDEN_COLUMNS),
        OBJECT => {
            matches!(u16_at(body, 4)?, 5 | 6 | 8).then_some("the charts, text boxes and pictures")
        }
        _ => None,
    };
    let mut left_out =
        Vec::from_iter(records(workbook.get(u32_at(tab, 0)? as usize..)?).filter_map(finding));
    left_out.sort_unstable();
    left_out.dedup();
    Some(Worksheet { name, is_hidden, left_out, ..Worksheet::default() })
}

/// The records of the workbook's own part or of one sheet, with those of its charts.
fn records(mut bytes: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut depth = 0;
    iter::from_fn(move || {
        let (kind, length) = (u16_at(bytes, 0)?, u16_at(bytes, 2)?);
        let body;
        (body, bytes) = bytes[4..].split_at_checked(length.into())?;
        depth += i32::from(kind == START) - i32::from(kind == END);
        (depth > 0).then_some((kind, body))
    })
}
