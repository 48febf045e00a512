//! Which inputs an output covers, read back from the file itself.

use std::{
    collections::HashMap,
    env,
    ffi::OsStr,
    fs::File,
    hash::{BuildHasher, RandomState},
    io::{self, BufRead, BufReader, Read, Seek},
    os::unix::ffi::OsStrExt,
};

use quick_xml::events::Event;

use super::{format::Format, table::Place};
use crate::record::Record;

/// Takes the cells of a row.
type Visitor<'a> = &'a mut dyn FnMut(&[&[u8]]);

/// How many inputs, pages or parts of `old` are missing from `new`, or have an answer only in `old`.
pub fn lost(old: &File, new: &File, format: &Format) -> io::Result<usize> {
    let (hasher, mut inputs) = (RandomState::new(), HashMap::<u64, bool>::new());
    visit(old, format, &hasher, |input, is_ok| *inputs.entry(input).or_default() |= is_ok)?;
    visit(new, format, &hasher, |input, is_ok| {
        if is_ok || inputs.get(&input) == Some(&false) {
            inputs.remove(&input);
        }
    })?;
    Ok(inputs.len())
}

/// Gives the hash of each row's input and page, and whether the row has an answer.
fn visit(
    mut file: &File,
    format: &Format,
    hasher: &RandomState,
    mut take: impl FnMut(u64, bool),
) -> io::Result<()> {
    // So that `a.pdf`, `./a.pdf` and its whole path are one input.
    let folder = env::current_dir().unwrap_or_default();
    let key = |source: &[u8], page: &[u8]| {
        hasher.hash_one((folder.join(OsStr::from_bytes(source)), page))
    };
    let mut has_pages = None;
    let mut row = |cells: &[&[u8]]| match (has_pages, cells) {
        (None, header) => {
            has_pages = Some(header.get(3).is_some_and(|name| name == b"page" || name == b"part"))
        }
        (Some(true), [source, status, _, page, ..]) => take(key(source, page), status == b"ok"),
        (_, [source, status, ..]) => take(key(source, b""), status == b"ok"),
        _ => {}
    };
    file.rewind()?;
    match format {
        Format::JsonLines | Format::Json => BufReader::new(file).lines().try_for_each(|line| {
            let record: Record = match line?.trim_end_matches(',') {
                "[" | "]" => return Ok(()),
                line => serde_json::from_str(line)?,
            };
            let place = format!("{} {}", Place::Page.of(&record), Place::Part.of(&record));
            take(key(record.all_sources().as_bytes(), place.as_bytes()), record.error.is_none());
            Ok(())
        }),
        Format::Csv { .. } => visit_csv(file, &mut row),
        Format::Workbook(_) => visit_workbook(file, &mut row),
    }
}

fn visit_csv(mut file: &File, row: Visitor<'_>) -> io::Result<()> {
    // An earlier run may have had another delimiter. It follows the first heading.
    let mut start = [0; "\u{feff}source,".len()];
    file.read_exact(&mut start).and_then(|()| file.rewind())?;
    let [.., delimiter] = start;
    let mut table =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).from_reader(file);
    for cells in table.byte_records() {
        row(&Vec::from_iter(&cells?));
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
                row(&Vec::from_iter(cells.iter().map(Vec::as_slice)));
                cells.clear();
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
