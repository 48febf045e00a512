//! Reads what has structure but no geometry: Office files, mail, HTML, CSV and e-invoices.
//!
//! `anydoc` parses the Office formats. The modules beside it add what it passes over, such as
//! where slides start, a letterhead and a sheet's charts, and say what is still left out.

mod blocks;
mod charts;
mod delimited;
mod html;
pub mod invoice;
mod legacy;
mod mail;
mod odf;
mod ooxml;
mod package;
mod pages;
mod tables;
mod warnings;
mod xml;

use anydoc::{ConvertError, Format, model};
use medialens_containers::{Decode, damaged, types};
use medialens_document::Page;
use medialens_plugin_api::{Error, ErrorKind, Result};
pub use warnings::heed_warnings;

/// All that a file shows.
#[derive(Debug, Default)]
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
#[derive(Debug, Default)]
pub struct Leaf {
    /// Its words.
    pub page: Page,
    /// The files of the pictures that it is the first to show, in whatever format.
    pub pictures: Vec<Vec<u8>>,
}

/// Reads an Office file, a mail without its attachments, HTML or CSV.
pub fn read(bytes: &[u8], mime: &str, decode: Decode) -> Result<Contents> {
    warnings::take();
    let mut contents = match mime {
        types::DOCX => ooxml::text::read(bytes)?,
        types::XLSX => ooxml::sheets::read(bytes)?,
        types::PPTX => ooxml::slides::read(bytes)?,
        types::DOC => legacy::text::read(bytes)?,
        types::XLS => legacy::sheets::read(bytes)?,
        types::PPT => legacy::slides::read(bytes)?,
        types::RTF => legacy::rtf::read(bytes)?,
        types::ODT | types::ODS | types::ODP => odf::read(bytes, mime)?,
        types::EPUB => pages::running(parse(bytes, Format::Epub)?)?,
        types::EML | types::MSG => mail::read(bytes, mime, decode)?,
        "text/html" => html::read(&decode(bytes))?,
        "text/csv" => delimited::read(&decode(bytes))?,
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

impl Contents {
    /// Says that `what` is left out, if the file has any.
    fn leave_out(&mut self, has_any: bool, what: &str) {
        self.left_out.extend(has_any.then(|| what.to_owned()));
    }
}
