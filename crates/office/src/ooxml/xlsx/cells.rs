//! The rows and cells of a sheet (ECMA-376, part 1, 18.3.1).

use std::{
    collections::{BTreeMap, HashMap},
    mem,
    sync::Arc,
};

use medialens_plugin_api::{ErrorKind, Result};

use super::{
    Workbook,
    events::{self, Event, Tag},
    strings::{RichText, unescape},
    styles::CellStyle,
};
use crate::{
    damaged,
    package::Entry,
    runs::Style,
    sheet::{Cell, Row, Rows, Visit},
    tables::{MAX_COLUMNS, Origin},
    text::add_address,
};

pub(super) struct SheetCells {
    pub entry: Entry,
    pub workbook: Arc<Workbook>,
    /// The controls that lie above the cells of each row.
    pub tick_boxes: BTreeMap<usize, Vec<Cell>>,
    /// Where the cells that are links lead.
    pub addresses: HashMap<Origin, String>,
    /// It is known to break off, and the user is told so.
    pub is_cut: bool,
}

/// Follows the events of a sheet.
#[derive(Default)]
pub(super) struct Cursor {
    pub row: usize,
    pub is_row_hidden: bool,
    pub cell: Stored,
    next_row: usize,
    next_column: usize,
    place: Place,
    inline: RichText,
}

/// A cell as the file has it.
#[derive(Default)]
pub(super) struct Stored {
    pub column: usize,
    style: usize,
    kind: Kind,
    value: String,
    has_formula: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Number,
    Shared,
    Text,
    Boolean,
    Date,
}

#[derive(Default, PartialEq)]
enum Place {
    #[default]
    Outside,
    Cell,
    Value,
    Inline,
}

impl Rows for SheetCells {
    fn visit(&self, visit: &mut Visit<'_>) -> Result<()> {
        let (mut cursor, mut cells) = (Cursor::default(), Vec::new());
        let mut tick_boxes = self.tick_boxes.clone().into_iter().peekable();
        let mut end_row = |number: usize, is_hidden, mut cells: Vec<Cell>| {
            while let Some((own, boxes)) = tick_boxes.next_if(|(own, _)| *own <= number) {
                match own == number {
                    true => cells.extend(boxes),
                    false => visit(Row { number: own, is_hidden: false, cells: boxes })?,
                }
            }
            visit(Row { number, is_hidden, cells })
        };
        let read = events::read(&self.entry, |event| {
            if cursor.advance(event)? {
                let Some(mut cell) = cursor.cell.show(&self.workbook)? else { return Ok(()) };
                if let Some(address) = self.addresses.get(&(cursor.row, cell.column)) {
                    cell.value.get_or_insert_with(|| cell.shown.clone());
                    add_address(&mut cell.shown, 0, address);
                }
                cells.push(cell);
            } else if let Event::Close(b"row") = event {
                end_row(cursor.row, cursor.is_row_hidden, mem::take(&mut cells))?;
            }
            Ok(())
        });
        match read {
            Err(cause) if !self.is_cut || cause.kind != ErrorKind::Corrupt => Err(cause),
            _ => end_row(usize::MAX, false, Vec::new()),
        }
    }
}

impl Cursor {
    /// Tells whether a cell is complete. Rows and cells need not say where they are.
    pub fn advance(&mut self, event: Event<'_>) -> Result<bool> {
        match (&self.place, event) {
            (Place::Outside, Event::Open(b"row", tag)) => {
                self.row = tag
                    .number::<u32>("r")
                    .and_then(|it| it.checked_sub(1))
                    .map_or(self.next_row, |it| it as usize);
                self.is_row_hidden = tag.is_set("hidden");
                (self.next_row, self.next_column) = (self.row + 1, 0);
            }
            (Place::Outside, Event::Open(b"c", tag)) => self.open(tag)?,
            (Place::Cell, Event::Open(b"f", _)) => self.cell.has_formula = true,
            (Place::Cell, Event::Open(b"v", _)) => self.place = Place::Value,
            (Place::Cell, Event::Open(b"is", _)) => self.place = Place::Inline,
            (Place::Value, Event::Text(text)) => self.cell.value += text,
            (Place::Value, Event::Close(b"v")) => self.place = Place::Cell,
            (Place::Inline, Event::Close(b"is")) => {
                (self.cell.value, self.cell.kind, self.place) =
                    (self.inline.take(), Kind::Text, Place::Cell);
            }
            (Place::Inline, event) => self.inline.add(event),
            (Place::Cell, Event::Close(b"c")) => {
                self.place = Place::Outside;
                return Ok(true);
            }
            _ => {}
        }
        Ok(false)
    }

