//! PPT, slide by slide.
//!
//! The parser does not say where a slide starts. So a title that does is added to each, in the way
//! that PowerPoint saves a change: by appending it ([MS-PPT], 2.1.2).

use std::{collections::HashMap, iter};

use anydoc::Format;
use medialens_plugin_api::Result;

use super::{Streams, u16_at, u32_at};
use crate::{Contents, Leaf, pages, parse};

const STREAM: &str = "PowerPoint Document";
const USER_STREAM: &str = "Current User";

/// Where the user's stream says that the last edit is.
const LAST_EDIT: usize = 16;

// The types of records.
const DOCUMENT: u16 = 0x03e8;
const SLIDE: u16 = 0x03f3;
const SHOW_SETTINGS: u16 = 0x03f9;
const TEXT_HEADER: u16 = 0x0f9f;
const TEXT: u16 = 0x0fa0;
const EMBEDDED_OBJECT: u16 = 0x0fcc;
const SLIDE_LIST: u16 = 0x0ff0;
const EDIT: u16 = 0x0ff5;
const TAG_DATA: u16 = 0x138b;
const DIRECTORY: u16 = 0x1772;
const COMMENT: u16 = 0x2ee0;

/// Comments and objects lie no deeper.
const MAX_DEPTH: usize = 6;

/// The first field of a record that holds records, and is the first of its type.
const CONTAINER: u16 = 0x000f;

#[derive(Clone, Copy)]
struct PptRecord<'a> {
    version: u16,
    kind: u16,
    body: &'a [u8],
}

pub(crate) fn read(bytes: &[u8]) -> Result<Contents> {
    let mut streams = Streams::open(bytes)?;
    let [mut show, mut user] = [STREAM, USER_STREAM].map(|it| streams.read(it).unwrap_or_default());
    let hidden = hidden_slides(&show).unwrap_or_default();
    let (document, count) = match mark_slides(&mut show, &mut user) {
        Some(count) => {
            (parse(&streams.with(&[(STREAM, &show), (USER_STREAM, &user)])?, Format::Ppt)?, count)
        }
        None => (parse(bytes, Format::Ppt)?, 0),
    };
    let mut contents = pages::slides(document, count, true)?;
    for number in hidden.into_iter().filter(|number| *number <= count) {
        // The pictures of all slides go with the first.
        let leaf = &mut contents.leaves[number - 1];
        *leaf = Leaf::new(number, Vec::new(), std::mem::take(&mut leaf.pictures));
        contents.left_out.push(format!("the hidden slide {number}"));
    }
    contents
        .remarks
        .push("raised text and symbols in this format are read as plain letters".into());
    contents.leave_out(holds(&show, COMMENT, 0), "its comments");
    contents.leave_out(holds(&show, EMBEDDED_OBJECT, 0), "the charts and objects embedded in it");
    Ok(contents)
}

/// Their numbers, from 1.
fn hidden_slides(show: &[u8]) -> Option<Vec<usize>> {
    const IS_HIDDEN: u16 = 4;

    // Each entry has its first id and a count, and then so many offsets. A later save overrules.
    let mut offsets = HashMap::new();
    for directory in records(show).filter(|it| it.kind == DIRECTORY) {
        let mut numbers = directory.body.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it));
        while let Some(entry) = numbers.next() {
            offsets.extend((entry & 0xf_ffff..).zip(numbers.by_ref().take(entry as usize >> 20)));
        }
    }
    let flags = |slide: PptRecord<'_>| {
        let own = records(show.get(*offsets.get(&u32_at(slide.body, 0)?)? as usize..)?).next()?;
        u16_at(records(own.body).find(|it| it.kind == SHOW_SETTINGS)?.body, 10)
    };
    let lists = records(records(show).filter(|it| it.kind == DOCUMENT).last()?.body);
    let lists = lists.filter(|it| (it.version, it.kind) == (CONTAINER, SLIDE_LIST));
    let slides = lists.flat_map(|list| records(list.body)).filter(|it| it.kind == SLIDE);
    let hidden =
        (1..).zip(slides).filter(|(_, it)| flags(*it).is_some_and(|it| it & IS_HIDDEN != 0));
    Some(hidden.map(|(number, _)| number).collect())
}

/// Gives the number of slides, or nothing if the file is not as it should be.
fn mark_slides(show: &mut Vec<u8>, user: &mut [u8]) -> Option<usize> {
    let last_edit = u32_at(user, LAST_EDIT)?;
    let mut edit =
        records(show.get(last_edit as usize..)?).next().filter(|it| it.kind == EDIT)?.body.to_vec();
    let document_id = u32_at(&edit, 16)?;
    let (mut document, mut count) = (Vec::new(), 0);
    for child in records(records(show).filter(|it| it.kind == DOCUMENT).last()?.body) {
        if (child.version, child.kind) != (CONTAINER, SLIDE_LIST) {
            child.write(&mut document);
            continue;
        }
        let mut list = Vec::new();
        for entry in records(child.body) {
            entry.write(&mut list);
            if entry.kind == SLIDE {
                count += 1;
                let mark = Vec::from_iter(
                    pages::slide_mark(count).encode_utf16().flat_map(u16::to_le_bytes),
                );
                PptRecord { version: 0, kind: TEXT_HEADER, body: &[0; 4] }.write(&mut list);
                PptRecord { version: 0, kind: TEXT, body: &mark }.write(&mut list);
            }
        }
        PptRecord { body: &list, ..child }.write(&mut document);
    }

    let mut append = |version, kind, body: &[u8]| {
        let offset = (show.len() as u32).to_le_bytes();
        PptRecord { version, kind, body }.write(show);
        offset
    };
    let entry =
        [(document_id | 1 << 20).to_le_bytes(), append(CONTAINER, DOCUMENT, &document)].concat();
    edit[8..16].copy_from_slice(&[last_edit.to_le_bytes(), append(0, DIRECTORY, &entry)].concat());
    user[LAST_EDIT..][..4].copy_from_slice(&append(0, EDIT, &edit));
    Some(count)
}

fn records(mut bytes: &[u8]) -> impl Iterator<Item = PptRecord<'_>> {
    iter::from_fn(move || {
        let (version, kind, length) = (u16_at(bytes, 0)?, u16_at(bytes, 2)?, u32_at(bytes, 4)?);
        let body;
        (body, bytes) = bytes[8..].split_at_checked(length as usize)?;
        Some(PptRecord { version, kind, body })
    })
}

fn holds(bytes: &[u8], kind: u16, depth: usize) -> bool {
    let is_open = |it: &PptRecord<'_>| it.version & CONTAINER == CONTAINER || it.kind == TAG_DATA;
    depth < MAX_DEPTH
        && records(bytes)
            .any(|it| it.kind == kind || (is_open(&it) && holds(it.body, kind, depth + 1)))
}

impl PptRecord<'_> {
    fn write(self, bytes: &mut Vec<u8>) {
        bytes.extend([self.version, self.kind].into_iter().flat_map(u16::to_le_bytes));
        bytes.extend((self.body.len() as u32).to_le_bytes());
        bytes.extend_from_slice(self.body);
    }
}
