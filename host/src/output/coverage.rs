//! Which inputs an output covers, read back from the file itself.

use std::{
    collections::HashMap,
    fs::File,
    hash::{BuildHasher, RandomState},
    io::{self, BufRead, BufReader, Read, Seek},
};

use quick_xml::events::Event;

use super::format::Format;
use crate::record::Record;

/// Takes a row's `source`, and whether its `status` is `ok`.
type Visitor<'a> = &'a mut dyn FnMut(&[u8], bool);

/// How many inputs of `old` are missing from `new`, or have an answer only in `old`.
pub fn lost(old: &File, new: &File, format: &Format) -> io::Result<usize> {
    let (hasher, mut inputs) = (RandomState::new(), HashMap::<u64, bool>::new());
    let key = |source: &[u8]| hasher.hash_one(source.strip_prefix(b"./").unwrap_or(source));
    visit(old, format, &mut |source, is_ok| *inputs.entry(key(source)).or_default() |= is_ok)?;
    visit(new, format, &mut |source, is_ok| {
        if is_ok || inputs.get(&key(source)) == Some(&false) {
            inputs.remove(&key(source));
        }
    })?;
    Ok(inputs.len())
}

/// A table's header counts as a row, which both files have.
fn visit(mut file: &File, format: &Format, row: Visitor<'_>) -> io::Result<()> {
    file.rewind()?;
    match format {
        Format::JsonLines => BufReader::new(file).lines().try_for_each(|line| {
            let record: Record = serde_json::from_str(&line?)?;
            row(record.all_sources().as_bytes(), record.error.is_none());
            Ok(())
        }),
        Format::Csv { .. } => visit_csv(file, row),
        Format::Workbook(_) => visit_workbook(file, row),
    }
}

fn visit_csv(mut file: &File, row: Visitor<'_>) -> io::Result<()> {
    // An earlier run may have had another delimiter. It follows the first heading.
    let mut start = [0; "\u{feff}source,".len()];
    file.read_exact(&mut start).and_then(|()| file.rewind())?;
    let [.., delimiter] = start;
    let mut table = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(file);
    for cells in table.byte_records() {
        let cells = cells?;
        row(cells.get(0).unwrap_or_default(), cells.get(1) == Some(b"ok"));
    }
    Ok(())
}

/// The writer puts each text in its cell. Escapes stay, since they are the same in both files.
fn visit_workbook(file: &File, row: Visitor<'_>) -> io::Result<()> {
    let mut package = zip::ZipArchive::new(BufReader::new(file))?;
    let sheet = BufReader::new(package.by_name("xl/worksheets/sheet1.xml")?);
    let (mut xml, mut buffer) = (quick_xml::Reader::from_reader(sheet), Vec::new());
    let mut cells = Vec::<Vec<u8>>::new();
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(io::Error::other)? {
            Event::Start(tag) | Event::Empty(tag) if tag.name().as_ref() == b"c" => {
                cells.push(Vec::new())
            }
            Event::Text(text) => cells.last_mut().into_iter().for_each(|it| it.extend(&*text)),
            Event::GeneralRef(name) => {
                cells.last_mut().into_iter().for_each(|it| it.extend(&*name))
            }
            Event::End(tag) if tag.name().as_ref() == b"row" => {
                if let [source, status, ..] = &std::mem::take(&mut cells)[..] {
                    row(source, status == b"ok");
                }
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
