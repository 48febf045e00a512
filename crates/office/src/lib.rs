//! Reads what has structure but no geometry: Office files, mail, HTML, CSV and e-invoices.
//!
//! DOCX, XLSX and PPTX have readers of their own. `anydoc` parses the older formats, and the modules
//! beside it add what it passes over, such as hidden text, a letterhead and where slides start.

mod blocks;
mod delimited;
mod epub;
mod html;
mod instruction;
pub mod invoice;
mod legacy;
mod mail;
mod numerals;
mod odf;
mod ooxml;
mod package;
mod pages;
mod runs;
mod sheet;
pub mod spool;
mod tables;
mod text;
mod warnings;
mod xml;
mod xml_spreadsheet;

use anydoc::{ConvertError, Format, model};
use bytes::Bytes;
pub use delimited::csv_pages;
use medialens_containers::{damaged, types};
use medialens_document::{Block, Page};
use medialens_plugin_api::{Error, ErrorKind, Result};
use medialens_text::decode;
pub use sheet::Cells;
use sheet::Grid;
pub use warnings::heed_warnings;

/// All that a file shows.
#[derive(Default)]
pub struct Contents {
    /// At least one.
    pub leaves: Vec<Leaf>,
    /// Whether they are slides or sheets. Running text is one leaf, however long.
    pub is_paged: bool,
    /// What the file holds and the leaves do not, such as `its comments`.
    pub left_out: Vec<String>,
    /// What else a reader should know.
    pub remarks: Vec<String>,
}

/// A slide, a sheet, or all of a text.
#[derive(Default)]
pub struct Leaf {
    /// All its words but those of a sheet's cells.
    page: Page,
    grid: Option<Grid>,
    /// The files of the pictures that it is the first to show, in whatever format.
    pub pictures: Vec<Vec<u8>>,
}

/// Reads an Office file, a mail without its attachments, or HTML.
pub fn read(bytes: &Bytes, mime: &str) -> Result<Contents> {
    warnings::take();
    let mut contents = match mime {
        types::DOCX => ooxml::docx::read(bytes.clone())?,
        types::XLSX => ooxml::xlsx::read(bytes.clone())?,
        types::PPTX => ooxml::pptx::read(bytes.clone())?,
        types::DOC => legacy::text::read(bytes)?,
        types::XLS => legacy::sheets::read(bytes)?,
        types::PPT => legacy::slides::read(bytes)?,
        types::RTF => legacy::rtf::read(bytes)?,
        types::XML_SPREADSHEET => xml_spreadsheet::read(&decode(bytes))?,
        types::ODT | types::ODS | types::ODP => odf::read(bytes, mime)?,
        types::EPUB => epub::read(bytes)?,
        types::EML | types::MSG => mail::read(bytes, mime)?,
        "text/html" => html::read(&decode(bytes))?,
        _ => return Err(Error::new(ErrorKind::Unsupported, format!("{mime} is no Office file"))),
    };
    contents.left_out.extend(warnings::take());
    Ok(contents)
}

fn parse(bytes: &[u8], format: Format) -> Result<model::Document> {
    anydoc::to_document(bytes, format).map_err(|cause| match cause {
        ConvertError::Encrypted => types::encrypted(),
        ConvertError::ResourceLimit { detail, .. } => too_large(detail),
        ConvertError::Unsupported(what) => Error::new(ErrorKind::Unsupported, what),
        cause => damaged(cause),
    })
}

fn too_large(why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::TooLarge, format!("it is too large to read: {why}"))
}

impl Leaf {
    /// From 1.
    pub fn number(&self) -> u32 {
        self.page.number
    }

    /// Gives its page, and for a long sheet that is shown the continuations of that.
    pub fn pages(&self, cells: Cells, visit: &mut dyn FnMut(&Page) -> Result<()>) -> Result<()> {
        let Some(grid) = &self.grid else { return visit(&self.page) };
        let mut page = self.page.clone();
        let drawings = std::mem::take(&mut page.blocks);
        let mut give = |blocks: Vec<Block>| {
            page.blocks = blocks;
            visit(&page)?;
            (page.name, page.is_continuation) = (None, true);
            Ok(())
        };
        let mut last = grid.lay_out(cells, &mut give)?;
        last.extend(drawings);
        give(last)
    }
}

impl Contents {
    fn note_changes(&mut self, has_any: bool) {
        self.remarks.extend(has_any.then(|| "its tracked changes are read as accepted".into()));
    }

    /// Says that `what` is left out, if the file has any.
    fn leave_out(&mut self, has_any: bool, what: &str) {
        self.left_out.extend(has_any.then(|| what.to_owned()));
    }
}
