//! The files that Word reads into a text when it opens it (ECMA-376, part 1, 17.17.2).

use std::io::Cursor;

use bytes::Bytes;
use medialens_containers::types;
use medialens_document::Block;
use medialens_plugin_api::{Error, ErrorKind, Result};
use medialens_text::decode;
use roxmltree::Node;

use crate::{Contents, html, legacy, mail, ooxml::part::Part, text, too_large};

/// How many Word files may lie within each other.
const MAX_DEPTH: u8 = 3;

/// One that cannot be read costs a note, and not the text around it.
pub(super) fn blocks(part: &Part<'_>, chunk: Node, depth: u8) -> Result<Vec<Block>> {
    let Some(inserted) = part.linked(chunk, "id") else { return Ok(Vec::new()) };
    let bytes = part.file.package.bytes(&inserted.name);
    match bytes.and_then(|bytes| read(&inserted.name, bytes.into(), depth)) {
        Ok(Contents { leaves, left_out, .. }) => {
            left_out.into_iter().for_each(|what| part.file.leave_out(what));
            let (blocks, pictures): (Vec<_>, Vec<_>) =
                leaves.into_iter().map(|it| (it.page.blocks, it.pictures)).unzip();
            part.file.add_pictures(pictures.concat());
            Ok(blocks.concat())
        }
        Err(cause) if cause.kind == ErrorKind::TooLarge => Err(cause),
        Err(cause) => {
            part.file.leave_out(format!("a file that is inserted into it: {}", cause.message));
            Ok(Vec::new())
        }
    }
}

fn read(name: &str, bytes: Bytes, depth: u8) -> Result<Contents> {
    let binary = types::of_binary(&bytes, Cursor::new(&bytes))?;
    let text = if binary.is_none() { decode(&bytes) } else { "".into() };
    match binary.or(types::of_text(&text, false)) {
        Some(types::DOCX) if depth == MAX_DEPTH => {
            Err(too_large(format!("it has Word files inserted over {MAX_DEPTH} deep")))
        }
        Some(types::DOCX) => super::read_inserted(bytes.clone(), depth + 1),
        Some(types::RTF) => legacy::rtf::read(&bytes),
        Some(types::EML) => mail::read(&bytes, types::EML),
        Some(mime) => Err(Error::new(ErrorKind::Unsupported, format!("it is {mime}"))),
        None if name.ends_with(".txt") || !text.contains('<') => {
            Ok(Contents::of(text.lines().filter_map(text::paragraph).collect(), Vec::new()))
        }
        None => html::read(&text),
    }
}
