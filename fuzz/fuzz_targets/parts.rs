//! The XML in DOCX, XLSX, PPTX, ODT and ODS. A changed zip file would only fail its checksum, so the
//! input is the parts, each after a line `=== NAME`.
#![no_main]

use std::io::{Cursor, Write};

use medialens_containers::types;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let kinds = [
        ("word/", types::DOCX),
        ("xl/", types::XLSX),
        ("ppt/", types::PPTX),
        (":spreadsheet", types::ODS),
    ];
    let mime = kinds.iter().find(|(sign, _)| text.contains(sign)).map_or(types::ODT, |it| it.1);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, part) in text.split("=== ").filter_map(|it| it.split_once('\n')) {
        if zip.start_file(name, stored).is_ok() {
            drop(zip.write_all(part.as_bytes()));
        }
    }
    zip.finish().into_iter().for_each(|file| medialens_fuzz::read_office(file.into_inner(), mime));
});
