//! Office files, mail, HTML, CSV and e-invoices: whatever is read has a page.
#![no_main]

use std::io::Cursor;

use medialens_containers::types;
use medialens_office::Cells;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = medialens_text::decode(bytes);
    let known =
        types::of_binary(bytes, Cursor::new(bytes)).ok().flatten().or(types::of_text(&text, true));
    for mime in known.into_iter().chain(["text/html", types::XML_SPREADSHEET]) {
        medialens_fuzz::read_office(bytes.to_vec(), mime);
    }
    for cells in [Cells::Shown, Cells::Values] {
        drop(medialens_office::csv_pages(&text, cells, &mut |page| {
            drop(page.markdown());
            Ok(())
        }));
    }
    drop(medialens_office::invoice::read(&text));
});
