//! XLS: the names of its sheets, and what they have besides their cells ([MS-XLS]).

use std::iter;

use anydoc::Format;
use medialens_plugin_api::Result;

use super::{Streams, u16_at, u32_at};
use crate::{
    Contents,
    pages::{self, Worksheet},
    parse,
};

// The types of records.
const END: u16 = 0x000a;
const COMMENT: u16 = 0x001c;
const OBJECT: u16 = 0x005d;
const COLUMN: u16 = 0x007d;
const SHEET: u16 = 0x0085;
const ROW: u16 = 0x0208;
const START: u16 = 0x0809;

pub(crate) fn read(bytes: &[u8]) -> Result<Contents> {
    let document = parse(bytes, Format::Excel)?;
    let mut streams = Streams::open(bytes)?;
    // The form before 1997 has another name, and its sheets are known only by their headings.
    let workbook = streams.read("Workbook").unwrap_or_default();
    let tabs = records(&workbook).filter(|(kind, _)| *kind == SHEET);
    let mut contents =
        pages::sheets(document, tabs.filter_map(|(_, tab)| sheet(tab, &workbook)).collect())?;
    contents.leave_out(workbook.is_empty(), "any hidden sheets and rows, comments and drawings");
    contents.leave_out(streams.file.exists("_VBA_PROJECT_CUR"), "its macros");
    Ok(contents)
}

fn sheet(tab: &[u8], workbook: &[u8]) -> Option<Worksheet> {
    let [_, _, _, _, state, _, length, flags, name @ ..] = tab else { return None };
    let width = if flags & 1 == 0 { 1 } else { 2 };
    let unit = |bytes: &[u8]| u16_at(bytes, 0).unwrap_or(bytes[0].into());
    let name = Vec::from_iter(name.chunks(width).take((*length).into()).map(unit));
    let (name, is_hidden) = (String::from_utf16_lossy(&name), state & 3 != 0);

    let finding = |(kind, body): (u16, &[u8])| match kind {
        COMMENT => Some("the comments"),
        ROW => (u16_at(body, 12)? & 0x20 != 0).then_some("the hidden rows"),
        COLUMN => (u16_at(body, 8)? & 1 != 0).then_some("the hidden columns"),
        OBJECT => {
            matches!(u16_at(body, 4)?, 5 | 6 | 8).then_some("the charts, text boxes and pictures")
        }
        _ => None,
    };
    let mut left_out =
        Vec::from_iter(records(workbook.get(u32_at(tab, 0)? as usize..)?).filter_map(finding));
    left_out.sort_unstable();
    left_out.dedup();
    Some(Worksheet { name, is_hidden, left_out, ..Worksheet::default() })
}

/// The records of the workbook's own part or of one sheet, with those of its charts.
fn records(mut bytes: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut depth = 0;
    iter::from_fn(move || {
        let (kind, length) = (u16_at(bytes, 0)?, u16_at(bytes, 2)?);
        let body;
        (body, bytes) = bytes[4..].split_at_checked(length.into())?;
        depth += i32::from(kind == START) - i32::from(kind == END);
        (depth > 0).then_some((kind, body))
    })
}
