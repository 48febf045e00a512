//! Opening a PDF.

use std::sync::Arc;

use bytes::Bytes;
use hayro::hayro_syntax::{DecryptionError, LoadPdfError, Pdf, page::Page};
use regex::bytes::Regex;

use crate::error::{self, Error, ErrorKind, Result};

const LOCKED: LoadPdfError = LoadPdfError::Decryption(DecryptionError::PasswordProtected);

pub(super) struct File {
    pdf: Pdf,
    pub took_password: bool,
}

impl File {
    pub fn open(bytes: &Bytes, password: Option<&str>) -> Result<Self> {
        if is_cut_short(bytes) {
            return Err(error::corrupt("it is cut short: the end of the PDF is missing"));
        }
        let open = |password| Pdf::new_with_password(Arc::new(bytes.clone()), password);
        // A password is given for a whole run, and most of its files need none.
        let (opened, took_password) = match (open(""), password) {
            (Err(LOCKED), Some(password)) => (open(password), true),
            (opened, _) => (opened, false),
        };
        let pdf = opened.map_err(|cause| explain(cause, took_password))?;
        if pdf.pages().is_empty() {
            return Err(error::corrupt("the PDF has no pages"));
        }
        Ok(Self { pdf, took_password })
    }

    pub fn page_count(&self) -> u32 {
        self.pdf.pages().len() as u32
    }

    /// One of its pages, counted from 1.
    pub fn page(&self, number: u32) -> &Page<'_> {
        &self.pdf.pages()[number as usize - 1]
    }

    /// Also true of a file that anyone may open. The parser does not tell, but the trailer that
    /// does is never compressed.
    pub fn is_encrypted(&self) -> bool {
        let entry =
            Regex::new(r"(?-u)/Encrypt\s*(<<|\d+\s+\d+\s+R)").expect("the pattern is valid");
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
    let locked = |message| Error::new(ErrorKind::PasswordRequired, message);
    match cause {
        LOCKED if took_password => locked("the password does not open this PDF")
            .with_hint("give the password for reading it; the owner's may not do"),
        LOCKED => locked("the PDF needs a password")
            .with_hint("give --password, or set MEDIALENS_PASSWORD"),
        LoadPdfError::Decryption(DecryptionError::UnsupportedAlgorithm) => {
            error::unsupported("the PDF is encrypted by an unknown method, such as a certificate")
        }
        LoadPdfError::Decryption(_) => error::corrupt("the PDF's encryption settings are damaged"),
        LoadPdfError::Invalid => error::corrupt("the PDF is damaged: its pages cannot be found"),
    }
}
