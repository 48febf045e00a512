//! One sheet, written a row at a time and within Excel's limits.

use std::{collections::HashSet, io};

use rust_xlsxwriter::{Color, Format, IgnoreError, Note, Workbook, Worksheet, XlsxError};

use super::cell::{CellValue, StyledCell};
use crate::text;

/// Excel's limits. It counts text in units of UTF-16.
const MAX_ROWS: u32 = 1 << 20;
const MAX_CELL_UNITS: usize = 32_767;
const MAX_NAME_UNITS: usize = 31;

/// Unlike rows, notes stay in memory until the end, at about 12 kB for each row that has any.
const MAX_NOTES: usize = 10_000;
const MAX_NOTE_UNITS: usize = 2_000;

/// In characters. The margin leaves room for the filter's button.
const MAX_WIDTH: usize = 48;
const MARGIN: usize = 3;

const HEADER: Color = Color::RGB(0xE7_EAEE);
const DOUBTFUL: Color = Color::RGB(0xFF_E8A3);
const CORRECTED: Color = Color::RGB(0x0B_6B3A);

pub struct Sheet {
    worksheet: Worksheet,
    /// The last one written. The header is 0.
    row: u32,
    widths: Vec<usize>,
    doubtful_cells: usize,
    cut_cells: usize,
}

impl Sheet {
    pub fn new(
        workbook: &mut Workbook,
        name: String,
        header: &[String],
    ) -> Result<Self, XlsxError> {
        let mut worksheet = workbook.new_worksheet_with_constant_memory()?;
        worksheet.set_name(name)?.set_freeze_panes(1, 1)?.set_default_note_author("medialens");
        let format = Format::new().set_bold().set_background_color(HEADER);
        for (name, column) in header.iter().zip(0..) {
            worksheet.write_string_with_format(0, column, text::printable(name), &format)?;
        }
        let widths = header.iter().map(|name| name.chars().count()).collect();
        Ok(Self { worksheet, row: 0, widths, doubtful_cells: 0, cut_cells: 0 })
    }

    pub fn push(&mut self, cells: Vec<StyledCell>) -> Result<(), XlsxError> {
        self.row += 1;
        if self.row >= MAX_ROWS {
            let name = self.worksheet.name();
            let message = format!(
                "the sheet `{name}` has more than Excel's {MAX_ROWS} rows; write .csv or .jsonl"
            );
            return Err(io::Error::other(message).into());
        }
        cells.into_iter().zip(0..).try_for_each(|(cell, column)| self.write(column, cell))
    }

    pub fn finish(mut self) -> Result<Worksheet, XlsxError> {
        for (width, column) in self.widths.iter().zip(0..) {
            self.worksheet.set_column_width(column, (width + MARGIN).min(MAX_WIDTH) as f64)?;
        }
        let last = self.widths.len() as u16 - 1;
        self.worksheet.autofilter(0, 0, self.row, last)?;
        self.worksheet.ignore_error_range(0, 0, self.row, last, IgnoreError::NumberStoredAsText)?;
        let name = self.worksheet.name();
        if self.cut_cells > 0 {
            let cells = text::count(self.cut_cells, "cell");
            tracing::warn!(
                "sheet `{name}`: cut {cells} to Excel's {MAX_CELL_UNITS} characters; .csv and .jsonl have no such limit"
            );
        }
        if self.doubtful_cells > MAX_NOTES {
            tracing::warn!("sheet `{name}`: only the first {MAX_NOTES} tinted cells have a note");
        }
        Ok(self.worksheet)
    }

    fn write(&mut self, column: u16, mut cell: StyledCell) -> Result<(), XlsxError> {
        if let CellValue::Text(text) = &mut cell.content
            && shorten(text, MAX_CELL_UNITS)
        {
            cell.doubts.insert(0, format!("cut here: a cell holds {MAX_CELL_UNITS} characters"));
            self.cut_cells += 1;
        }
        let mut format = Format::new().set_num_format(cell.format);
        if cell.is_corrected {
            format = format.set_font_color(CORRECTED);
        }
        if !cell.doubts.is_empty() {
            format = format.set_background_color(DOUBTFUL);
            self.annotate(column, &cell.doubts)?;
        }
        let width = &mut self.widths[usize::from(column)];
        *width = cell.width.max(*width);
        let (sheet, row) = (&mut self.worksheet, self.row);
        match cell.content {
            CellValue::Blank => sheet.write_blank(row, column, &format),
            CellValue::Text(text) => sheet.write_string_with_format(row, column, text, &format),
            CellValue::Number(number) => {
                sheet.write_number_with_format(row, column, number, &format)
            }
            CellValue::Boolean(truth) => {
                sheet.write_boolean_with_format(row, column, truth, &format)
            }
        }
        .map(drop)
    }

    fn annotate(&mut self, column: u16, reasons: &[String]) -> Result<(), XlsxError> {
        /// A note's box does not grow with its text. These are pixels, but for the characters.
        const WIDTH: u32 = 320;
        const LINE_HEIGHT: u32 = 16;
        const LINE_CHARACTERS: usize = 44;
        self.doubtful_cells += 1;
        if self.doubtful_cells > MAX_NOTES {
            return Ok(());
        }
        let mut text = text::printable(&reasons.join("\n")).into_owned();
        shorten(&mut text, MAX_NOTE_UNITS);
        let lines: usize =
            text.lines().map(|it| it.chars().count().div_ceil(LINE_CHARACTERS)).sum();
        let note = Note::new(text).add_author_prefix(false);
        let note = note.set_width(WIDTH).set_height((lines as u32 + 1) * LINE_HEIGHT);
        self.worksheet.insert_note(self.row, column, &note).map(drop)
    }
}

/// The names that sheets have been given, in lower case.
#[derive(Default)]
pub struct SheetNames(HashSet<String>);

impl SheetNames {
    /// The nearest name that Excel allows and no other sheet has.
    pub fn claim(&mut self, wanted: &str) -> String {
        let is_forbidden = |c: char| c.is_control() || r"*?:[]\/'".contains(c);
        let mut number = 0;
        loop {
            number += 1;
            let suffix = if number == 1 { String::new() } else { format!(" ({number})") };
            let mut name = wanted.replace(is_forbidden, "_");
            shorten(&mut name, MAX_NAME_UNITS - suffix.len());
            name += &suffix;
            let is_reserved = name.is_empty() || name.eq_ignore_ascii_case("history");
            if !is_reserved && self.0.insert(name.to_lowercase()) {
                return name;
            }
        }
    }
}

/// Ends a text that has too many units with an ellipsis, and says whether it did.
fn shorten(text: &mut String, units: usize) -> bool {
    if text.len() <= units || text.encode_utf16().count() <= units {
        return false;
    }
    let mut used = 0;
    text.retain(|c| {
        used += c.len_utf16();
        used < units
    });
    text.push('…');
    true
}
