//! The MIME types of containers and of Office files, and how their bytes show them.
//!
//! They are told apart in one place, because most Office files are containers on the outside.
#![allow(missing_docs)]

use std::io::{Read, Seek};

use medialens_plugin_api::{Error, ErrorKind, Result};
use zip::ZipArchive;

use crate::{damaged, mail::tnef};

pub const ZIP: &str = "application/zip";
pub const SEVEN_ZIP: &str = "application/x-7z-compressed";
pub const TAR: &str = "application/x-tar";
pub const GZIP: &str = "application/gzip";
pub const MBOX: &str = "application/mbox";
/// A mail, or a web page that is saved in the form of one (MHTML).
pub const EML: &str = "message/rfc822";
/// Outlook's message, as it is saved (`.msg`) or as it is sent (`winmail.dat`).
pub const MSG: &str = "application/vnd.ms-outlook";

pub const DOCX: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
pub const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
pub const PPTX: &str = "application/vnd.openxmlformats-officedocument.presentationml.presentation";
pub const DOC: &str = "application/msword";
pub const XLS: &str = "application/vnd.ms-excel";
pub const XML_SPREADSHEET: &str = "application/vnd.ms-spreadsheetml";
pub const PPT: &str = "application/vnd.ms-powerpoint";
pub const ODT: &str = "application/vnd.oasis.opendocument.text";
pub const ODS: &str = "application/vnd.oasis.opendocument.spreadsheet";
pub const ODP: &str = "application/vnd.oasis.opendocument.presentation";
pub const RTF: &str = "application/rtf";
pub const EPUB: &str = "application/epub+zip";

/// The types that hold a folder's files.
pub const ARCHIVES: [&str; 5] = [ZIP, SEVEN_ZIP, TAR, GZIP, MBOX];
pub const MAILS: [&str; 2] = [EML, MSG];
pub const OFFICE: [&str; 12] =
    [DOCX, XLSX, PPTX, DOC, XLS, XML_SPREADSHEET, PPT, ODT, ODS, ODP, RTF, EPUB];

const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

/// The type of a binary file that starts with `head`, if it is one of these.
pub fn of_binary(head: &[u8], file: impl Read + Seek) -> Result<Option<&'static str>> {
    Ok(match head {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(of_zip(file)?),
        [0x1f, 0x8b, 8, ..] => Some(GZIP),
        [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => Some(SEVEN_ZIP),
        _ if head.starts_with(tnef::SIGNATURE) => Some(MSG),
        _ if head.starts_with(COMPOUND_FILE) => of_compound_file(file)?,
        _ => is_tar(head).then_some(TAR),
    })
}

/// The type of a file that starts as this text, if it is one of these.
///
/// A note that someone typed may open with `From:` and `Subject:` too, so a mail must have a header
/// that only programs write, unless it `is_called_mail`.
pub fn of_text(start: &str, is_called_mail: bool) -> Option<&'static str> {
    const OF_PEOPLE: [&str; 4] = ["from", "to", "subject", "date"];
    const OF_PROGRAMS: [&str; 6] =
        ["mime-version", "message-id", "received", "return-path", "delivered-to", "x-mailer"];

    let start = start.trim_start_matches(|c: char| c == '\u{feff}' || c.is_whitespace());
    if start.starts_with("{\\rtf") {
        return Some(RTF);
    }
    let is_box = start.starts_with("From ");
    let lines = start.lines().skip(is_box.into()).take_while(|line| !line.is_empty());
    let names = lines.filter(|line| !line.starts_with([' ', '\t'])).map_while(|line| {
        let name = line.split_once(':')?.0;
        name.bytes().all(|byte| byte.is_ascii_graphic()).then(|| name.to_ascii_lowercase())
    });
    let names = Vec::from_iter(names);
    let has = |known: &[&str]| names.iter().any(|name| known.contains(&name.as_str()));
    let is_addressed = has(&OF_PEOPLE[..3]) || has(&["received"]);
    let is_multipart = has(&["content-type"]) && start.contains("boundary=");
    // A saved web page has no sender, and nor has what was taken out of a signed mail.
    let is_mime = has(&["mime-version"]) && has(&["content-type"])
        || is_multipart && (is_called_mail || has_related_parts(start));
    let is_mail = is_addressed && (has(&OF_PROGRAMS) || is_multipart)
        || is_mime
        || has(&OF_PEOPLE) && (is_box || is_called_mail);
    is_mail.then_some(if is_box && !is_called_mail { MBOX } else { EML })
}

fn has_related_parts(start: &str) -> bool {
    let mut headers = start.lines().take_while(|line| !line.is_empty());
    headers.any(|line| line.to_ascii_lowercase().contains("multipart/related"))
}

pub(crate) fn is_tar(head: &[u8]) -> bool {
    matches!(head.get(257..263), Some(b"ustar\0" | b"ustar "))
}

fn of_zip(file: impl Read + Seek) -> Result<&'static str> {
    let mut zip = ZipArchive::new(file).map_err(damaged)?;
    let mut declared = String::new();
    if let Ok(part) = zip.by_name("mimetype") {
        // What is no text declares nothing.
        let _ = part.take(100).read_to_string(&mut declared);
    }
    let declared = declared.trim().trim_end_matches("-template");
    let is_package = zip.index_for_name("[Content_Types].xml").is_some();
    let has = |start: &str| {
        is_package && zip.file_names_raw().any(|name| name.starts_with(start.as_bytes()))
    };
    let by_parts = [("word/", DOCX), ("xl/", XLSX), ("ppt/", PPTX)].into_iter();
    let by_parts = by_parts.filter(|(folder, _)| has(folder)).map(|(_, mime)| mime);
    let by_declaration = [ODT, ODS, ODP, EPUB].into_iter().filter(|mime| *mime == declared);
    Ok(by_declaration.chain(by_parts).next().unwrap_or(ZIP))
}

fn of_compound_file(file: impl Read + Seek) -> Result<Option<&'static str>> {
    let file = cfb::CompoundFile::open(file).map_err(damaged)?;
    if file.exists("EncryptedPackage") {
        return Err(encrypted());
    }
    let streams = [
        ("WordDocument", DOC),
        ("Workbook", XLS),
        ("Book", XLS),
        ("PowerPoint Document", PPT),
        ("__properties_version1.0", MSG),
    ];
    let is_message = || file.read_root_storage().any(|it| it.name().starts_with("__substg1.0_"));
    let known = streams.into_iter().find(|(stream, _)| file.exists(stream));
    Ok(known.map(|(_, mime)| mime).or_else(|| is_message().then_some(MSG)))
}

/// The error for an Office file that has a password.
pub fn encrypted() -> Error {
    Error::new(
        ErrorKind::PasswordRequired,
        "it is an encrypted Office file, which cannot be opened",
    )
    .with_hint("save a copy without the password")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mail_has_headers_that_nobody_types() {
        let typed = "From: Ann\nTo: Bob\nSubject: lunch\n\nMessage-ID: is not a header here";
        assert_eq!(of_text(typed, false), None);
        assert_eq!(of_text(typed, true), Some(EML));
        let sent = "\u{feff}Received: by a\r\n\tfor b\r\nFROM: a@example.com\r\n\r\nHello";
        assert_eq!(of_text(sent, false), Some(EML));
        assert_eq!(of_text(&format!("From a Mon Jan 1 2024\n{typed}"), false), Some(MBOX));
        assert_eq!(of_text("From the top\nof the page: a story", false), None);
    }
}