    fn open(&mut self, tag: Tag<'_>) -> Result<()> {
        let cell = &mut self.cell;
        (cell.column, cell.style, cell.kind, cell.has_formula) =
            (self.next_column, 0, Kind::Number, false);
        cell.value.clear();
        for attribute in tag.attributes() {
            match attribute {
                (b"r", name) => cell.column = column(name).unwrap_or(cell.column),
                (b"s", index) => cell.style = index.parse().unwrap_or(0),
                (b"t", "s") => cell.kind = Kind::Shared,
                (b"t", "str" | "inlineStr" | "e") => cell.kind = Kind::Text,
                (b"t", "b") => cell.kind = Kind::Boolean,
                (b"t", "d") => cell.kind = Kind::Date,
                _ => {}
            }
        }
        (self.next_column, self.place) = (cell.column + 1, Place::Cell);
        if cell.column < MAX_COLUMNS {
            Ok(())
        } else {
            Err(damaged("a cell lies beyond the last column"))
        }
    }
}

impl Stored {
    /// Its text, or its number as the file spells it.
    pub fn raw<'a>(&'a self, workbook: &'a Workbook) -> Result<&'a str> {
        if self.kind != Kind::Shared || self.value.is_empty() {
            return Ok(&self.value);
        }
        let text = self.value.trim().parse().ok().and_then(|index| workbook.strings.get(index));
        text.ok_or_else(|| damaged("the text of its cells is missing"))
    }

    /// A program that writes formulas may leave it to the spreadsheet to work them out.
    pub fn is_unworked(&self) -> bool {
        self.has_formula && self.value.is_empty() && self.kind != Kind::Text
    }

    pub fn is_hidden_by_format(&self, workbook: &Workbook) -> bool {
        let format = &workbook.styles.get(self.style).format;
        if self.kind == Kind::Number { format.hides_numbers() } else { format.hides_text() }
    }

    fn show(&self, workbook: &Workbook) -> Result<Option<Cell>> {
        let (raw, CellStyle { format, font }) =
            (self.raw(workbook)?, workbook.styles.get(self.style));
        if raw.trim().is_empty() || self.is_hidden_by_format(workbook) {
            return Ok(None);
        }
        let cell = match self.kind {
            Kind::Number => format.spelled_number(raw),
            Kind::Boolean => {
                Some(format.text(if matches!(raw, "0" | "false") { "FALSE" } else { "TRUE" }))
            }
            Kind::Date => format.date(raw),
            Kind::Shared => Some(format.text(raw)),
            Kind::Text => Some(format.text(&unescape(raw))),
        };
        let cell = Cell { column: self.column, ..cell.unwrap_or_else(|| Cell::of_text(raw)) };
        Ok(Some(if *font == Style::default() { cell } else { cell.in_style(*font) }))
    }
}

/// From 0, of a cell's name such as `AB12`.
pub(super) fn column(name: &str) -> Option<usize> {
    let letters =
        name.bytes().skip_while(|it| *it == b'$').take_while(u8::is_ascii_alphabetic).take(4);
    letters
        .fold(0, |sum: usize, it| sum * 26 + usize::from(it.to_ascii_uppercase() - b'@'))
        .checked_sub(1)
}
