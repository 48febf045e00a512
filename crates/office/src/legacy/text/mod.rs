//! DOC, with its headers, footers and text boxes.
//!
//! Its text is a run of stories, whose lengths the file's header gives ([MS-DOC], FibRgLw97). The
//! parser reads the first. Told that this one is longer, it reads those after it too.

mod pieces;
mod properties;

use anydoc::Format;
use medialens_plugin_api::Result;

use super::{Streams, u32_at};
use crate::{Contents, Leaf, pages, parse};

const STREAM: &str = "WordDocument";

/// Where the lengths of the eight stories are.
const LENGTHS: usize = 0x4c;

// Which stories these are.
const MARGINS: usize = 2;
const COMMENTS: usize = 4;
const TEXT_BOXES: usize = 6;
const TEXT_BOXES_IN_MARGINS: usize = 7;

/// A story this short holds only the marks that part its sections.
const EMPTY: u32 = 12;

pub(crate) fn read(bytes: &[u8]) -> Result<Contents> {
    let shown = pieces::as_shown(&mut Streams::open(bytes)?).unwrap_or_default();
    let bytes = shown.file.as_deref().unwrap_or(bytes);
    let mut contents = pages::running(parse(bytes, Format::Doc)?)?;
    contents.note_changes(shown.has_changes);
    contents.leave_out(shown.has_hidden_text, "its hidden text");
    let mut streams = Streams::open(bytes)?;
    let mut header = streams.read(STREAM).unwrap_or_default();
    header.resize(LENGTHS + 32, 0);
    let lengths: [u32; 8] =
        std::array::from_fn(|it| u32_at(&header, LENGTHS + 4 * it).unwrap_or(0));

    let mut first_stories = |count: usize| {
        let length = lengths[..count].iter().fold(0_u32, |sum, it| sum.saturating_add(*it));
        header[LENGTHS..].fill(0);
        header[LENGTHS..][..4].copy_from_slice(&length.to_le_bytes());
        parse(&streams.with(&[(STREAM, &header)])?, Format::Doc)
    };
    let mut story = |which: usize| -> Result<Vec<Leaf>> {
        if lengths[which] <= if which == MARGINS { EMPTY } else { 0 } {
            return Ok(Vec::new());
        }
        let (before, mut document) =
            (first_stories(which)?.blocks.len(), first_stories(which + 1)?);
        document.blocks.drain(..before.min(document.blocks.len()));
        document.notes.clear();
        Ok(pages::running(document)?.leaves)
    };
    let mut margins = story(TEXT_BOXES_IN_MARGINS)?;
    margins.extend(story(MARGINS)?);
    for text_boxes in story(TEXT_BOXES)? {
        contents.leaves[0].page.blocks.extend(text_boxes.page.blocks);
    }
    contents.add_margins(margins, Vec::new());
    contents.leave_out(lengths[COMMENTS] > 0, "its comments");
    contents.leave_out(streams.file.exists("Macros"), "its macros");
    let has_objects =
        streams.file.read_storage("ObjectPool").is_ok_and(|mut all| all.next().is_some());
    contents.leave_out(has_objects, "the objects embedded in it");
    Ok(contents)
}
