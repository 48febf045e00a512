//! Finding the tables of a text: their rows are its lines, and have a cell for each column.
#![no_main]

use medialens_document::{Document, Page, ReadBy, TextTable, printed::Conventions};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for row in TextTable::all(text).iter().flat_map(|table| &table.rows) {
        assert!(row.lines.end <= text.lines().count());
    }
    let page = |(number, text)| Page::from_text(number, ReadBy::Text, text);
    let document = Document::new((1..).zip(text.split('\x0c')).map(page).collect());
    for table in document.tables(&Conventions::of(&document, &Default::default())) {
        assert!(table.rows.iter().all(|row| row.cells.len() == table.heads.len()));
    }
});
