//! Office files, mail, HTML, CSV and e-invoices: whatever is read has a page.
#![no_main]

use std::io::Cursor;

use medialens_containers::types;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = medialens_text::decode(bytes);
    let known =
        types::of_binary(bytes, Cursor::new(bytes)).ok().flatten().or(types::of_text(&text, true));
    for mime in known.into_iter().chain(["text/html", "text/csv"]) {
        if let Ok(contents) = medialens_office::read(bytes, mime, medialens_text::decode) {
            assert!(!contents.leaves.is_empty());
            contents.leaves.iter().for_each(|leaf| drop(leaf.page.markdown()));
        }
    }
    drop(medialens_office::invoice::read(&text));
});
