//! Opening a PDF.

use std::sync::Arc;

use hayro::hayro_syntax::{DecryptionError, LoadPdfError, Pdf, object::Dict, page::Page};
use regex::bytes::regex;

use crate::{Embedded, Error, Result, embedded, xfa};

const LOCKED: LoadPdfError = LoadPdfError::Decryption(DecryptionError::PasswordProtected);

/// An open PDF.
pub struct File {
    pdf: Pdf,
    took_password: bool,
}

impl File {
    /// The password is tried only if the file needs one: most files of a run need none.
    pub fn open(
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
        password: Option<&str>,
    ) -> Result<Self> {
        if is_cut_short(bytes.as_ref()) {
            return Err(Error::corrupt("it is cut short: the end of the PDF is missing"));
        }
        let bytes = Arc::new(bytes);
        let open = |password| Pdf::new_with_password(bytes.clone(), password);
        let (opened, took_password) = match (open(""), password) {
            (Err(LOCKED), Some(password)) => (open(password), true),
            (opened, _) => (opened, false),
        };
        let pdf = opened.map_err(|cause| explain(cause, took_password))?;
        if pdf.pages().is_empty() {
            return Err(Error::corrupt("the PDF has no pages"));
        }
        Ok(Self { pdf, took_password })
    }

    /// At least 1.
    pub fn page_count(&self) -> u32 {
        self.pdf.pages().len() as u32
    }

    /// Whether it would not open without the password.
    pub fn took_password(&self) -> bool {
        self.took_password
    }

    /// Whether it is an XFA form, whose pages are only a notice for programs that cannot show one.
    pub fn is_xfa_form(&self) -> bool {
        xfa::packets(self.pdf.xref()).is_some()
    }

    /// Its attachments, or the members of a portfolio.
    pub fn embedded(&self) -> Vec<Embedded<'_>> {
        embedded::files(&self.pdf)
    }

    /// Whether its pages are only a cover for its embedded files.
    pub fn is_portfolio(&self) -> bool {
        let catalog = self.pdf.xref().get::<Dict>(self.pdf.xref().root_id());
        catalog.is_some_and(|catalog| catalog.contains_key("Collection"))
    }

    /// One of its pages, counted from 1.
    pub(crate) fn page(&self, number: u32) -> Result<&Page<'_>> {
        let page = self.pdf.pages().get((number as usize).wrapping_sub(1));
        let page = page.ok_or_else(|| Error::corrupt("there is no such page"))?;
        match page.render_dimensions() {
            (width, height) if (width * height).is_normal() => Ok(page),
            (width, height) => {
                Err(Error::corrupt(format!("it claims to measure {width} by {height} points")))
            }
        }
    }

    /// Also true of a file that anyone may open. The parser does not tell, but the trailer that
    /// does is never compressed.
    pub fn is_encrypted(&self) -> bool {
        let entry = regex!(r"(?-u)/Encrypt\s*(<<|\d+\s+\d+\s+R)");
        self.took_password || entry.is_match(self.pdf.data().as_ref())
    }
}

/// Whether the file stops among its objects. The parser would make do with the pages that are left.
fn is_cut_short(bytes: &[u8]) -> bool {
    let endings: [&[u8]; 3] = [b"%%EOF", b"startxref", b"trailer"];
    let mut tails = (0..bytes.len()).rev().map(|start| &bytes[start..]);
    let last_mark = tails.find_map(|tail| {
        let is_ending = endings.iter().any(|ending| tail.starts_with(ending));
        let is_object = matches!(tail, [b'0'..=b'9', b' ', b'o', b'b', b'j', ..]);
        (is_ending || is_object).then_some(is_ending)
    });
    last_mark != Some(true)
}

fn explain(cause: LoadPdfError, took_password: bool) -> Error {
    match cause {
        LOCKED if took_password => Error::WrongPassword,
        LOCKED => Error::PasswordNeeded,
        LoadPdfError::Decryption(DecryptionError::UnsupportedAlgorithm) => Error::UnknownEncryption,
        LoadPdfError::Decryption(_) => Error::corrupt("the PDF's encryption settings are damaged"),
        LoadPdfError::Invalid => Error::corrupt("the PDF is damaged: its pages cannot be found"),
    }
}
