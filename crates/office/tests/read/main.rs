//! The readers, on files that are spelled out as text.
#![allow(clippy::unwrap_used)]

mod files;
mod layouts;
mod properties;

use std::io::{Cursor, Write};

use medialens_document::Markdown;
use medialens_office::{Cells, Contents};
use medialens_plugin_api::Result;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

/// A text is a package if it has parts, each after a line `=== NAME`.
fn read(text: &str, mime: &str) -> Result<Contents> {
    let Some(parts) = text.strip_prefix("=== ") else {
        return medialens_office::read(&text.to_owned().into(), mime);
    };
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, part) in parts.split("\n=== ").filter_map(|it| it.split_once('\n')) {
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        if zip.start_file(name, stored).is_ok() {
            zip.write_all(part.as_bytes()).unwrap();
        }
    }
    medialens_office::read(&zip.finish().unwrap().into_inner().into(), mime)
}

fn markdown(contents: &Contents, cells: Cells) -> Result<String> {
    let (mut markdown, mut text) = (Markdown::default(), String::new());
    for leaf in &contents.leaves {
        leaf.pages(cells, &mut |page| {
            text += &markdown.push(page).text;
            Ok(())
        })?;
    }
    Ok(text + &markdown.close().text)
}
