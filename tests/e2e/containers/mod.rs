//! Office files, archives, mail and e-invoices.

mod archive_forms;
mod archives;
mod corpus;
mod invoices;
mod mail;
mod mail_forms;
pub mod office;
mod office_as_seen;

use std::io::{Cursor, Read, Write};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::support::Run;

/// One of the files that `tests/fixtures/office/save_documents.py` has saved.
fn saved(name: &str) -> Vec<u8> {
    let all = include_bytes!("../../fixtures/office/saved.zip");
    let (mut all, mut bytes) = (ZipArchive::new(Cursor::new(all)).unwrap(), Vec::new());
    all.by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
    bytes
}

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A mail whose parts each have these headers and bytes.
pub fn mail(subject: &str, parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut mail = format!(
        "From: Sales <sales@example.com>\r\nTo: books@example.org\r\nSubject: {subject}\r\n\
         Date: Tue, 2 Apr 2024 09:30:00 +0000\r\nMIME-Version: 1.0\r\n\
         Content-Type: multipart/mixed; boundary=\"=_\"\r\n\r\n"
    );
    for (headers, bytes) in parts {
        let (headers, bytes) = (headers.replace('\n', "\r\n"), STANDARD.encode(bytes));
        mail +=
            &format!("--=_\r\n{headers}\r\nContent-Transfer-Encoding: base64\r\n\r\n{bytes}\r\n");
    }
    (mail + "--=_--\r\n").into()
}

pub const BODY: &str = "Content-Type: text/plain";

pub fn attachment(name: &str) -> String {
    format!(
        "Content-Type: application/octet-stream\nContent-Disposition: attachment; filename=\"{name}\""
    )
}

/// Each record's source, with its error's kind if it has failed.
fn outcomes(run: &Run) -> Vec<String> {
    let outcome = |record: &Value| {
        let kind = record["error"]["kind"].as_str().map(|kind| format!(": {kind}"));
        format!("{}{}", record["source"].as_str().unwrap(), kind.unwrap_or_default())
    };
    run.records().iter().map(outcome).collect()
}

#[track_caller]
fn assert_in_order(text: &str, expected: &[&str]) {
    expected.iter().fold(text, |rest, wanted| {
        rest.split_once(wanted)
            .unwrap_or_else(|| panic!("no {wanted:?} in its place in:\n{text}"))
            .1
    });
}
